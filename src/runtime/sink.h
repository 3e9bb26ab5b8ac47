/* What happens to a finding once a check has made it: it is counted, recorded, printed and passed
 * to the program's callback. The caller holds h5san's lock. */
#ifndef H5SAN_RUNTIME_SINK_H
#define H5SAN_RUNTIME_SINK_H

#include "model/suppression.h"
#include "runtime/generation.h"

extern check_set disabled_checks;
extern check_set idle_checks; /* those, and the opt-in checks that were not asked for */
extern struct suppressions live_suppressions;

/* Writes those two into the record, so that a report applies them too. */
void sink_record_settings(void);

static inline bool check_is_on(enum check check)
{
    return !(idle_checks >> check & 1);
}

/* Empties the list. Findings without a location get `site`, which may be NULL. */
COLD void sink_take(struct findings *findings, struct site *site);

/* If set, this decides in place of the options which findings are taken, and may change them. */
extern bool (*sink_editor)(struct finding *, const struct findings *, struct site *);

/* Spares a check the work of making the same finding again. `cause` is a hash of all that the
 * finding depends on. If it is known, this counts one more and returns true; otherwise it is
 * attached to the next finding added to the list. */
ASIDE bool finding_repeats(struct findings *findings, uint64_t cause);

/* Whether finding_repeats would return true, and nobody would be shown the finding again. For one
 * whose notes can differ from one time to the next. */
bool finding_only_counts(uint64_t cause);

/* For a cause that leaves the names out: says what the repeat that was just counted is about. */
void finding_repeats_on(uint64_t cause, const char *file, const char *object);

/* Whether someone looks at each finding of the check as it comes, even at a note. */
bool sink_needs_each(enum check check);

/* For a cause that counts failed calls: whether the latest may be why the program ends badly. */
bool sink_may_be_cause(uint64_t cause);

/* Takes the findings that explain that call, which the cause then no longer counts. */
void sink_take_instead(struct findings *findings, struct site *site, uint64_t cause);

uint64_t sink_count(enum check check, enum severity severity);
void sink_observe(void (*observer)(const struct finding *finding));

/* Ends the process if an error was published and the options ask for that. */
COLD void sink_halt_if_asked(void);

/* The process is ending with that status. */
void sink_finish(int exit_status);

/* In the child of a fork: the findings so far are the parent's. */
void sink_disown(void);

#endif
