/* Hooks for reads and writes, and for direct chunk I/O, which arrives as an optional operation. */
#ifndef H5SAN_HOOKS_VOL_TRANSFERS_H
#define H5SAN_HOOKS_VOL_TRANSFERS_H

#include "runtime/envelope.h"

/* Fills its slots of the connector's class. */
void hook_transfers(H5VL_class_t *class);

#endif
