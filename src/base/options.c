#include "base/options.h"

#include "base/spelling.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SEPARATORS ":; \t\r\n"

enum kind {
    FLAG,
    NUMBER,
    STATUS,
    TEXT,
    CHOICE
};

#define OPTION(name, kind, fallback, help)                                                         \
    {                                                                                              \
        offsetof(struct options, name), kind, #name, fallback, help                                \
    }

static const struct option {
    size_t offset;
    enum kind kind;
    const char *name, *fallback, *help;
} table[] = {
    OPTION(record_dir, TEXT, "", "folder for this process's record; none is written without it"),
    OPTION(enforce, FLAG, "1", "refuse a transfer that lands outside its dataset; 0 only reports"),
    OPTION(query_io_mode, FLAG, "1", "ask HDF5 for each transfer's I/O mode and causes"),
    OPTION(disable, TEXT, "", "checks to switch off: names or globs, separated by commas"),
    OPTION(enable, TEXT, "", "checks to keep on although disable matches them"),
    OPTION(detect_leaks, FLAG, "1", "0 switches off the leak checks"),
    OPTION(suppressions, TEXT, "", "file of check:glob lines that silence findings"),
    OPTION(max_repeats, NUMBER, "1", "how often the same finding is printed; 0 for every time"),
    OPTION(max_datasets, NUMBER, "4000000", "how many are recorded; further ones are only checked"),
    OPTION(halt_on_error, FLAG, "0", "end the process at its first error"),
    OPTION(abort_on_error, FLAG, "0", "end it there with abort(), for a core dump or a debugger"),
    OPTION(exitcode, STATUS, "1", "the exit status that halt_on_error uses"),
    OPTION(log_path, TEXT, "stderr", "print to stderr, stdout, or the file LOG_PATH.PID"),
    OPTION(color, CHOICE, "auto", "always, never, or auto: on a terminal unless NO_COLOR is set"),
    OPTION(print, FLAG, "1", "print findings as they happen; h5san run sets 0 and merges them"),
    OPTION(stuck_after, NUMBER, "60",
           "seconds in one collective call until a rank says so; 0 never"),
    OPTION(job, TEXT, "", "records with the same job are reported together; h5san run sets it"),
    OPTION(record_mmap, CHOICE, "auto", "map the record into memory; auto: on local disks only"),
    OPTION(preload, FLAG, "1", "0 makes h5san run preload nothing"),
    OPTION(help, FLAG, "0", "print this list"),
};

static const char *const expectations[] = {
    [FLAG] = "0 or 1",
    [NUMBER] = "a whole number",
    [STATUS] = "a number from 0 to 255",
    [TEXT] = "at most 4095 bytes",
    [CHOICE] = "auto, always or never",
};

static bool parse_flag(const char *value, bool *flag)
{
    static const char *const words[] = {"0",   "1",   "false", "true",  "no",
                                        "yes", "off", "on",    "never", "always"};

    for (size_t i = 0; i < LENGTH(words); i++) {
        if (strcasecmp(value, words[i]) == 0) {
            *flag = i % 2;
            return true;
        }
    }
    return false;
}

static bool parse_number(const char *value, unsigned most, unsigned *number)
{
    char *end;
    unsigned long long parsed = strtoull(value, &end, 10);

    if (*value < '0' || *value > '9' || *end || parsed > most)
        return false;
    *number = (unsigned)parsed;
    return true;
}

static bool parse_choice(const char *value, enum choice *choice)
{
    bool flag;

    if (parse_flag(value, &flag))
        *choice = flag ? CHOICE_ALWAYS : CHOICE_NEVER;
    else if (strcasecmp(value, "auto") == 0)
        *choice = CHOICE_AUTO;
    else
        return false;
    return true;
}

static bool store(struct options *options, const struct option *option, const char *value)
{
    void *field = (char *)options + option->offset;

    switch (option->kind) {
    case FLAG:
        return parse_flag(value, field);
    case NUMBER:
        return parse_number(value, INT_MAX, field);
    case STATUS:
        return parse_number(value, 255, field);
    case CHOICE:
        return parse_choice(value, field);
    default:
        return strlen(value) < OPTION_TEXT_SIZE && memcpy(field, value, strlen(value) + 1);
    }
}

