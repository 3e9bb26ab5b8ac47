/* The checks that name the cause of a failed call, and those on leaks and forks. All are guarded.
 */
#ifndef H5SAN_CHECKS_FAILURES_CAUSES_H
#define H5SAN_CHECKS_FAILURES_CAUSES_H

#include "checks/bounds/bounds.h"

/* Each looks at `call->failure`, and returns true if it has explained it. */
bool check_storage_full(const struct call *call, struct findings *out);
bool check_descriptors_exhausted(const struct call *call, struct findings *out);
bool check_file_still_open(const struct call *call, struct findings *out);
bool check_file_open(const struct call *call, struct findings *out);
bool check_read_only(const struct call *call, struct findings *out);
bool check_name_exists(const struct call *call, struct findings *out);
bool check_name_found(const struct call *call, struct findings *out);
bool check_filter_available(const struct call *call, struct findings *out);
bool check_shape(const struct call *call, struct findings *out);
bool check_attribute_size(const struct call *call, struct findings *out);
bool check_types(const struct call *call, struct findings *out);
bool check_call_failed(const struct call *call, struct findings *out);

/* After a successful write. */
void check_filter_skipped(const struct transfer *transfer, struct findings *out);

/* After an open or close that left a descriptor behind, and after an open that set a new high. */
void check_surviving_descriptors(const struct call *call, struct findings *out);
void check_held_descriptors(const struct call *call, struct findings *out);

/* As HDF5 shuts down. */
void check_object_leaks(struct findings *out);
void check_id_leaks(struct findings *out);

/* Before a change to a file that a fork handed down. */
COLD void check_fork(const struct call *call, struct findings *out);

/* Shared by these checks. */

/* Adds "<API> failed on <subject> in <file>: <cause>". A program that has silenced HDF5's errors
 * may only be trying the call, and is told of the failure anyway, so it gets a note. */
struct finding *failure_finding(struct findings *out, enum check check, const struct call *call,
                                const char *format, ...) PRINTF_LIKE(4);

/* Adds "<before> <file:line>". */
void note_site(struct finding *finding, const char *before, struct site *site);

#endif
