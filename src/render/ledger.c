#include "render/ledger.h"

#include "base/clock.h"
#include "report/calls.h"

#include <inttypes.h>

enum {
    WIDTH = 100,
    LINES_SHOWN = 10,
    DATASETS_SHOWN = 3 /* beneath each */
};

enum {
    LINE,
    DATASET,
    DIRECTION,
    CALLS,
    BYTES,
    TIME,
    RATE,
    PATH,
    COLLECTIVE,
    COLUMNS
};

/* The transfers of one stack, direction and path, or those of them on one dataset. */
struct line {
    struct entry entry;
    const struct report_row *row;
    uint64_t calls, failed, bytes, nanoseconds, deferred, collective_calls;
    uint32_t causes;
    bool uses_mpi;
    const struct line *whole; /* of a dataset's part */
    struct entry *parts;
    size_t parts_left_out;                 /* they are too quick to be shown */
    uint64_t slowest_only[DATASETS_SHOWN]; /* see may_be_shown */
    struct names objects, files;
};

/* The stacks that begin with the same frames of the user's. */
struct fork {
    struct entry entry;
    uint64_t stack;
    bool has_several;
};

struct layout {
    size_t widths[COLUMNS], columns;
    bool names_files, names_folders;
    struct entry *forks;
};

static const char *const titles[COLUMNS] = {"line", "dataset", "",     "calls", "bytes",
                                            "time", "rate",    "path", "coll"};

static struct line *add_row(struct entry **lines, uint64_t key, const struct report_row *row)
{
    struct line *line = must(table_get(lines, key, sizeof *line));

    line->row = row;
    line->calls = saturating_sum(line->calls, row->calls);
    line->failed += row->failed;
    line->bytes += row->bytes;
    line->nanoseconds += row->nanoseconds;
    line->deferred += row->deferred;
    line->collective_calls += io_mode_is_collective(row->mode.mode) ? row->calls : 0;
    line->causes |= row->mode.global_cause;
    line->uses_mpi |= row->mode.mode != MODE_UNKNOWN;
    return line;
}

static uint64_t whole_time(const struct line *line)
{
    return saturating_sum(line->nanoseconds, line->deferred);
}

static int slowest_first(const struct entry *a, const struct entry *b)
{
    return compare_numbers(whole_time((const struct line *)b), whole_time((const struct line *)a));
}

/* A dataset's only row has its final time, so it needs no part once enough others are as slow. The
 * line keeps those times plus one, slowest first. */
static bool may_be_shown(struct line *line, const struct report_row *row)
{
    uint64_t time = saturating_sum(saturating_sum(row->nanoseconds, row->deferred), 1);

    if (!row->dataset->only_row)
        return true;
    if (time <= line->slowest_only[DATASETS_SHOWN - 1])
        return false;
    for (size_t i = 0; i < DATASETS_SHOWN; i++) {
        uint64_t kept = line->slowest_only[i];
        line->slowest_only[i] = larger(kept, time);
        time = smaller(kept, time);
    }
    return true;
}

static struct entry *sum_by_line(const struct report *report, const struct view *view)
{
    struct entry *lines = NULL;

    for (const struct report_row *row = report->rows; row; row = row->next) {
        uint64_t way = hash_string(row->direction, row->path_name);
        struct line *line = add_row(&lines, hash_mix(stack_hash(row->location), way), row);
        if (view->all || may_be_shown(line, row))
            add_row(&line->parts, row->dataset->key, row)->whole = line;
        else
            line->parts_left_out++;
        names_add(&line->objects, row->dataset->name);
        names_add(&line->files, row->dataset->file);
    }
    table_sort(&lines, slowest_first);
    return lines;
}

static void free_line(void *entry)
{
    struct line *line = entry;

    table_free(&line->parts, NULL);
    names_free(&line->objects);
    names_free(&line->files);
}

static size_t part_count(const struct line *line)
{
    return table_count(line->parts) + line->parts_left_out;
}

