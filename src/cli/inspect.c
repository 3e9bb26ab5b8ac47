#include "cli/inspect.h"

#include "base/clock.h"
#include "cli/env.h"
#include "cli/find_hdf5.h"
#include "cli/flags.h"
#include "cli/inspect_child.h"
#include "cli/report.h"
#include "cli/say.h"
#include "report/jobs.h"
#include "report/outcome.h"
#include "report/read.h"

#include <errno.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PATIENCE = 10,     /* seconds */
    FINDINGS_SHOWN = 5 /* of one object */
};

struct request {
    renderer *render;
    const char *suppressions;
    char *program;
    uint64_t patience;
    enum severity fail_on;
    enum choice color;
    bool all;
};

static struct text folder;

static void parse_flags(int argc, char **argv, struct request *request)
{
    static const struct option flags[] = {
        {"format", required_argument, NULL, 'F'},  {"all", no_argument, NULL, 'a'},
        {"with", required_argument, NULL, 'w'},    {"hang-timeout", required_argument, NULL, 't'},
        {"fail-on", required_argument, NULL, 'x'}, {"suppressions", required_argument, NULL, 's'},
        {"color", required_argument, NULL, 'C'},   {0}};

    for (int flag; (flag = next_flag(argc, argv, flags, false)) >= 0;) {
        if (flag == 'F')
            request->render = parse_format(optarg);
        else if (flag == 'a')
            request->all = true;
        else if (flag == 'w')
            request->program = optarg;
        else if (flag == 't')
            request->patience = parse_seconds(optarg);
        else if (flag == 'x')
            request->fail_on = parse_fail_on(optarg);
        else if (flag == 's')
            request->suppressions = optarg;
        else
            request->color = parse_color(optarg);
    }
    if (request->render == parse_format("trace"))
        refuse("only a run has a trace; record one with h5san run --options trace=1 -- COMMAND");
    if (optind == argc)
        refuse("no file to inspect; usage: h5san inspect FILE... [FLAGS]");
    for (int i = optind; i < argc; i++)
        if (!argv[i][0])
            refuse("a file's name cannot be empty");
}

static int remove_item(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status, (void)kind, (void)where;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(text_string(&folder), remove_item, 1, FTW_DEPTH | FTW_PHYS);
}

static void interrupt(int number)
{
    inspect_interrupted = number;
}

