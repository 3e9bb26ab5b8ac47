#include "record/run_log.h"

#include "base/clock.h"
#include "base/system.h"

#include <fcntl.h>
#include <unistd.h>

void run_log_begin(struct text *line, const char *kind, const char *job, uint64_t from)
{
    line_begin(line, kind);
    line_string(line, "job", *job ? job : NULL);
    line_string(line, "host", host_name());
    line_numbers(line, "during", (uint64_t[]){from, clock_wall()}, 2);
}

void run_log_write(const char *folder, struct text *line)
{
    struct text path = {0};
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;

    text_format(&path, "%s/%s-%d" RUN_LOG_SUFFIX, folder, host_name(), (int)getpid());
    text_add(line, "\n");
    int descriptor = path.failed || line->failed ? -1 : open(path.data, flags, 0666);
    if (descriptor >= 0) {
        write_quietly(descriptor, line->data, line->length, -1);
        close(descriptor);
    }
    text_free(&path);
    text_free(line);
}