static bool has_parts(const struct line *line)
{
    return part_count(line) > 1;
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

static void add_datasets(struct text *cell, const struct line *line, const struct layout *layout)
{
    const char *file = line->whole ? line->row->dataset->file : line->files.pattern;

    if (layout->names_files)
        text_format(cell, "%s:", layout->names_folders ? file : path_base(file));
    text_add(cell, line->whole ? line->row->dataset->name : line->objects.pattern);
    if (has_parts(line))
        text_format(cell, " (%zu datasets)", part_count(line));
}

static void fill_cell(struct text *cell, const struct line *line, int column,
                      const struct layout *layout)
{
    static const char *const paths[] = {"sync", "inline", "async"};
    const struct report_row *row = line->row;
    double rate = whole_time(line) ? (double)line->bytes / seconds_of(whole_time(line)) : 0;

    if (line->whole && (column == LINE || column == DIRECTION || column == PATH))
        return;
    if (column == DATASET)
        add_datasets(cell, line, layout);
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

static bool next_users_frame(struct stack_walk *walk)
{
    while (stack_next(walk))
        if (!walk->frame->is_library)
            return true;
    return false;
}

static void find_forks(struct entry **forks, const struct location *location)
{
    uint64_t key = 0;

    for (struct stack_walk walk = {location}; next_users_frame(&walk);) {
        key = hash_mix(key, location_hash(walk.frame));
        struct fork *fork = must(table_get(forks, key, sizeof *fork));
        fork->has_several |= fork->stack && fork->stack != stack_hash(location);
        fork->stack = stack_hash(location);
    }
}

/* Names as many callers as it takes to tell this line from the others at its place. */
static void add_callers(struct text *out, const struct location *location, struct entry *forks)
{
    struct text callers = {0};
    uint64_t key = 0;

    for (struct stack_walk walk = {location}; next_users_frame(&walk);) {
        if (key) {
            text_separate(&callers, ", from ");
            add_place(&callers, walk.frame);
        }
        key = hash_mix(key, location_hash(walk.frame));
        if (!((const struct fork *)table_find(forks, key))->has_several)
            break;
    }
    if (callers.length) {
        text_add(out, "  called from ");
        text_visible(out, callers.data);
        text_add(out, "\n");
    }
    text_free(&callers);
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
    text_free(&cell);
    if (!line || line->whole)
        return;
    add_callers(out, line->row->location, layout->forks);
    if (distorts_rate(line->deferred, line->nanoseconds))
        text_format(out, "  the rate counts %s more, in closing or flushing the dataset%s\n",
                    words_duration(line->deferred).text, plural(part_count(line)));
    if (line->failed)
        text_format(out, "  %" PRIu64 " of these failed\n", line->failed);
    if (line->causes & ~(uint32_t)CAUSE_SET_INDEPENDENT)
        add_causes(out, line->causes);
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

static void list(const struct line ***lines, size_t *count, const struct line *line)
{
    *(const struct line **)must(array_add(lines, count, sizeof(void *))) = line;
}

void render_ledger(struct text *out, const struct report *report, const struct view *view)
{
    struct entry *table = sum_by_line(report, view);
    const struct line **lines = NULL;
    size_t count = 0, shown = 0, hidden_parts = 0;

    for (struct line *line = (void *)table; line && (view->all || shown < LINES_SHOWN);
         line = table_next(line), shown++) {
        size_t room = view->all ? SIZE_MAX : DATASETS_SHOWN;
        list(&lines, &count, line);
        table_sort(&line->parts, slowest_first);
        hidden_parts += part_count(line) - smaller(room, part_count(line));
        for (const struct line *part = (void *)line->parts; has_parts(line) && part && room--;
             part = table_next(part))
            list(&lines, &count, part);
    }
    struct layout layout = lay_out(lines, count);
    for (const struct line *line = (void *)table; line; line = table_next(line))
        find_forks(&layout.forks, line->row->location);
    if (count) {
        add_totals(out, report);
        add_line(out, NULL, &layout);
    }
    for (size_t i = 0; i < count; i++)
        add_line(out, lines[i], &layout);
    size_t hidden = table_count(table) - shown;
    if (hidden || hidden_parts)
        text_format(out, "and %zu more %s%s; report --all shows them\n",
                    hidden ? hidden : hidden_parts, hidden ? "line" : "dataset",
                    plural(hidden ? hidden : hidden_parts));
    uint64_t left_out = time_left_out_of_rates(report);
    if (left_out)
        text_format(
            out,
            "  note: the rates of writes leave out %s in flushes and closes of no one dataset\n",
            words_duration(left_out).text);
    free(lines);
    table_free(&layout.forks, NULL);
    table_free(&table, free_line);
}
