#include "checks/buffers/report/mentions.h"

#include "base/system.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    LONGEST_STATEMENT = 12, /* lines */
    LARGEST_SOURCE = 16 << 20
};

struct source {
    struct entry entry;
    char **lines;
    size_t count;
};

static const struct source *source_of(struct entry **sources, const char *path)
{
    struct source *source = table_find(*sources, hash_string(0, path));
    struct stat status;
    char *line = NULL;

    if (source)
        return source;
    source = must(table_add(sources, hash_string(0, path), sizeof *source));
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size &&
                         status.st_size <= LARGEST_SOURCE
                     ? fopen(path, "re")
                     : NULL;
    for (size_t size = 0; file && getline(&line, &size, file) > 0;)
        *(char **)must(array_add(&source->lines, &source->count, sizeof line)) = must(strdup(line));
    free(line);
    if (file)
        fclose(file);
    return source;
}

/* Whether the statement goes on in the next line. */
static bool continues(const char *line)
{
    size_t length = strlen(line);

    while (length && isspace((unsigned char)line[length - 1]))
        length--;
    return length && strchr(",(&", line[length - 1]);
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Fortran's names have no case. */
static bool has_word(const char *line, const char *name)
{
    for (const char *at = line; *name && (at = strcasestr(at, name)); at++)
        if ((at == line || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
            return true;
    return false;
}

bool is_mentioned(struct entry **sources, const struct location *call, unsigned after,
                  const char *name)
{
    const struct source *source = call->file ? source_of(sources, call->file) : NULL;

    if (!source || !call->line || call->line > source->count)
        return true;
    size_t first = call->line - 1, last = first;
    while (first && call->line - first < LONGEST_STATEMENT && continues(source->lines[first - 1]))
        first--;
    while (last + 1 < source->count && last + 1 - call->line < LONGEST_STATEMENT &&
           continues(source->lines[last]))
        last++;
    if (after)
        first = smaller(first, after);
    for (size_t i = last + 1; i-- > first;)
        if (has_word(source->lines[i], name))
            return true;
    return false;
}

static void release(void *entry)
{
    struct source *source = entry;

    for (size_t i = 0; i < source->count; i++)
        free(source->lines[i]);
    free(source->lines);
}

void sources_free(struct entry **sources)
{
    table_free(sources, release);
}
