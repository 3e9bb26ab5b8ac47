/* dataspace-mismatch: the file dataspace does not have the dataset's shape, and it matters.
 *
 * A dataspace is a copy: it does not follow H5Dset_extent, so a selection that fits the dataset may
 * not fit a dataspace fetched earlier. HDF5 fails that call, and this is an error.
 *
 * With contiguous and compact layouts, HDF5 finds elements by the shape that was passed, so another
 * shape puts values in other cells. While they stay inside the dataset this is a warning, and the
 * call goes through. A flat dataspace, or one that differs only in its slowest dimension, is fine.
 *
 * The memory and file dataspaces are said to be swapped if the former has the dataset's shape, the
 * latter is smaller, and the call overruns something or overlaps another rank's. That is an error.
 *
 * Wrong:
 *     hid_t space = H5Dget_space(series);
 *     H5Dset_extent(series, (hsize_t[]){8});
 *     H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){4}, NULL, (hsize_t[]){4}, NULL);
 * Right:
 *     H5Dset_extent(series, (hsize_t[]){8});
 *     hid_t space = H5Dget_space(series);
 *     H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){4}, NULL, (hsize_t[]){4}, NULL);
 */
#include "checks/bounds/dataspace_mismatch.h"

#include "checks/bounds/swapped_spaces.h"

struct displacement {
    const struct transfer *transfer;
    extent_t selected[MAX_DIMS], landed[MAX_DIMS];
};

static bool moves(struct displacement *search, const extent_t *element)
{
    const struct space *passed = &search->transfer->file, *stored = &search->transfer->stored;
    size_t size = passed->ndims * sizeof *element;

    memcpy(search->selected, element, size);
    coordinates_at(stored->ndims, stored->dimensions,
                   linear_offset(passed->ndims, passed->dimensions, element), search->landed);
    return memcmp(search->selected, search->landed, size) != 0;
}

/* Displacement is linear in the coordinates, so if any element of a piece moves, then its first
 * corner does or one of the corners next to that. */
static bool is_displaced(const struct piece *piece, void *context)
{
    struct displacement *search = context;
    extent_t corner[MAX_DIMS];

    if (moves(search, piece->first))
        return true;
    for (unsigned i = search->transfer->file.ndims; i-- > 0;) {
        memcpy(corner, piece->first, sizeof corner);
        corner[i] = piece->last[i];
        if (moves(search, corner))
            return true;
    }
    return false;
}

static struct finding *mismatch(const struct transfer *transfer, const char *variant,
                                const char *what, struct findings *out)
{
    struct finding *finding =
        transfer_finding(out, CHECK_DATASPACE_MISMATCH, variant, transfer, what);

    finding_note(finding, "the file dataspace has shape %s, but the dataset has shape %s",
                 space_shape_at(call_place(transfer->call), &transfer->file).text,
                 space_shape_at(call_place(transfer->call), &transfer->stored).text);
    note_dimension_order(finding, call_place(transfer->call));
    if (spaces_look_swapped(transfer))
        finding_note(finding, "the memory dataspace has the dataset's shape, as if the two were "
                              "swapped");
    finding_fix(finding, spaces_look_swapped(transfer) ? FIX_SWAP_SPACES : FIX_RENEW_FILE_SPACE);
    finding_numbers(finding, "shape", transfer->file.dimensions, transfer->file.ndims);
    finding_numbers(finding, "dataset_shape", transfer->stored.dimensions, transfer->stored.ndims);
    return finding;
}

static enum verdict report_stale(const struct transfer *transfer, const struct selection *file,
                                 struct findings *out)
{
    struct finding *finding =
        mismatch(transfer, "stale", "selects outside a stale or wrong dataspace of @", out);

    note_outside(finding, file, &transfer->file, "that dataspace");
    if (transfer->file.accepted) {
        finding_note(finding, "HDF5's own check misses a point that is just one past the end, and "
                              "may then use another cell");
        return VERDICT_FORWARD;
    }
    finding_rate(finding, SEVERITY_ERROR);
    note_hdf5_fails(finding, transfer);
    return VERDICT_HDF5_FAILS;
}

enum verdict check_dataspace_shape(const struct transfer *transfer, const struct selection *file,
                                   struct findings *out)
{
    const struct space *passed = &transfer->file, *stored = &transfer->stored;
    struct displacement search = {.transfer = transfer};
    struct piece piece;

    if (selection_find_outside(file, passed->dimensions, &piece))
        return report_stale(transfer, file, out);
    if (passed->ndims != stored->ndims) {
        if (!transfer_is_linear(transfer) && space_elements(stored) > 1)
            finding_note(
                mismatch(transfer, "other-ndims", "passes a dataspace of another rank for @", out),
                "HDF5 maps chunks by coordinates, which needs the same rank");
    } else if (transfer_is_linear(transfer) &&
               selection_find(file, is_displaced, &search, &piece)) {
        finding_note(mismatch(transfer, "displaced", "uses other cells than it selects in @", out),
                     "HDF5 finds elements by the shape passed, so %s is really %s",
                     point_at(call_place(transfer->call), passed->ndims, search.selected).text,
                     point_at(call_place(transfer->call), stored->ndims, search.landed).text);
    }
    return VERDICT_FORWARD;
}
