#include "render/html_parts.h"

enum {
    DATASETS_SHOWN = 12
};

void html_series(struct json *json, const char *key, const uint64_t *values, size_t count)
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
        html_series(json, direction_names[direction], bytes, TIMELINE_BINS);
    }
    json_close(json, '}');
    json_open(json, "sizes", '{');
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        html_series(json, direction_names[direction], report->sizes[direction], SIZE_CLASS_COUNT);
    json_close(json, '}');
}

/* Of one dataset, or of all for NULL. A bin shows its busiest rank, which an average over many
 * would hide. */
static void add_heat(struct json *json, const struct report *report,
                     const struct report_dataset *dataset, const struct rank_axis *axis)
{
    struct rank_share *sums = must(calloc(axis->count + 1, sizeof *sums));
    uint64_t bytes[RANK_BINS] = {0}, nanoseconds[RANK_BINS] = {0};

    for (const struct report_row *row = report->rows; row; row = row->next) {
        for (size_t i = 0; i < row_share_count(row) && (!dataset || row->dataset == dataset); i++) {
            struct rank_share share = row_share(row, i);
            size_t at = (size_t)(share.rank - axis->first), bin = at / axis->width;
            if (at >= axis->count)
                continue;
            sums[at].bytes += share.bytes;
            sums[at].nanoseconds += share.nanoseconds;
            bytes[bin] = larger(bytes[bin], sums[at].bytes);
            nanoseconds[bin] = larger(nanoseconds[bin], sums[at].nanoseconds);
        }
    }
    json_open(json, dataset ? "heat" : "heat_of_all", '{');
    html_series(json, "bytes", bytes, axis->bins);
    html_series(json, "nanoseconds", nanoseconds, axis->bins);
    json_close(json, '}');
    free(sums);
}

static int slowest_dataset_first(const void *a, const void *b)
{
    return compare_numbers((*(const struct report_dataset *const *)b)->nanoseconds,
                           (*(const struct report_dataset *const *)a)->nanoseconds);
}

void html_charts(struct json *json, const struct report *report, const struct rank_axis *axis)
{
    const struct report_dataset **datasets = NULL;
    size_t count = 0;

    for (const struct report_dataset *dataset = report->datasets; dataset; dataset = dataset->next)
        if (dataset->bytes || dataset->nanoseconds)
            *(const struct report_dataset **)must(array_add(&datasets, &count, sizeof(void *))) =
                dataset;
    array_sort(datasets, count, sizeof(void *), slowest_dataset_first);
    add_histograms(json, report);
    add_heat(json, report, NULL, axis);
    json_number(json, "dataset_count", count);
    json_open(json, "datasets", '[');
    for (size_t i = 0; i < smaller(count, DATASETS_SHOWN); i++) {
        json_open(json, NULL, '{');
        json_string(json, "file", datasets[i]->file);
        json_string(json, "object", datasets[i]->name);
        add_heat(json, report, datasets[i], axis);
        json_close(json, '}');
    }
    json_close(json, ']');
    free(datasets);
}
