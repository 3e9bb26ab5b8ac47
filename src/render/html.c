#include "render/html.h"

#include "render/embedded.h"
#include "render/html_parts.h"
#include "render/inspection.h"
#include "render/json.h"
#include "render/processes.h"
#include "render/suppressions.h"
#include "render/time_spent.h"
#include "render/verdict.h"
#include "report/names.h"

static void add_names(struct json *json, const char *key, const struct names *names)
{
    json_open(json, key, '{');
    json_number(json, "count", names->count);
    json_open(json, "first", '[');
    for (size_t i = 0; i < smaller(names->count, NAMES_LISTED); i++)
        json_string(json, NULL, names->first[i]);
    json_close(json, ']');
    json_close(json, '}');
}

static void add_run(struct json *json, const struct report *report)
{
    struct names commands = {0}, hosts = {0}, releases = {0};

    for (size_t i = 0; i < report->process_count; i++) {
        names_add(&commands, process_command(&report->processes[i]));
        names_add(&hosts, report->processes[i].host);
        for (size_t record = 0; record <= report->processes[i].further_count; record++)
            names_add(&releases, process_record(&report->processes[i], record)->hdf5);
    }
    json_string(json, "release", H5SAN_VERSION);
    add_names(json, "commands", &commands);
    add_names(json, "hosts", &hosts);
    add_names(json, "hdf5", &releases);
    json_number(json, "processes", report->process_count);
    json_seconds(json, "started", report->started);
    json_seconds(json, "seconds", report->ended - report->started);
    names_free(&releases);
    names_free(&hosts);
    names_free(&commands);
}

static void add_summary(struct json *json, const struct report *report)
{
    struct totals totals = report_totals(report);
    struct text words = {0};

    render_verdict(&words, report);
    json_take(json, "verdict", &words);
    json_number(json, "finding_count", report->finding_count);
    json_open(json, "totals", '{');
    json_number(json, "calls", totals.calls);
    json_seconds(json, "seconds", totals.nanoseconds);
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        json_number(json, direction_names[direction], totals.bytes[direction]);
    json_close(json, '}');
}

static void add_ending(struct json *json, const struct report *report)
{
    struct text words = {0};

    json_bool(json, "hung", report->hung);
    render_troubles(&words, report);
    json_take(json, "troubles", &words);
    render_processes(&words, report);
    if (report->finding_count)
        render_inspection(&words, report, true);
    render_unchecked(&words, report);
    render_suppression_use(&words, report);
    json_take(json, "remarks", &words);
}

static void add_filter(struct json *json, const struct filter *filter)
{
    struct text words = {0};

    json_open(json, "filter", '{');
    json_string(json, "file", filter->file);
    json_string(json, "dataset", filter->dataset);
    for (int check = 0; check < CHECK_COUNT; check++) {
        if (filter->checks >> check & 1) {
            text_separate(&words, ",");
            text_add(&words, check_name(check));
        }
    }
    json_take(json, "check", &words);
    ranks_list(&words, &filter->ranks);
    json_take(json, "rank", &words);
    json_close(json, '}');
}

static struct rank_axis rank_axis_of(const struct report *report)
{
    int first = MAX_RANKS, last = NO_RANK;

    for (size_t i = 0; i < report->process_count; i++) {
        int rank = report->processes[i].rank;
        if (rank == NO_RANK || !filter_admits_rank(&report->filter, rank))
            continue;
        first = rank < first ? rank : first;
        last = rank > last ? rank : last;
    }
    size_t count = last < first ? 0 : (size_t)(last - first) + 1;
    size_t width = larger((count + RANK_BINS - 1) / RANK_BINS, 1);
    return (struct rank_axis){count ? first : 0, count, width, (count + width - 1) / width};
}

static void add_data(struct text *out, const struct report *report, const struct view *view)
{
    struct json json = {.out = out};
    struct rank_axis axis = rank_axis_of(report);

    json_open(&json, NULL, '{');
    add_run(&json, report);
    add_summary(&json, report);
    add_ending(&json, report);
    add_filter(&json, &report->filter);
    if (view->unfiltered) {
        json_open(&json, "unfiltered", '{');
        add_summary(&json, view->unfiltered);
        json_close(&json, '}');
    }
    json_open(&json, "rank_axis", '{');
    json_number(&json, "first", (uint64_t)axis.first);
    json_number(&json, "count", axis.count);
    json_number(&json, "width", axis.width);
    json_close(&json, '}');
    html_problems(&json, report, view);
    html_time_spent(&json, report, view);
    html_ledger(&json, report, view, &axis);
    html_charts(&json, report, &axis);
    html_flame(&json, report);
    json_close(&json, '}');
}

static const char *page_file(const char *name, size_t length)
{
    for (const struct embedded *file = embedded_files; file->name; file++)
        if (strlen(file->name) == length && strncmp(file->name, name, length) == 0)
            return (const char *)file->text;
    return "";
}

void render_html(const struct report *report, const struct view *view)
{
    struct text out = {0};
    const char *rest = page_file("page.html", strlen("page.html"));

    for (const char *mark, *end; (mark = strstr(rest, "{{")) && (end = strstr(mark, "}}"));
         rest = end + 2) {
        text_append(&out, rest, (size_t)(mark - rest));
        if (string_starts(mark, "{{data}}"))
            add_data(&out, report, view);
        else
            text_add(&out, page_file(mark + 2, (size_t)(end - mark) - 2));
    }
    text_add(&out, rest);
    render_flush(&out, view);
    text_free(&out);
}
