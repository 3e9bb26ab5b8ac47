#include "checks/contents/written_map.h"

#include "hdf5/selection.h"
#include "model/region_compare.h"
#include "process/console.h"
#include "record/region_data.h"

#include <sys/stat.h>

/* A file in which this process has created a dataset whose reads are watched. */
struct history {
    struct entry entry; /* under the file's key */
    uint64_t epoch;     /* rises whenever it may have changed unseen */
    uint64_t open_file; /* the one for which that has been settled */
    uint64_t stamp;     /* of the file as it was last closed */
};

struct attachment {
    struct written_map *map;
    uint32_t generation; /* 0 until the map has been looked for */
};

extern const struct checker written_map_checker;
static struct entry *maps, *histories;
bool wrote_to_virtual;

static bool is_wanted(bool never_filled)
{
    return RARELY(record_statuses[STATUS_SIZE] > 1) || watches_reads(never_filled);
}

static bool is_shared(const struct handle *handle)
{
    return handle->file->uses_mpi && handle->file->rank_count != 1;
}

static struct written_map *look_up(const struct handle *handle, bool adds)
{
    uint64_t key = hash_mix(handle->file->file->entry.key, handle->address);
    struct written_map *map = table_find(maps, key);

    if (!map && adds && !handle_is_spare(handle) && table_count(maps) < settings.max_datasets &&
        (map = table_add(&maps, key, sizeof *map))) {
        map->file = handle->file->file;
        map->address = handle->address;
        /* Some of its writes may have gone by before there was room. */
        map->written.unknown = memory_ran_out;
    }
    return map;
}

static void empty(void *entry)
{
    struct written_map *map = entry;

    region_free(&map->written);
    while (map->open_read_count)
        region_free(&map->open_reads[--map->open_read_count].missing);
    free(map->open_reads);
    *map = (struct written_map){map->entry, map->file, map->address, .creations = map->creations};
}

static uint64_t stamp_of(const char *path)
{
    struct stat facts;

    if (stat(path, &facts) != 0)
        return 0;
    return hash_mix(
        hash_mix(hash_mix(facts.st_ino, (uint64_t)facts.st_size), (uint64_t)facts.st_ctim.tv_sec),
        (uint64_t)facts.st_ctim.tv_nsec);
}

static struct history *history_of(const struct handle *handle)
{
    return histories && handle ? table_find(histories, handle->file->file->entry.key) : NULL;
}

static uint64_t epoch_of(const struct handle *handle)
{
    struct history *history = history_of(handle);

    if (!history)
        return 0;
    history->epoch += history->open_file != handle->file->entry.key || !history->epoch;
    history->open_file = handle->file->entry.key;
    return history->epoch;
}

enum other_writers other_writers(const struct written_map *map, const struct handle *handle)
{
    if (!map->epoch || map->epoch != epoch_of(handle) || wrote_to_virtual)
        return OTHERS_ANY;
    return map->created_in == handle->file->entry.key && !is_shared(handle) ? OTHERS_NONE
                                                                            : OTHERS_IN_JOB;
}

static void note_creation(const struct call *call)
{
    const struct handle *handle = call->opened;
    bool never_filled =
        call->creation != *binding.P_LST_DATASET_CREATE_ID_g && list_never_fills(call->creation);
    struct written_map *map = look_up(handle, is_wanted(never_filled));

    if (!map)
        return;
    /* Its creator's map is still that of the earlier dataset. */
    bool hides_writes = !map->creations && map->smallest_write;
    empty(map);
    map->written.unknown = hides_writes;
    map->creations++;
    map->created_in = handle->file->entry.key;
    if (watches_reads(never_filled) &&
        table_get(&histories, map->file->entry.key, sizeof(struct history)))
        map->epoch = epoch_of(handle);
}

ASIDE static void attach(struct attachment *attachment, struct handle *handle,
                         struct dataset *dataset)
{
    struct written_map *map = look_up(handle, is_wanted(dataset->never_filled));
    H5D_fill_value_t fill = H5D_FILL_VALUE_USER_DEFINED;
    struct space extent;

