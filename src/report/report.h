/* One job's records, merged. The report owns everything that it points to.
 *
 * This half runs in the h5san command, where running out of memory ends the command. */
#ifndef H5SAN_REPORT_REPORT_H
#define H5SAN_REPORT_REPORT_H

#include "base/pool.h"
#include "base/system.h"
#include "base/table.h"
#include "base/words.h"
#include "model/finding.h"
#include "model/ledger.h"
#include "model/ranks.h"
#include "model/suppression.h"
#include "model/timing.h"
#include "record/inspection.h"
#include "record/line.h"
#include "record/standing.h"
#include "report/names.h"

enum {
    TIMELINE_BINS = 60
};

struct process {
    const char *path, *host, *command, *hdf5;
    const char *job, *command_line; /* as recorded; may be NULL */
    uint64_t job_key, launch;
    uint64_t pid, birth, parent_pid, parent_birth;
    uint64_t started, seen;
    uint64_t age; /* when its record started */
    uint64_t hdf5_nanoseconds;
    bool times_all_calls; /* older records time only transfers */
    int rank, size;
    unsigned state;
    bool forked, running;
    bool lags;      /* its record was written now and then, so it may not show the last call */
    bool is_worker; /* forked, or started by a Python pool */

    /* Its records for other copies of HDF5; see report/further_records.h. */
    struct process *further;
    size_t further_count;
    uint64_t image; /* 0 in older records */
    bool follows_mpi;

    /* From the run's log, if there is one. */
    bool end_is_known, was_interrupted; /* the latter: `h5san run` was told to stop */
    bool hung;                          /* h5san ended its job for standing still */
    int signal, exit_status;
    int command_status; /* of the command that it was part of */

    bool cut;            /* the record ends in the middle of a line */
    const char *problem; /* why the rest of the record was not read, or NULL */
    uint64_t status[STATUS_COUNT];

    /* While the records are read: what may have caused a bad end. */
    struct last_note *notes;
    size_t note_count;
    struct traceback *traceback;

    /* The latest failed call that the user saw or that only clean-up followed; may be NULL. */
    struct report_finding *last_failure;
    uint64_t last_failure_sequence;
    bool stopped_at_failure; /* the latter */

    /* Its latest HDF5 call, once the record has been read. Any of these may be NULL. */
    const char *api, *file, *object;
    struct location *location;

    /* The same for the MPI call that it is in. If HDF5 made that, these tell of HDF5's function. */
    const char *mpi_api, *mpi_partners;
    struct location *mpi_location;
};

struct rank_share {
    int rank;
    uint64_t calls, failed, bytes, nanoseconds, deferred;
};

/* Datasets that are alike share one. */
struct dataset_form {
    uint64_t key;
    const char *type, *layout, *filters;
    uint64_t element_size;
    unsigned ndims;
    bool is_null;
    extent_t *dimensions, *limits, *chunk; /* chunk may be NULL */
};

/* There may be millions of these and of rows, so every byte counts. */
struct report_dataset {
    uint64_t key;
    struct report_dataset *next;
    const char *file;
    const struct dataset_form *form;
    const struct report_row *only_row; /* NULL unless the job made just one transfer on it */
    uint64_t bytes, bytes_written, nanoseconds;
    bool is_shared, has_rows;
    char name[];
};

/* Of a row with several ranks or kinds of selection. */
struct row_details {
    uint64_t selections[SELECTION_KIND_COUNT + 1]; /* the last for kinds of a newer h5san */
    struct rank_share *shares;                     /* a rank may have several */
    size_t share_count;
};

struct report_row {
    uint64_t key;
    struct report_row *next;
    struct report_dataset *dataset;
    struct location *location;
    const struct process *process; /* one of those that made it */
    uint8_t direction, path;       /* the latter is PATH_COUNT for one of a newer h5san */
    uint8_t selection, size_class; /* of the latest line, like the next */
    bool only_zeros;
    const char *path_name;
    struct io_mode mode;
    struct ranks ranks;
    uint64_t calls, failed, bytes, nanoseconds;
    uint64_t deferred; /* nanoseconds in the dataset's closes and flushes after these writes */
    struct row_details *details; /* may be NULL; the functions below do not mind */
};

static inline size_t row_share_count(const struct report_row *row)
{
    return row->details ? row->details->share_count : 1;
}

