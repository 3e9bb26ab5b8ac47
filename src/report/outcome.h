/* How the job ended, from its records and from the logs beside them (record/run_log.h). */
#ifndef H5SAN_REPORT_OUTCOME_H
#define H5SAN_REPORT_OUTCOME_H

#include "report/report.h"

enum fate {
    FATE_WELL, /* also a worker that its pool ended */
    FATE_RUNNING,
    FATE_FAILED,  /* it exited with a status other than 0 */
    FATE_CRASHED, /* its own fault signal is known */
    FATE_DIED,    /* it was killed, or how it ended is not known */
    FATE_COUNT
};

struct outcome {
    size_t processes[FATE_COUNT];
    size_t cut_off; /* of those that died, the ones that cannot have left through _exit by design */
    size_t partial;
    size_t unreadable; /* records, in whole or in part */
    size_t lacking;    /* records that could not take a finding */
};

/* Applies the lines of one log that concern the report's processes, or `job` (may be NULL). */
void outcome_read_log(struct report *report, const char *path, const char *job);

enum fate process_fate(const struct process *process);
struct outcome report_outcome(const struct report *report);

/* Whether findings may be missing because a record is gone or cannot be read to its end. */
bool report_has_gaps(const struct report *report);

/* Whether the job hung, or a process crashed or was cut off. */
bool report_broke_off(const struct report *report);

/* Whether a process brings that signal on itself, as opposed to being sent it. */
bool signal_is_fault(int signal_number);

/* Appends "SIGSEGV", or "signal 34". */
void signal_format(struct text *out, int signal_number);

/* Appends "now in H5Dwrite on /x at solver.c:88", "ran to the end", "died in ...". */
void process_whereabouts(struct text *out, const struct process *process);

#endif
