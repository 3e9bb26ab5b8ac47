/* h5san's one lock, under which all of its state lies. HDF5's own lock comes first. */
#ifndef H5SAN_PROCESS_LOCK_H
#define H5SAN_PROCESS_LOCK_H

#include <stdbool.h>

/* False, without taking it, if this thread already has it. */
bool lock_take(void);
void lock_release(void);

#endif
