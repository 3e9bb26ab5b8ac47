#include "checks/bounds/swapped_spaces.h"

static struct entry *recorded;

bool spaces_look_swapped(const struct transfer *transfer)
{
    const struct space *memory = &transfer->memory, *file = &transfer->file;
    const struct space *stored = &transfer->stored;

    return transfer->has_selections && !transfer->memory_is_file && memory->source &&
           memory->ndims == stored->ndims &&
           memcmp(memory->dimensions, stored->dimensions, stored->ndims * sizeof(extent_t)) == 0 &&
           memory->count && memory->count == file->count && file->accepted &&
           space_elements(file) < space_elements(stored);
}

ASIDE static void examine(const struct transfer *transfer)
{
    if (!spaces_look_swapped(transfer) || !record_is_open())
        return;
    uint64_t key = hash_mix(hash_mix(record_generation, transfer->dataset->id),
                            (uintptr_t)transfer->call->site);
    if (table_find(recorded, key) || !table_add(&recorded, key, sizeof *recorded))
        return;
    uint32_t site = site_recorded(transfer->call->site);
    struct text *line = record_line("swapped");
    line_number(line, "dataset", transfer->dataset->id);
    line_number(line, "site", site);
    line_numbers(line, "memory", transfer->memory.dimensions, transfer->memory.ndims);
    line_numbers(line, "file", transfer->file.dimensions, transfer->file.ndims);
    record_commit(0);
}

static enum verdict before_transfer(struct transfer *transfer, struct findings *out)
{
    (void)out;
    if (RARELY(transfer->memory.kind != SELECTION_ALL))
        examine(transfer);
    return VERDICT_FORWARD;
}

const struct checker swapped_spaces_checker = {.transfers = TRANSFER_SELECTS,
                                               .before_transfer = before_transfer};
