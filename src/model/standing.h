/* Whether a failure that the program did not show may be the cause of a bad end. A finding's line
 * holds this among its counters; state/last_failures.c sets it, and analyze/last_notes.c reads it.
 */
#ifndef H5SAN_MODEL_STANDING_H
#define H5SAN_MODEL_STANDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The counters of a `finding` line. */
enum {
    SEEN_COUNT,
    SEEN_SEQUENCE,
    SEEN_SHOWN, /* 1 if the user saw the call fail */
    SEEN_STANDING,
    SEEN_PLACE, /* a hash of the innermost Python line at the failure, or 0 */
    SEEN_COUNTERS
};

enum standing {
    STANDING_LAST,   /* only clean-up has followed it */
    STANDING_PASSED, /* the program went on, or it was a library's own probe */
    STANDING_VOID    /* what it says is no longer true, or its line went on to succeed */
};

/* The lines that an uncaught Python exception passed through, as hashes like SEEN_PLACE. */
struct traceback {
    uint64_t places[256];
    size_t count;
};

/* An exception that ended the program settles the question for a failure in Python. */
static inline bool may_be_cause(uint64_t standing, uint64_t place,
                                const struct traceback *traceback)
{
    if (!place || !traceback || !traceback->count)
        return standing == STANDING_LAST;
    for (size_t i = 0; i < traceback->count; i++)
        if (traceback->places[i] == place)
            return standing != STANDING_VOID;
    return false;
}

#endif
