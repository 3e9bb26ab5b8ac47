/* selection-count-mismatch: the memory and file selections hold different numbers of elements.
 *
 * HDF5 pairs the two selections element by element, so it fails the call. In a collective transfer
 * that rank would leave before the others, who then wait for ever; h5san has it take part with
 * nothing selected first.
 *
 * Wrong:
 *     hid_t memory = H5Screate_simple(2, (hsize_t[]){6, 8}, NULL);    // 4 x 6 plus ghost cells
 *     H5Dwrite(grid, H5T_NATIVE_INT, memory, H5S_ALL, H5P_DEFAULT, values);
 * Right:
 *     hsize_t start[] = {1, 1}, count[] = {4, 6};
 *     H5Sselect_hyperslab(memory, H5S_SELECT_SET, start, NULL, count, NULL);
 *     H5Dwrite(grid, H5T_NATIVE_INT, memory, H5S_ALL, H5P_DEFAULT, values);
 */
#include "checks/bounds/selection_count_mismatch.h"

static void note_side(struct finding *finding, const struct location *place, const char *side,
                      const struct space *space)
{
    struct text what = {0};
    struct space bounded = *space;
    extent_t box[MAX_DIMS];

    space_bound(&bounded);
    if (space->kind == SELECTION_ALL)
        text_add(&what, "all of");
    else if (space->kind == SELECTION_NONE)
        text_add(&what, "nothing of");
    else if (space->kind == SELECTION_POINTS)
        text_add(&what, "points in");
    else if (bounded.bounded && space_box(&bounded, box))
        text_format(&what, "a %s block of", shape_at(place, space->ndims, box).text);
    else
        text_add(&what, "a hyperslab of");
    finding_note(finding, "%s selects %" PRIu64 " element%s: %s its %s dataspace", side,
                 space->count, plural(space->count), text_string(&what),
                 space_shape_at(place, space).text);
    text_free(&what);
}

enum verdict check_selection_count(const struct transfer *transfer, struct findings *out)
{
    const struct space *memory = &transfer->memory, *file = &transfer->file;

    if (memory->count == file->count)
        return VERDICT_FORWARD;
    struct finding *finding =
        transfer_finding(out, CHECK_SELECTION_COUNT_MISMATCH, "counts-differ", transfer,
                         "on @ selects different numbers of elements in memory and in the file");
    note_side(finding, call_place(transfer->call), "memory", memory);
    note_side(finding, call_place(transfer->call), "the file", file);
    note_dimension_order(finding, call_place(transfer->call));
    note_hdf5_fails(finding, transfer);
    spoiled_follow(finding, transfer->memory_id);
    spoiled_follow(finding, transfer->file_id);
    finding_number(finding, "memory_elements", memory->count);
    finding_number(finding, "file_elements", file->count);
    if (!file->count || !memory->count)
        finding_fix(finding, FIX_SELECT_NONE_ON_BOTH);
    else
        finding_fix(finding, FIX_SELECT_EQUAL_COUNTS);
    return VERDICT_HDF5_FAILS;
}
