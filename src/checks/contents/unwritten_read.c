/* unwritten-read: a read takes elements that nobody wrote.
 *
 * They come back as zeros, which look like data. Many programs count on that, so the check is
 * opt-in, and it passes over a dataset with a fill value of its own. Where the fill time is "never"
 * (NC_NOFILL in netCDF) the read gives garbage, and there it is on unless it is disabled. The
 * exception is a new and still empty dataset read through h5py, which clears its buffer first.
 *
 * In a dataset that the reading process created, every element counts. In any other, only chunks
 * and datasets that have no storage in the file do.
 *
 * Wrong:
 *     x = f.create_dataset("x", (100,), "f8")
 *     x[:50] = values
 *     print(x[:].mean())
 * Right:
 *     print(x[:50].mean())
 */
#include "checks/contents/written_map.h"

#include "model/region_compare.h"
#include "model/unwritten.h"
#include "runtime/call_findings.h"

enum {
    OPEN_READ_SITES = 8,      /* for each dataset */
    CHUNKS_PER_READ = 1 << 14 /* that are looked at */
};

/* Kept with a handle. */
struct reads {
    struct region stored;  /* chunks that are known to have storage */
    struct region missing; /* from the read in progress; with OTHERS_ANY, it has no storage */
    enum other_writers others;
};

extern const struct checker unwritten_read_checker;

static bool meets(const struct region *region, const struct region *box)
{
    struct region shared = region_intersect(region, box);
    bool does = shared.count || shared.unknown;

    region_free(&shared);
    return does;
}

/* A query that fails has found no chunk, or else the read is going to fail too. */
static bool has_storage(const struct transfer *transfer, const extent_t *offset)
{
    void *object = transfer->handle->object;
    hsize_t size = 0;
    H5VL_native_dataset_optional_args_t chunk = {.get_chunk_storage_size = {offset, &size}};

    if (transfer->dataset->layout == H5D_CHUNKED)
        ask_native()->dataset_cls.optional(
            object, &(H5VL_optional_args_t){H5VL_NATIVE_DATASET_GET_CHUNK_STORAGE_SIZE, &chunk},
            DEFAULT_TRANSFER, NULL);
    else if (ask_native()->dataset_cls.get(
                 object,
                 &(H5VL_dataset_get_args_t){H5VL_DATASET_GET_STORAGE_SIZE,
                                            .args.get_storage_size = {&size}},
                 DEFAULT_TRANSFER, NULL) < 0)
        return true;
    return size > 0;
}

static bool next_chunk(unsigned ndims, extent_t *offset, const extent_t *sides, const extent_t *low,
                       const extent_t *high)
{
    for (unsigned i = ndims; i-- > 0;) {
        if ((offset[i] += sides[i]) <= high[i])
            return true;
        offset[i] = low[i] - low[i] % sides[i];
    }
    return false;
}

/* Asking about a changed chunk would flush it, and so move it in the file. */
static struct region without_storage(const struct transfer *transfer, const struct region *wanted,
                                     const struct written_map *map, const extent_t *shape)
{
    struct region *stored =
        &((struct reads *)object_state(&unwritten_read_checker, transfer->handle))->stored;
    const struct open_file *file = transfer->handle->file;
    const extent_t *sides =
        transfer->dataset->layout == H5D_CHUNKED ? transfer->dataset->chunk : shape;
    struct span slab[MAX_DIMS];
    struct region absent = {.ndims = wanted->ndims}, chunk = {slab, 1, .ndims = wanted->ndims};
    extent_t low[MAX_DIMS], high[MAX_DIMS], offset[MAX_DIMS];

    if (!sides || wanted->ndims != larger(transfer->stored.ndims, 1) || file->uses_mpi ||
        (file->writable && (map->was_resized || wrote_to_virtual)))
        return absent;
    if (stored->unknown)
        region_free(stored);
    stored->ndims = wanted->ndims;
    struct region doubtful = region_without(wanted, stored);
    bool goes_on = region_bounds(&doubtful, low, high);
    for (unsigned i = 0; goes_on && i < wanted->ndims; i++)
        offset[i] = low[i] - low[i] % sides[i];
    for (size_t n = 0; goes_on && n < CHUNKS_PER_READ; n++) {
        for (unsigned i = 0; i < wanted->ndims; i++)
            slab[i] = (struct span){offset[i], 0, 1, sides[i]};
        if (meets(&doubtful, &chunk)) {
            bool is_stored = meets(&map->written, &chunk) || has_storage(transfer, offset);
            region_add(is_stored ? stored : &absent, slab);
        }
        goes_on = next_chunk(wanted->ndims, offset, sides, low, high);
    }
    struct region missing = region_intersect(wanted, &absent);
    region_free(&doubtful);
    region_free(&absent);
    return missing;
}

