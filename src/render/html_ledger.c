#include "render/html_parts.h"
#include "render/json.h"
#include "report/names.h"

enum {
    ROWS_SHOWN = 1000,
    SHARES_SHOWN = 16000 /* rows times bins of ranks */
};

/* Transfers that the page shows as one row: a dataset's, or those of all that have no room. */
struct part {
    struct entry entry;
    struct line *line;
    const struct report_row **rows;
    size_t row_count, dataset_count;
    uint64_t nanoseconds;
};

/* Only what the page shows tells one line from another. */
struct line {
    struct entry entry;
    const struct report_row *example;
    struct names files, objects;
    struct part **parts, rest;
    size_t part_count;
};

/* Entry n is bit n of HDF5's causes. */
static const char *const reasons[] = {"the program did not ask for collective I/O",
                                      "the data had to be converted to another type",
                                      "a data transform is set",
                                      "HDF5_MPI_OPT_TYPES switched it off",
                                      "a dataspace is neither simple nor scalar",
                                      "the dataset is neither contiguous nor chunked",
                                      "this HDF5 cannot write filtered datasets in parallel",
                                      "HDF5 failed to tell whether it could be collective",
                                      "selection I/O was off"};

enum {
    MODE_CHUNK_INDEPENDENT = 0x1 /* HDF5's mixed mode has this bit too */
};

/* Why a transfer was not collective, or not wholly. Nothing if it was, or did not use MPI-IO. */
static void add_reason(struct text *out, const struct io_mode *mode)
{
    uint32_t causes = mode->global_cause | mode->local_cause;

    if (mode->mode == MODE_UNKNOWN)
        return;
    if (io_mode_is_collective(mode->mode)) {
        text_add(out, mode->mode & MODE_CHUNK_INDEPENDENT ? "some chunks went independently" : "");
        return;
    }
    if (causes & CAUSE_SET_INDEPENDENT)
        causes = CAUSE_SET_INDEPENDENT;
    for (size_t bit = 0; bit < LENGTH(reasons); bit++) {
        if (causes >> bit & 1) {
            text_separate(out, "; ");
            text_add(out, reasons[bit]);
        }
    }
    if (causes & CAUSE_NO_SELECTION_IO && mode->selection_cause > 0) {
        text_add(out, ", since ");
        causes_format(out, selection_causes, (uint32_t)mode->selection_cause, true);
    }
    if (causes && !mode->local_cause)
        text_add(out, " (on another rank)");
    if (!out->length)
        text_add(out, mode->mode == MODE_CHUNK_INDEPENDENT
                          ? "HDF5 chose to move each chunk independently"
                          : "HDF5 gave no reason");
}

static const char *mode_of(const struct report_row *row)
{
    return row->mode.mode == MODE_UNKNOWN          ? NULL
           : io_mode_is_collective(row->mode.mode) ? "collective"
                                                   : "independent";
}

/* The instances of a template share a line. */
static uint64_t frame_key(const struct location *frame)
{
    return frame && frame->file ? hash_string(frame->line, frame->file) : location_hash(frame);
}

static uint64_t line_key(const struct report_row *row)
{
    struct text reason = {0};
    uint64_t key = frame_key(row->location);

    for (struct stack_walk walk = {row->location}; stack_next(&walk);)
        if (!walk.frame->is_library)
            key = hash_mix(key, frame_key(walk.frame));
    add_reason(&reason, &row->mode);
    key = hash_string(hash_string(hash_mix(key, row->direction), row->path_name), mode_of(row));
    key = hash_string(key, text_string(&reason));
    text_free(&reason);
    return key;
}

static void append(void *array, size_t *count, const void *pointer)
{
    *(const void **)must(array_add(array, count, sizeof pointer)) = pointer;
}

static void gather(struct entry **lines, struct entry **parts, const struct report_row *row)
{
    struct line *line = must(table_get(lines, line_key(row), sizeof *line));
    struct part *part =
        must(table_get(parts, hash_mix(line->entry.key, row->dataset->key), sizeof *part));

    line->example = row;
    names_add(&line->files, row->dataset->file);
    names_add(&line->objects, row->dataset->name);
    part->line = line;
    part->dataset_count = 1;
    part->nanoseconds += row->nanoseconds;
    append(&part->rows, &part->row_count, row);
}

static int slowest_first(const struct entry *a, const struct entry *b)
{
    return compare_numbers(((const struct part *)b)->nanoseconds,
                           ((const struct part *)a)->nanoseconds);
}

