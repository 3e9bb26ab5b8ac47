#include "runtime/ledger.h"

#include "runtime/timeline.h"

_Static_assert(sizeof(struct row_key) == sizeof(void *) + 24, "keys are compared as bytes");

static bool has_key(const struct row *row, const struct row_key *key)
{
    return memcmp(&row->key, key, sizeof *key) == 0;
}

ASIDE static struct row *bring_to_front(struct dataset *dataset, const struct row_key *key)
{
    struct row **link = &dataset->rows;

    while (*link && !has_key(*link, key))
        link = &(*link)->next;
    struct row *row = *link;
    if (row)
        *link = row->next;
    else if (!(row = calloc(1, sizeof *row)))
        return NULL;
    row->key = *key;
    row->next = dataset->rows;
    return dataset->rows = row;
}

static struct row *find_row(struct dataset *dataset, const struct row_key *key)
{
    if (RARELY(!dataset->rows || !has_key(dataset->rows, key)))
        return bring_to_front(dataset, key);
    return dataset->rows;
}

COLD static void record_row(struct row *row, const struct dataset *dataset)
{
    const struct row_key *key = &row->key;
    uint32_t site = site_recorded(key->site);
    struct text *line = record_line("io");

    line_number(line, "dataset", dataset->id);
    line_number(line, "site", site);
    line_string(line, "direction", direction_names[key->direction]);
    line_string(line, "path", path_names[key->path]);
    line_string(line, "selection", selection_kind_names[key->selection]);
    line_number(line, "class", key->size_class);
    if (key->is_further)
        line_number(line, "further", 1);
    if (key->mode.mode != MODE_UNKNOWN)
        line_numbers(line, "mode",
                     (uint64_t[]){key->mode.mode, key->mode.local_cause, key->mode.global_cause},
                     3);
    if (key->mode.selection_cause != MODE_UNKNOWN)
        line_number(line, "no_selection_io", (uint64_t)key->mode.selection_cause);
    row->counters = record_commit(line_counters(line, "sums", row->sums, ROW_COUNTERS));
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
    struct row *row = dataset->rows;

    while (row && row->key.direction != DIRECTION_WRITE)
        row = row->next;
    if (row && row->generation == record_generation)
        add(row, ROW_DEFERRED, nanoseconds);
}

bool ledger_add(const struct transfer *transfer)
{
    struct dataset *dataset = transfer->dataset;
    bool failed = transfer->call->failed;
    uint64_t bytes = failed ? 0 : transfer->bytes;
    struct row_key key = {transfer->call->site, transfer->mode,      transfer->direction,
                          transfer->path,       transfer->file.kind, size_class(bytes),
                          transfer->index > 0};
    struct row *row = dataset_is_spare(dataset) ? NULL : find_row(dataset, &key);

    if (!row) {
        out_of_memory();
        return false;
    }
    if (RARELY(row->generation != record_generation)) {
        if (is_inherited(row->generation))
            memset(row->sums, 0, sizeof row->sums);
        row->counters = 0;
        if (needs_recording(&row->generation))
            record_row(row, dataset);
    }
    add(row, ROW_CALLS, 1);
    add(row, ROW_BYTES, bytes);
    add(row, ROW_NANOSECONDS, transfer->nanoseconds);
    if (failed)
        add(row, ROW_FAILED, 1);
    else if (transfer->file.bounded && continues(row, &transfer->file))
        add(row, ROW_ADJACENT, 1);
    timeline_add(transfer);
    dataset->last_bytes = bytes;
    dataset->last_nanoseconds = transfer->nanoseconds;
    dataset->last_failed = failed;
    record_tick(transfer->call->started + transfer->nanoseconds);
    return true;
}
