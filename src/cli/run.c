#include "cli/run.h"

#include "cli/per_rank.h"

#include "base/clock.h"
#include "base/system.h"
#include "cli/child.h"
#include "cli/endings.h"
#include "cli/env.h"
#include "cli/flags.h"
#include "cli/hang.h"
#include "cli/presence.h"
#include "cli/run_environment.h"
#include "cli/run_folder.h"
#include "cli/say.h"
#include "model/launcher.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127
};

static void parse_flags(int argc, char **argv, struct run *run, struct text *extra)
{
    static const struct option flags[] = {{"out", required_argument, NULL, 'o'},
                                          {"fail-on", required_argument, NULL, 'x'},
                                          {"hang-timeout", required_argument, NULL, 't'},
                                          {"suppressions", required_argument, NULL, 's'},
                                          {"options", required_argument, NULL, 'O'},
                                          {"color", required_argument, NULL, 'C'},
                                          {0}};

    for (int flag; (flag = next_flag(argc, argv, flags, true)) >= 0;) {
        if (flag == 'o' && !*optarg)
            refuse("--out needs a folder's name");
        if (flag == 'o') {
            options_append(extra, "record_dir", optarg);
        } else if (flag == 'x') {
            run->fail_on = parse_fail_on(optarg);
        } else if (flag == 's') {
            options_append(extra, "suppressions", optarg);
        } else if (flag == 't') {
            run->hang_timeout = parse_seconds(optarg);
        } else if (flag == 'C') {
            parse_color(optarg);
            options_append(extra, "color", optarg);
        } else {
            text_format(extra, ":%s", optarg);
        }
    }
    if (optind == argc)
        refuse("no command to run; usage: h5san run [FLAGS] -- COMMAND...");
    run->command = argv + optind;
}

/* The command may change its working directory, so it gets an absolute path. */
static void check_suppressions(struct run *run, struct text *problems)
{
    struct suppressions rules = {0};

    if (!run->options.suppressions[0])
        return;
    path_absolute(&run->suppressions, run->options.suppressions);
    suppressions_load(&rules, text_string(&run->suppressions), problems);
    suppressions_free(&rules);
}

/* Says once, here, what every rank would otherwise say about the options. */
static void read_options(struct run *run, const char *extra)
{
    struct text problems = {0};

    options_from_environment(&run->options, &problems);
    options_parse(&run->options, extra, &problems);
    run->disabled = checks_disabled(&run->options, &problems);
    check_suppressions(run, &problems);
    if (problems.length)
        setenv(ALREADY_SAID, problems.data, 1);
    if (launcher_rank() <= 0)
        say_lines(&problems);
    text_free(&problems);
}

static void name_job(struct run *run)
{
    if (run->options.job[0])
        text_add(&run->job, run->options.job);
    else if (!run->per_rank)
        text_format(&run->job, "%08" PRIx64,
                    hash_string(clock_wall() + (uint64_t)getpid(), host_name()) >> 32);
    else if (launcher_job())
        text_format(&run->job, "%08" PRIx64, launcher_job() >> 32);
}

static int make_new_folder(struct text *folder)
{
    char stamp[32];
    time_t now = time(NULL);

    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime(&now));
    for (unsigned attempt = 1;; attempt++) {
        text_clear(folder);
        text_format(folder, FOLDER_PREFIX "%s", stamp);
        if (attempt > 1)
            text_format(folder, "-%u", attempt);
        if (mkdir(text_string(folder), 0777) == 0)
            return 0;
        if (errno != EEXIST)
            return errno;
    }
}

static void prepare_folder(struct run *run)
{
    run->folder_is_new = !run->options.record_dir[0];
    if (!run->folder_is_new)
        text_add(&run->folder, run->options.record_dir);
    else if (run->per_rank && !run->job.length)
        refuse("this MPI launcher does not name its job, so the ranks cannot agree on a folder; "
               "give --out DIR");
    else if (run->per_rank)
        text_format(&run->folder, FOLDER_PREFIX "%s", run->job.data);
    int error =
        run->folder.length ? folder_create(run->folder.data) : make_new_folder(&run->folder);
    if (error || (error = try_writing(text_string(&run->folder))))
        refuse("cannot write records in %s: %s; choose another folder with --out",
               text_string(&run->folder), strerror(error));
    run_folder_hide(run);
}

static int execute(struct run *run)
{
    /* One watch for each rank would use up those that a user may have. */
    if (launcher_rank() <= 0)
        endings_watch(text_string(&run->folder));
    int error = child_start(&run->child, run->command);

    if (error) {
        if (is_speaker())
            say("cannot run '%s': %s", run->command[0],
                error == ENOENT ? "command not found" : strerror(error));
        run_folder_discard(run);
        return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
    }
    /* A reader of our stderr that goes away must not leave the job without its watcher. */
    signal(SIGPIPE, SIG_IGN);
    for (uint64_t pause = 100 * MILLISECOND; !run->child.ended;
         pause = run->child.ended ? 0 : run_watch(run))
        child_wait(&run->child, pause);
    if (run->child.fatal_signal && !run->hung && !(run->per_rank && run->child.signalled))
        say("%s was killed by signal %d (%s)", run->command[0], run->child.fatal_signal,
            strsignal(run->child.fatal_signal));
    if (!run->per_rank || run_await_turn(run, run_watch))
        run_claim_report(run);
    presence_end();
    if (run->hung)
        return EXIT_HUNG;
    return run->child.status ? run->child.status : run->verdict;
}

int command_run(int argc, char **argv)
{
    static struct run run = {.fail_on = SEVERITY_ERROR};
    struct text extra = {0}, connector = {0};

    run.started = clock_wall();
    run.per_rank = launcher_rank() != NO_RANK;
    parse_flags(argc, argv, &run, &extra);
    if (!connector_selection(&connector))
        refuse("%s", text_string(&connector));
    read_options(&run, text_string(&extra));
    name_job(&run);
    prepare_folder(&run);
    run_set_environment(&run, text_string(&connector), text_string(&extra));
    text_free(&connector);
    text_free(&extra);
    return execute(&run);
}
