/* The h5san command: picks the subcommand, reads flags, and holds the help texts. */
#include "cli/cli.h"

#include "base/spelling.h"

#include <errno.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *usage, *summary, *details;
} commands[] = {
    {"run", command_run, "[FLAGS] -- COMMAND...", "run a program under h5san and report on it",
     "  --out DIR               keep the records here (default: a new folder in this one)\n"
     "  --fail-on SEVERITY      exit 1 for findings this bad: error (default), warning, advice,\n"
     "                          note, never\n"
     "  --hang-timeout SECONDS  end a job whose ranks have diverged and stood still this long\n"
     "  --suppressions FILE     silence the findings that its check:glob lines match\n"
     "  --options STRING        connector options, on top of H5SAN_OPTIONS\n"
     "  --color WHEN            auto (default), always, never\n"
     "\n"
     "Exit status: 124 if a hung job was ended; else the command's own if that is not 0; else\n"
     "1 for findings; else 2 if nothing was checked or records were lost; else 0. The report\n"
     "goes to stderr.\n"},
    {"report", command_report, "[DIR] [FLAGS]",
     "print the records in a folder (default: the newest)",
     "  --format FORMAT         text (default), json, html (one page), sarif (findings),\n"
     "                          csv (the ledger), or suppressions for a baseline\n"
     "  --suppressions FILE     apply these on top of those that the job ran with\n"
     "  --all                   leave no finding and no ledger line out\n"
     "  --file GLOB             only these HDF5 files\n"
     "  --dataset GLOB          only these datasets and other objects\n"
     "  --check NAMES           only these checks, separated by commas\n"
     "  --rank RANKS            only these ranks, as in 0-3,8\n"
     "  --job NAME              this job of several in the folder, or all (default: the newest)\n"
     "  --fail-on SEVERITY      exit 1 for findings this bad: error, warning, advice, note,\n"
     "                          never (default); also 1 after a hang or a crash, and 2 if a\n"
     "                          record is unreadable\n"
     "  --color WHEN            auto (default), always, never\n"},
    {"explain", command_explain, "[CHECK]", "list the checks, or print one's page",
     "  --markdown              print all pages as one Markdown document\n"},
    {"doctor", command_doctor, "[-- COMMAND...]",
     "say whether h5san works for a program or interpreter, and how to fix it if not", ""},
    {"env", command_env, "", "print the variables that select h5san: eval \"$(h5san env)\"", ""},
};

static const struct command *current;

static void print_help(void)
{
    struct text options = {0};

    printf("h5san checks a program's HDF5 calls, and says what went wrong and on which line.\n\n"
           "usage: h5san COMMAND ...\n\n");
    for (size_t i = 0; i < LENGTH(commands); i++)
        printf("  %-9s%s\n", commands[i].name, commands[i].summary);
    options_help(&options);
    printf("\nh5san COMMAND --help lists a command's flags; h5san --version names the release.\n\n"
           "H5SAN_OPTIONS configures the connector.\n%s",
           text_string(&options));
    text_free(&options);
}

static _Noreturn void refuse_flag(const char *word, const struct option *flags)
{
    char name[64];
    const struct option *best = flags;

    if (word[0] == '-' && word[1] != '-' && strlen(word) <= 2)
        refuse("%s has no flag %s; see h5san %s --help", current->name, word, current->name);
    word += strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    for (; flags->name; flags++)
        if (spelling_distance(name, flags->name) < spelling_distance(name, best->name))
            best = flags;
    if (best->name && strcmp(name, best->name) == 0)
        refuse("--%s takes no value", name);
    if (best->name && spelling_distance(name, best->name) <= 2)
        refuse("%s has no flag --%s; did you mean --%s?", current->name, name, best->name);
    refuse("%s has no flag --%s; see h5san %s --help", current->name, name, current->name);
}

int next_flag(int argc, char **argv, const struct option *flags, bool in_order)
{
    int flag = getopt_long(argc, argv, in_order ? "+:h" : ":h", flags, NULL);

    if (flag == 'h' || (flag == '?' && strcmp(argv[optind - 1], "--help") == 0)) {
        printf("usage: h5san %s %s\n%s\n%s%s", current->name, current->usage, current->summary,
               current->details[0] ? "\n" : "", current->details);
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

static int dispatch(int argc, char **argv)
{
    const struct command *best = commands;

    if (strcmp(argv[0], "--version") == 0) {
        puts("h5san " H5SAN_VERSION);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 ||
        strcmp(argv[0], "help") == 0) {
        print_help();
        return EXIT_SUCCESS;
    }
    for (current = commands; current < commands + LENGTH(commands); current++) {
        if (strcmp(argv[0], current->name) == 0)
            return current->run(argc, argv);
        if (spelling_distance(argv[0], current->name) < spelling_distance(argv[0], best->name))
            best = current;
    }
    if (spelling_distance(argv[0], best->name) <= 2)
        refuse("unknown command '%s'; did you mean '%s'?", argv[0], best->name);
    refuse("unknown command '%s'; to check a program, use h5san run -- COMMAND (see h5san --help)",
           argv[0]);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        refuse("no command given; usage: h5san run -- COMMAND... (see h5san --help)");
    opterr = 0;
    int status = dispatch(argc - 1, argv + 1);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EBADF)
        refuse("cannot write the output: %s", strerror(errno));
    return status;
}
