#include "render/source.h"

#include "base/clock.h"

#include <sys/stat.h>

enum {
    LONGEST_QUOTE = 86,
    LARGEST_SOURCE = 64 << 20
};

/* The line number holds for the source as it was when the program was built. Unlike the time of
 * modification, the time of change cannot be set back by putting an older file in its place. */
static bool is_unchanged(const struct report *report, const struct location *location)
{
    struct stat source, module;
    uint64_t latest = 0;

    for (size_t i = 0; i < report->process_count; i++)
        latest = larger(latest, report->processes[i].started);
    if (stat(location->file, &source) != 0 || !S_ISREG(source.st_mode) || source.st_size <= 0 ||
        source.st_size >= LARGEST_SOURCE || nanoseconds_of(source.st_ctim) > latest)
        return false;
    return !location->module ||
           (stat(location->module, &module) == 0 && nanoseconds_of(module.st_mtim) <= latest &&
            nanoseconds_of(source.st_mtim) <= nanoseconds_of(module.st_mtim));
}

bool source_line(struct text *out, const struct report *report, const struct location *location)
{
    FILE *file = location && location->file && is_unchanged(report, location)
                     ? fopen(location->file, "re")
                     : NULL;
    char *line = NULL;
    size_t room = 0;
    unsigned number = 0;

    while (file && number < location->line && getline(&line, &room, file) >= 0)
        number++;
    if (number && number == location->line) {
        char *start = line + strspn(line, " \t");
        size_t length = strcspn(start, "\r\n"), shown = smaller(length, LONGEST_QUOTE);
        while (shown && shown < length && (start[shown] & 0xc0) == 0x80)
            shown--;
        for (char *tab = start; (tab = memchr(tab, '\t', shown - (size_t)(tab - start)));)
            *tab = ' ';
        text_format(out, "%.*s%s", (int)shown, start, shown < length ? "..." : "");
    }
    free(line);
    if (file)
        fclose(file);
    return out->length > 0;
}
