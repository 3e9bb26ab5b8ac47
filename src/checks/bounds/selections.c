/* Runs the checks on a transfer's selections, unless their outlines show that all is well. */
#include "checks/bounds/dataspace_mismatch.h"
#include "checks/bounds/selection_count_mismatch.h"
#include "checks/bounds/selection_out_of_extent.h"

/* Whether the two shapes can differ only in their slowest dimension. */
static bool same_rows(const struct space *a, const struct space *b)
{
    for (unsigned i = 1; a->ndims == b->ndims && i < a->ndims; i++)
        if (a->dimensions[i] != b->dimensions[i])
            return false;
    return a->ndims == b->ndims;
}

static bool fits_own_extent(struct space *space)
{
    if (space->kind != SELECTION_POINTS)
        return space->accepted;
    space_bound(space);
    return space_inside(space, space->dimensions);
}

static bool file_is_plainly_right(struct transfer *transfer)
{
    struct space *file = &transfer->file, *stored = &transfer->stored;

    if (!file->count)
        return true;
    space_bound(file);
    if (!space_inside(file, file->dimensions))
        return false;
    if (file->ndims != stored->ndims || !file->ndims)
        return (transfer_is_linear(transfer) || file->ndims == stored->ndims) &&
               linear_offset(file->ndims, file->dimensions, file->high) < space_elements(stored);
    return space_inside(file, stored->dimensions) &&
           (same_rows(file, stored) || !transfer_is_linear(transfer));
}

static bool are_plainly_right(struct transfer *transfer)
{
    return transfer->file.count == transfer->memory.count && fits_own_extent(&transfer->memory) &&
           file_is_plainly_right(transfer);
}

static enum verdict worse(enum verdict a, enum verdict b)
{
    return a > b ? a : b;
}

/* Going through a selection's blocks is slow, so it is done only for one that may be at fault. */
COLD static enum verdict examine(struct transfer *transfer, struct findings *out)
{
    enum verdict verdict = transfer->file.accepted ? VERDICT_FORWARD : VERDICT_HDF5_FAILS;
    struct selection file = {.copy = H5I_INVALID_HID};

    if (!file_is_plainly_right(transfer) && selection_open(&file, &transfer->file)) {
        enum verdict extent = check_file_extent(transfer, &file, out);
        verdict = worse(verdict, extent ? extent : check_dataspace_shape(transfer, &file, out));
    }
    selection_close(&file);
    if (!fits_own_extent(&transfer->memory))
        verdict = worse(verdict, check_memory_extent(transfer, out));
    return worse(verdict, check_selection_count(transfer, out));
}

static enum verdict before_transfer(struct transfer *transfer, struct findings *out)
{
    if (transfer->chunk)
        return check_chunk_extent(transfer, out);
    return transfer->has_selections && !are_plainly_right(transfer) ? examine(transfer, out)
                                                                    : VERDICT_FORWARD;
}

const struct checker selections_checker = {.before_transfer = before_transfer};
