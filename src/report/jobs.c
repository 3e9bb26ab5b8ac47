#include "report/jobs.h"

#include "base/clock.h"
#include "base/system.h"
#include "record/line_reader.h"
#include "record/run_log.h"
#include "report/further_records.h"
#include "report/outcome.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

struct index {
    struct entry entry;
    size_t position;
};

static bool is_running(const struct process *process)
{
    struct process_facts facts;

    if (process->state & STATE_FINISHED)
        return false;
    if (strcmp(process->host, host_name()) != 0)
        return clock_wall() < process->seen + SILENCE_OF_THE_DEAD;
    return process_look_up((int)process->pid, &facts) && facts.birth == process->birth;
}

static const char *string_or(struct report *report, const struct fields *fields, const char *key,
                             const char *otherwise)
{
    const char *value = field_string(fields, key);

    return value ? report_string(report, value) : otherwise;
}

static void read_header(struct report *report, const struct fields *fields, const char *path)
{
    struct process *process =
        must(array_add(&report->processes, &report->process_count, sizeof *process));
    uint64_t status[STATUS_COUNT], self[2], parent[2];

    field_numbers(fields, "status", status, LENGTH(status));
    field_numbers(fields, "process", self, LENGTH(self));
    field_numbers(fields, "parent", parent, LENGTH(parent));
    *process = (struct process){
        .path = report_string(report, path),
        .host = string_or(report, fields, "host", "unknown"),
        .command = string_or(report, fields, "command", "unknown"),
        .command_line = string_or(report, fields, "command_line", NULL),
        .hdf5 = string_or(report, fields, "hdf5", "unknown"),
        .job = string_or(report, fields, "job", NULL),
        .launch = field_number(fields, "launch"),
        .image = field_number(fields, "image"),
        .follows_mpi = field_number(fields, "mpi"),
        .pid = self[0],
        .birth = self[1],
        .parent_pid = parent[0],
        .parent_birth = parent[1],
        .started = field_number(fields, "started"),
        .age = field_number(fields, "age"),
        .times_all_calls = field_string(fields, "age"),
        .seen = status[STATUS_SEEN],
        .rank = status[STATUS_RANK] <= MAX_RANKS ? (int)status[STATUS_RANK] - 1 : NO_RANK,
        .size = status[STATUS_SIZE] <= MAX_RANKS ? (int)status[STATUS_SIZE] : 0,
        .state = (unsigned)status[STATUS_STATE],
        .forked = field_number(fields, "forked"),
        .lags = field_number(fields, "lags"),
        .is_worker = field_number(fields, "forked") || field_number(fields, "worker")};
    memcpy(process->status, status, sizeof status);
    process->running = is_running(process);
}

static bool is_older(const char *path, uint64_t time)
{
    struct stat status;

    return lstat(path, &status) == 0 && nanoseconds_of(status.st_mtim) < time;
}

static void look_at(struct report *report, const char *path)
{
    struct lines lines;
    struct fields fields;
    struct text refusal = {0};
    bool has_line = lines_open(&lines, path) && lines_next(&lines, "", NULL, &fields);
    uint64_t format =
        has_line && strcmp(fields.kind, RECORD_MAGIC) == 0 ? field_number(&fields, "format") : 0;

    if (format > RECORD_FORMAT)
        text_format(&refusal,
                    "%s has format %" PRIu64 ", newer than this h5san reads (%d); upgrade h5san",
                    path, format, RECORD_FORMAT);
    else if (format)
        read_header(report, &fields, path);
    else if (has_line || lines.number)
        text_format(&refusal, "%s is not an h5san record, or is corrupt from its first line", path);
    else if (!lines.size && !lines.problem[0])
        text_format(&refusal,
                    "%s is cut off before its first byte: a full disk, a quota or a limit on file "
                    "size does that",
                    path);
    else
        text_format(&refusal, "%s cannot be read: %s", path,
                    lines.problem[0] ? lines.problem : "it is cut off before its first line ends");
    if (refusal.length && !is_older(path, report->refusals_since))
        report_refuse(report, &refusal);
    text_free(&refusal);
    lines_close(&lines);
}

static int list_folder(struct report *report, const char ***logs, size_t *log_count)
{
    DIR *folder = opendir(report->folder);
    struct text path = {0};

    if (!folder)
        return errno ? errno : EIO;
    for (const struct dirent *item; (item = readdir(folder));) {
        text_clear(&path);
        text_format(&path, "%s/%s", report->folder, item->d_name);
        if (string_ends(item->d_name, RECORD_SUFFIX))
            look_at(report, text_string(&path));
        else if (string_ends(item->d_name, RUN_LOG_SUFFIX))
            *(const char **)must(array_add(logs, log_count, sizeof(char *))) =
                report_string(report, text_string(&path));
    }
    text_free(&path);
    closedir(folder);
    return 0;
}

static int by_start(const void *a, const void *b)
{
    return compare_numbers(((const struct process *)a)->started,
                           ((const struct process *)b)->started);
}