static inline struct rank_share row_share(const struct report_row *row, size_t index)
{
    return row->details ? row->details->shares[index]
                        : (struct rank_share){row->process->rank, row->calls,       row->failed,
                                              row->bytes,         row->nanoseconds, row->deferred};
}

/* How many calls had that kind of selection. */
static inline uint64_t row_selections(const struct report_row *row, enum selection_kind kind)
{
    return row->details ? row->details->selections[kind] : row->selection == kind ? row->calls : 0;
}

struct call_share {
    const struct process *process;
    uint64_t nanoseconds;
    uint64_t arrivals[ARRIVAL_COUNTERS];
};

/* The calls of one public function from one stack, transfers too. Only a filter on ranks applies.
 */
struct report_call {
    struct entry entry;
    const char *function;
    struct location *location;     /* with its stack; may be NULL */
    const struct process *process; /* one of those that made it */
    enum work work;
    bool is_query; /* it only asks */
    struct ranks ranks;
    uint64_t calls, failed;
    uint64_t nanoseconds;       /* of all processes, without the calls made within */
    uint64_t waiting;           /* the part of that in which ranks surely waited for a later one */
    uint64_t bytes, collective; /* of transfers; the second counts calls */
    struct call_share *shares;  /* one for each process */
    size_t share_count;
};

enum {
    RANK_GROUPS_SHOWN = 5
};

/* What groups of ranks did after the last call that they had in common. */
struct sides {
    const char *shared_call; /* may be empty */
    struct side {
        size_t size;
        const char *ranks, *call, *place;
        const struct location *call_at, *place_at; /* may be NULL */
        bool is_odd; /* one other call was made by more ranks than any */
    } groups[RANK_GROUPS_SHOWN];
    size_t count, hidden_ranks;
};

struct report_finding {
    struct entry entry;
    struct finding *finding;
    struct ranks ranks;
    struct sides *sides; /* may be NULL */
    bool is_loud;        /* the text report shows it without --all */
    bool is_withdrawn;   /* the whole job's records show that it does not hold */
    bool notes_differ;   /* between its ranks */
    int first_rank;
    size_t order;   /* in which it was first seen */
    bool is_listed; /* it is not suppressed, and is at `index` among the sorted findings */
    size_t index;
    struct report_finding *cause, *root; /* what it follows from, directly and in the end */
    struct report_finding *heir;         /* of a handled failure: the first like it that was not */
    struct problem *problem;
    const char **commands; /* of the processes that raised it */
    size_t command_count;

    /* Of one that stands for all that a process only counted: what those were about. */
    struct subject {
        const char *file, *object;
    } * further;
    size_t further_count;
    bool has_unnamed;
};

/* The findings of one check, variant and stack. See report/problems.h. */
struct problem {
    struct entry entry;
    size_t id;                     /* from 1, in the order to fix them; 0 for a consequence */
    struct report_finding **items; /* worst first */
    size_t item_count, order;
    enum severity severity; /* the worst, with its consequences */
    bool is_loud;           /* it or a consequence is shown without --all */
    uint64_t count;
    uint64_t saving; /* of all its findings; see finding_saves */
    struct ranks ranks;
    struct names objects, files, commands;
    bool has_unnamed;                      /* there were more objects or files than these */
    struct problem *cause, **consequences; /* a consequence has none of its own */
    size_t consequence_count;
};

struct known_location {
    struct entry entry;
    struct location location;
};

/* See checker_state in report/check.h. */
struct kept_state {
    struct entry entry;
    void *state;
    void (*release)(void *state);
};

struct job_summary {
    const char *name, *command;
    uint64_t key, started;
    size_t processes;
};

/* What `h5san inspect` could read of a file, and of a dataset that it could not read whole. */
struct inspected_file {
    const char *name;
    struct walk_tally tally;
    bool has_opened, is_finished;
};

struct loss {
    const char *file, *object;
    uint64_t elements, lost;
    const char *where, *cut; /* the second says why the rest was not read; either may be NULL */
};

/* A NULL or empty member lets everything through. */
struct filter {
    const char *file, *dataset; /* globs */
    check_set checks;
    struct ranks ranks;
};

