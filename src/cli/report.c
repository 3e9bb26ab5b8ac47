#include "cli/report.h"

#include "base/clock.h"
#include "cli/env.h"
#include "cli/flags.h"
#include "cli/say.h"
#include "record/line.h"
#include "render/csv.h"
#include "render/html.h"
#include "render/json.h"
#include "render/junit.h"
#include "render/processes.h"
#include "render/sarif.h"
#include "render/suppressions.h"
#include "render/text.h"
#include "render/trace.h"
#include "render/verdict.h"
#include "report/jobs.h"
#include "report/outcome.h"
#include "report/read.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct format {
    const char *name;
    renderer *render;
} formats[] = {{"text", render_text},   {"json", render_json},
               {"html", render_html},   {"sarif", render_sarif},
               {"junit", render_junit}, {"csv", render_csv},
               {"trace", render_trace}, {"suppressions", render_baseline}};

struct request {
    renderer *render;
    const char *job, *suppressions;
    enum severity fail_on;
    enum choice color;
    bool all;
};

renderer *parse_format(const char *name)
{
    struct text known = {0};

    for (size_t i = 0; i < LENGTH(formats); i++)
        if (strcmp(name, formats[i].name) == 0)
            return formats[i].render;
    for (size_t i = 0; i < LENGTH(formats); i++) {
        text_separate(&known, ", ");
        text_add(&known, formats[i].name);
    }
    refuse("unknown format '%s'; the formats are %s", name, text_string(&known));
}

static check_set parse_checks(const char *list)
{
    struct text problems = {0};
    check_set checks = checks_listed(list, &problems);

    if (problems.length)
        refuse("%.*s", (int)strcspn(problems.data, "\n"), problems.data);
    return checks;
}

static void parse_flags(int argc, char **argv, struct request *request, struct filter *filter)
{
    static const struct option flags[] = {{"format", required_argument, NULL, 'F'},
                                          {"all", no_argument, NULL, 'a'},
                                          {"file", required_argument, NULL, 'f'},
                                          {"dataset", required_argument, NULL, 'd'},
                                          {"check", required_argument, NULL, 'c'},
                                          {"rank", required_argument, NULL, 'r'},
                                          {"job", required_argument, NULL, 'j'},
                                          {"fail-on", required_argument, NULL, 'x'},
                                          {"color", required_argument, NULL, 'C'},
                                          {"suppressions", required_argument, NULL, 's'},
                                          {0}};

    for (int flag; (flag = next_flag(argc, argv, flags, false)) >= 0;) {
        if (flag == 'F')
            request->render = parse_format(optarg);
        else if (flag == 'a')
            request->all = true;
        else if (flag == 'f')
            filter->file = optarg;
        else if (flag == 'd')
            filter->dataset = optarg;
        else if (flag == 'c')
            filter->checks |= parse_checks(optarg);
        else if (flag == 's')
            request->suppressions = optarg;
        else if (flag == 'j')
            request->job = optarg;
        else if (flag == 'x')
            request->fail_on = parse_fail_on(optarg);
        else if (flag == 'C')
            request->color = parse_color(optarg);
        else if (!ranks_parse(&filter->ranks, optarg))
            refuse("--rank takes ranks such as 2 or 0-3,8, not '%s'", optarg);
    }
    if (argc - optind > 1)
        refuse("report reads one folder, but got '%s' and '%s'", argv[optind], argv[optind + 1]);
}

static const char *newest_folder(struct report *report)
{
    glob_t found;
    struct stat status;
    const char *folder = NULL;
    uint64_t newest = 0;

    if (glob(FOLDER_PREFIX "*/*" RECORD_SUFFIX, 0, NULL, &found) != 0)
        refuse("no folder given, and no " FOLDER_PREFIX
               "* folder here holds records; use h5san report DIR");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (stat(found.gl_pathv[i], &status) == 0 && nanoseconds_of(status.st_mtim) >= newest) {
            newest = nanoseconds_of(status.st_mtim);
            *strchr(found.gl_pathv[i], '/') = '\0';
            folder = report_string(report, found.gl_pathv[i]);
        }
    }
    globfree(&found);
    return folder ? folder : ".";
}

