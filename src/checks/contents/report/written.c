#include "checks/contents/report/written.h"

#include "record/region_data.h"
#include "report/outcome.h"

/* One process and one name. */
struct account {
    struct entry entry;
    const struct report_dataset *dataset;
    bool wrote, failed, has_map;
};

struct state {
    struct entry *maps, *accounts;
};

extern const struct report_checker written_checker;

struct entry *written_datasets(struct report *report)
{
    return ((struct state *)checker_state(report, &written_checker))->maps;
}

uint64_t written_key(const struct reader *reader, const struct fields *fields)
{
    return hash_string(field_number(fields, "address"),
                       reader_look_up(reader, fields, "file")->file);
}

const extent_t *written_shape(const struct written_dataset *map)
{
    static const extent_t one[1] = {1};

    return map->dataset->form->ndims ? map->dataset->form->dimensions : one;
}

static struct account *account_of(struct report *report, const struct report_dataset *dataset,
                                  const struct process *process)
{
    struct state *state = checker_state(report, &written_checker);
    struct account *account = must(
        table_get(&state->accounts, hash_mix(dataset->key, (uintptr_t)process), sizeof *account));

    account->dataset = dataset;
    return account;
}

static bool merge_written(struct reader *reader, const struct fields *fields)
{
    struct state *state = checker_state(reader->report, &written_checker);
    struct written_dataset *map =
        must(table_get(&state->maps, written_key(reader, fields), sizeof *map));
    const struct report_dataset *dataset = reader_dataset(reader, fields);
    uint64_t creations = field_number(fields, "created"), writes[2];

    /* Each map is of the last dataset that its process created at the address. */
    map->is_doubted |= creations && map->creations && creations != map->creations;
    map->creations = larger(map->creations, creations);
    if (!field_string(fields, "dataset"))
        return true;
    struct region written = field_region(fields, "region");
    uint64_t shape = field_number(fields, "shape");
    map->is_doubted |= !dataset || written.unknown || (map->dataset && shape != map->shape);
    map->shape = shape;
    if (dataset) {
        map->dataset = dataset;
        account_of(reader->report, dataset, reader->process)->has_map = true;
    }
    field_numbers(fields, "writes", writes, LENGTH(writes));
    map->has_own_fill |= field_number(fields, "filled") != 0;
    map->sharers = larger(map->sharers, writes[1]);
    if (written.count)
        *(struct writer *)must(array_add(&map->writers, &map->writer_count, sizeof *map->writers)) =
            (struct writer){reader->process, reader_look_up(reader, fields, "site")->location,
                            written, writes[0]};
    else
        region_free(&written);
    return true;
}

static void add_row(struct report *report, const struct report_row *row,
                    const struct row_part *part)
{
    if (row->direction != DIRECTION_WRITE)
        return;
    struct account *account = account_of(report, row->dataset, row->process);
    account->wrote |= part->sums[ROW_BYTES] > 0;
    account->failed |= part->sums[ROW_FAILED] > 0;
}

/* Whether the ledger shows every write of the job, and under the dataset that it reached. */
static bool ledger_is_whole(const struct report *report)
{
    if (report->missing_ranks.run_count || report->filter.ranks.run_count ||
        report_has_gaps(report))
        return false;
    for (size_t i = 0; i < report->process_count; i++) {
        const struct process *process = &report->processes[i];
        if (process->state & STATE_PARTIAL || (process->lags && !process_is_complete(process)))
            return false;
    }
    for (const struct report_dataset *dataset = report->datasets; dataset; dataset = dataset->next)
        if (dataset->bytes_written && string_compare(dataset->form->layout, "virtual") == 0)
            return false;
    return true;
}

static void merge_writers(struct written_dataset *map)
{
    /* The name may have passed to another dataset, or another process have changed the extent. */
    if (map->shape !=
        hash_bytes(0, map->dataset->form->dimensions, map->dataset->form->ndims * sizeof(extent_t)))
        return;
    map->written.ndims = (uint8_t)larger(map->dataset->form->ndims, 1);
    for (size_t i = 0; i < map->writer_count; i++)
        region_add_all(&map->written, &map->writers[i].written);
    map->is_known = !map->written.unknown;
}

static void prepare(struct report *report)
{
    struct state *state = checker_state(report, &written_checker);
    struct entry *unmapped = NULL;

    if (!state->maps || !ledger_is_whole(report))
        return;
    for (const struct account *account = (void *)state->accounts; account;
         account = table_next(account))
        if (account->failed || (account->wrote && !account->has_map))
            must(table_get(&unmapped, account->dataset->key, sizeof *unmapped));
    for (struct written_dataset *map = (void *)state->maps; map; map = table_next(map))
        if (map->dataset && map->creations && !map->is_doubted &&
            !table_find(unmapped, map->dataset->key))
            merge_writers(map);
    table_free(&unmapped, NULL);
}

static void release_map(void *entry)
{
    struct written_dataset *map = entry;

    for (size_t i = 0; i < map->writer_count; i++)
        region_free(&map->writers[i].written);
    free(map->writers);
    region_free(&map->written);
}

static void release(void *kept)
{
    struct state *state = kept;

    table_free(&state->maps, release_map);
    table_free(&state->accounts, NULL);
}

const struct report_checker written_checker = {
    .lines = (const struct line_kind[]){{"written", merge_written}, {0}},
    .row = add_row,
    .prepare = prepare,
    .state_size = sizeof(struct state),
    .release = release};
