/* The user's source lines in two runs: what each cost, and which are the same line although they
 * have moved. The source may be gone, so a line is known by what it did and by its neighbours. */
#ifndef H5SAN_REPORT_USER_LINES_H
#define H5SAN_REPORT_USER_LINES_H

#include "report/pairing.h"
#include "report/report.h"

enum cost {
    COST_CALLS,
    COST_BYTES,
    COST_MPI_TRANSFERS,
    COST_COLLECTIVE_TRANSFERS,
    COST_NANOSECONDS,
    COST_COUNT
};

struct user_line {
    struct paired paired;
    const struct location *frame;
    const char *file; /* without its folder; the module, for code without lines */
    uint64_t number;  /* or the offset */

    /* Of all calls that passed through it. */
    uint64_t functions; /* a bit for each HDF5 function, which several may share */
    const char *first_dataset;

    uint64_t costs[COST_COUNT]; /* of those for which it is the innermost line */
};

/* Whether the records of both runs time all calls. If not, only transfers are compared. */
bool runs_time_all_calls(const struct report reports[RUN_COUNT]);

/* Fills a table for each run, and pairs their entries. */
void user_lines_match(struct entry *lines[RUN_COUNT], const struct report reports[RUN_COUNT]);

/* NULL if the frame is none of those lines. */
const struct user_line *user_line_at(struct entry *lines, const struct location *frame);

#endif
