/* One use of `h5san run`. */
#ifndef H5SAN_CLI_RUN_H
#define H5SAN_CLI_RUN_H

#include "cli/child.h"
#include "cli/cli.h"

struct hang_watch {
    uint64_t state, since;
    bool examined, diverged, explained;
};

struct run {
    char **command;
    struct options options;
    check_set disabled;
    enum severity fail_on;
    struct text suppressions;
    struct text folder, job; /* the job is empty if the launcher does not name it */
    uint64_t started, hang_timeout;
    struct hang_watch watch;
    bool hung, reported, told_of_wait;
    int verdict; /* the exit status that the report calls for */
    bool folder_is_new;
    bool per_rank; /* there is one `h5san run` for each rank */
    struct child child;
};

/* Sets the variables that the command inherits. `extra` holds the options given as flags. */
void run_set_environment(const struct run *run, const char *connector, const char *extra);

/* Free the report whatever the result. */
bool run_find_records(const struct run *run, struct report *report);

/* Prints the report, and returns the exit status that it calls for. */
int run_report(const struct run *run);

/* Does so once and keeps the verdict. Inside an MPI launcher, only one of the job's prints. */
void run_claim_report(struct run *run);

/* Inside an MPI launcher, after the command: whether this one should report, once it is time. */
bool run_await_turn(struct run *run);

/* Looks at the job, and deals with a hang. Returns how long to wait before the next look. */
uint64_t run_watch(struct run *run);

#endif
