/* Hooks for the calls that only ask. They are frequent and change nothing, so they enter the
 * envelope afterwards, and only if they failed or handed out an id. */
#ifndef H5SAN_HOOKS_VOL_QUERIES_H
#define H5SAN_HOOKS_VOL_QUERIES_H

#include "runtime/envelope.h"

/* Fills its slots of the connector's class. */
void hook_queries(H5VL_class_t *class);

/* Ends a query that began with timing_start, and returns `status`. */
herr_t query_end(struct call *call, herr_t status);

#endif
