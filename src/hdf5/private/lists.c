/* Questions about property lists, and about the state of the call under way. */
#include "hdf5/private/internals.h"

#include "process/mpi.h"

enum {
    XFER_COLLECTIVE = 1
};

haddr_t private_context_object(void)
{
    return internal.CX_get_tag ? internal.CX_get_tag() : 0;
}

/* Only a thread-safe HDF5 has one of the two getters, and without the old API the handler's
 * structure is another. */
bool private_errors_walk(H5E_walk2_t visit, void *context, const void **handler)
{
    void *(*get_stack)(void) =
        binding.major < 2 ? internal.E__get_stack : internal.TS_get_err_stack;
    /* H5E_walk_op_t and H5E_auto_op_t */
    const struct {
        unsigned version;
        H5E_walk2_t visit;
    } walk = {2, visit};
    struct {
        unsigned version;
        bool is_default;
        const void *first, *second, *defaults[2];
    } handlers;
    const void *stack = get_stack ? get_stack() : NULL;

    if (!stack || !binding.Eget_auto1 || !internal.E__get_auto || !internal.E__walk)
        return false;
    internal.E__get_auto(stack, &handlers, NULL);
    *handler = handlers.version == 1 ? handlers.first : handlers.second;
    internal.E__walk(stack, H5E_WALK_UPWARD, &walk, context);
    return true;
}

const void *private_connector_info(hid_t access_list)
{
    struct {
        int64_t connector; /* an id in 1.14, a pointer in 2.x */
        const void *info;
    } property = {0, NULL};

    read_property(access_list, "vol_connector_info", &property);
    return property.info;
}

bool private_list_has_page_buffer(hid_t access_list)
{
    size_t size = 0;

    /* From 2.0 on, the largest size stands for one that was not set. */
    return read_property(access_list, "page_buffer_size", &size) && size && size != SIZE_MAX;
}

bool private_list_ranks(hid_t access_list, struct ranks *ranks)
{
    void *list = internal.F_mpi_get_comm ? object_of_id(access_list, H5I_GENPROP_LST) : NULL;
    /* The start of H5FD_class_t. */
    const struct {
        unsigned version;
        int value;
        const char *name;
    } *driver = list ? object_of_id(internal.P_peek_driver(list), H5I_VFL) : NULL;
    uintptr_t communicator = 0;

    return driver && string_compare(driver->name, "mpio") == 0 &&
           read_property(access_list, "mpi_params_comm", &communicator) &&
           mpi_members(mpi_or_world(communicator), ranks);
}

bool private_list_is_collective(hid_t transfer_list)
{
    int mode = 0;

    return read_property(transfer_list, "io_xfer_mode", &mode) && mode == XFER_COLLECTIVE;
}

bool private_list_has_transform(hid_t transfer_list)
{
    void *transform = NULL;

    return !is_default_list(transfer_list) &&
           read_property(transfer_list, "data_transform", &transform) && transform;
}

bool private_list_callback(hid_t transfer_list, struct conversion_callback *callback)
{
    return read_property(transfer_list, "type_conv_cb", callback);
}

bool private_list_set_callback(hid_t transfer_list, const struct conversion_callback *callback)
{
    void *list = object_of_id(transfer_list, H5I_GENPROP_LST);

    return list && internal.P_set(list, "type_conv_cb", callback) >= 0;
}

/* A context keeps the first answer that it gets for each property. */
bool private_context_take_callback(hid_t transfer_list)
{
    struct conversion_callback callback = {0};

    internal.CX_set_dxpl(transfer_list);
    internal.CX_get_dt_conv_cb(&callback);
    internal.CX_set_dxpl(DEFAULT_TRANSFER);
    return callback.function && internal.CX_get_dt_conv_cb(&callback) >= 0 && callback.function;
}

bool private_list_io_mode(hid_t transfer_list, bool uses_mpi, struct io_mode *mode)
{
    return !uses_mpi || read_property(transfer_list, "actual_io_mode", &mode->mode);
}

bool private_context_io_mode(bool uses_mpi, struct io_mode *mode)
{
    if (internal.CX_get_no_selection_io_cause)
        internal.CX_get_no_selection_io_cause(&mode->selection_cause);
    return !uses_mpi ||
           (internal.CX_get_mpio_local_no_coll_cause && internal.CX_get_mpio_global_no_coll_cause &&
            internal.CX_get_mpio_local_no_coll_cause(&mode->local_cause) >= 0 &&
            internal.CX_get_mpio_global_no_coll_cause(&mode->global_cause) >= 0);
}
