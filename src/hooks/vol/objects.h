/* Hooks for groups, committed datatypes, and objects of any kind. */
#ifndef H5SAN_HOOKS_VOL_OBJECTS_H
#define H5SAN_HOOKS_VOL_OBJECTS_H

#include "runtime/envelope.h"

/* Fills its slots of the connector's class. */
void hook_objects(H5VL_class_t *class);

#endif
