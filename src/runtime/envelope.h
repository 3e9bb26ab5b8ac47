/* The one envelope around every hook. It owns the lock, the guard, errno, the call site, the side
 * tables, the checks' turns and their findings, so that a hook is only: begin, forward, end. */
#ifndef H5SAN_RUNTIME_ENVELOPE_H
#define H5SAN_RUNTIME_ENVELOPE_H

#include "runtime/call.h"

void call_begin(struct call *call);

/* Each returns what it is given. */
herr_t call_end(struct call *call, herr_t status);
void *call_end_opening(struct call *call, void *opened);

/* For a hook that has work of its own inside the envelope: enter, work, leave, forward, resume,
 * work, leave. If call_enter returns false, the hook only forwards. */
bool call_enter(struct call *call);

void call_resume(struct call *call, bool failed);
void call_leave(struct call *call);

/* Of the innermost call that is being forwarded, or NULL. The caller holds h5san's lock. */
struct site *site_in_progress(void);

/* Has the checks name the cause of a failed call. */
COLD void call_explain(struct call *call);

/* All the envelope that a query needs if it succeeds, with timing_start before it. `type` is that
 * of the id that it has handed out, or H5I_BADID. */
void call_answered(struct call *call, hid_t id, H5I_type_t type);

/* The object, and the path from it, that HDF5's location parameters stand for. */
struct target target_of(void *object, const H5VL_loc_params_t *location);

/* Counts the calls that have failed in the connector, where they are explained. */
extern _Atomic uint64_t connector_failures;

/* Whether one of this thread's has since that was `count`. */
bool connector_failed_since(uint64_t count);

#endif
