#include "cli/endings.h"

#include "base/kernel.h"
#include "base/system.h"
#include "cli/run_folder.h"
#include "model/launcher.h"
#include "record/run_log.h"
#include "report/outcome.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Linux's struct pidfd_info, which older headers lack. */
struct pidfd_facts {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t status;
};
#define PIDFD_GET_FACTS _IOWR(0xFF, 11, struct pidfd_facts)
#define PIDFD_HAS_STATUS 8u

struct ending {
    struct entry entry; /* by pid */
    uint64_t birth;     /* 0 if it had ended before we could look */
    int pidfd, status;
    bool is_open, is_known, is_logged;
};

struct seen_record {
    struct entry entry;
    char path[];
};

static const char *folder;
static int events = -1;
static struct entry *endings, *records;

void endings_watch(const char *path)
{
    folder = path;
    events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    inotify_add_watch(events, folder, IN_CREATE);
}

void endings_ask_for_signal(void)
{
    fcntl(events, F_SETOWN, getpid());
    fcntl(events, F_SETFL, O_NONBLOCK | O_ASYNC);
}

static struct ending *ending_of(int pid)
{
    return must(table_get(&endings, (uint64_t)pid, sizeof(struct ending)));
}

void endings_add(int pid, int status)
{
    struct ending *ending = ending_of(pid);

    ending->status = status;
    ending->is_known = true;
}

static void follow(int pid)
{
    struct process_facts facts;
    struct ending *ending = ending_of(pid);

    if (ending->is_open || ending->is_known)
        return;
#ifdef SYS_pidfd_open
    ending->pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
    /* Reading the records needs descriptors too. */
    ending->is_open = ending->pidfd >= 0 && ending->pidfd < sysconf(_SC_OPEN_MAX) / 2;
    if (ending->pidfd >= 0 && !ending->is_open)
        close(ending->pidfd);
#endif
    if (process_look_up(pid, &facts))
        ending->birth = facts.birth;
}

/* A record's name is HOST-PID-N. */
static void see_record(const char *name)
{
    size_t host = strlen(host_name()), size = strlen(folder) + strlen(name) + 2;

    if (!string_ends(name, RECORD_SUFFIX))
        return;
    if (string_starts(name, host_name()) && name[host] == '-')
        follow((int)strtol(name + host + 1, NULL, 10));
    struct seen_record *seen = must(table_get(&records, hash_string(0, name), sizeof *seen + size));
    snprintf(seen->path, size, "%s/%s", folder, name);
}

static void ask_for_status(struct ending *ending)
{
    struct pidfd_facts facts = {.mask = PIDFD_HAS_STATUS};
    bool answered = ioctl(ending->pidfd, PIDFD_GET_FACTS, &facts) == 0;

    if (answered && !(facts.mask & PIDFD_HAS_STATUS))
        return;
    if (answered)
        endings_add((int)ending->entry.key, facts.status);
    close(ending->pidfd);
    ending->is_open = false;
}

void endings_collect(void)
{
    _Alignas(struct inotify_event) char buffer[4096];

    if (events < 0)
        return;
    /* The command may have made the folder anew. */
    inotify_add_watch(events, folder, IN_CREATE);
    for (ssize_t got; (got = read(events, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + got;) {
            const struct inotify_event *event = (const void *)at;
            if (event->len)
                see_record(event->name);
            at += sizeof *event + event->len;
        }
    }
    for (struct ending *ending = (void *)endings; ending; ending = table_next(ending))
        if (ending->is_open)
            ask_for_status(ending);
}

size_t endings_removed_records(void)
{
    size_t count = 0;

    for (const struct seen_record *seen = (void *)records; seen; seen = table_next(seen))
        count += access(seen->path, F_OK) != 0;
    return count;
}

static void begin(struct text *line, const char *kind, const struct run *run)
{
    run_log_begin(line, kind, text_string(&run->job), run->started);
}

static void log_process(const struct run *run, const struct process *process)
{
    struct ending *ending = table_find(endings, process->pid);
    struct text line = {0};

    if (!ending || !ending->is_known || ending->is_logged ||
        strcmp(process->host, host_name()) != 0 || process->started < run->started ||
        (ending->birth && ending->birth != process->birth))
        return;
    int signal_number = WIFSIGNALED(ending->status) ? WTERMSIG(ending->status) : 0;
    if ((process->state & STATE_FINISHED || process->is_worker) && !signal_is_fault(signal_number))
        return;
    ending->is_logged = true;
    begin(&line, "ended", run);
    line_numbers(&line, "process", (uint64_t[]){process->pid, process->birth}, 2);
    line_number(&line, signal_number ? "signal" : "status",
                (uint64_t)(signal_number ? signal_number : WEXITSTATUS(ending->status)));
    run_log_write(text_string(&run->folder), &line);
}

static void log_job(const struct run *run)
{
    const char *path = text_string(&run->folder);
    size_t removed = endings_removed_records();
    struct text line = {0};

    if (run->hung) {
        begin(&line, "hung", run);
        run_log_write(path, &line);
    } else if (run->child.status) {
        begin(&line, "command", run);
        line_number(&line, "status", (uint64_t)run->child.status);
        line_number(&line, "interrupted", run->child.signalled);
        if (run->per_rank)
            line_number(&line, "rank", (uint64_t)launcher_rank());
        run_log_write(path, &line);
    }
    if (removed) {
        begin(&line, "removed", run);
        line_number(&line, "records", removed);
        run_log_write(path, &line);
    }
}

/* Inside a launcher, one rank's end says nothing of the others, unless the launcher asked for it.
 */
static bool is_over(const struct run *run)
{
    return run->child.ended && (!run->per_rank || run->child.signalled);
}

static void log_end_of_job(const struct run *run, const struct report *report)
{
    struct text line = {0};

    for (size_t i = 0; i < report->process_count; i++) {
        if (report->processes[i].running && strcmp(report->processes[i].host, host_name()) != 0) {
            begin(&line, "over", run);
            run_log_write(text_string(&run->folder), &line);
            return;
        }
    }
}

void endings_log_end_of_job(const struct run *run)
{
    struct report report;

    run_find_records(run, &report);
    log_end_of_job(run, &report);
    report_free(&report);
}

void endings_log(const struct run *run)
{
    static bool job_is_logged;
    struct report report;

    endings_collect();
    if (run_find_records(run, &report)) {
        for (size_t i = 0; i < report.process_count; i++)
            log_process(run, &report.processes[i]);
        if (!job_is_logged)
            log_job(run);
        job_is_logged = true;
        if (is_over(run))
            log_end_of_job(run, &report);
    }
    report_free(&report);
}
