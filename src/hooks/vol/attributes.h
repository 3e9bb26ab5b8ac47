/* Hooks for attributes. */
#ifndef H5SAN_HOOKS_VOL_ATTRIBUTES_H
#define H5SAN_HOOKS_VOL_ATTRIBUTES_H

#include "runtime/envelope.h"

/* Fills its slots of the connector's class. */
void hook_attributes(H5VL_class_t *class);

#endif
