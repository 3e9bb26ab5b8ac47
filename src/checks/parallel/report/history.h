/* One rank's collective calls on one file, and where two such histories part. */
#ifndef H5SAN_CHECKS_PARALLEL_REPORT_HISTORY_H
#define H5SAN_CHECKS_PARALLEL_REPORT_HISTORY_H

#include "checks/parallel/journal_format.h"
#include "report/report.h"

/* A zeroed one is unknown. The strings are the report's. */
struct past_call {
    uint64_t signature, kind;
    const char *text, *object;
    struct location *location;
    bool arguments_lost;
    enum call_role role;
    const char *api, *owner, *attribute;
};

struct history {
    struct report *report;
    struct process *process;
    uint64_t stream_id;
    const char *file;
    uint64_t counters[STREAM_COUNTERS];
    struct past_step {
        uint64_t index, expected, previous;
        struct past_call call;
        const char *without_value; /* its text, for the steps that are like it */
    } * steps;
    size_t step_count;
    struct recent_call {
        uint64_t index, chain;
        struct past_call call;
    } recent[RECENT_CALLS], traced[2]; /* the latter are fetched from the trace when needed */
    size_t recent_count, traced_count;
    uint64_t blocks[1 + MOST_BLOCKS * BLOCK_SUMS]; /* their width, then their sums */
    unsigned block_count;
};

void history_load(struct history *history, struct report *report, struct process *process,
                  uint64_t stream_id, const char *file);
void history_free(struct history *history);

struct parting {
    uint64_t index, last_index; /* equal if the very call is known */
    struct past_call calls[2], shared;
    uint64_t suspect; /* if not 0, `calls` are those at this index, which may not be the first */
};

/* False if one history is the start of the other, as far as can be told. */
bool histories_part(struct history *a, struct history *b, struct parting *parting);

/* The parting from a rank that stopped for good after `count` calls. */
struct parting history_outlasts(struct history *history, uint64_t count);

#endif
