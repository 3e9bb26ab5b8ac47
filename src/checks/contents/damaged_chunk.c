#include "checks/contents/damaged_chunk.h"

#include "checks/contents/damaged_bytes.h"
#include "hdf5/datatype.h"
#include "hdf5/space.h"
#include "runtime/call_findings.h"
#include "runtime/look_around.h"

struct search {
    const struct transfer *transfer;
    struct damaged_bytes bytes;
    bool has_written, is_placed;
    bool is_unlisted;       /* the index has no chunk where HDF5 read last */
    extent_t low[MAX_DIMS]; /* the chunk's first element, if it is placed */
};

static bool ask_dataset(const struct search *search, int operation,
                        H5VL_native_dataset_optional_args_t *arguments)
{
    return ask_native()->dataset_cls.optional(search->transfer->handle->object,
                                              &(H5VL_optional_args_t){operation, arguments},
                                              DEFAULT_TRANSFER, NULL) >= 0;
}

static bool place_by_selection(struct search *search)
{
    const extent_t *chunk = search->transfer->dataset->chunk;
    struct space selected = search->transfer->file;

    if (search->transfer->count > 1 || !search->transfer->has_selections)
        return false;
    space_bound(&selected);
    if (!selected.bounded || selected.ndims != search->transfer->stored.ndims)
        return false;
    for (unsigned i = 0; i < selected.ndims; i++) {
        search->low[i] = selected.low[i] - selected.low[i] % chunk[i];
        if (selected.high[i] - search->low[i] >= chunk[i])
            return false;
    }
    return true;
}

static int match_chunk(const hsize_t *low, unsigned filters, haddr_t address, hsize_t size,
                       void *context)
{
    struct search *search = context;
    size_t length = search->transfer->stored.ndims * sizeof *low;

    (void)filters;
    if (search->is_placed ? memcmp(low, search->low, length) != 0
                          : address != search->bytes.offset || size != search->bytes.size)
        return H5_ITER_CONT;
    memcpy(search->low, low, length);
    search->bytes = (struct damaged_bytes){address, size};
    search->is_placed = true;
    return H5_ITER_STOP;
}

/* A walk of the index first writes out the chunks that wait in the cache, which may change where
 * they end up in the file. */
static bool may_walk_index(const struct search *search)
{
    const struct transfer *transfer = search->transfer;

    return !(search->has_written && transfer->dataset->has_written) &&
           names_may_look(transfer->call);
}

static void find_chunk(struct search *search)
{
    hsize_t size = 0;

    search->is_placed = place_by_selection(search);
    /* With a page buffer, HDF5 reads whole pages. */
    if (search->is_placed && search->bytes.size && names_may_look(search->transfer->call) &&
        ask_dataset(search, H5VL_NATIVE_DATASET_GET_CHUNK_STORAGE_SIZE,
                    &(H5VL_native_dataset_optional_args_t){
                        .get_chunk_storage_size = {search->low, &size}}) &&
        size != search->bytes.size)
        search->bytes.size = 0;
    if (search->is_placed == (search->bytes.size > 0) || !may_walk_index(search))
        return;
    ask_dataset(search, H5VL_NATIVE_DATASET_CHUNK_ITER,
                &(H5VL_native_dataset_optional_args_t){.chunk_iter = {match_chunk, search}});
    search->is_unlisted = !search->is_placed && search->transfer->count == 1;
    if (search->is_unlisted)
        search->bytes.size = 0;
}

static void note_filters(struct finding *finding, void *dataset)
{
    hid_t list = dataset_creation_list(dataset);
    struct text names = {0};

    for (int i = 0, count = h5()->Pget_nfilters(list); i < count; i++) {
        H5Z_filter_t filter =
            h5()->Pget_filter2(list, (unsigned)i, NULL, NULL, NULL, 0, NULL, NULL);
        text_separate(&names, ", ");
        text_add(&names,
                 filter_name(filter) ? filter_name(filter) : words_number((uint64_t)filter).text);
    }
    if (names.length)
        finding_note(finding, "the dataset's filters are: %s", text_string(&names));
    text_free(&names);
}

static struct finding *placed_finding(struct findings *out, const struct call *call,
                                      const struct search *search)
{
    const struct space *stored = &search->transfer->stored;
    const extent_t *chunk = search->transfer->dataset->chunk;
    extent_t high[MAX_DIMS];

    for (unsigned i = 0; i < stored->ndims; i++) {
        extent_t end = search->low[i] + chunk[i];
        high[i] = (end < stored->dimensions[i] ? end : stored->dimensions[i]) - 1;
    }
    struct finding *finding = failure_finding(
        out, CHECK_FILE_DAMAGED, "chunk", call, "the chunk of elements %s to %s is damaged",
        point_at(call_place(call), stored->ndims, search->low).text,
        point_at(call_place(call), stored->ndims, high).text);
    note_dimension_order(finding, call_place(call));
    finding_numbers(finding, "shape", stored->dimensions, stored->ndims);
    finding_numbers(finding, "chunk", chunk, stored->ndims);
    finding_numbers(finding, "low", search->low, stored->ndims);
    finding_numbers(finding, "high", high, stored->ndims);
    return finding;
}

void report_damaged_chunk(struct findings *out, const struct call *call, bool has_written)
{
    const struct transfer *transfer = call->transfer;
    struct search search = {transfer, bytes_last_read(call, 0), has_written};
    bool is_known = transfer && transfer->dataset;
    struct text which = {0};

    if (is_known && transfer->dataset->chunk)
        find_chunk(&search);
    if (search.bytes.size)
        text_format(&which, "the chunk at offset %" PRIu64, search.bytes.offset);
    else
        text_add(&which, "a chunk");
    if (search.is_unlisted)
        text_add(&which, ", or the index of the chunks,");
    else if (is_known && transfer->count > 1)
        text_format(&which, " of one of the call's %zu datasets", transfer->count);
    else if (is_known && transfer->dataset->layout == H5D_VIRTUAL)
        text_add(&which, " of one of its sources");
    struct finding *finding = search.is_placed
                                  ? placed_finding(out, call, &search)
                                  : failure_finding(out, CHECK_FILE_DAMAGED, "chunk", call,
                                                    "%s is damaged", text_string(&which));
    damaged_bytes_note(finding, call, &search.bytes);
    if (!search.is_placed && !search.is_unlisted)
        finding_fix_and(finding, FIX_INSPECT_FILE);
    if (is_known && (search.is_placed || transfer->count == 1))
        note_filters(finding, transfer->handle->object);
    text_free(&which);
}
