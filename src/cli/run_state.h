/* One use of `h5san run`. */
#ifndef H5SAN_CLI_RUN_STATE_H
#define H5SAN_CLI_RUN_STATE_H

#include "cli/cli.h"

struct child {
    int pid;
    int status;            /* as a shell would give it, once `ended` */
    int fatal_signal;      /* that killed it, or 0 */
    bool ended, signalled; /* signalled: h5san itself was asked to stop */
};

struct hang_watch {
    uint64_t state, since;
    bool examined, settled, diverged, explained;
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
    uint64_t errors_told[8]; /* the keys of those printed while the job stood still */
    size_t errors_told_count;
    bool hung, reported, told_of_wait;
    int verdict; /* the exit status that the report calls for */
    bool folder_is_new;
    bool per_rank; /* there is one `h5san run` for each rank */
    struct child child;
};

#endif
