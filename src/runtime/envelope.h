/* The one envelope around every hook. It owns the lock, errno, the call site, the side tables and
 * the publishing of findings, so that a hook is only: begin, forward, end. */
#ifndef H5SAN_RUNTIME_ENVELOPE_H
#define H5SAN_RUNTIME_ENVELOPE_H

#include "runtime/call.h"

void call_begin(struct call *call);

/* Each returns what it is given. */
herr_t call_end(struct call *call, herr_t status);
void *call_end_opening(struct call *call, void *opened);

/* What call_begin and call_end do while they hold the lock. */
void call_prepare(struct call *call);
void call_conclude(struct call *call, void *opened);

/* For a hook that has work of its own inside the envelope: enter, work, leave, forward, resume,
 * work, leave. If call_enter returns false, the hook only forwards. */
bool call_enter(struct call *call);

void call_resume(struct call *call, bool failed);
void call_leave(struct call *call);

/* The object, and the path from it, that HDF5's location parameters stand for. */
struct target target_of(void *object, const H5VL_loc_params_t *location);

/* Each fills its slots of the connector's class. */
void hook_files(H5VL_class_t *class);
void hook_objects(H5VL_class_t *class);
void hook_datasets(H5VL_class_t *class);
void hook_transfers(H5VL_class_t *class);
void hook_attributes(H5VL_class_t *class);
void hook_links(H5VL_class_t *class);
void hook_queries(H5VL_class_t *class);

#endif
