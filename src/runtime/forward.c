#include "runtime/forward.h"

#include "hdf5/guard.h"
#include "runtime/session.h"

#include <errno.h>

struct errand {
    const struct batch *batch;
    bool uses_mpi;
    struct io_mode *mode;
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
    if (errand->status >= 0)
        context_io_mode(errand->uses_mpi, errand->mode);
}

herr_t forward_in_context(const struct batch *batch, bool uses_mpi, struct io_mode *mode)
{
    struct errand errand = {batch, uses_mpi, mode, .error_number = errno};

    if (!session_is_closing())
        context_run(run_errand, &errand);
    if (!errand.ran)
        run_errand(&errand);
    errno = errand.error_number;
    return errand.status;
}

static hid_t empty_selection(void *dataset)
{
    struct space extent;
    hid_t space =
        space_read(&extent, dataset_space(dataset)) ? space_copy(&extent) : H5I_INVALID_HID;

    h5()->Sselect_none(space);
    return space;
}

herr_t forward_nothing(const struct batch *batch)
{
    hid_t one, *spaces = batch->count > 1 ? malloc(batch->count * sizeof *spaces) : &one;
    struct batch empty = *batch;

    if (!spaces) {
        spaces = &one;
        empty.count = 1;
    }
    session_enter();
    for (size_t i = 0; i < empty.count; i++)
        spaces[i] = empty_selection(batch->datasets[i]);
    session_leave();
    empty.memory_spaces = empty.file_spaces = spaces;
    herr_t status = forward(&empty);
    session_enter();
    for (size_t i = 0; i < empty.count; i++)
        h5()->Sclose(spaces[i]);
    session_leave();
    if (spaces != &one)
        free(spaces);
    return status;
}
