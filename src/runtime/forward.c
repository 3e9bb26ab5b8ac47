#include "runtime/forward.h"

#include "hdf5/guard.h"
#include "runtime/session.h"

#include <errno.h>

enum {
    XFER_COLLECTIVE = 1 /* H5FD_MPIO_COLLECTIVE */
};

struct errand {
    const struct batch *batch;
    herr_t status;
    int error_number;
    bool ran;
};

herr_t forward(const struct batch *batch)
{
    if (batch->direction == DIRECTION_READ)
        return native->dataset_cls.read(batch->count, batch->datasets, batch->types,
                                        batch->memory_spaces, batch->file_spaces,
                                        batch->transfer_list, batch->buffers, batch->request);
    return native->dataset_cls.write(batch->count, batch->datasets, batch->types,
                                     batch->memory_spaces, batch->file_spaces, batch->transfer_list,
                                     (const void **)batch->buffers, batch->request);
}

static void run_errand(void *argument)
{
    struct errand *errand = argument;

    errno = errand->error_number;
    errand->status = forward(errand->batch);
    errand->error_number = errno;
    errand->ran = true;
}

bool is_default_list(hid_t transfer_list)
{
    return transfer_list == DEFAULT_TRANSFER || transfer_list == H5P_DEFAULT;
}

ASIDE static herr_t forward_in_context(const struct batch *batch, bool uses_mpi,
                                       struct io_mode *mode)
{
    struct errand errand = {batch, .error_number = errno};
    hid_t list = batch->transfer_list;

    if (!session_is_closing())
        context_run(run_errand, &errand);
    errno = errand.error_number;
    if (!errand.ran)
        return forward(batch);
    if (errand.status < 0)
        return errand.status;
    if (peek_has_selection_causes())
        peek_property(list, "no_selection_io_cause", &mode->selection_cause);
    if (uses_mpi) {
        peek_property(list, "actual_io_mode", &mode->mode);
        peek_property(list, "local_no_collective_cause", &mode->local_cause);
        peek_property(list, "global_no_collective_cause", &mode->global_cause);
    }
    return errand.status;
}

herr_t forward_and_query(const struct batch *batch, bool uses_mpi, struct io_mode *mode)
{
    /* HDF5 stores nothing in the default list, whose transfers are always independent. */
    bool is_told = !is_default_list(batch->transfer_list);

    if (RARELY(is_told && (uses_mpi || batch->needs_own_context)))
        return forward_in_context(batch, uses_mpi, mode);
    if (RARELY(uses_mpi))
        *mode = (struct io_mode){MODE_NO_COLLECTIVE, CAUSE_SET_INDEPENDENT, CAUSE_SET_INDEPENDENT,
                                 MODE_UNKNOWN};
    herr_t status = forward(batch);
    if (is_told && status >= 0 && peek_has_selection_causes())
        mode->selection_cause = (int32_t)peek_selection_cause();
    return status;
}

static hid_t empty_selection(void *dataset)
{
    struct space extent;
    hid_t space =
        space_read(&extent, peek_stored(dataset)->space) ? space_copy(&extent) : H5I_INVALID_HID;

    h5.Sselect_none(space);
    return space;
}

herr_t forward_nothing(const struct batch *batch)
{
    hid_t one, *spaces = batch->count > 1 ? malloc(batch->count * sizeof *spaces) : &one;
    struct batch empty = *batch;
    struct guard guard;

    if (!spaces) {
        spaces = &one;
        empty.count = 1;
    }
    guard_enter(&guard);
    for (size_t i = 0; i < empty.count; i++)
        spaces[i] = empty_selection(batch->datasets[i]);
    guard_leave(&guard);
    empty.memory_spaces = empty.file_spaces = spaces;
    herr_t status = forward(&empty);
    guard_enter(&guard);
    for (size_t i = 0; i < empty.count; i++)
        h5.Sclose(spaces[i]);
    guard_leave(&guard);
    if (spaces != &one)
        free(spaces);
    return status;
}

bool asks_for_collective(hid_t transfer_list)
{
    int mode = 0;

    return !is_default_list(transfer_list) && peek_property(transfer_list, "io_xfer_mode", &mode) &&
           mode == XFER_COLLECTIVE;
}