struct report {
    const char *folder;
    struct filter filter;
    check_set disabled;
    struct suppressions suppressions; /* the command's, and those that the job ran with */
    uint64_t since;                   /* older records are left out */
    struct process *processes;        /* by launch, then rank */
    size_t process_count;
    struct job_summary *jobs; /* all in the folder, newest first */
    size_t job_count;
    bool has_other_jobs;
    bool names_commands;   /* it is not plain which command raised a problem */
    const char **refusals; /* about files that could not be read */
    size_t refusal_count;
    uint64_t refusals_since; /* older files that cannot be read are some other job's */
    const char *limits[8];   /* what could not be checked or shown, and why */
    size_t limit_count;
    const char **unchecked;                /* why a copy of HDF5 was not checked */
    size_t unchecked_count, removed;       /* the latter counts records */
    const char *buffers_without_variables; /* a module that passed some and lacks -g, or NULL */
    struct inspected_file *inspected;      /* NULL in the report on a run */
    struct loss *losses;
    size_t inspected_count, loss_count;
    bool buffers_without_preload, hung;
    int command_status;
    struct ranks missing_ranks;
    struct entry *findings;
    struct report_dataset *datasets, *last_dataset;
    struct report_row *rows, *last_row;
    struct pool dataset_pool, row_pool, forms;
    struct entry *calls;                     /* costliest first */
    struct report_finding **sorted_findings; /* worst first */
    size_t finding_count;
    struct problem **problems; /* in the order to fix them, without the consequences */
    size_t problem_count;
    struct entry *all_problems, *left_states;
    uint64_t sizes[DIRECTION_COUNT][SIZE_CLASS_COUNT]; /* calls */
    uint64_t started, ended;                           /* of the first and the last process */
    double timeline[DIRECTION_COUNT][TIMELINE_BINS];   /* bytes, from `started` to `ended` */
    struct entry *strings, *paths, *locations, *rules, *states;
    bool ranks_diverged;                             /* in a way that can hang the job */
    void (*progress)(uint64_t done, uint64_t total); /* may be NULL */
};

void report_free(struct report *report);

/* Takes the finding. Returns the entry that it was merged into, or NULL if it is filtered out. */
struct report_finding *report_add(struct report *report, struct finding *finding,
                                  const struct ranks *ranks);

/* Either may be NULL. */
void report_raised_by(struct report_finding *item, const struct process *process);

/* Notes, in a sentence, a record that is left out or doubted. */
void report_refuse(struct report *report, const struct text *reason);

struct totals {
    uint64_t bytes[DIRECTION_COUNT], calls, nanoseconds;
};

/* Of all rows. */
struct totals report_totals(const struct report *report);

/* How many findings have that severity, or that and worse. */
size_t report_count(const struct report *report, enum severity severity, bool or_worse);

bool filter_admits(const struct filter *filter, const char *file, const char *object);
bool filter_admits_rank(const struct filter *filter, int rank);

/* The report's one copy of a string. NULL stays NULL. */
const char *report_string(struct report *report, const char *string);

/* A name from a newer h5san, fit to be printed where one of ours would be. */
const char *report_unknown_name(struct report *report, const char *name);

/* Its own record for 0, and then the further ones, up to `further_count`. */
static inline struct process *process_record(struct process *process, size_t index)
{
    return index ? &process->further[index - 1] : process;
}

/* With its arguments, if the record has them. */
static inline const char *process_command(const struct process *process)
{
    return process->command_line ? process->command_line : process->command;
}

/* How long it ran, up to its last sign of life. */
static inline uint64_t process_nanoseconds(const struct process *process)
{
    uint64_t recorded = larger(process->seen, process->started) - process->started;

    return larger(saturating_sum(process->age, recorded), process->hdf5_nanoseconds);
}

/* Whether the process ran to its exit handlers and its whole record was read. */
bool process_is_complete(const struct process *process);

/* Whether it was killed, crashed or left through _exit. */
bool process_died(const struct process *process);
bool process_was_read_in_part(const struct process *process);
bool process_is_in_call(const struct process *process);

static inline bool process_is_in_mpi(const struct process *process)
{
    return process->status[STATUS_MPI_TICKS] % 2;
}

/* Whether that call, rather than the latest HDF5 call, says where it is. */
static inline bool process_is_placed_by_mpi(const struct process *process)
{
    return process->mpi_api && !(process->state & STATE_FINISHED) &&
           (!process_is_in_call(process) || string_starts(process->mpi_api, "MPI_"));
}

/* Where it is or last was. May be NULL. */
static inline struct location *process_place(const struct process *process)
{
    return process_is_placed_by_mpi(process) ? process->mpi_location : process->location;
}

uint64_t dataset_size(const struct report_dataset *dataset);

#endif
