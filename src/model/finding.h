/* A finding, and a list of them.
 *
 * A finding owns its strings, but not its location. Every function here takes a NULL finding and
 * does nothing, so a check need not care whether memory ran out. */
#ifndef H5SAN_MODEL_FINDING_H
#define H5SAN_MODEL_FINDING_H

#include "base/words.h"
#include "model/catalogue.h"
#include "model/fix.h"
#include "model/location.h"

enum {
    MAX_NOTES = 16
};

/* One figure, or one for each dimension. "shape", "low", "high", "index" and "chunk" are the usual
 * names of the latter. A negative number is kept as its two's complement. */
struct named_numbers {
    char *name;
    uint64_t *values;
    size_t count;
};

struct finding {
    struct finding *next;
    enum check check; /* CHECK_COUNT for one of a newer h5san, which `unknown_check` names */
    const char *unknown_check; /* not owned */
    enum severity severity;
    bool is_refusal;      /* it says why h5san fails the call */
    char *variant;        /* which fault of that check; NULL in an old record */
    char *message, *help; /* the latter is `fixes` in words */
    struct proposed_fix *fixes;
    struct named_numbers *numbers;
    size_t fix_count, number_count;
    char *notes[MAX_NOTES];
    size_t note_count;
    char *file, *object, *attribute;
    struct location *location;
    uint64_t count;
    uint64_t cause; /* see finding_repeats in runtime/sink.h */

    /* Hashes of some state of affairs, such as "this name is missing from that file", or 0. A
     * finding that `follows` what an earlier one `leaves` is listed under it, as its consequence.
     */
    uint64_t leaves, follows;
};

/* A zeroed struct is an empty list. */
struct findings {
    struct finding *first, *last;
    uint64_t next_cause;
    const char *latest; /* in the connector, the name tried by a failure that is only counted */
    const void *failed_call; /* in the connector, the call that these explain */
    bool dooms_call;         /* in the connector, these say why their call is going to fail */
    bool incomplete;         /* memory ran out */
    bool failure_shown;      /* HDF5 itself prints the failure that these explain */
};

/* `variant` is a short id that never changes, such as "past-end". Faults of one check that call for
 * different changes to the program have different variants. */
struct finding *finding_add(struct findings *list, enum check check, const char *variant,
                            const char *format, ...) PRINTF_LIKE(4);
void finding_note(struct finding *finding, const char *format, ...) PRINTF_LIKE(2);
void finding_rate(struct finding *finding, enum severity severity);

/* Each takes a FIX_ constant and then its arguments, which are strings; FIX_NONE does nothing. The
 * first replaces earlier fixes, and the others add a further step or an alternative. */
#define finding_fix(finding, ...) finding_join_fix(finding, JOINT_FIRST, __VA_ARGS__, NULL)
#define finding_fix_and(finding, ...) finding_join_fix(finding, JOINT_AND, __VA_ARGS__, NULL)
#define finding_fix_or(finding, ...) finding_join_fix(finding, JOINT_OR, __VA_ARGS__, NULL)
void finding_join_fix(struct finding *finding, enum fix_joint joint, enum fix fix, ...)
    __attribute__((sentinel));

/* Words `help` for the library on the finding's stack, which may tell more once it is resolved.
 * A finding without `fixes`, as from an old record, keeps the words that it has. */
void finding_word_help(struct finding *finding);

/* The first list of a name stays. An empty one is left out. */
void finding_numbers(struct finding *finding, const char *name, const uint64_t *values,
                     size_t count);
void finding_number(struct finding *finding, const char *name, uint64_t value);

/* NULL if it has none of that name. */
const struct named_numbers *finding_numbers_named(const struct finding *finding, const char *name);

/* Advice is ranked by about how much sooner its fix would let a process end. The first figure
 * stays, as the number "saved_nanoseconds". */
void finding_saves(struct finding *finding, uint64_t nanoseconds);
uint64_t finding_saving(const struct finding *finding);

static inline const char *finding_check_name(const struct finding *finding)
{
    return finding->unknown_check ? finding->unknown_check : check_name(finding->check);
}

/* Equal for the findings of one problem: those of one check, variant and stack. */
uint64_t finding_problem_key(const struct finding *finding);

void finding_leaves(struct finding *finding, uint64_t state);
void finding_follows(struct finding *finding, uint64_t state);

/* Does both: the first finding of that state is the problem, and the later ones hang under it. */
void finding_shares(struct finding *finding, uint64_t state);

/* Sets the file and the object, where they are not yet set. */
void finding_about(struct finding *finding, const char *file, const char *object);
void finding_about_attribute(struct finding *finding, const char *attribute);
void finding_locate(struct finding *finding, struct location *location);

/* Takes the first finding off the list; the caller frees it. */
struct finding *findings_take(struct findings *list);

/* Appends all of `from`, which is then empty. */
COLD void findings_move(struct findings *to, struct findings *from);
void finding_free(struct finding *finding);
COLD void findings_free(struct findings *list);

#endif
