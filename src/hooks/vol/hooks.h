/* Each fills its slots of the connector's class. */
#ifndef H5SAN_HOOKS_VOL_HOOKS_H
#define H5SAN_HOOKS_VOL_HOOKS_H

#include "runtime/envelope.h"

void hook_attributes(H5VL_class_t *class);
void hook_datasets(H5VL_class_t *class);
void hook_files(H5VL_class_t *class);
void hook_links(H5VL_class_t *class);
void hook_objects(H5VL_class_t *class);
void hook_queries(H5VL_class_t *class);
void hook_transfers(H5VL_class_t *class);

#endif
