#include "render/source.h"

#include "base/clock.h"

#include <sys/stat.h>

enum {
    LONGEST_QUOTE = 86,
    LONGEST_IN_EXCERPT = 200,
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

/* Cuts it between characters, if it is longer than `most` bytes. */
static void add_quote(struct text *out, char *line, size_t most)
{
    size_t length = strcspn(line, "\r\n"), shown = smaller(length, most);

    while (shown && shown < length && (line[shown] & 0xc0) == 0x80)
        shown--;
    for (char *tab = line; (tab = memchr(tab, '\t', shown - (size_t)(tab - line)));)
        *tab = ' ';
    text_format(out, "%.*s%s", (int)shown, line, shown < length ? "..." : "");
}

static FILE *open_source(const struct report *report, const struct location *location)
{
    return location && location->file && location->line && is_unchanged(report, location)
               ? fopen(location->file, "re")
               : NULL;
}

bool source_line(struct text *out, const struct report *report, const struct location *location)
{
    FILE *file = open_source(report, location);
    char *line = NULL;
    size_t room = 0;
    unsigned number = 0;

    while (file && number < location->line && getline(&line, &room, file) >= 0)
        number++;
    if (number && number == location->line)
        add_quote(out, line + strspn(line, " \t"), LONGEST_QUOTE);
    free(line);
    if (file)
        fclose(file);
    return out->length > 0;
}

unsigned source_excerpt(struct text *out, const struct report *report,
                        const struct location *location, unsigned context)
{
    FILE *file = open_source(report, location);
    char *line = NULL;
    size_t room = 0;
    unsigned number = 0;

    if (!file)
        return 0;
    unsigned first = location->line > context ? location->line - context : 1;
    while (number < (uint64_t)location->line + context && getline(&line, &room, file) >= 0) {
        if (++number < first)
            continue;
        size_t tabs = strspn(line, "\t");
        text_format(out, "%*s", 4 * (int)smaller(tabs, LONGEST_IN_EXCERPT / 4), "");
        add_quote(out, line + tabs, LONGEST_IN_EXCERPT);
        text_add(out, "\n");
    }
    free(line);
    fclose(file);
    return number >= location->line ? first : 0;
}
