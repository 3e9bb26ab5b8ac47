/* What changed from one run to another. */
#ifndef H5SAN_REPORT_COMPARISON_H
#define H5SAN_REPORT_COMPARISON_H

#include "report/user_lines.h"

struct compared_problem {
    struct paired paired;
    const struct problem *problem;
    uint64_t line, stack; /* hashes of where it is, in the terms of run B */
};

struct line_change {
    const struct user_line *lines[RUN_COUNT]; /* one may be NULL */
    uint64_t costs[RUN_COUNT][COST_COUNT];
    double size; /* of its largest change, as a share of that cost in the whole run */
    size_t order;
};

/* Borrows from the reports. */
struct comparison {
    const struct report *reports; /* one for each run */
    struct entry *lines[RUN_COUNT];
    struct entry *problems[RUN_COUNT]; /* in the order to fix them, each before its consequences */
    struct line_change *changes;       /* of all lines that cost anything, the largest first */
    size_t change_count;
    struct line_change total;
};

struct comparison compare_runs(const struct report reports[RUN_COUNT]);
void comparison_free(struct comparison *comparison);

/* Whether anything but its time differs. */
bool counts_differ(const struct line_change *change);

#endif
