/* Looks around in a file after a call has failed on a name. */
#ifndef H5SAN_RUNTIME_LOOK_AROUND_H
#define H5SAN_RUNTIME_LOOK_AROUND_H

#include "runtime/call.h"

enum {
    /* A line that has failed in this many ways is probing, and is not looked into any further. */
    FAILURES_LOOKED_INTO = 250
};

/* Not for such a line, nor in a shared file: with collective metadata reads, a look by one rank
 * alone would hang the job. */
bool names_may_look(const struct call *call);

enum link_state {
    LINK_ABSENT,
    LINK_DANGLING,
    LINK_LEADS_SOMEWHERE,
    LINK_UNKNOWN /* it cannot be read, or was not followed */
};

struct link_facts {
    enum link_state state;
    H5L_type_t kind;
    H5O_info2_t object;
    const char *file, *target; /* of an external or soft link; they point into `value` */
    char value[2048];
};

/* Following an external link opens a file, so that takes `may_leave`, for a link that the failed
 * call followed too. A user-defined link is never followed, since that runs the program's code. */
void link_look_up(const struct target *target, bool may_leave, struct link_facts *facts);

/* The members of a group or the attributes of an object: a few of them, and those near `wanted`. */
struct listing {
    const char *wanted;
    bool is_glance; /* it ends early */
    struct text some, near;
    unsigned count, near_count;
    bool is_cut, is_unreadable, is_skipped;
};

void names_list(const struct target *target, bool attributes, struct listing *listing);
void listing_free(struct listing *listing);

/* Adds one name to a listing. False once it has seen enough. */
bool listing_add(struct listing *listing, const char *name);

/* Adds the notes "did you mean ...?" and "<owner> holds ...". */
void listing_note(struct finding *finding, const struct listing *listing, const char *owner,
                  const char *items);

/* Appends "a dataset of int64, shape 3", "a group" or "a soft link to /x". */
void name_describe(struct text *out, const struct target *target, const struct location *place);

#endif