void load_suppressions(struct suppressions *suppressions, const char *path)
{
    struct text problems = {0};

    if (*path && !suppressions_load(suppressions, path, &problems))
        refuse("%s", text_string(&problems));
    say_lines(&problems);
}

/* Shown only once the work has taken a second, and erased at its end. */
static void show_progress(uint64_t done, uint64_t total)
{
    static uint64_t next;
    static bool shown;
    uint64_t now = clock_steady();

    if (done >= total && shown) {
        fputs("\r\033[K", stderr);
    } else if (done < total && next && now >= next) {
        fprintf(stderr, "\rh5san: reading records, %d%%",
                (int)(100.0 * (double)done / (double)total));
        shown = true;
        next = now + SECOND / 5;
    }
    next = next ? next : now + SECOND;
}

static void require_some_rank(const struct report *report)
{
    for (size_t i = 0; i < report->process_count; i++)
        if (filter_admits_rank(&report->filter, report->processes[i].rank))
            return;
    refuse("no record in %s is of a rank that --rank names", report->folder);
}

/* For the formats that programs read: a person may be looking at stderr. */
static void tell_of_troubles(const struct report *report)
{
    struct text troubles = {0}, processes = {0};

    render_troubles(&troubles, report);
    render_processes(&processes, report);
    if (troubles.length)
        fprintf(stderr, "h5san: %s%s", troubles.data, processes.length ? processes.data : "\n");
    else if (processes.length)
        fprintf(stderr, "h5san: %s", processes.data + 1);
    text_free(&processes);
    text_free(&troubles);
}

/* Only a second reading can tell what a filter hides, since some checks run on what it lets in.
 * `filtered` has not been read yet. */
static void read_unfiltered(struct report *whole, const struct report *filtered, const char *job)
{
    struct text why = {0};

    *whole = (struct report){.folder = filtered->folder, .disabled = filtered->disabled};
    for (size_t i = 0; i < filtered->suppressions.count; i++) {
        const struct suppression *rule = &filtered->suppressions.items[i];
        suppressions_add(&whole->suppressions, rule->rule, rule->origin, rule->line, &why);
    }
    if (!report_find(whole, job, &why))
        refuse("%s", text_string(&why));
    report_read(whole);
    text_free(&why);
}

static bool is_set(const struct filter *filter)
{
    return filter->file || filter->dataset || filter->checks || filter->ranks.run_count;
}

static int exit_status(const struct report *report, enum severity fail_on)
{
    if (fail_on == SEVERITY_COUNT)
        return EXIT_SUCCESS;
    if (report_count(report, fail_on, true) || report_broke_off(report))
        return EXIT_FINDINGS;
    return report_has_gaps(report) ? EXIT_USAGE : EXIT_SUCCESS;
}

int command_report(int argc, char **argv)
{
    static struct options options;
    struct report report = {0}, whole = {0};
    struct text why = {0}, ignored = {0};

    options_from_environment(&options, &ignored);
    report.disabled = checks_disabled(&options, &ignored);
    text_free(&ignored);
    struct request request = {render_text, .suppressions = options.suppressions,
                              .fail_on = SEVERITY_COUNT, .color = options.color};
    parse_flags(argc, argv, &request, &report.filter);
    load_suppressions(&report.suppressions, request.suppressions);
    report.folder = optind < argc ? argv[optind] : newest_folder(&report);
    if (!report_find(&report, request.job, &why))
        refuse("%s", text_string(&why));
    require_some_rank(&report);
    if (request.render == render_html && is_set(&report.filter))
        read_unfiltered(&whole, &report, request.job);
    report.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    report_read(&report);
    if (request.render == render_trace && !report_has_trace(&report, &why))
        refuse("%s", text_string(&why));
    request.render(&report,
                   &(struct view){stdout, options_use_color(request.color, STDOUT_FILENO),
                                  request.all, options.max_repeats, whole.folder ? &whole : NULL});
    if (request.render != render_text)
        tell_of_troubles(&report);
    int status = exit_status(&report, request.fail_on);
    text_free(&why);
    report_free(&whole);
    report_free(&report);
    return status;
}
