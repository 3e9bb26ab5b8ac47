/* One use of `h5san run`. */
#ifndef H5SAN_CLI_RUN_H
#define H5SAN_CLI_RUN_H

#include "cli/child.h"
#include "cli/cli.h"

struct run {
    char **command;
    struct options options;
    check_set disabled;
    enum severity fail_on;
    struct text folder, job; /* the job is empty if the launcher does not name it */
    uint64_t started;
    bool folder_is_new;
    bool inside_launcher; /* there is one `h5san run` for each rank */
    struct child child;
};

/* Free the report whatever the result. */
bool run_find_records(const struct run *run, struct report *report);

/* Prints the report, and returns the exit status that it calls for. */
int run_report(const struct run *run);

/* The same inside an MPI launcher, where only one of the job's launchers prints. */
int run_report_once(struct run *run);

#endif
