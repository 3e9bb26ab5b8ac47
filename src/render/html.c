#include "render/html.h"

#include "render/embedded.h"
#include "render/json.h"
#include "render/processes.h"
#include "render/source.h"
#include "render/suppressions.h"
#include "render/verdict.h"

enum {
    FINDINGS_SHOWN = 100,
    ROWS_SHOWN = 1000,
    DATASETS_SHOWN = 20,
    RANK_BINS = 128
};

/* The ranks that the filter admits, cut into bins of `width`. */
struct rank_axis {
    int first;
    size_t count, width;
};

static void add_summary(struct json *json, const struct report *report)
{
    struct text words = {0};

    json_string(json, "release", H5SAN_VERSION);
    json_string(json, "command", report->processes[0].command);
    render_verdict(&words, report);
    json_take(json, "verdict", &words);
    render_troubles(&words, report);
    json_take(json, "troubles", &words);
    render_processes(&words, report);
    render_unchecked(&words, report);
    render_suppression_use(&words, report);
    json_take(json, "remarks", &words);
    json_number(json, "processes", report->process_count);
    json_seconds(json, "seconds", report->ended - report->started);
}

/* The numbers go as strings, since JavaScript's own are not exact above 2^53. */
static void add_selection(struct json *json, const struct finding *finding)
{
    const struct named_numbers *shape = finding_numbers_named(finding, "shape"),
                               *low = finding_numbers_named(finding, "low"),
                               *high = finding_numbers_named(finding, "high");

    if (!shape || !low || !high || low->count != shape->count || high->count != shape->count)
        return;
    json_open(json, "selection", '[');
    for (size_t i = 0; i < shape->count; i++) {
        json_open(json, NULL, '{');
        json_string(json, "size", words_number(shape->values[i]).text);
        json_string(json, "low", words_number(low->values[i]).text);
        json_string(json, "high", words_number(high->values[i]).text);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_sides(struct json *json, const struct sides *sides)
{
    json_open(json, "sides", '{');
    json_string(json, "shared", sides->shared_call);
    json_number(json, "hidden", sides->hidden_ranks);
    json_open(json, "groups", '[');
    for (const struct side *side = sides->groups; side < sides->groups + sides->count; side++) {
        json_open(json, NULL, '{');
        json_number(json, "size", side->size);
        json_string(json, "ranks", side->ranks);
        json_string(json, "call", side->call);
        json_string(json, "now", side->place);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void add_findings(struct json *json, const struct report *report, const struct view *view)
{
    size_t shown = 0;

    json_open(json, "findings", '[');
    for (size_t i = 0; i < report->finding_count && (view->all || shown < FINDINGS_SHOWN); i++) {
        const struct report_finding *item = report->sorted_findings[i];
        struct text source = {0};
        if (!view_shows(view, report, item))
            continue;
        shown++;
        json_open(json, NULL, '{');
        json_finding(json, item->finding);
        json_ranks_in_words(json, &item->ranks);
        source_line(&source, report, item->finding->location);
        json_take(json, "source", &source);
        add_selection(json, item->finding);
        if (item->sides)
            add_sides(json, item->sides);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_number(json, "findings_left_out", report->finding_count - shown);
}

static int slowest_row_first(const void *a, const void *b)
{
    return compare_numbers((*(const struct report_row *const *)b)->nanoseconds,
                           (*(const struct report_row *const *)a)->nanoseconds);
}

static void add_ledger(struct json *json, const struct report *report, const struct view *view)
{
    const struct report_row **rows = NULL;
    struct totals totals = report_totals(report);
    size_t count = 0;

    for (const struct report_row *row = (void *)report->rows; row; row = table_next(row))
        *(const struct report_row **)must(array_add(&rows, &count, sizeof(void *))) = row;
    array_sort(rows, count, sizeof(void *), slowest_row_first);
    json_open(json, "totals", '{');
    json_number(json, "rows", count);
    json_number(json, "calls", totals.calls);
    json_seconds(json, "seconds", totals.nanoseconds);
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        json_number(json, direction_names[direction], totals.bytes[direction]);
    json_close(json, '}');
    json_open(json, "io", '[');
    for (size_t i = 0; i < count && (view->all || i < ROWS_SHOWN); i++) {
        struct text causes = {0};
        json_open(json, NULL, '{');
        json_row(json, rows[i]);
        json_ranks_in_words(json, &rows[i]->ranks);
        json_bool(json, "collective", io_mode_is_collective(rows[i]->mode.mode));
        causes_format(&causes, collective_causes,
                      rows[i]->mode.global_cause & ~(uint32_t)CAUSE_SET_INDEPENDENT, true);
        json_take(json, "causes", &causes);
        json_close(json, '}');
    }
    json_close(json, ']');
    free(rows);
}

static void add_series(struct json *json, const char *key, const uint64_t *values, size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++)
        json_number(json, NULL, values[i]);
    json_close(json, ']');
}

static void add_histograms(struct json *json, const struct report *report)
{
    json_open(json, "timeline", '{');
    for (int direction = 0; direction < DIRECTION_COUNT; direction++) {
        uint64_t bytes[TIMELINE_BINS];
        for (size_t bin = 0; bin < TIMELINE_BINS; bin++) {
            double sum = report->timeline[direction][bin];
            bytes[bin] = sum < 1e19 ? (uint64_t)(sum + 0.5) : UINT64_MAX;
        }
        add_series(json, direction_names[direction], bytes, TIMELINE_BINS);
    }
    json_close(json, '}');
    json_open(json, "sizes", '{');
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        add_series(json, direction_names[direction], report->sizes[direction], SIZE_CLASS_COUNT);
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
    return (struct rank_axis){count ? first : 0, count,
                              larger((count + RANK_BINS - 1) / RANK_BINS, 1)};
}

/* A bin shows its busiest rank, which an average over many would hide. */
static void add_heat(struct json *json, const struct report_dataset *dataset,
                     const struct rank_axis *axis)
{
    struct rank_share *sums = must(calloc(axis->count + 1, sizeof *sums));
    uint64_t bytes[RANK_BINS] = {0}, nanoseconds[RANK_BINS] = {0};
    size_t bins = (axis->count + axis->width - 1) / axis->width;

    for (size_t i = 0; i < dataset->share_count; i++) {
        size_t at = (size_t)(dataset->shares[i].rank - axis->first), bin = at / axis->width;
        if (at >= axis->count)
            continue;
        sums[at].bytes += dataset->shares[i].bytes;
        sums[at].nanoseconds += dataset->shares[i].nanoseconds;
        bytes[bin] = larger(bytes[bin], sums[at].bytes);
        nanoseconds[bin] = larger(nanoseconds[bin], sums[at].nanoseconds);
    }
    json_open(json, "heat", '{');
    add_series(json, "bytes", bytes, bins);
    add_series(json, "nanoseconds", nanoseconds, bins);
    json_close(json, '}');
    free(sums);
}

static void add_modes(struct json *json, const struct report *report,
                      const struct report_dataset *dataset)
{
    uint64_t collective = 0, independent = 0;

    for (const struct report_row *row = (void *)report->rows; row; row = table_next(row))
        if (row->dataset == dataset && row->mode.mode != MODE_UNKNOWN)
            *(io_mode_is_collective(row->mode.mode) ? &collective : &independent) += row->bytes;
    json_number(json, "collective", collective);
    json_number(json, "independent", independent);
}

static int slowest_dataset_first(const void *a, const void *b)
{
    return compare_numbers((*(const struct report_dataset *const *)b)->nanoseconds,
                           (*(const struct report_dataset *const *)a)->nanoseconds);
}

static void add_datasets(struct json *json, const struct report *report)
{
    struct rank_axis axis = rank_axis_of(report);
    const struct report_dataset **datasets = NULL;
    size_t count = 0;

    for (const struct report_dataset *dataset = (void *)report->datasets; dataset;
         dataset = table_next(dataset))
        if (dataset->share_count)
            *(const struct report_dataset **)must(array_add(&datasets, &count, sizeof(void *))) =
                dataset;
    array_sort(datasets, count, sizeof(void *), slowest_dataset_first);
    json_open(json, "rank_axis", '{');
    json_number(json, "first", (uint64_t)axis.first);
    json_number(json, "count", axis.count);
    json_number(json, "width", axis.width);
    json_close(json, '}');
    json_number(json, "dataset_count", count);
    json_open(json, "datasets", '[');
    for (size_t i = 0; i < smaller(count, DATASETS_SHOWN); i++) {
        json_open(json, NULL, '{');
        json_string(json, "file", datasets[i]->file);
        json_string(json, "object", datasets[i]->name);
        add_modes(json, report, datasets[i]);
        add_heat(json, datasets[i], &axis);
        json_close(json, '}');
    }
    json_close(json, ']');
    free(datasets);
}

static void add_data(struct text *out, const struct report *report, const struct view *view)
{
    struct json json = {.out = out};

    json_open(&json, NULL, '{');
    add_summary(&json, report);
    add_findings(&json, report, view);
    add_ledger(&json, report, view);
    add_histograms(&json, report);
    add_datasets(&json, report);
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
