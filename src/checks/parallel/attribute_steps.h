/* The step of a write to an attribute. That call is so cheap, and so often repeated, that its names
 * and types are kept from one write to the next. */
#ifndef H5SAN_CHECKS_PARALLEL_ATTRIBUTE_STEPS_H
#define H5SAN_CHECKS_PARALLEL_ATTRIBUTE_STEPS_H

#include "checks/parallel/steps.h"
#include "hdf5/value_layout.h"

/* What is kept with an open attribute. It starts zeroed. */
struct written_attribute {
    struct kept_names *names;
    uint64_t changes; /* when those were found */
    hid_t type;       /* the latest in memory, which the next two describe; or 0 */
    const struct value_layout *layout;
    H5T_class_t class;
    enum number_kind stored;
};

struct step step_of_attribute_write(struct call *call, const struct stream *stream,
                                    struct written_attribute *state);

/* Any other change to a file may give an attribute or its owner another name. */
void attribute_steps_doubt_names(void);

#endif