static int by_rank(const void *left, const void *right)
{
    const struct process *a = left, *b = right;

    if (a->launch != b->launch)
        return compare_numbers(a->launch, b->launch);
    return a->rank != b->rank ? a->rank - b->rank : by_start(a, b);
}

static uint64_t process_key(const char *host, uint64_t pid, uint64_t birth)
{
    /* Mixed with each other, two small numbers would count only by the bits in which they differ.
     */
    return hash_mix(hash_mix(hash_string(0, host), pid), birth);
}

/* Launchers reuse their ids, and some give none. So the nth process to have a rank under an id is
 * taken to belong to the nth launch with it. */
static uint64_t number_launch(struct entry **seen, const struct process *process)
{
    uint64_t launch = hash_mix(hash_string(process->launch, process->job), (uint64_t)process->size);
    struct index *uses =
        must(table_get(seen, hash_mix(launch, (uint64_t)process->rank), sizeof *uses));

    return hash_mix(launch, uses->position++);
}

/* A job is what `h5san run` started; failing that an MPI launch; failing that a process and its
 * descendants. */
static void assign_jobs(struct report *report)
{
    struct entry *parents = NULL, *ranks_seen = NULL;

    for (size_t i = 0; i < report->process_count; i++) {
        struct process *process = &report->processes[i];
        uint64_t key = process_key(process->host, process->pid, process->birth);
        const struct index *found = table_find(
            parents, process_key(process->host, process->parent_pid, process->parent_birth));
        const struct process *parent = found ? &report->processes[found->position] : NULL;
        if (parent && parent->rank == process->rank)
            process->launch = parent->launch;
        else
            process->launch = process->rank == NO_RANK ? 0 : number_launch(&ranks_seen, process);
        if (process->job)
            process->job_key = hash_string(0, process->job);
        else
            process->job_key = parent ? parent->job_key : process->launch ? process->launch : key;
        ((struct index *)must(table_get(&parents, key, sizeof *found)))->position = i;
    }
    table_free(&ranks_seen, NULL);
    table_free(&parents, NULL);
}

static int newest_first(const void *a, const void *b)
{
    return compare_numbers(((const struct job_summary *)b)->started,
                           ((const struct job_summary *)a)->started);
}

static void summarise_jobs(struct report *report)
{
    struct entry *known = NULL;

    for (size_t i = 0; i < report->process_count; i++) {
        const struct process *process = &report->processes[i];
        struct index *index = must(table_get(&known, process->job_key, sizeof *index));
        if (!index->position) {
            char name[24];
            snprintf(name, sizeof name, "%08" PRIx64, process->job_key >> 32);
            *(struct job_summary *)must(
                array_add(&report->jobs, &report->job_count, sizeof *report->jobs)) =
                (struct job_summary){process->job ? process->job : report_string(report, name),
                                     process->command, process->job_key, process->started, 0};
            index->position = report->job_count;
        }
        report->jobs[index->position - 1].processes++;
    }
    table_free(&known, NULL);
    array_sort(report->jobs, report->job_count, sizeof *report->jobs, newest_first);
}

static void keep_job(struct report *report, const char *name)
{
    const struct job_summary *job = name ? NULL : report->jobs;
    size_t kept = 0;

    for (size_t i = 0; name && !job && i < report->job_count; i++)
        job = strcmp(report->jobs[i].name, name) == 0 ? &report->jobs[i] : NULL;
    for (size_t i = 0; i < report->process_count; i++)
        if (job && report->processes[i].job_key == job->key &&
            report->processes[i].started >= report->since)
            report->processes[kept++] = report->processes[i];
        else
            free(report->processes[i].further);
    report->has_other_jobs = kept < report->process_count;
    report->process_count = kept;
}

bool report_find(struct report *report, const char *job, struct text *why)
{
    const char **logs = NULL;
    size_t log_count = 0;
    int error = list_folder(report, &logs, &log_count);

    if (error) {
        text_format(why, "cannot read the record folder %s: %s", report->folder, strerror(error));
        return false;
    }
    array_sort(report->processes, report->process_count, sizeof *report->processes, by_start);
    further_records_gather(report);
    assign_jobs(report);
    summarise_jobs(report);
    if (report->job_count && string_compare(job, "all") != 0)
        keep_job(report, job);
    array_sort(report->processes, report->process_count, sizeof *report->processes, by_rank);
    for (size_t i = 0; i < log_count; i++)
        outcome_read_log(report, logs[i], job);
    free(logs);
    if (report->process_count)
        return true;
    if (report->job_count)
        text_format(why, "%s has no job '%s'; the newest there is '%s'", report->folder, job,
                    report->jobs[0].name);
    else if (report->unchecked_count)
        text_format(why, "%s holds no records, because %s", report->folder, report->unchecked[0]);
    else if (report->refusal_count)
        text_format(why, "%s holds no readable record: %s", report->folder, report->refusals[0]);
    else
        text_format(why,
                    "%s holds no records (no *" RECORD_SUFFIX
                    " file); make some with: h5san run --out %s -- COMMAND",
                    report->folder, report->folder);
    return false;
}
