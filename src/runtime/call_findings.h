/* What a check includes: the call, its objects, and the ways to begin a finding about them. */
#ifndef H5SAN_RUNTIME_CALL_FINDINGS_H
#define H5SAN_RUNTIME_CALL_FINDINGS_H

#include "model/dimensions.h"
#include "runtime/call_names.h"
#include "runtime/sink.h"

#include <inttypes.h>

/* Where the call was made, which decides the words for it; NULL if that is not known. */
static inline struct location *call_place(const struct call *call)
{
    return site_location(call->site);
}

/* The call and a dataspace's shape, as the user would write them. */
struct call_name call_name(const struct call *call);
struct long_words space_shape_at(const struct location *place, const struct space *space);

/* Adds "<API> failed on <subject> in <file>: <cause>". A program that has silenced HDF5's errors
 * may only be trying the call, and is told of the failure anyway, so it gets a note. */
struct finding *failure_finding(struct findings *out, enum check check, const char *variant,
                                const struct call *call, const char *format, ...) PRINTF_LIKE(5);

/* The same for `call->called`: "<API> failed: <cause>". */
struct finding *public_finding(struct findings *out, enum check check, const char *variant,
                               const struct call *call, const char *format, ...) PRINTF_LIKE(5);

/* Adds a finding about the transfer's dataset: the API call, then `what` with "<dataset> in <file>"
 * for its @. */
ASIDE struct finding *transfer_finding(struct findings *out, enum check check, const char *variant,
                                       const struct transfer *transfer, const char *what);

/* A hash of the transfer's dataset, site and `check`, for finding_repeats. */
uint64_t transfer_cause(const struct transfer *transfer, enum check check);

/* The call that `out` explains has left the id without a change that the program counts on. A
 * finding that the missing change would cause then hangs under it. Only the last few are kept. */
void spoil(struct findings *out, hid_t id);
void spoiled_follow(struct finding *finding, hid_t id);

/* Adds "<before> <file:line>". */
void note_site(struct finding *finding, const char *before, struct site *site);

/* Makes the attribute that the call acts on, if any, a subject of the finding. */
void finding_about_call(struct finding *finding, const struct call *call);

/* For finding_leaves and finding_follows: some state of the call's file, and that an object or its
 * attribute is missing from it. A failed create leaves the latter by itself. */
uint64_t file_state_key(const char *state, const struct call *call);
uint64_t absence_key(const struct call *call, const char *object, const char *attribute);

#endif
