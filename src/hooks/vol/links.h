/* Hooks for links. */
#ifndef H5SAN_HOOKS_VOL_LINKS_H
#define H5SAN_HOOKS_VOL_LINKS_H

#include "runtime/envelope.h"

/* Fills its slots of the connector's class. */
void hook_links(H5VL_class_t *class);

#endif