void options_default(struct options *options)
{
    for (size_t i = 0; i < LENGTH(table); i++)
        store(options, &table[i], table[i].fallback);
}

static const struct option *nearest(const char *name)
{
    const struct option *best = table;

    for (size_t i = 0; i < LENGTH(table); i++) {
        if (strcmp(name, table[i].name) == 0)
            return &table[i];
        if (spelling_distance(name, table[i].name) < spelling_distance(name, best->name))
            best = &table[i];
    }
    return best;
}

/* `value` is NULL when the item has no '='. */
static void apply(struct options *options, const char *name, const char *value,
                  struct text *problem)
{
    if (strcmp(name, "under_info") == 0)
        return;
    if (strcmp(name, "under_vol") == 0) {
        if (string_compare(value, "0") != 0)
            text_add(problem, "under_vol must be 0: h5san is always the last connector before "
                              "the native one, so put the other connector above it");
        return;
    }
    const struct option *option = nearest(name);
    if (strcmp(name, option->name) != 0)
        text_format(problem, "unknown option '%.80s'; did you mean '%s'?", name, option->name);
    else if (!value && option->kind != FLAG)
        text_format(problem, "option '%s' needs a value, as in %s=...", name, name);
    else if (!store(options, option, value ? value : "1"))
        text_format(problem, "option '%s' takes %s, not '%.80s'", name, expectations[option->kind],
                    value);
}

/* Reads up to the next separator outside quotes and braces. If one of those stays open, the
 * result is NULL and `unclosed` names it. */
static const char *read_value(const char *at, struct text *value, const char **unclosed)
{
    char quote = '\0';
    unsigned braces = 0;

    for (; *at && (quote || braces || !strchr(SEPARATORS, *at)); at++) {
        if (*at == quote) {
            quote = '\0';
        } else if (!quote && (*at == '"' || *at == '\'')) {
            quote = *at;
        } else {
            if (!quote && *at == '{')
                braces++;
            if (!quote && *at == '}' && braces)
                braces--;
            text_append(value, at, 1);
        }
    }
    *unclosed = quote ? "quote" : "brace";
    return quote || braces ? NULL : at;
}

static const char *parse_item(struct options *options, const char *at, struct text *problem)
{
    struct text name = {0}, value = {0};
    size_t length = strcspn(at, "=" SEPARATORS);
    bool has_value = at[length] == '=';
    const char *unclosed = NULL;

    text_append(&name, at, length);
    at = has_value ? read_value(at + length + 1, &value, &unclosed) : at + length;
    if (!at)
        text_format(problem, "the value of option '%.80s' has no closing %s", text_string(&name),
                    unclosed);
    else if (name.failed || value.failed)
        text_add(problem, "out of memory while reading the options");
    else
        apply(options, text_string(&name), has_value ? text_string(&value) : NULL, problem);
    text_free(&value);
    text_free(&name);
    return at;
}

size_t options_parse(struct options *options, const char *string, struct text *problems)
{
    size_t closed = 0;

    for (const char *at = string; at && *(at += strspn(at, SEPARATORS));) {
        struct text problem = {0};
        at = parse_item(options, at, &problem);
        closed = at ? (size_t)(at - string) : closed;
        if (problem.length)
            text_separate(problems, "\n");
        text_visible(problems, text_string(&problem));
        text_free(&problem);
    }
    return closed;
}

void options_append(struct text *string, const char *name, const char *value)
{
    text_separate(string, ":");
    text_format(string, "%s=\"", name);
    for (; *value; value++) {
        if (*value == '"')
            text_add(string, "\"'\"'\"");
        else
            text_append(string, value, 1);
    }
    text_add(string, "\"");
}

void options_help(struct text *out)
{
    text_add(out, "Options, as name=value separated by ':', ';' or spaces (defaults shown):\n");
    for (size_t i = 0; i < LENGTH(table); i++)
        text_format(out, "  %s=%-*s %s\n", table[i].name, 17 - (int)strlen(table[i].name),
                    table[i].fallback, table[i].help);
}

bool options_use_color(enum choice color, int descriptor)
{
    const char *refused = getenv("NO_COLOR");

    if (color != CHOICE_AUTO)
        return color == CHOICE_ALWAYS;
    return isatty(descriptor) && !(refused && *refused) &&
           string_compare(getenv("TERM"), "dumb") != 0;
}
