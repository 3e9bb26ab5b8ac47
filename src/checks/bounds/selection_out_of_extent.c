/* selection-out-of-extent: a read or write selects elements outside its dataset or its buffer.
 *
 * HDF5 checks a selection against the dataspace that was passed, never against the dataset. Through
 * a dataspace that is too large, a write succeeds and overwrites the next dataset (contiguous
 * layout), is dropped (chunked) or overruns the heap (compact). HDF5 also lets a point through that
 * is one past the end. h5san refuses such a call before any byte moves, unless enforce=0.
 *
 * For contiguous and compact layouts the passed shape turns coordinates into offsets, so a transfer
 * can land outside although every coordinate fits. That is refused too.
 *
 * Wrong:
 *     hid_t space = H5Screate_simple(1, (hsize_t[]){16}, NULL);    // the dataset has 8
 *     H5Dwrite(dataset, H5T_NATIVE_INT, H5S_BLOCK, space, H5P_DEFAULT, values);
 * Right:
 *     H5Dset_extent(dataset, (hsize_t[]){16});
 *     hid_t space = H5Dget_space(dataset);
 *     H5Dwrite(dataset, H5T_NATIVE_INT, H5S_BLOCK, space, H5P_DEFAULT, values);
 */
#include "checks/bounds/selection_out_of_extent.h"

static const char *harm(const struct transfer *transfer)
{
    if (transfer->direction == DIRECTION_READ)
        return "returned values that are not the dataset's";
    if (transfer->dataset->layout == H5D_CONTIGUOUS)
        return "written to other cells, or over whatever follows in the file";
    if (transfer->dataset->layout == H5D_COMPACT)
        return "written to other cells, or past the end of a heap buffer";
    return "lost or misplaced the data";
}

static enum verdict note_refusal(struct finding *finding, const struct transfer *transfer,
                                 const char *reason, const char *consequence)
{
    if (finding)
        finding->is_refusal = true;
    if (transfer->handle->file->options.enforce)
        finding_note(finding, "%s, so HDF5 would have %s; the call was refused", reason,
                     consequence);
    else
        finding_note(finding, "%s, so HDF5 has %s; enforce=0 let the call through", reason,
                     consequence);
    return VERDICT_REFUSE;
}

static enum verdict conclude(struct finding *finding, const struct transfer *transfer)
{
    const struct space *file = &transfer->file;
    struct text reason = {0};

    if (!file->accepted || file->count != transfer->memory.count || !transfer->memory.accepted) {
        note_hdf5_fails(finding, transfer);
        return VERDICT_HDF5_FAILS;
    }
    if (file->kind == SELECTION_POINTS && !space_inside(file, file->dimensions))
        text_add(&reason, "HDF5's own check misses a point that is just one past the end");
    else
        text_format(&reason, "the file dataspace has shape %s",
                    space_shape_at(call_place(transfer->call), file).text);
    note_refusal(finding, transfer, text_string(&reason), harm(transfer));
    text_free(&reason);
    return VERDICT_REFUSE;
}

/* Whether H5Dset_extent could make the dataset hold `high`. */
static bool can_grow_to(const struct space *stored, const extent_t *high)
{
    extent_t limits[MAX_DIMS];

    space_limits(stored, limits);
    for (unsigned i = 0; i < stored->ndims; i++)
        if (high[i] >= limits[i] || (int64_t)high[i] < 0)
            return false;
    return true;
}

static void suggest(struct finding *finding, const struct transfer *transfer, const extent_t *high)
{
    if (transfer->direction == DIRECTION_WRITE && can_grow_to(&transfer->stored, high))
        finding_fix(finding, FIX_EXTEND_THEN_SELECT);
    else
        finding_fix(finding, FIX_SELECT_WITHIN_SHAPE,
                    space_shape_at(call_place(transfer->call), &transfer->stored).text);
}

static bool lands_outside(const struct piece *piece, void *context)
{
    const struct transfer *transfer = context;

    return linear_offset(transfer->file.ndims, transfer->file.dimensions, piece->last) >=
           space_elements(&transfer->stored);
}

static enum verdict check_offsets(const struct transfer *transfer, const struct selection *file,
                                  struct findings *out)
{
    const struct space *passed = &transfer->file;
    struct piece piece;

    if (!selection_find(file, lands_outside, (void *)transfer, &piece))
        return VERDICT_FORWARD;
    struct finding *finding =
        transfer_finding(out, CHECK_SELECTION_OUT_OF_EXTENT, "offset-past-end", transfer,
                         "would land past the end of @");
    uint64_t elements = space_elements(&transfer->stored);
    finding_note(
        finding,
        "element %s of the %s dataspace is at offset %" PRIu64 ", but the dataset has only "
        "%" PRIu64 " element%s (shape %s)",
        point_at(call_place(transfer->call), passed->ndims, piece.last).text,
        space_shape_at(call_place(transfer->call), passed).text,
        linear_offset(passed->ndims, passed->dimensions, piece.last), elements, plural(elements),
        space_shape_at(call_place(transfer->call), &transfer->stored).text);
    note_dimension_order(finding, call_place(transfer->call));
    finding_fix(finding, FIX_USE_DATASET_SPACE);
    finding_numbers(finding, "shape", transfer->stored.dimensions, transfer->stored.ndims);
    finding_numbers(finding, "index", piece.last, passed->ndims);
    return conclude(finding, transfer);
}

