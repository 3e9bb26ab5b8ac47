/* What a call has found or is counting, from before it is forwarded until it has ended. */
#ifndef H5SAN_CHECKS_CONVERSION_WATCH_H
#define H5SAN_CHECKS_CONVERSION_WATCH_H

#include "checks/conversion/clamp_counter.h"

/* Findings that stand only if the call succeeds. */
struct held {
    struct findings findings;
    uint64_t *repeats; /* the causes of those that the sink already knows */
    size_t repeat_count;
};

struct value_watch {
    struct value_watch *outer; /* a callback can make another call meanwhile */
    const struct call *call;
    struct held scanned[LOSS_KINDS], others;
    struct clamp_counter counter;
};

extern struct value_watch *innermost_watch;

/* The call's own, made if need be. NULL if memory ran out. */
struct value_watch *watch_for(const struct call *call);

/* Where to add the finding that `what` tells from the subject's others; an attribute's description
 * is then completed. NULL if it is a repeat, which is held as such. */
struct findings *held_unless_repeated(struct held *held, struct converted *converted,
                                      uint64_t what);

void watch_loss(struct value_watch *watch, struct converted *converted, enum loss_kind kind,
                const struct loss *loss);

/* The call of the innermost watch has ended. */
ASIDE void watch_conclude(struct call *call);

#endif