    *attachment = (struct attachment){map, record_generation};
    if (!map)
        return;
    if (!space_read(&extent, dataset_space(handle->object)))
        extent.ndims = 0;
    uint8_t ndims = (uint8_t)larger(extent.ndims, 1);
    map->shape = hash_bytes(0, extent.dimensions, extent.ndims * sizeof(extent_t));
    bool is_opaque = dataset->layout == H5D_VIRTUAL || dataset_is_spare(dataset);
    if (!map->written.ndims || watches_reads(dataset->never_filled)) {
        hid_t creation = dataset_creation_list(handle->object);
        h5()->Pfill_value_defined(creation, &fill);
        map->has_own_fill = fill == H5D_FILL_VALUE_USER_DEFINED;
        is_opaque |= dataset->layout == H5D_CONTIGUOUS && h5()->Pget_external_count(creation);
    }
    if (is_opaque || (map->written.ndims && map->written.ndims != ndims))
        region_forget(&map->written);
    map->written.ndims = ndims;
    map->dataset = dataset_is_spare(dataset) ? 0 : dataset->id;
    map->never_filled = dataset->never_filled;
}

static struct written_map *map_of(struct handle *handle, struct dataset *dataset)
{
    struct attachment *attachment = object_state(&written_map_checker, handle);

    if (RARELY(attachment->generation != record_generation)) {
        if (maps || is_wanted(dataset->never_filled))
            attach(attachment, handle, dataset);
        else
            *attachment = (struct attachment){NULL, record_generation};
    }
    return attachment->map;
}

struct written_map *written_map_of(const struct transfer *transfer)
{
    return map_of(transfer->handle, transfer->dataset);
}

ASIDE static void add_chunk(struct region *region, const struct transfer *transfer)
{
    struct span slab[MAX_DIMS];

    for (unsigned i = 0; i < region->ndims; i++)
        slab[i] = (struct span){transfer->chunk[i], 0, 1, transfer->dataset->chunk[i]};
    region_add(region, slab);
    region_clip(region, transfer->stored.dimensions);
}

/* Under another shape, HDF5 takes other elements than those selected. */
static bool is_displaced(const struct transfer *transfer)
{
    for (unsigned i = 1; i < transfer->stored.ndims && i < transfer->file.ndims; i++)
        if (transfer->file.dimensions[i] != transfer->stored.dimensions[i])
            return transfer->file.count && transfer_is_linear(transfer);
    return false;
}

void region_add_transfer(struct region *region, const struct transfer *transfer)
{
    if (transfer->has_selections && !is_displaced(transfer))
        region_add_selection(region, &transfer->file, transfer->direction == DIRECTION_READ);
    else if (transfer->chunk && transfer->dataset->chunk && !region->unknown)
        add_chunk(region, transfer);
    else
        region_forget(region);
}

ASIDE static void add_write(struct written_map *map, const struct transfer *transfer)
{
    uint64_t elements = transfer->chunk && transfer->dataset->chunk
                            ? shape_elements(transfer->stored.ndims, transfer->dataset->chunk)
                            : transfer->file.count;

    region_add_transfer(&map->written, transfer);
    if (!elements)
        return;
    if (!map->smallest_write)
        map->written_at = transfer->call->site;
    if (!map->smallest_write || elements < map->smallest_write)
        map->smallest_write = elements;
    map->sharers = (uint32_t)larger(map->sharers, transfer->handle->file->rank_count);
}

static void after_write(const struct transfer *transfer, struct findings *out)
{
    struct written_map *map = written_map_of(transfer);

    (void)out;
    wrote_to_virtual |= transfer->dataset->layout == H5D_VIRTUAL;
    if (RARELY(map))
        add_write(map, transfer);
}

/* HDF5 discards what a smaller extent leaves outside. */
static void note_resize(struct handle *handle)
{
    const struct dataset *dataset = handle->dataset;
    bool wants_map = is_wanted(dataset && dataset->never_filled);
    struct written_map *map = maps || wants_map ? look_up(handle, wants_map) : NULL;
    struct space extent;

    if (!map)
        return;
    map->was_resized = true;
    if (!map->written.ndims || map->written.unknown)
        return;
    if (!space_read(&extent, dataset_space(handle->object)) || extent.ndims != map->written.ndims) {
        region_forget(&map->written);
        return;
    }
    map->shape = hash_bytes(0, extent.dimensions, extent.ndims * sizeof(extent_t));
    region_clip(&map->written, extent.dimensions);
    for (size_t i = 0; i < map->open_read_count; i++)
        region_clip(&map->open_reads[i].missing, extent.dimensions);
}

