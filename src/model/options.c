#include "model/options.h"

#include "base/spelling.h"
#include "base/table.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SEPARATORS ":; \t\r\n"
#define BLANKS " \t"

enum kind {
    FLAG,
    NUMBER,
    STATUS,
    TEXT,
    PATH,
    CHECKS,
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
    OPTION(record_dir, PATH, "", "folder for this process's record; none is written without it"),
    OPTION(enforce, FLAG, "1",
           "refuse a transfer outside its dataset or heap block; 0 only reports"),
    OPTION(query_io_mode, FLAG, "1", "ask HDF5 for each transfer's I/O mode and causes"),
    OPTION(disable, CHECKS, "", "checks to switch off: names or globs, separated by commas"),
    OPTION(enable, CHECKS, "", "opt-in checks to switch on, and exceptions to disable"),
    OPTION(detect_leaks, FLAG, "1", "0 switches off the leak checks"),
    OPTION(suppressions, PATH, "", "file of check:glob lines that silence findings"),
    OPTION(libraries, TEXT, "",
           "folders, files or globs that are not your code; -name for one that is"),
    OPTION(max_repeats, NUMBER, "1", "how often the same problem is printed; 0 for every time"),
    OPTION(max_datasets, NUMBER, "4000000", "how many are recorded; further ones are only checked"),
    OPTION(halt_on_error, FLAG, "0", "end the process at its first error"),
    OPTION(abort_on_error, FLAG, "0", "end it there with abort(), for a core dump or a debugger"),
    OPTION(exitcode, STATUS, "1", "the exit status that halt_on_error uses"),
    OPTION(log_path, PATH, "stderr", "print to stderr, stdout, or the file LOG_PATH.PID"),
    OPTION(color, CHOICE, "auto", "always, never, or auto: on a terminal unless NO_COLOR is set"),
    OPTION(print, FLAG, "1", "print findings as they happen; h5san run sets 0 and merges them"),
    OPTION(stuck_after, NUMBER, "60",
           "seconds in one collective call until a rank says so; 0 never"),
    OPTION(job, TEXT, "", "records with the same job are reported together; h5san run sets it"),
    OPTION(record_mmap, CHOICE, "auto", "map the record into memory; auto: on local disks only"),
    OPTION(trace, FLAG, "0", "keep every call beside the record, for report --format trace"),
    OPTION(trace_limit, NUMBER, "256", "MiB at which a process's trace ends"),
    OPTION(internals, FLAG, "1", "0 uses HDF5's public interface alone, and checks a little less"),
    OPTION(intercept, FLAG, "1", "0 leaves the program's public HDF5 and MPI calls alone"),
    OPTION(preload, FLAG, "1", "0 makes h5san run preload nothing"),
    OPTION(help, FLAG, "0", "print this list"),
};

