/* The h5san command: picks the subcommand, and holds the help texts. */
#include "cli/cli.h"

#include "base/spelling.h"
#include "cli/diff.h"
#include "cli/doctor.h"
#include "cli/env.h"
#include "cli/explain.h"
#include "cli/flags.h"
#include "cli/inspect.h"
#include "cli/report.h"
#include "cli/run.h"
#include "cli/say.h"

#include <errno.h>

static const struct command commands[] = {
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
     "  --format FORMAT         text (default), json, html (one page), sarif or junit\n"
     "                          (the problems), csv (the ledger), suppressions for a baseline,\n"
     "                          or trace (every call of a run with trace=1, for Perfetto)\n"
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
    {"diff", command_diff, "A B [FLAGS]",
     "compare two folders of records: problems that are new or gone, and costs by line",
     "  --format FORMAT         text (default) or json\n"
     "  --all                   leave no problem and no line out\n"
     "  --suppressions FILE     apply these to both runs\n"
     "  --fail-on SEVERITY      exit 1 for new problems this bad: error, warning, advice "
     "(default),\n"
     "                          note, never; also 1 if only B hung or crashed, and 2 if a record\n"
     "                          of B is unreadable\n"
     "  --color WHEN            auto (default), always, never\n"},
    {"inspect", command_inspect, "FILE... [FLAGS]",
     "say why files do not open, what in them is damaged, and what is still readable",
     "  --format FORMAT         text (default), or any other format of report\n"
     "  --all                   leave no finding out\n"
     "  --with PROGRAM          use the HDF5 of this program or Python (default: that of python3,\n"
     "                          python or h5dump)\n"
     "  --hang-timeout SECONDS  give up on a part on which HDF5 stands still (default: 10)\n"
     "  --fail-on SEVERITY      exit 1 for findings this bad: error, warning (default), advice,\n"
     "                          note, never\n"
     "  --suppressions FILE     silence the findings that its check:glob lines match\n"
     "  --color WHEN            auto (default), always, never\n"},
    {"explain", command_explain, "[CHECK]", "list the checks, or print one's page",
     "  --markdown              print all pages as one Markdown document\n"},
    {"doctor", command_doctor, "[-- COMMAND...]",
     "say whether h5san works for a program or interpreter, and how to fix it if not", ""},
    {"env", command_env, "", "print the variables that select h5san: eval \"$(h5san env)\"", ""},
};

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
    for (const struct command *current = commands; current < commands + LENGTH(commands);
         current++) {
        if (strcmp(argv[0], current->name) == 0) {
            current_command = current;
            return current->run(argc, argv);
        }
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