static void leave_to_report(struct written_map *map, const struct call *call,
                            const struct region *missing)
{
    struct open_read *read = NULL;

    for (size_t i = 0; i < map->open_read_count; i++)
        if (map->open_reads[i].site == call->site)
            read = &map->open_reads[i];
    if (!read && map->open_read_count < OPEN_READ_SITES &&
        (read = array_add(&map->open_reads, &map->open_read_count, sizeof *read)))
        *read = (struct open_read){call->site, call_api(call), {.ndims = missing->ndims}};
    if (read)
        region_add_all(&read->missing, missing);
}

static const extent_t *shape_of(const struct transfer *transfer)
{
    static const extent_t scalar[1] = {1};

    return transfer->stored.ndims ? transfer->stored.dimensions : scalar;
}

ASIDE static void find_missing(struct transfer *transfer)
{
    struct reads *reads = object_state(&unwritten_read_checker, transfer->handle);
    struct written_map *map = written_map_of(transfer);

    region_free(&reads->missing);
    if (!map || map->written.unknown || (map->has_own_fill && !transfer->dataset->never_filled) ||
        transfer->verdict != VERDICT_FORWARD)
        return;
    struct region wanted = {.ndims = map->written.ndims};
    space_bound(&transfer->file);
    if (transfer->file.bounded && transfer->file.ndims == wanted.ndims &&
        region_holds_box(&map->written, transfer->file.low, transfer->file.high))
        return;
    region_add_transfer(&wanted, transfer);
    region_clip(&wanted, shape_of(transfer));
    reads->missing = region_without(&wanted, &map->written);
    reads->others = other_writers(map, transfer->handle);
    region_free(&wanted);
    if (!reads->missing.count || reads->others == OTHERS_NONE)
        return;
    struct region absent = without_storage(transfer, &reads->missing, map, shape_of(transfer));
    if (absent.count || reads->others == OTHERS_ANY) {
        region_free(&reads->missing);
        reads->missing = absent;
        reads->others = OTHERS_ANY;
    }
}

/* h5py clears its buffer first, and so promises zeros for a dataset that is still empty. */
static bool reads_promised_zeros(const struct transfer *transfer, enum other_writers others)
{
    return !check_is_on(CHECK_UNWRITTEN_READ) && others == OTHERS_NONE &&
           !written_map_of(transfer)->written.count &&
           speaks(language_of(call_place(transfer->call)), IN_H5PY);
}

ASIDE static void report_missing(const struct transfer *transfer, struct findings *out)
{
    struct reads *reads = object_state(&unwritten_read_checker, transfer->handle);

    if (!reads->missing.count || reads_promised_zeros(transfer, reads->others))
        return;
    if (reads->others == OTHERS_IN_JOB)
        leave_to_report(written_map_of(transfer), transfer->call, &reads->missing);
    else if (!finding_repeats(out, transfer_cause(transfer, CHECK_UNWRITTEN_READ)))
        unwritten_read_finding(
            out,
            &(struct unwritten_read){call_name(transfer->call).text, transfer_file(transfer),
                                     transfer_object(transfer), call_place(transfer->call),
                                     &reads->missing, shape_of(transfer),
                                     transfer->dataset->never_filled, reads->others == OTHERS_ANY});
    region_free(&reads->missing);
}

static bool is_watched(const struct transfer *transfer)
{
    return transfer->direction == DIRECTION_READ &&
           watches_reads(transfer->dataset->never_filled) && transfer->file.count;
}

/* Afterwards a chunk without storage may be in the cache, where it looks like any other. */
static enum verdict before_transfer(struct transfer *transfer, struct findings *out)
{
    (void)out;
    if (is_watched(transfer))
        find_missing(transfer);
    return VERDICT_FORWARD;
}

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    if (is_watched(transfer))
        report_missing(transfer, out);
}

static void release(void *state)
{
    struct reads *reads = state;

    if (RARELY(reads->stored.spans || reads->missing.spans)) {
        region_free(&reads->stored);
        region_free(&reads->missing);
    }
}

const struct checker unwritten_read_checker = {.transfers = TRANSFER_SELECTS,
                                               .object_state = sizeof(struct reads),
                                               .before_transfer = before_transfer,
                                               .after_transfer = after_transfer,
                                               .release = release};
