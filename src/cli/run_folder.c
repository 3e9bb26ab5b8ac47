#include "cli/run_folder.h"

#include "base/clock.h"
#include "report/jobs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct text marker_path(const struct run *run, const char *kind)
{
    struct text path = {0};

    text_format(&path, "%s/.%s-%s", text_string(&run->folder), kind,
                path_base(text_string(&run->job)));
    return path;
}

int open_marker(const struct run *run, const char *kind, int flags)
{
    struct text path = marker_path(run, kind);
    int descriptor = open(text_string(&path), flags | O_NOFOLLOW | O_CLOEXEC, 0666);

    text_free(&path);
    return descriptor;
}

void marker_set_time(int descriptor, uint64_t time)
{
    futimens(descriptor, (struct timespec[]){timespec_of(time), timespec_of(time)});
}

uint64_t per_rank_earlier_report(const struct run *run)
{
    static bool known;
    static uint64_t when;
    struct stat marker;
    int descriptor = known || !run->job.length ? -1 : open_marker(run, "reported", O_RDONLY);

    known = true;
    if (descriptor < 0)
        return when;
    if (fstat(descriptor, &marker) == 0 && nanoseconds_of(marker.st_mtim) < run->started)
        when = marker.st_size ? nanoseconds_of(marker.st_mtim) : 0;
    close(descriptor);
    return when;
}

/* access() would say yes to root on a file system that then refuses. */
int try_writing(const char *folder)
{
    struct text path = {0};

    text_format(&path, "%s/.h5san-XXXXXX", folder);
    int descriptor = mkstemp(must(path.data)), error = descriptor < 0 ? errno : 0;
    if (descriptor >= 0) {
        close(descriptor);
        unlink(path.data);
    }
    text_free(&path);
    return error;
}

/* The caller frees the text. */
static struct text ignore_file(const struct run *run)
{
    struct text path = {0};

    text_format(&path, "%s/.gitignore", text_string(&run->folder));
    return path;
}

void run_folder_hide(const struct run *run)
{
    struct text path = ignore_file(run);
    FILE *file = run->folder_is_new ? fopen(text_string(&path), "wxe") : NULL;

    if (file) {
        fputs("*\n", file);
        fclose(file);
    }
    text_free(&path);
}

void run_folder_discard(const struct run *run)
{
    struct text path = ignore_file(run);

    if (run->folder_is_new) {
        unlink(text_string(&path));
        if (rmdir(text_string(&run->folder)) != 0)
            run_folder_hide(run);
    }
    text_free(&path);
}

bool run_find_records(const struct run *run, struct report *report)
{
    struct text why = {0};

    *report = (struct report){.folder = text_string(&run->folder), .disabled = run->disabled};
    /* A file's time can lag the clock. */
    report->refusals_since = run->started - SECOND;
    /* A job name that the user or the launcher chose can be an earlier run's too. */
    if (run->per_rank)
        report->since = per_rank_earlier_report(run);
    else if (run->options.job[0])
        report->since = run->started;
    bool found = report_find(report, run->job.length ? run->job.data : NULL, &why);
    report->has_other_jobs = false;
    text_free(&why);
    return found;
}
