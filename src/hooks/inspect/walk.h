/* The walk of `h5san inspect` through one file. It calls HDF5's public functions as a program
 * would, so the usual checks explain whatever fails. It has a child process to itself. */
#ifndef H5SAN_HOOKS_INSPECT_WALK_H
#define H5SAN_HOOKS_INSPECT_WALK_H

#include "record/inspection.h"
#include "runtime/call_findings.h"

extern struct walk_functions {
#define PUBLIC(name) __typeof__(H5##name) *name;
#include "hooks/inspect/functions.def"
} more;

extern struct walk {
    struct inspection *shared;
    const char *file;
    struct text path;    /* of the present object */
    bool is_repeating;   /* an earlier child has been here */
    bool lacks_filter;   /* the latest failure was for that */
    bool measures_space; /* `used` is wanted, and nothing has escaped it */
    uint64_t used;       /* bytes of the file that are accounted for */
    uint64_t failures;   /* connector_failures when the step began */
} walk;

/* False if the next step is to be left out, since it ended an earlier child. */
bool step_begin(const char *action);

/* Counts a fault, and reports it unless the connector has. */
void step_failed(void);

/* The last place that ended a child, or zeros. */
struct walk_place last_fatal_place(void);

/* Adds to a member of the tally, unless an earlier child has. */
void tally_add(uint64_t *member, uint64_t amount);

/* Ends a part that began with session_enter, and reports its findings. */
void findings_publish(struct findings *findings);

/* Accounts for the variable-length parts of values that were just read, and frees them. */
void values_release(hid_t type, hid_t space, void *values, uint64_t count);

/* Whether values of the type may have such parts. */
bool values_are_variable(hid_t type);

#endif
