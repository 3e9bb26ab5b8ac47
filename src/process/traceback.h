/* Learns which lines the exception passed through that ends a Python program. */
#ifndef H5SAN_PROCESS_TRACEBACK_H
#define H5SAN_PROCESS_TRACEBACK_H

#include "model/location.h"
#include "record/standing.h"

/* Empty until the interpreter exits with an uncaught exception. It includes chained exceptions, and
 * the one that a pool's worker sent. */
extern struct traceback fatal_traceback;

/* Whether the Python module has attached a finding to that exception. */
extern bool fatal_is_explained;

/* Has the interpreter, if there is one, fill it in. Needs no GIL. */
void traceback_watch(void);

/* How a line stands in a traceback. */
uint32_t traceback_place(const char *file, int line);

#endif