static void make_folder(void)
{
    text_format(&folder, "%s/h5san-inspect-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!mkdtemp(must(folder.data)))
        refuse("cannot create %s: %s; set TMPDIR to a writable folder", folder.data,
               strerror(errno));
    for (const int *number = (const int[]){SIGHUP, SIGINT, SIGTERM, 0}; *number; number++)
        if (signal(*number, interrupt) == SIG_IGN)
            signal(*number, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
}

/* The user's connector and options are for programs. Filter plugins stay as they are. */
static void prepare_environment(void)
{
    struct text plugins = {0}, options = {0};

    plugin_path(&plugins, true);
    text_add(&options, "print=0:intercept=0:job=inspect:disable='buffer-*,unterminated-string'");
    options_append(&options, "record_dir", text_string(&folder));
    setenv("HDF5_PLUGIN_PATH", text_string(&plugins), 1);
    setenv("HDF5_VOL_CONNECTOR", "h5san", 1);
    setenv("H5SAN_OPTIONS", text_string(&options), 1);
    text_free(&options);
    text_free(&plugins);
}

/* HDF5 would wait for ever on a pipe, and can seek in none. */
static bool is_special(struct report *report, struct inspected_file *file)
{
    struct findings list = {0};
    struct stat status;

    if (stat(file->name, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
        return false;
    struct finding *finding =
        finding_add(&list, CHECK_FILE_OPEN_FAILED, "not-regular",
                    "%s cannot be opened: it is %s, not a regular file", file->name,
                    S_ISFIFO(status.st_mode)   ? "a pipe"
                    : S_ISSOCK(status.st_mode) ? "a socket"
                                               : "a device");
    finding_rate(finding, SEVERITY_ERROR);
    finding_about(finding, file->name, NULL);
    report_add(report, finding, &(struct ranks){0});
    file->is_finished = true;
    file->tally.faults = 1;
    return true;
}

/* Returns the HDF5 that would not run under h5san if none did, or else NULL. */
static const char *inspect_files(struct report *report, const struct hdf5_search *search,
                                 uint64_t patience)
{
    size_t copy = 0;

    for (size_t i = 0; i < report->inspected_count && !inspect_interrupted; i++) {
        if (is_special(report, &report->inspected[i]))
            continue;
        while (!inspect_in_child(report, &report->inspected[i], search->libraries[copy].data,
                                 patience))
            if (++copy == search->count || inspect_interrupted)
                return search->libraries[0].data;
    }
    return NULL;
}

/* The children were h5san's own, so how they ended and what they did slowly is of no interest. */
static void read_records(struct report *report)
{
    struct text why = {0};

    report->folder = text_string(&folder);
    if (!report_find(report, "all", &why))
        for (size_t i = 0; i < report->inspected_count && !report->refusal_count; i++)
            if (report->inspected[i].has_opened)
                report_refuse(report, &why);
    for (size_t i = 0; i < report->process_count; i++) {
        report->processes[i].is_worker = true;
        report->processes[i].rank = NO_RANK;
        report->processes[i].size = 0;
    }
    for (enum check check = 0; check < CHECK_COUNT; check++)
        if (check_severity(check) == SEVERITY_ADVICE && check != CHECK_CHUNK_SHAPE &&
            check != CHECK_WASTED_SPACE)
            report->disabled |= (check_set)1 << check;
    report_read(report);
    text_free(&why);
}

int command_inspect(int argc, char **argv)
{
    static struct options options;
    static struct hdf5_search search;
    struct report report = {0};
    struct text ignored = {0};

    options_from_environment(&options, &ignored);
    report.disabled = checks_disabled(&options, &ignored);
    text_free(&ignored);
    struct request request = {parse_format("text"), options.suppressions,
                              .patience = PATIENCE * SECOND, SEVERITY_WARNING, options.color};
    parse_flags(argc, argv, &request);
    load_suppressions(&report.suppressions, request.suppressions);
    if (plugins_are_off())
        refuse("HDF5_PLUGIN_PRELOAD=:: disables all plugins, and h5san is one; unset it");
    find_hdf5_in_command(&search, request.program ? (char *[]){request.program, NULL} : NULL);
    if (!search.count)
        refuse(
            "found no shared HDF5 through %s; name a program or a Python that has one with --with",
            request.program ? request.program : "python3, python or h5dump");
    for (int i = optind; i < argc; i++)
        *(struct inspected_file *)must(
            array_add(&report.inspected, &report.inspected_count, sizeof *report.inspected)) =
            (struct inspected_file){argv[i]};
    make_folder();
    prepare_environment();
    const char *unfit = inspect_files(&report, &search, request.patience);
    inspect_progress_end();
    if (!unfit && !inspect_interrupted)
        read_records(&report);
    remove_folder();
    if (inspect_interrupted && signal(inspect_interrupted, SIG_DFL) != SIG_ERR)
        raise(inspect_interrupted);
    if (unfit)
        refuse("h5san cannot work with %s; h5san doctor says why, and --with picks another HDF5",
               unfit);
    request.render(&report,
                   &(struct view){stdout, options_use_color(request.color, STDOUT_FILENO),
                                  request.all,
                                  options.max_repeats == 1 ? FINDINGS_SHOWN : options.max_repeats});
    int status = request.fail_on == SEVERITY_COUNT              ? EXIT_SUCCESS
                 : report_count(&report, request.fail_on, true) ? EXIT_FINDINGS
                 : report_has_gaps(&report)                     ? EXIT_USAGE
                                                                : EXIT_SUCCESS;
    report_free(&report);
    return status;
}
