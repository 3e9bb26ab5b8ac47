#include "cli/flags.h"

#include "base/clock.h"
#include "base/spelling.h"
#include "cli/say.h"

const struct command *current_command;

static _Noreturn void refuse_flag(const char *word, const struct option *flags)
{
    char name[64];
    const struct option *best = flags;

    if (word[0] == '-' && word[1] != '-' && strlen(word) <= 2)
        refuse("%s has no flag %s; see h5san %s --help", current_command->name, word,
               current_command->name);
    word += strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    for (; flags->name; flags++)
        if (spelling_distance(name, flags->name) < spelling_distance(name, best->name))
            best = flags;
    if (best->name && strcmp(name, best->name) == 0)
        refuse("--%s takes no value", name);
    if (best->name && spelling_distance(name, best->name) <= 2)
        refuse("%s has no flag --%s; did you mean --%s?", current_command->name, name, best->name);
    refuse("%s has no flag --%s; see h5san %s --help", current_command->name, name,
           current_command->name);
}

int next_flag(int argc, char **argv, const struct option *flags, bool in_order)
{
    int flag = getopt_long(argc, argv, in_order ? "+:h" : ":h", flags, NULL);

    if (flag == 'h' || (flag == '?' && strcmp(argv[optind - 1], "--help") == 0)) {
        printf("usage: h5san %s %s\n%s\n%s%s", current_command->name, current_command->usage,
               current_command->summary, current_command->details[0] ? "\n" : "",
               current_command->details);
        exit(EXIT_SUCCESS);
    }
    if (flag == ':')
        refuse("%s needs a value", argv[optind - 1]);
    if (flag == '?')
        refuse_flag(string_starts(argv[optind - 1], "-") || !argv[optind] ? argv[optind - 1]
                                                                          : argv[optind],
                    flags);
    return flag;
}

enum severity parse_fail_on(const char *value)
{
    enum severity severity = severity_find(value);

    if (severity == SEVERITY_COUNT && strcmp(value, "never") != 0 && strcmp(value, "none") != 0)
        refuse("--fail-on takes error, warning, advice, note or never, not '%s'", value);
    return severity;
}

enum choice parse_color(const char *value)
{
    static const char *const names[] = {"never", "always", "auto"};

    for (size_t i = 0; i < LENGTH(names); i++)
        if (strcmp(value, names[i]) == 0)
            return i;
    refuse("--color takes auto, always or never, not '%s'", value);
}

uint64_t parse_seconds(const char *value)
{
    char *end;
    double seconds = strtod(value, &end);

    if (*end || !(seconds >= 0.001 && seconds < 1e9))
        refuse("--hang-timeout takes a positive number of seconds, not '%s'", value);
    return (uint64_t)(seconds * (double)SECOND);
}
