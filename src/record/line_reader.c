#include "record/line_reader.h"

#include "base/system.h"
#include "base/table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_READ = 1 << 10,
    BLOCK = 1 << 16
};

static bool stop(struct lines *lines, const char *why)
{
    snprintf(lines->problem, sizeof lines->problem, "%s", why);
    return false;
}

void lines_reject(struct lines *lines, const char *why)
{
    snprintf(lines->problem, sizeof lines->problem, "line %zu %s", lines->number, why);
}

bool lines_open(struct lines *lines, const char *path)
{
    struct stat status;

    *lines = (struct lines){.descriptor = -1};
    if (stat(path, &status) != 0)
        return stop(lines, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return stop(lines, "it is not a regular file");
    if (status.st_size > UINT32_MAX)
        return stop(lines, "it is larger than any record can be (4 GiB)");
    lines->size = (size_t)status.st_size;
    lines->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return lines->descriptor >= 0 || stop(lines, strerror(errno));
}

unsigned lines_thousandths(const struct lines *lines)
{
    return (unsigned)smaller(1000, lines->consumed * 1000 / larger(lines->size, 1));
}

void lines_close(struct lines *lines)
{
    if (lines->descriptor >= 0)
        close(lines->descriptor);
    free(lines->buffer);
}

/* A record that was not closed ends in the zeros of the room reserved for it. */
static void refill(struct lines *lines)
{
    size_t kept = lines->end - lines->start, wanted = lines->buffer ? BLOCK : FIRST_READ;

    if (lines->buffer)
        memmove(lines->buffer, lines->buffer + lines->start, kept);
    lines->buffer = must(realloc(lines->buffer, kept + wanted));
    ssize_t got = read(lines->descriptor, lines->buffer + kept, wanted);
    if (got < 0)
        stop(lines, strerror(errno));
    size_t length = got > 0 ? strnlen(lines->buffer + kept, (size_t)got) : 0;
    lines->at_end = got <= 0 || length < (size_t)got;
    lines->consumed += length;
    lines->start = 0;
    lines->end = kept + length;
}

static char *next_line(struct lines *lines)
{
    while (!lines->problem[0]) {
        size_t length = lines->end - lines->start;
        char *line = length ? lines->buffer + lines->start : NULL;
        char *newline = line ? memchr(line, '\n', length) : NULL;
        if (newline) {
            *newline = '\0';
            lines->start += (size_t)(newline - line) + 1;
            lines->number++;
            return line;
        }
        if (lines->at_end) {
            lines->cut = length > 0 || lines->number < lines->promised;
            break;
        }
        if (length > LONGEST_LINE) {
            lines->number++;
            lines_reject(lines, "is longer than any record's");
        } else {
            refill(lines);
        }
    }
    return NULL;
}

/* Most lines differ in their first letter. */
static bool starts(const char *line, const char *prefix)
{
    while (*prefix && *prefix == *line)
        prefix++, line++;
    return !*prefix;
}

bool lines_next(struct lines *lines, const char *prefix, const char *skipped, struct fields *fields)
{
    for (char *line; (line = next_line(lines));) {
        if (!starts(line, prefix) || (skipped && starts(line, skipped)))
            continue;
        if (line_split(line, fields))
            return true;
        lines_reject(lines, "is corrupt");
    }
    return false;
}
