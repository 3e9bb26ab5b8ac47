#include "render/ledger.h"

#include "base/clock.h"

#include <inttypes.h>

enum {
    WIDTH = 100,
    LINES_SHOWN = 10
};

enum {
    DATASET,
    LINE,
    DIRECTION,
    CALLS,
    BYTES,
    TIME,
    RATE,
    PATH,
    COLLECTIVE,
    COLUMNS
};

struct line {
    struct entry entry;
    const struct report_row *row;
    uint64_t calls, failed, bytes, nanoseconds, collective_calls;
    uint32_t causes;
    bool uses_mpi;
};

struct layout {
    size_t widths[COLUMNS], columns;
    bool names_files, names_folders;
};

static const char *const titles[COLUMNS] = {"dataset", "line", "",     "calls", "bytes",
                                            "time",    "rate", "path", "coll"};

static void add_row(struct entry **lines, const struct report_row *row)
{
    uint64_t key = hash_mix(hash_mix(row->dataset->entry.key, location_hash(row->location)),
                            hash_string(row->direction, row->path_name));
    struct line *line = must(table_get(lines, key, sizeof *line));

    line->row = row;
    line->calls = saturating_sum(line->calls, row->calls);
    line->failed += row->failed;
    line->bytes += row->bytes;
    line->nanoseconds += row->nanoseconds;
    line->collective_calls += io_mode_is_collective(row->mode.mode) ? row->calls : 0;
    line->causes |= row->mode.global_cause;
    line->uses_mpi |= row->mode.mode != MODE_UNKNOWN;
}

static int slowest_first(const void *a, const void *b)
{
    return compare_numbers((*(const struct line *const *)b)->nanoseconds,
                           (*(const struct line *const *)a)->nanoseconds);
}

static void add_place(struct text *cell, const struct location *location)
{
    if (!location)
        text_add(cell, "-");
    else if (location->file)
        text_format(cell, "%s:%u", path_base(location->file), location->line);
    else if (location->function)
        text_add(cell, location->function);
    else
        text_format(cell, "%s+0x%" PRIx64, path_base(location->module), location->offset);
}

/* 0% and 100% mean none and all, so rounding never gives them. */
static unsigned share_collective(const struct line *line)
{
    uint64_t share = (uint64_t)(100.0 * (double)line->collective_calls / (double)line->calls + 0.5);

    return (unsigned)smaller(larger(share, line->collective_calls > 0),
                             line->collective_calls < line->calls ? 99 : 100);
}

static void fill_cell(struct text *cell, const struct line *line, int column,
                      const struct layout *layout)
{
    static const char *const paths[] = {"sync", "inline", "async"};
    const struct report_row *row = line->row;
    const char *file = layout->names_folders ? row->dataset->file : path_base(row->dataset->file);
    double rate = line->nanoseconds ? (double)line->bytes / seconds_of(line->nanoseconds) : 0;

    if (column == DATASET)
        text_format(cell, "%s%s%s", layout->names_files ? file : "", layout->names_files ? ":" : "",
                    row->dataset->name);
    else if (column == LINE)
        add_place(cell, row->location);
    else if (column == DIRECTION)
        text_add(cell, direction_names[row->direction]);
    else if (column == CALLS)
        text_number(cell, line->calls);
    else if (column == BYTES)
        text_add(cell, words_bytes(line->bytes).text);
    else if (column == TIME)
        text_add(cell, words_duration(line->nanoseconds).text);
    else if (column == RATE)
        text_format(cell, "%s/s", words_bytes(rate < 1e19 ? (uint64_t)rate : UINT64_MAX).text);
    else if (column == PATH)
        text_add(cell, row->path < PATH_COUNT ? paths[row->path] : row->path_name);
    else if (line->uses_mpi)
        text_format(cell, "%u%%", share_collective(line));
}

/* A NULL line is the heading. */
static void visible_cell(struct text *cell, const struct line *line, int column,
                         const struct layout *layout)
{
    struct text raw = {0};

    if (line)
        fill_cell(&raw, line, column, layout);
    text_clear(cell);
    text_visible(cell, line ? text_string(&raw) : titles[column]);
    text_free(&raw);
}

/* The end of a path says more than its start. */
static void add_cell(struct text *out, const char *cell, size_t width, bool to_the_right)
{
    size_t length = utf8_characters(cell, strlen(cell));

    if (length > width) {
        text_add(out, "..");
        for (; length > width - 2; length--)
            while ((*++cell & 0xc0) == 0x80)
                continue;
        length = width;
    }
    text_format(out, "%*s%s%*s", to_the_right ? (int)(width - length) : 0, "", cell,
                to_the_right ? 0 : (int)(width - length), "");
}

