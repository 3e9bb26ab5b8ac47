/* What a check tells the report about itself. checks/report_dispatch.c lists the checks, from the
 * table.def in each family's report folder, and they run in that order. */
#ifndef H5SAN_REPORT_CHECK_H
#define H5SAN_REPORT_CHECK_H

#include "report/reader.h"

struct line_kind {
    const char *name;
    bool (*merge)(struct reader *, const struct fields *); /* false if it is not well formed */
};

/* One `io` or `once` line of one process. */
struct row_part {
    int rank;
    unsigned size_class;
    enum selection_kind selection;
    const uint64_t *sums; /* ROW_COUNTERS of them */
    bool only_zeros;      /* were written; if false, it is unknown */
};

/* Any member may be left out. */
struct report_checker {
    const struct line_kind *lines; /* the record lines that it reads; a NULL name ends them */
    /* Not called for a dataset on which the whole job made just one transfer. */
    void (*row)(struct report *, const struct report_row *, const struct row_part *);

    /* Once all records are read. Every `prepare` runs first, for results that others build on. */
    void (*prepare)(struct report *);
    void (*check)(struct report *);

    size_t state_size;
    void (*release)(void *state);
};

/* NULL ends it. */
extern const struct report_checker *const report_checkers[];

/* The checker's state, which starts zeroed and is released with the report. */
void *checker_state(struct report *report, const struct report_checker *checker);

#endif
