/* Follows the latest failures that the program did not show, to tell which of them may be the cause
 * if it ends badly. The caller holds h5san's lock. */
#ifndef H5SAN_RUNTIME_LAST_FAILURES_H
#define H5SAN_RUNTIME_LAST_FAILURES_H

#include "runtime/call.h"

/* The note that explains this failed call, and the counters of its line in the record. */
void last_failures_add(const struct call *call, const struct finding *note, position counters);

/* Whether the note's failure may still turn out to be the cause. */
bool last_failures_may_be_cause(const struct finding *note);

/* Puts a better note in its place. */
void last_failures_replace(const struct finding *old, const struct finding *note,
                           position counters);

/* Whether an exception that Python raises next can be this failed call's doing. */
bool last_failures_may_raise(const struct call *call);

/* After a call that succeeded. */
void last_failures_follow(const struct call *call);

/* From now on this instance's work also follows the failures of the others. */
void last_failures_begin(void);

/* The process is ending badly. Records the exception that ends it, if there is one, and returns
 * the note that may be the cause, or NULL if there is none or the exception shows it. */
const struct finding *last_failures_conclude(void);

/* In the child of a fork. */
void last_failures_disown(void);

#endif