/* Every line keeps its slowest dataset, so that a line with one still names it. */
static void share_out(struct entry *parts, size_t room)
{
    size_t seen = 0;

    for (struct part *part = (void *)parts; part; part = table_next(part)) {
        struct line *line = part->line;
        if (seen++ < room || !line->part_count) {
            append(&line->parts, &line->part_count, part);
            continue;
        }
        line->rest.dataset_count++;
        for (size_t i = 0; i < part->row_count; i++)
            append(&line->rest.rows, &line->rest.row_count, part->rows[i]);
    }
}

/* Each is [bin, calls, failed, bytes, nanoseconds, deferred nanoseconds]. Processes without a rank
 * follow the last bin. */
static void add_shares(struct json *json, const struct part *part, const struct rank_axis *axis)
{
    struct rank_share sums[RANK_BINS + 1] = {0};

    for (size_t i = 0; i < part->row_count; i++) {
        const struct report_row *row = part->rows[i];
        for (size_t n = 0; n < row_share_count(row); n++) {
            struct rank_share share = row_share(row, n);
            size_t at = (size_t)(share.rank - axis->first);
            struct rank_share *sum = &sums[at < axis->count ? at / axis->width : axis->bins];
            sum->calls = saturating_sum(sum->calls, share.calls);
            sum->failed += share.failed;
            sum->bytes += share.bytes;
            sum->nanoseconds += share.nanoseconds;
            sum->deferred += share.deferred;
        }
    }
    json_open(json, "shares", '[');
    for (size_t bin = 0; bin <= axis->bins; bin++) {
        const struct rank_share *sum = &sums[bin];
        const uint64_t values[] = {bin,        sum->calls,       sum->failed,
                                   sum->bytes, sum->nanoseconds, sum->deferred};
        if (sum->calls)
            html_series(json, NULL, values, LENGTH(values));
    }
    json_close(json, ']');
}

static void add_part(struct json *json, const struct part *part, const struct rank_axis *axis)
{
    struct names files = {0}, objects = {0};

    for (size_t i = 0; i < part->row_count; i++) {
        names_add(&files, part->rows[i]->dataset->file);
        names_add(&objects, part->rows[i]->dataset->name);
    }
    json_open(json, NULL, '{');
    json_string(json, "file", files.pattern);
    json_string(json, "object", objects.pattern);
    json_number(json, "datasets", part->dataset_count);
    add_shares(json, part, axis);
    json_close(json, '}');
    names_free(&objects);
    names_free(&files);
}

static void add_line(struct json *json, const struct line *line, const struct rank_axis *axis)
{
    const struct report_row *row = line->example;
    struct text reason = {0};

    json_open(json, NULL, '{');
    html_callers(json, "callers", row->location);
    json_string(json, "direction", direction_names[row->direction]);
    json_string(json, "path", row->path_name);
    json_string(json, "mode", mode_of(row));
    add_reason(&reason, &row->mode);
    json_take(json, "reason", &reason);
    json_string(json, "file", line->files.pattern);
    json_string(json, "object", line->objects.pattern);
    json_open(json, "parts", '[');
    for (size_t i = 0; i < line->part_count; i++)
        add_part(json, line->parts[i], axis);
    if (line->rest.row_count)
        add_part(json, &line->rest, axis);
    json_close(json, ']');
    json_close(json, '}');
}

static void free_part(void *part)
{
    free(((struct part *)part)->rows);
}

static void free_line(void *entry)
{
    struct line *line = entry;

    names_free(&line->files);
    names_free(&line->objects);
    free(line->parts);
    free_part(&line->rest);
}

void html_ledger(struct json *json, const struct report *report, const struct view *view,
                 const struct rank_axis *axis)
{
    struct entry *lines = NULL, *parts = NULL;

    for (const struct report_row *row = report->rows; row; row = row->next)
        gather(&lines, &parts, row);
    table_sort(&parts, slowest_first);
    share_out(parts,
              view->all ? SIZE_MAX : smaller(ROWS_SHOWN, SHARES_SHOWN / larger(axis->bins, 1)));
    json_open(json, "lines", '[');
    for (const struct line *line = (void *)lines; line; line = table_next(line))
        add_line(json, line, axis);
    json_close(json, ']');
    table_free(&parts, free_part);
    table_free(&lines, free_line);
}
