/* Runs a function on a large stack of its own, since a program's thread may have little. */
#ifndef H5SAN_BASE_OWN_STACK_H
#define H5SAN_BASE_OWN_STACK_H

#include <stdbool.h>

/* On the calling thread, with its signals held back. False, without running it, if there is no
 * memory for the stack. Not thread-safe. */
bool run_on_own_stack(void (*function)(void *), void *argument);

#endif
