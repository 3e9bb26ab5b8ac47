/* A finding, a list of them, and the text of a message.
 *
 * A finding owns its strings, but not its location. Every function here takes a NULL finding and
 * does nothing, so a check need not care whether memory ran out. */
#ifndef H5SAN_MODEL_FINDING_H
#define H5SAN_MODEL_FINDING_H

#include "model/catalogue.h"
#include "model/location.h"

enum {
    MAX_NOTES = 16
};

struct finding {
    struct finding *next;
    enum check check; /* CHECK_COUNT for one of a newer h5san, which `unknown_check` names */
    const char *unknown_check; /* not owned */
    enum severity severity;
    bool is_refusal; /* it says why h5san fails the call */
    char *message, *help;
    char *notes[MAX_NOTES];
    size_t note_count;
    char *file, *object;
    char *picture; /* numbers from which a report can draw the fault; see docs/formats.md */
    struct location *location;
    uint64_t count;
    uint64_t cause; /* see finding_repeats in runtime/sink.h */
};

/* A zeroed struct is an empty list. */
struct findings {
    struct finding *first, *last;
    uint64_t next_cause;
    const void *failed_call; /* in the connector, the call that these explain */
    bool incomplete;         /* memory ran out */
    bool failure_shown;      /* HDF5 itself prints the failure that these explain */
};

struct finding *finding_add(struct findings *list, enum check check, const char *format, ...)
    PRINTF_LIKE(3);
void finding_note(struct finding *finding, const char *format, ...) PRINTF_LIKE(2);
void finding_help(struct finding *finding, const char *format, ...) PRINTF_LIKE(2);
void finding_rate(struct finding *finding, enum severity severity);

static inline const char *finding_check_name(const struct finding *finding)
{
    return finding->unknown_check ? finding->unknown_check : check_name(finding->check);
}

/* Sets the file and the object, where they are not yet set. */
void finding_about(struct finding *finding, const char *file, const char *object);
void finding_locate(struct finding *finding, struct location *location);

/* Takes the first finding off the list; the caller frees it. */
struct finding *findings_take(struct findings *list);

/* Appends all of `from`, which is then empty. */
COLD void findings_move(struct findings *to, struct findings *from);
void finding_free(struct finding *finding);
COLD void findings_free(struct findings *list);

struct message_style {
    bool color;
    unsigned width;     /* notes wrap here; 0 for never */
    const char *ranks;  /* "rank 2", or NULL */
    const char *source; /* the text of the source line, or NULL */
};

/* The message as people read it, ending in a newline. */
void finding_format(struct text *out, const struct finding *finding,
                    const struct message_style *style);

#endif
