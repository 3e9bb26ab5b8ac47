#include "runtime/ledger.h"

#include "runtime/dataset_line.h"
#include "runtime/timeline.h"

/* Most of very many datasets are used once, so a brief one's first call has a row of its own. */
ASIDE static struct row *change_row(const struct transfer *transfer, struct row_key key)
{
    struct dataset *dataset = transfer->dataset;
    struct row *row = row_find(dataset, &key), *first = NULL;

    if (row)
        return row;
    if (dataset->is_brief) {
        key.is_once = true;
        first = row_find(dataset, &key);
        key.is_once = !first && !transfer->call->failed;
    }
    row = row_add(dataset, &key);
    if (row && first)
        memcpy(row->next_offsets, first->next_offsets, sizeof row->next_offsets);
    return row;
}

static struct row *find_row(const struct transfer *transfer, const struct row_key *key)
{
    struct dataset *dataset = transfer->dataset;

    if (RARELY(!dataset->last_row || !row_has_key(dataset->last_row, key)))
        dataset->last_row = change_row(transfer, *key);
    return dataset->last_row;
}

/* Leaves out what `before` has too, unless that is NULL. */
static void add_way(struct text *line, const struct row_key *key, const struct row_key *before)
{
    if (!before || key->site != before->site)
        line_number(line, "site", key->site ? key->site->id : 0);
    if (!before || key->direction != before->direction)
        line_string(line, "direction", direction_names[key->direction]);
    if (!before || key->path != before->path)
        line_string(line, "path", path_names[key->path]);
    if (!before || key->selection != before->selection)
        line_string(line, "selection", selection_kind_names[key->selection]);
    if (!key->is_once)
        line_number(line, "class", key->size_class);
    if (key->is_further)
        line_number(line, "further", 1);
    if (key->mode.mode != MODE_UNKNOWN)
        line_numbers(line, "mode",
                     (uint64_t[]){key->mode.mode, key->mode.local_cause, key->mode.global_cause},
                     3);
    if (key->mode.selection_cause != MODE_UNKNOWN)
        line_number(line, "no_selection_io", (uint64_t)key->mode.selection_cause);
}

static void record_io(struct row *row, const struct dataset *dataset)
{
    struct text *line = record_line("io");

    line_number(line, "dataset", dataset->id);
    add_way(line, &row->key, NULL);
    row->counters = record_commit(line_counters(line, "sums", row->sums, ROW_COUNTERS));
}

/* Returns the position of the line's only counter, which a write has. */
static position record_once(const struct row_key *key, const struct transfer *transfer)
{
    static struct row_key latest;
    static uint32_t latest_generation;
    struct text *line = record_brief_line("once");

    if (!dataset_line_is_latest(transfer->dataset))
        line_number(line, "dataset", transfer->dataset->id);
    add_way(line, key, latest_generation == record_generation ? &latest : NULL);
    bool only_zeros = transfer->dataset->zeros_since && !transfer->dataset->writes;
    line_numbers(line, "call", (uint64_t[]){transfer->bytes, transfer->nanoseconds, 1},
                 2 + only_zeros);
    position later = record_commit(
        key->direction == DIRECTION_WRITE ? line_counters(line, "later", NULL, 1) : 0);
    if (later) {
        latest = *key;
        latest_generation = record_generation;
    }
    return later;
}

/* Returns what record_once does, or 0. */
ASIDE static position record_row(struct row *row, const struct transfer *transfer)
{
    if (is_inherited(row->generation))
        memset(row->sums, 0, sizeof row->sums);
    row->counters = 0;
    if (!needs_recording(&row->generation))
        return 0;
    site_recorded(row->key.site);
    if (row->key.is_once)
        return record_once(&row->key, transfer);
    record_io(row, transfer->dataset);
    return 0;
}

static void add(struct row *row, unsigned counter, uint64_t amount)
{
    record_count(row->counters, counter, row->sums[counter] += amount);
}

static bool continues(struct row *row, const struct space *file)
{
    uint64_t first = 0, last = 0, width = 0;

    for (unsigned i = 0; i < file->ndims; i++) {
        first = first * file->dimensions[i] + file->low[i];
        last = last * file->dimensions[i] + file->high[i];
        width = file->high[i] - file->low[i] + 1;
    }
    bool adjacent = first && (first == row->next_offsets[0] || first == row->next_offsets[1]);
    row->next_offsets[0] = last + 1;
    row->next_offsets[1] = first + width;
    return adjacent;
}

void ledger_defer(const struct dataset *dataset, uint64_t nanoseconds)
{
    struct row *row = dataset->last_write;

    if (row && row->generation == record_generation)
        record_count(row->counters, row->key.is_once ? 0 : ROW_DEFERRED,
                     row->sums[ROW_DEFERRED] += nanoseconds);
}

bool ledger_add(const struct transfer *transfer)
{
    struct dataset *dataset = transfer->dataset;
    bool failed = transfer->call->failed;
    uint64_t bytes = failed ? 0 : transfer->bytes;
    struct row_key key = {transfer->call->site, transfer->mode,      transfer->direction,
                          transfer->path,       transfer->file.kind, size_class(bytes),
                          transfer->index > 0};
    struct row *row = dataset_is_spare(dataset) ? NULL : find_row(transfer, &key);
    position later = 0;

    if (!row) {
        out_of_memory();
        return false;
    }
    if (RARELY(row->generation != record_generation))
        later = record_row(row, transfer);
    add(row, ROW_CALLS, 1);
    add(row, ROW_BYTES, bytes);
    add(row, ROW_NANOSECONDS, transfer->nanoseconds);
    if (failed)
        add(row, ROW_FAILED, 1);
    else if (transfer->file.bounded && continues(row, &transfer->file))
        add(row, ROW_ADJACENT, 1);
    if (RARELY(later))
        row->counters = later;
    if (transfer->direction == DIRECTION_WRITE) {
        dataset->last_write = row;
        dataset->writes++;
        dataset->has_written |= bytes > 0;
    }
    timeline_add(transfer);
    dataset->last_bytes = bytes;
    dataset->last_nanoseconds = transfer->nanoseconds;
    dataset->last_failed = failed;
    record_tick(transfer->call->started + transfer->nanoseconds);
    return true;
}
