#include "render/text.h"

#include "model/message.h"
#include "render/inspection.h"
#include "render/ledger.h"
#include "render/problem.h"
#include "render/processes.h"
#include "render/suppressions.h"
#include "render/time_spent.h"
#include "render/verdict.h"
#include "report/problems.h"
#include "symbol/libdw.h"

enum {
    PROBLEMS_SHOWN = 20,
    FIRST_SCREEN = 16 /* a problem that begins later may not be seen on a terminal of 24 lines */
};

static size_t count_lines(const struct text *text)
{
    size_t count = 0;

    for (size_t i = 0; i < text->length; i++)
        count += text->data[i] == '\n';
    return count;
}

static void add_to_contents(struct text *out, const struct problem *problem)
{
    struct text title = {0};

    problem_title(&title, problem);
    if (problem->count > 1)
        text_format(&title, " (%s times)", words_number(problem->count).text);
    text_format(out, "%4zu. %-7s ", problem->id, severity_name(problem->severity));
    text_visible(out, text_string(&title));
    text_add(out, "\n");
    text_free(&title);
}

static void render_problems(struct text *out, const struct report *report, const struct view *view)
{
    struct text contents = {0}, bodies = {0};
    size_t shown = 0, folded = 0, quiet = 0;
    size_t most =
        view->all || !view->max_repeats ? SIZE_MAX : larger(view->max_repeats, PROBLEMS_SHOWN);
    bool lacks_lines = false, needs_contents = false;

    for (size_t i = 0; i < report->problem_count; i++) {
        const struct problem *problem = report->problems[i];
        if (!view_shows_problem(view, report, problem)) {
            quiet++;
        } else if (shown++ >= most) {
            folded++;
        } else {
            needs_contents = needs_contents || count_lines(&bodies) > FIRST_SCREEN;
            add_to_contents(&contents, problem);
            text_add(&bodies, "\n");
            render_problem(&bodies, report, problem, view);
            lacks_lines |= location_lacks_lines(problem_finding(problem)->location);
        }
    }
    if (contents.failed || bodies.failed)
        must(NULL);
    text_add(out, needs_contents ? text_string(&contents) : "");
    text_add(out, text_string(&bodies));
    if (folded || quiet || lacks_lines)
        text_add(out, "\n");
    if (folded)
        text_format(out, "%zu more problem%s; %s --all shows them\n", folded, plural(folded),
                    report->inspected ? "inspect" : "report");
    if (quiet && view->stream != stderr)
        text_format(
            out, "%zu note%s on failed calls that the program handled; report --all shows them\n",
            quiet, plural(quiet));
    if (lacks_lines)
        text_format(out, "%s\n", libdw_lines_hint());
    text_free(&bodies);
    text_free(&contents);
}

/* Without this, "no problems found" would seem to speak of the whole job. */
static void render_filters(struct text *out, const struct filter *filter)
{
    const char *const flags[] = {
        filter->file ? "--file" : NULL, filter->dataset ? "--dataset" : NULL,
        filter->checks ? "--check" : NULL, filter->ranks.run_count ? "--rank" : NULL};
    struct text given = {0};

    for (size_t i = 0; i < LENGTH(flags); i++) {
        if (flags[i]) {
            text_separate(&given, " and ");
            text_add(&given, flags[i]);
        }
    }
    if (given.length)
        text_format(out, "  counting only what matches %s\n", given.data);
    text_free(&given);
}

void render_text(const struct report *report, const struct view *view)
{
    struct text out = {0};

    text_format(&out, "%sh5san: ", view->color ? "\033[1m" : "");
    render_verdict(&out, report);
    text_format(&out, "%s\n", view->color ? "\033[0m" : "");
    render_filters(&out, &report->filter);
    render_problems(&out, report, view);
    render_suppression_use(&out, report);
    render_processes(&out, report);
    /* Under `run`, the process has just said so on the same stream. */
    if (view->stream != stderr)
        render_unchecked(&out, report);
    if (report->inspected) {
        text_add(&out, "\n");
        render_inspection(&out, report, view->all);
    } else {
        render_time_spent(&out, report, view);
        render_ledger(&out, report, view);
    }
    render_flush(&out, view);
    text_free(&out);
}
