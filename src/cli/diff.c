#include "cli/diff.h"

#include "cli/env.h"
#include "cli/flags.h"
#include "cli/report.h"
#include "cli/say.h"
#include "render/comparison.h"
#include "report/jobs.h"
#include "report/outcome.h"
#include "report/problems.h"
#include "report/read.h"

#include <unistd.h>

struct request {
    const char *suppressions;
    enum severity fail_on;
    enum choice color;
    bool all, as_json;
};

static void parse_flags(int argc, char **argv, struct request *request)
{
    static const struct option flags[] = {
        {"format", required_argument, NULL, 'F'},       {"all", no_argument, NULL, 'a'},
        {"fail-on", required_argument, NULL, 'x'},      {"color", required_argument, NULL, 'C'},
        {"suppressions", required_argument, NULL, 's'}, {0}};

    for (int flag; (flag = next_flag(argc, argv, flags, false)) >= 0;) {
        if (flag == 'a')
            request->all = true;
        else if (flag == 's')
            request->suppressions = optarg;
        else if (flag == 'x')
            request->fail_on = parse_fail_on(optarg);
        else if (flag == 'C')
            request->color = parse_color(optarg);
        else if (!(request->as_json = strcmp(optarg, "json") == 0) && strcmp(optarg, "text") != 0)
            refuse("diff has the formats text and json, not '%s'", optarg);
    }
    if (argc - optind != RUN_COUNT)
        refuse("diff compares two record folders, but got %d; usage: h5san diff A B",
               argc - optind);
}

static int exit_status(const struct comparison *comparison, enum severity fail_on)
{
    const struct report *a = &comparison->reports[RUN_A], *b = &comparison->reports[RUN_B];

    if (fail_on == SEVERITY_COUNT)
        return EXIT_SUCCESS;
    for (const struct compared_problem *item = (void *)comparison->problems[RUN_B]; item;
         item = table_next(item))
        if (!item->paired.partner && problem_finding(item->problem)->severity >= fail_on)
            return EXIT_FINDINGS;
    if (report_broke_off(b) && !report_broke_off(a))
        return EXIT_FINDINGS;
    return report_has_gaps(b) ? EXIT_USAGE : EXIT_SUCCESS;
}

int command_diff(int argc, char **argv)
{
    static struct options options;
    struct report reports[RUN_COUNT] = {0};
    struct text why = {0}, ignored = {0};

    options_from_environment(&options, &ignored);
    struct request request = {options.suppressions, SEVERITY_ADVICE, options.color};
    parse_flags(argc, argv, &request);
    for (enum run run = RUN_A; run < RUN_COUNT; run++) {
        reports[run].folder = argv[optind + (int)run];
        reports[run].disabled = checks_disabled(&options, &ignored);
        load_suppressions(&reports[run].suppressions, request.suppressions);
        if (!report_find(&reports[run], NULL, &why))
            refuse("%s", text_string(&why));
        report_read(&reports[run]);
    }
    struct comparison comparison = compare_runs(reports);
    (request.as_json ? render_comparison_json : render_comparison)(
        &comparison,
        &(struct view){stdout, options_use_color(request.color, STDOUT_FILENO), request.all});
    int status = exit_status(&comparison, request.fail_on);
    comparison_free(&comparison);
    report_free(&reports[RUN_B]);
    report_free(&reports[RUN_A]);
    text_free(&ignored);
    return status;
}