static uint64_t stamp_before_open;

static void before(struct call *call, struct findings *out)
{
    (void)out;
    if (RARELY(histories) && call->operation == OPERATION_FILE_OPEN)
        stamp_before_open = stamp_of(call->at.path);
    if (RARELY(!uses_internals) && call->operation == OPERATION_DATASET_WRITE && call->handle &&
        call->handle->dataset)
        wrote_to_virtual |= call->handle->dataset->hides_extent;
}

ASIDE static void follow_file(const struct call *call)
{
    const struct handle *handle = call_is(call, OPENS_FILE) ? call->opened : call->handle;
    struct history *history = history_of(handle);

    if (!history)
        return;
    if (call->operation == OPERATION_FILE_OPEN) {
        if (history->stamp && history->stamp == stamp_before_open)
            history->open_file = handle->file->entry.key;
        history->stamp = 0;
    } else if (call->operation == OPERATION_OBJECT_COPY) {
        /* The copy may lie where a deleted dataset did. */
        history->epoch += objects_renamed > 0;
    } else if (call_is(call, DOES_CLOSE) && !handle->file->attached) {
        history->stamp =
            history->open_file == handle->file->entry.key ? stamp_of(handle_file_path(handle)) : 0;
    }
}

static void after(struct call *call, struct findings *out)
{
    (void)out;
    if (call_is(call, DOES_TRANSFER) || call->failed)
        return;
    if (call->operation == OPERATION_DATASET_CREATE && call->opened)
        note_creation(call);
    else if (call->operation == OPERATION_DATASET_RESIZE && call->handle)
        note_resize(call->handle);
    else if (RARELY(histories))
        follow_file(call);
}

static void record_map(const struct written_map *map)
{
    uint32_t file = file_recorded(map->file), site = site_recorded(map->written_at);
    struct text *line = record_line("written");

    line_number(line, "file", file);
    line_number(line, "address", map->address);
    line_number(line, "created", map->creations);
    if (map->written.ndims) {
        line_number(line, "dataset", map->dataset);
        line_number(line, "site", site);
        line_numbers(line, "writes", (uint64_t[]){map->smallest_write, map->sharers}, 2);
        line_number(line, "shape", map->shape);
        line_number(line, "filled", map->has_own_fill);
        line_region(line, "region", &map->written);
    }
    record_commit(0);
    for (size_t i = 0; map->dataset && i < map->open_read_count; i++) {
        site = site_recorded(map->open_reads[i].site);
        line = record_line("unwritten");
        line_number(line, "file", file);
        line_number(line, "address", map->address);
        line_number(line, "site", site);
        line_string(line, "api", map->open_reads[i].api);
        line_number(line, "never_filled", map->never_filled);
        line_region(line, "region", &map->open_reads[i].missing);
        record_commit(0);
    }
}

static void finish(struct findings *out)
{
    (void)out;
    if (!record_is_open())
        return;
    for (struct written_map *map = (void *)maps; map; map = table_next(map))
        if (map->creations || map->smallest_write || map->written.unknown)
            record_map(map);
}

/* HDF5 will use the numbers of its open files again. */
static void end_epochs(struct findings *out)
{
    (void)out;
    for (struct history *history = (void *)histories; history; history = table_next(history))
        history->open_file = history->stamp = 0;
}

static void forked(void)
{
    table_free(&maps, empty);
    table_free(&histories, NULL);
}

const struct checker written_map_checker = {DOES_MODIFY | DOES_CLOSE | OPENS_FILE,
                                            TRANSFER_WRITES,
                                            sizeof(struct attachment),
                                            .before = before,
                                            .after_transfer = after_write,
                                            .after = after,
                                            .shutdown = end_epochs,
                                            .finish = finish,
                                            .forked = forked};