static const char *const expectations[] = {
    [FLAG] = "0 or 1",
    [NUMBER] = "a whole number",
    [STATUS] = "a number from 0 to 255",
    [TEXT] = "at most 4095 bytes",
    [PATH] = "at most 4095 bytes",
    [CHECKS] = "at most 4095 bytes",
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

/* The start of an item. */
struct name {
    char spelling[81];               /* in lower case, with underscores for dashes */
    const struct option *option;     /* NULL if there is none of that name */
    const char *start, *end, *value; /* `value` follows the '=', or is NULL */
};

static struct name read_name(const char *at)
{
    struct name name = {.start = at, .end = at + strcspn(at, "=," SEPARATORS)};
    const char *sign = name.end + strspn(name.end, BLANKS);

    at += strspn(at, "-");
    for (size_t i = 0; at + i < name.end && i < sizeof name.spelling - 1; i++)
        name.spelling[i] =
            (char)(at[i] == '-' ? '_' : at[i] | (at[i] >= 'A' && at[i] <= 'Z' ? 'a' - 'A' : 0));
    for (size_t i = 0; i < LENGTH(table); i++)
        if (strcmp(name.spelling, table[i].name) == 0)
            name.option = &table[i];
    name.value = *sign == '=' ? sign + 1 : NULL;
    return name;
}

static bool starts_item(const char *at)
{
    struct name name = read_name(at);
    bool is_word =
        *name.spelling && !name.spelling[strspn(name.spelling, "abcdefghijklmnopqrstuvwxyz_")];

    return name.value ? is_word : name.option && name.option->kind == FLAG;
}

static bool is_text(const struct option *option)
{
    return option && (option->kind == TEXT || option->kind == PATH);
}

/* A comma also belongs to lists of checks, to 1,000 and to folders such as lr=0.1,size=32. */
static bool comma_ends_value(const char *comma, const struct option *option)
{
    const char *next = comma + 1 + strspn(comma + 1, BLANKS);
    struct name name = read_name(next);

    if (!*next || strchr(SEPARATORS, *next))
        return true;
    if (option && option->kind == CHECKS)
        return starts_item(next);
    if (!is_text(option))
        return !isdigit((unsigned char)*next);
    if (name.option || next > comma + 1)
        return next > comma + 1 || starts_item(next);
    return name.value && strlen(name.spelling) > strlen("color") &&
           spelling_distance(name.spelling, nearest(name.spelling)->name) <= 2;
}

static bool ends_value(const char *at, const struct option *option)
{
    const char *next = at + strspn(at, BLANKS);

    if (*at == ',')
        return comma_ends_value(at, option);
    if (next > at && option && option->kind == CHECKS && (at[-1] == ',' || *next == ','))
        return false;
    return strchr(SEPARATORS, *at);
}

/* Reads up to the next separator outside quotes and braces. If one of those stays open, the
 * result is NULL and `unclosed` names it. */
static const char *read_value(const char *at, const struct option *option, struct text *value,
                              const char **unclosed)
{
    char quote = '\0';
    unsigned braces = 0;

    for (; *at && (quote || braces || !ends_value(at, option)); at++) {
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

/* Where the value starts, or NULL for a bare name. */
static const char *find_value(const struct name *name)
{
    char word[sizeof "always?"];
    bool flag;

    if (name->value) {
        const char *next = name->value + strspn(name->value, BLANKS);
        /* In `job= print=0`, the job is empty. */
        return *name->end == '=' && starts_item(next) ? name->value : next;
    }
    /* `halt_on_error 0` and `halt_on_error: 0` must not be taken for the bare name. */
    const char *next = name->end + strspn(name->end, ":" BLANKS);
    snprintf(word, sizeof word, "%.*s", (int)strcspn(next, "," SEPARATORS), next);
    return name->option && parse_flag(word, &flag) && !is_text(name->option) ? next : NULL;
}

/* No shell has seen the inside of a variable or of --out=~/x. Only a quoted $ stands for itself. */
static void expand_path(struct text *path, bool is_quoted, struct text *problem)
{
    const char *typed = text_string(path), *rest = typed + strcspn(typed, "/");
    struct text variable = {0}, expanded = {0};

    if (typed[0] == '~' && rest == typed + 1)
        text_add(&variable, "HOME");
    else if (typed[0] == '~' && *rest)
        text_format(problem, "cannot tell the folder of %.*s; write it in full",
                    (int)(rest - typed), typed);
    else if (typed[0] == '$' && !is_quoted)
        text_append(&variable, typed + strspn(typed, "${"),
                    strcspn(typed + strspn(typed, "${"), "}/"));
    const char *start = variable.length ? getenv(variable.data) : NULL;
    if (start && *start) {
        const char *brace = memchr(typed, '}', (size_t)(rest - typed));
        text_format(&expanded, "%s%s", start, brace ? brace + 1 : rest);
        text_free(path);
        *path = expanded;
    } else if (variable.length) {
        text_format(problem, "cannot expand '%.80s': %.80s is not set", typed, variable.data);
    }
    text_free(&variable);
}

/* `value` is NULL for a bare name. */
static void apply(struct options *options, const struct name *name, const char *value,
                  struct text *problem)
{
    const struct option *option = name->option;

    if (strcmp(name->spelling, "under_info") == 0)
        return;
    if (strcmp(name->spelling, "under_vol") == 0) {
        if (string_compare(value, "0") != 0)
            text_add(problem, "under_vol must be 0: h5san is always the last connector before "
                              "the native one, so put the other connector above it");
    } else if (!option) {
        text_format(problem, "unknown option '%.*s'; did you mean '%s'?",
                    (int)smaller((size_t)(name->end - name->start), 80), name->start,
                    nearest(name->spelling)->name);
    } else if (!value && option->kind != FLAG) {
        text_format(problem, "option '%s' needs a value, as in %s=...", option->name, option->name);
    } else if (!store(options, option, value ? value : "1")) {
        text_format(problem, "option '%s' takes %s, not '%.80s'", option->name,
                    expectations[option->kind], value);
    }
}

/* The end of the words after a value that are no items, as in `record_dir=my records`. */
static const char *skip_stray_words(const char *at)
{
    for (;;) {
        const char *next = at + strspn(at, BLANKS);
        struct name name = read_name(next);
        if (next == at || name.end == next || name.value || name.option || *next == '#' ||
            spelling_is_near(name.spelling, nearest(name.spelling)->name))
            return at;
        at = name.end;
    }
}

static const char *parse_item(struct options *options, const char *at, struct text *problem)
{
    struct name name = read_name(at);
    struct text value = {0};
    const char *start = find_value(&name), *unclosed = NULL;
    const char *end = start ? read_value(start, name.option, &value, &unclosed) : name.end;
    const char *stray = start && end && is_text(name.option) ? skip_stray_words(end) : end;

    if (!end)
        text_format(problem, "the value of option '%s' has no closing %s", name.spelling, unclosed);
    else if (start && (string_starts(start, "“") || string_starts(start, "‘")))
        text_format(problem, "option '%s' has typographic quotes; use ' or \"", name.spelling);
    else if (stray != end)
        text_format(problem, "a value with a space needs quotes: %s=\"%.*s\"", name.spelling,
                    (int)(stray - start), start);
    else if (start && name.option && name.option->kind == PATH)
        expand_path(&value, *start != '$', problem);
    if (value.failed)
        text_add(problem, "out of memory while reading the options");
    if (!problem->length && !problem->failed)
        apply(options, &name, start ? text_string(&value) : NULL, problem);
    text_free(&value);
    return stray;
}

size_t options_parse(struct options *options, const char *string, struct text *problems)
{
    size_t closed = 0;

    for (const char *at = string; at && *(at += strspn(at, "," SEPARATORS));) {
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
    text_add(out,
             "Options, as name=value separated by ':', ';', ',' or spaces (defaults shown):\n");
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