enum verdict check_file_extent(const struct transfer *transfer, const struct selection *file,
                               struct findings *out)
{
    bool same_rank = transfer->file.ndims == transfer->stored.ndims;
    const struct space *limit = same_rank ? &transfer->stored : &transfer->file;
    bool by_offset = !same_rank || !limit->ndims || transfer_is_linear(transfer);
    struct piece piece;

    if ((!same_rank && transfer->file.accepted) ||
        !selection_find_outside(file, limit->dimensions, &piece))
        return by_offset && transfer->file.accepted ? check_offsets(transfer, file, out)
                                                    : VERDICT_FORWARD;
    bool below = false;
    for (unsigned i = 0; i < limit->ndims; i++)
        below |= (int64_t)file->low[i] < 0;
    struct finding *finding = transfer_finding(
        out, CHECK_SELECTION_OUT_OF_EXTENT, below ? "before-start" : "past-end", transfer,
        below ? "selects before the start of @" : "selects past the end of @");
    note_outside(finding, file, limit, same_rank ? "the dataset" : "the file dataspace");
    suggest(finding, transfer, same_rank ? file->high : (extent_t[MAX_DIMS]){EXTENT_UNLIMITED});
    return conclude(finding, transfer);
}

enum verdict check_memory_extent(const struct transfer *transfer, struct findings *out)
{
    const struct space *memory = &transfer->memory;
    struct selection selection;
    struct piece piece;
    enum verdict verdict = memory->accepted ? VERDICT_FORWARD : VERDICT_HDF5_FAILS;

    if (!memory->source || !memory->count || transfer->memory_is_file)
        return verdict;
    if (selection_open(&selection, memory) &&
        selection_find_outside(&selection, memory->dimensions, &piece)) {
        struct finding *finding =
            transfer_finding(out, CHECK_SELECTION_OUT_OF_EXTENT, "outside-memory", transfer,
                             "on @ selects outside its memory dataspace");
        note_outside(finding, &selection, memory, "the memory dataspace");
        finding_fix(finding, FIX_FIT_MEMORY_SPACE);
        if (memory->accepted && transfer->file.accepted && memory->count == transfer->file.count)
            verdict = note_refusal(finding, transfer,
                                   "HDF5's own check misses a point that is just one past the end",
                                   "used another element, or memory beyond the buffer");
        else
            note_hdf5_fails(finding, transfer);
    }
    selection_close(&selection);
    return verdict;
}

COLD static enum verdict report_chunk(const struct transfer *transfer, struct findings *out)
{
    const struct space *stored = &transfer->stored;
    const extent_t *chunk = transfer->dataset->chunk, *offset = transfer->chunk;
    bool hdf5_fails = transfer->direction == DIRECTION_READ && !transfer->bytes;
    const struct location *place = call_place(transfer->call);
    struct finding *finding = transfer_finding(out, CHECK_SELECTION_OUT_OF_EXTENT, "chunk-past-end",
                                               transfer, "addresses a chunk past the end of @");

    for (unsigned i = 0; i < stored->ndims; i++) {
        hdf5_fails |= offset[i] > stored->dimensions[i] || offset[i] % chunk[i];
        if (offset[i] < stored->dimensions[i])
            continue;
        finding_note(finding,
                     "in dimension %u the chunk covers %" PRId64 "..%" PRId64
                     ", but the dataset ends at %" PRId64 " (shape %s)",
                     dimension_at(place, stored->ndims, i), index_at(place, offset[i]),
                     index_at(place, offset[i] + chunk[i] - 1),
                     index_at(place, stored->dimensions[i] - 1),
                     space_shape_at(place, stored).text);
    }
    note_dimension_order(finding, place);
    finding_numbers(finding, "shape", stored->dimensions, stored->ndims);
    finding_numbers(finding, "index", offset, stored->ndims);
    finding_numbers(finding, "chunk", chunk, stored->ndims);
    if (can_grow_to(stored, offset))
        finding_fix(finding, FIX_EXTEND_FIRST);
    else
        finding_fix(finding, FIX_CORRECT_CHUNK_OFFSET);
    if (!hdf5_fails)
        return note_refusal(finding, transfer,
                            "HDF5's own check misses a chunk that starts just at the end",
                            harm(transfer));
    note_hdf5_fails(finding, transfer);
    return VERDICT_HDF5_FAILS;
}

enum verdict check_chunk_extent(const struct transfer *transfer, struct findings *out)
{
    for (unsigned i = 0; transfer->dataset->chunk && i < transfer->stored.ndims; i++)
        if (transfer->chunk[i] >= transfer->stored.dimensions[i])
            return report_chunk(transfer, out);
    return VERDICT_FORWARD;
}
