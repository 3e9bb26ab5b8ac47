/* What the value checks keep with an open dataset or attribute. Plans are made once for each pair
 * of types, and last as long as the process, as HDF5's own conversion paths do. */
#ifndef H5SAN_CHECKS_CONVERSION_OBJECT_VALUES_H
#define H5SAN_CHECKS_CONVERSION_OBJECT_VALUES_H

#include "checks/conversion/plan.h"
#include "runtime/call.h"

/* Made when a plan is first sought for the object. */
struct object_values {
    uint64_t stored; /* the fingerprint of its type, once that is needed */
    struct latest_plan {
        hid_t memory; /* an id that is sure to need this plan again, or 0 */
        size_t size;  /* which that type must still have, or 0 */
        const struct conversion *conversion;
    } latest[PURPOSE_COUNT];
    char *fill;         /* the dataset's fill value, or NULL if it has none that can be had */
    uint64_t fill_type; /* the fingerprint of the type that it was fetched in, or 0 */
    uint64_t subject, named_at; /* an attribute's subject_key, and when it was found */
    bool marks_missing;
};

extern const struct checker values_checker;

struct values_state {
    struct object_values *values;
    uint64_t uses; /* of an attribute */
};

static inline struct values_state *values_state(const struct handle *handle)
{
    return object_state(&values_checker, handle);
}

/* The plan for values of type `memory`; NULL if they need none, or memory ran out. */
const struct conversion *plan_for(struct handle *handle, hid_t memory, enum purpose purpose);

/* The dataset's fill value in the memory type of that plan, if it has been fetched; else NULL. */
const char *fill_if_known(const struct handle *handle, const struct conversion *conversion);

/* Fetches it. NULL if that has been done before, or there is none. */
const char *fill_fetch(const struct handle *handle, const struct conversion *conversion,
                       hid_t memory);

/* A hash of the names of the attribute that the call is on. */
uint64_t attribute_subject_key(const struct call *call);

/* By convention `_FillValue` and `missing_value` hold a marker for missing data. */
bool attribute_marks_missing(const struct call *call);

/* Some attribute is getting another name. */
void attribute_names_doubt(void);

/* For the checker's `release`. */
void object_values_release(void *state);

#endif