static void add_causes(struct text *out, uint32_t causes)
{
    static const char label[] = "  not collective because of:";
    struct text list = {0};
    size_t column = strlen(label);

    causes_format(&list, collective_causes, causes, true);
    text_add(out, label);
    for (const char *word = text_string(&list); *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (column + 1 + length > WIDTH) {
            text_format(out, "\n%*s", (int)strlen(label), "");
            column = strlen(label);
        }
        text_format(out, " %.*s", (int)length, word);
        column += 1 + length;
        word += length;
    }
    text_add(out, "\n");
    text_free(&list);
}

static void add_line(struct text *out, const struct line *line, const struct layout *layout)
{
    struct text cell = {0};

    for (int column = 0; column < (int)layout->columns; column++) {
        visible_cell(&cell, line, column, layout);
        text_add(out, column ? "  " : "");
        add_cell(out, text_string(&cell), layout->widths[column],
                 (column >= CALLS && column <= RATE) || column == COLLECTIVE);
    }
    while (out->length && out->data[out->length - 1] == ' ')
        out->length--;
    text_add(out, "\n");
    if (line && line->failed)
        text_format(out, "  %" PRIu64 " of these failed\n", line->failed);
    if (line && line->causes & ~(uint32_t)CAUSE_SET_INDEPENDENT)
        add_causes(out, line->causes);
    text_free(&cell);
}

static bool base_names_collide(const struct line *const *lines, size_t count)
{
    struct named {
        struct entry entry;
        const char *file;
    };
    struct entry *table = NULL;
    bool collide = false;

    for (size_t i = 0; i < count; i++) {
        const char *file = lines[i]->row->dataset->file;
        struct named *named =
            must(table_get(&table, hash_string(0, path_base(file)), sizeof *named));
        collide |= named->file && named->file != file;
        named->file = file;
    }
    table_free(&table, NULL);
    return collide;
}

static struct layout lay_out(const struct line *const *lines, size_t count)
{
    struct layout layout = {.columns = COLUMNS - 1,
                            .names_folders = base_names_collide(lines, count)};
    struct text cell = {0};

    for (size_t i = 0; i < count; i++) {
        layout.names_files |= lines[i]->row->dataset->file != lines[0]->row->dataset->file;
        layout.columns = lines[i]->uses_mpi ? COLUMNS : layout.columns;
    }
    size_t total = 2 * (layout.columns - 1);
    for (int column = 0; column < (int)layout.columns; column++) {
        for (size_t i = 0; i <= count; i++) {
            visible_cell(&cell, i < count ? lines[i] : NULL, column, &layout);
            layout.widths[column] =
                larger(layout.widths[column], utf8_characters(cell.data, cell.length));
        }
        total += layout.widths[column];
    }
    for (; total > WIDTH && larger(layout.widths[DATASET], layout.widths[LINE]) > 8; total--)
        layout.widths[layout.widths[DATASET] > layout.widths[LINE] ? DATASET : LINE]--;
    text_free(&cell);
    return layout;
}

static void add_totals(struct text *out, const struct report *report)
{
    struct totals totals = report_totals(report);

    text_format(out, "\n%" PRIu64 " transfer%s read %s and wrote %s in %s%s:\n", totals.calls,
                plural(totals.calls), words_bytes(totals.bytes[DIRECTION_READ]).text,
                words_bytes(totals.bytes[DIRECTION_WRITE]).text,
                words_duration(totals.nanoseconds).text,
                report->process_count > 1 ? ", summed over processes" : "");
}

void render_ledger(struct text *out, const struct report *report, const struct view *view)
{
    struct entry *table = NULL;
    const struct line **lines = NULL;
    size_t count = 0;

    for (const struct report_row *row = (void *)report->rows; row; row = table_next(row))
        add_row(&table, row);
    for (const struct line *line = (void *)table; line; line = table_next(line))
        *(const struct line **)must(array_add(&lines, &count, sizeof(void *))) = line;
    array_sort(lines, count, sizeof(void *), slowest_first);
    size_t shown = view->all ? count : smaller(count, LINES_SHOWN);
    struct layout layout = lay_out(lines, shown);
    if (count) {
        add_totals(out, report);
        add_line(out, NULL, &layout);
    }
    for (size_t i = 0; i < shown; i++)
        add_line(out, lines[i], &layout);
    if (shown < count)
        text_format(out, "and %zu more line%s; report --all shows them\n", count - shown,
                    plural(count - shown));
    free(lines);
    table_free(&table, NULL);
}
