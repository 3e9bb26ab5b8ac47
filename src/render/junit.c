#include "render/junit.h"

#include "render/problem.h"
#include "render/processes.h"
#include "render/verdict.h"
#include "report/problems.h"

/* Takes text that is visible already. XML has no way to write U+FFFE and U+FFFF. */
static void add_escaped(struct text *out, const char *visible)
{
    for (const char *at = visible; *at; at++) {
        if (strchr("<>&\"", *at)) {
            text_format(out, "&#%d;", *at);
        } else if (string_starts(at, "\xef\xbf\xbe") || string_starts(at, "\xef\xbf\xbf")) {
            text_format(out, "\\xef\\xbf\\x%02x", (unsigned char)at[2]);
            at += 2;
        } else {
            text_append(out, at, 1);
        }
    }
}

static void add_attribute(struct text *out, const char *name, const char *value)
{
    struct text visible = {0};

    text_visible(&visible, value);
    text_format(out, " %s=\"", name);
    add_escaped(out, text_string(&visible));
    text_add(out, "\"");
    text_free(&visible);
}

/* Ends the test case with one element. `message` is NULL for one that is no failure. */
static void add_outcome(struct text *out, const char *element, const char *type,
                        const char *message, const struct text *body)
{
    text_format(out, ">\n      <%s", message ? element : "system-out");
    if (message) {
        add_attribute(out, "type", type);
        add_attribute(out, "message", message);
    }
    text_add(out, ">");
    add_escaped(out, text_string(body));
    text_format(out, "</%s>\n    </testcase>\n", message ? element : "system-out");
}

static bool fails(const struct problem *problem)
{
    return problem->is_loud && problem->severity != SEVERITY_ADVICE;
}

/* CI systems take test cases of one name for one, and a helper's callers share a title. */
static void add_name(struct text *out, struct entry **names, const struct problem *problem)
{
    struct text title = {0};

    problem_title(&title, problem);
    struct use {
        struct entry entry;
        size_t count;
    } *use = must(table_get(names, hash_string(0, text_string(&title)), sizeof *use));
    if (use->count++)
        text_format(&title, " (%zu)", use->count);
    add_attribute(out, "name", text_string(&title));
    text_free(&title);
}

static void add_problem(struct text *out, struct entry **names, const struct report *report,
                        const struct problem *problem, const struct view *view)
{
    const struct finding *finding = problem_finding(problem);
    struct view plain = *view;
    struct text body = {0};

    plain.color = false;
    render_problem(&body, report, problem, &plain);
    text_add(out, "    <testcase classname=\"h5san\"");
    add_name(out, names, problem);
    if (finding->location && finding->location->file) {
        add_attribute(out, "file", finding->location->file);
        text_format(out, " line=\"%u\"", finding->location->line);
    }
    add_outcome(out, "failure", severity_name(problem->severity),
                fails(problem) ? finding->message : NULL, &body);
    text_free(&body);
}

/* This one is always there, so that a broken run without findings does not pass. */
static void add_run(struct text *out, const struct report *report, const struct text *troubles)
{
    struct text body = {0};

    render_verdict(&body, report);
    text_add(&body, "\n");
    render_processes(&body, report);
    text_add(out, "    <testcase classname=\"h5san\" name=\"the run is whole\"");
    add_outcome(out, "error", "incomplete", troubles->length ? troubles->data : NULL, &body);
    text_free(&body);
}

void render_junit(const struct report *report, const struct view *view)
{
    struct text out = {0}, troubles = {0};
    struct entry *names = NULL;
    size_t tests = 1, failures = 0;

    render_troubles(&troubles, report);
    for (size_t i = 0; i < report->problem_count; i++) {
        tests += view_shows_problem(view, report, report->problems[i]);
        failures += fails(report->problems[i]);
    }
    text_format(&out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                "  <testsuite name=\"h5san\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\">\n",
                tests, failures, troubles.length > 0);
    add_run(&out, report, &troubles);
    for (size_t i = 0; i < report->problem_count; i++) {
        if (view_shows_problem(view, report, report->problems[i]))
            add_problem(&out, &names, report, report->problems[i], view);
        render_flush(&out, view);
    }
    text_add(&out, "  </testsuite>\n</testsuites>\n");
    render_flush(&out, view);
    table_free(&names, NULL);
    text_free(&troubles);
    text_free(&out);
}
