/* A thread that exists only while a file is shared between ranks. Once a second it makes the record
 * visible to other nodes, and it says where this rank is when a collective call does not return. */
#ifndef H5SAN_CHECKS_PARALLEL_WATCHDOG_H
#define H5SAN_CHECKS_PARALLEL_WATCHDOG_H

#include "base/hints.h"

#include <stdbool.h>

/* Starts or stops it. The caller holds HDF5's lock, but not h5san's. */
ASIDE void watchdog_keep(bool wanted);

/* In the child of a fork, where the thread does not exist. */
void watchdog_disown(void);

#endif
