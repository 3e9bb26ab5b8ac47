/* Whether a failure that the program did not show may be the cause of a bad end. A finding's line
 * holds this among its counters; runtime/last_failures.c sets it, and report/last_notes.c reads it.
 */
#ifndef H5SAN_RECORD_STANDING_H
#define H5SAN_RECORD_STANDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The counters of a `finding` line. */
enum {
    SEEN_COUNT,
    SEEN_SEQUENCE,
    SEEN_SHOWN, /* 1 if the user saw the call fail */
    SEEN_STANDING,
    SEEN_PLACE, /* in Python, 32-bit hashes of the innermost line and of the user's; else 0 */
    SEEN_COUNTERS
};

enum standing {
    STANDING_LAST,   /* only clean-up has followed it */
    STANDING_PASSED, /* the program went on, or it was a library's own probe */
    STANDING_VOID /* what it says is no longer true, or the library that failed found another way */
};

/* The lines that an uncaught Python exception passed through, as 32-bit hashes. */
struct traceback {
    uint64_t places[256];
    size_t count;
};

static inline bool traceback_has(const struct traceback *traceback, uint32_t line)
{
    for (size_t i = 0; i < traceback->count; i++)
        if (traceback->places[i] == line)
            return true;
    return false;
}

/* An exception that ended the program settles the question for a failure in Python. */
static inline bool may_be_cause(uint64_t standing, uint64_t place,
                                const struct traceback *traceback)
{
    if (!place || !traceback || !traceback->count)
        return standing == STANDING_LAST;
    return standing != STANDING_VOID && traceback_has(traceback, (uint32_t)place) &&
           traceback_has(traceback, (uint32_t)(place >> 32));
}

#endif
