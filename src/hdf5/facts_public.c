/* Answers facts.h from HDF5's public functions and the native connector's callbacks. */
#include "hdf5/facts.h"

#include "base/system.h"
#include "base/table.h"
#include "process/mpi.h"

#include <string.h>

enum {
    FILE_GET_MPI_ATOMICITY = 26, /* which serial headers lack */
    XFER_COLLECTIVE = 1
};

static bool ask_file(void *object, H5VL_file_get_args_t question)
{
    return ask_native()->file_cls.get(object, &question, DEFAULT_TRANSFER, NULL) >= 0;
}

static bool ask_file_optional(void *file, int operation, void *arguments)
{
    return ask_native()->file_cls.optional(file, &(H5VL_optional_args_t){operation, arguments},
                                           DEFAULT_TRANSFER, NULL) >= 0;
}

bool public_object_identify(void *object, H5I_type_t type, struct identity *identity)
{
    H5O_info2_t info = {0};
    H5VL_object_get_args_t get = {H5VL_OBJECT_GET_INFO, .args.get_info = {H5O_INFO_BASIC, &info}};

    identity->address = HADDR_UNDEF;
    if (type == H5I_FILE)
        return ask_file(object, (H5VL_file_get_args_t){H5VL_FILE_GET_FILENO,
                                                       .args.get_fileno = {&identity->file}});
    if (ask_native()->object_cls.get(object, &(H5VL_loc_params_t){type, H5VL_OBJECT_BY_SELF}, &get,
                                     DEFAULT_TRANSFER, NULL) < 0)
        return false;
    *identity = identity_in(&info);
    return true;
}

/* Asked for the name of an object that has none, HDF5 searches the whole file. */
const char *public_object_name(void *object, H5I_type_t type)
{
    (void)object;
    return type == H5I_FILE ? "/" : NULL;
}

bool public_file_describe(void *object, H5I_type_t type, struct file_facts *facts)
{
    static char name[4096];
    static struct text folder;
    size_t length;
    unsigned intent = 0;

    if (!ask_file(object,
                  (H5VL_file_get_args_t){H5VL_FILE_GET_NAME,
                                         .args.get_name = {type, sizeof name, name, &length}}))
        return false;
    text_clear(&folder);
    path_absolute(&folder, name);
    if (folder.length)
        folder.data[path_base(folder.data) - folder.data] = '\0';
    facts->name = name;
    facts->folder = text_string(&folder);
    if (type != H5I_FILE)
        return true;
    ask_file(object, (H5VL_file_get_args_t){H5VL_FILE_GET_INTENT, .args.get_intent = {&intent}});
    facts->writable = intent & FILE_FLAG_WRITE;
    /* Only an MPI-IO file answers this, and it does so without a message. */
    facts->uses_mpi = binding.Pget_dxpl_mpio &&
                      ask_file_optional(object, FILE_GET_MPI_ATOMICITY, &(bool *){&(bool){false}});
    return true;
}

bool public_file_ranks(void *object, H5I_type_t type, struct ranks *ranks)
{
    void *handle = NULL;
    H5VL_native_file_optional_args_t get = {
        .get_vfd_handle = {*binding.P_LST_FILE_ACCESS_ID_g, &handle}};

    return type == H5I_FILE && ask_file_optional(object, H5VL_NATIVE_FILE_GET_VFD_HANDLE, &get) &&
           handle && mpi_file_members(*(void **)handle, ranks);
}

bool public_file_outlives(void *object, H5I_type_t type)
{
    const unsigned all_kinds = 0x1f; /* H5F_OBJ_ALL */
    size_t count = 0;

    return type != H5I_FILE ||
           !ask_file(object, (H5VL_file_get_args_t){H5VL_FILE_GET_OBJ_COUNT,
                                                    .args.get_obj_count = {all_kinds, &count}}) ||
           count > 1;
}

bool public_header_describe(void *object, H5I_type_t type, haddr_t address, hid_t *stored,
                            hid_t *space)
{
    (void)object, (void)type, (void)address;
    *stored = *space = H5I_INVALID_HID;
    return false;
}

haddr_t public_open_would_allocate(void *object, H5I_type_t type, const char *path,
                                   const H5O_token_t *token)
{
    (void)object, (void)type, (void)path, (void)token;
    return 0;
}

uintptr_t public_file_communicator(void *file)
{
    (void)file;
    return 0;
}

bool public_errors_walk(H5E_walk2_t visit, void *context, const void **handler)
{
    (void)visit, (void)context, (void)handler;
    return false;
}

haddr_t public_context_object(void)
{
    return 0;
}

/* The arguments of these three queries are one id each. */
static hid_t ask_dataset(void *dataset, H5VL_dataset_get_t what)
{
    H5VL_dataset_get_args_t get = {what, .args.get_space = {H5I_INVALID_HID}};

    ask_native()->dataset_cls.get(dataset, &get, DEFAULT_TRANSFER, NULL);
    return guard_lend(get.args.get_space.space_id);
}

uintptr_t public_dataset_space(void *dataset)
{
    return public_space_of_id(ask_dataset(dataset, H5VL_DATASET_GET_SPACE));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the private answer sets them. */
bool public_dataset_is_plain(void *dataset, H5D_layout_t *layout, bool *never_filled)
{
    (void)dataset, (void)layout, (void)never_filled;
    return false;
}

bool public_dataset_is_open_twice(void *dataset)
{
    (void)dataset;
    return false;
}

uint64_t public_dataset_type_digest(void *dataset)
{
    (void)dataset;
    return 0;
}

bool public_dataset_hides_extent(hid_t creation_list)
{
    size_t count = 0;
    bool is_unlimited = false;

    h5()->Pget_virtual_count(creation_list, &count);
    for (size_t i = 0; !is_unlimited && i < count; i++) {
        hid_t region = h5()->Pget_virtual_vspace(creation_list, i);
        is_unlimited = h5()->Sget_select_npoints(region) < 0;
        h5()->Sclose(region);
    }
    return is_unlimited;
}

hid_t public_dataset_type(void *dataset)
{
    return ask_dataset(dataset, H5VL_DATASET_GET_TYPE);
}

struct list_copy {
    void *dataset;
    hid_t list;
};

static void copy_list(void *context)
{
    struct list_copy *copy = context;

    copy->list = ask_dataset(copy->dataset, H5VL_DATASET_GET_DCPL);
}

/* In a transfer's context, a variable-length fill value would come from the program's allocator. */
hid_t public_dataset_creation_list(void *dataset)
{
    struct list_copy copy = {dataset, H5I_INVALID_HID};

    h5();
    context_run(copy_list, &copy);
    return copy.list;
}

bool public_dataset_has_type(void *dataset, hid_t type)
{
    return public_types_equal(public_dataset_type(dataset), type);
}

uintptr_t public_attribute_space(void *attribute)
{
    H5VL_attr_get_args_t get = {H5VL_ATTR_GET_SPACE, .args.get_space = {H5I_INVALID_HID}};

    ask_native()->attr_cls.get(attribute, &get, DEFAULT_TRANSFER, NULL);
    return public_space_of_id(guard_lend(get.args.get_space.space_id));
}

static hid_t attribute_type(void *attribute)
{
    H5VL_attr_get_args_t get = {H5VL_ATTR_GET_TYPE, .args.get_type = {H5I_INVALID_HID}};

    ask_native()->attr_cls.get(attribute, &get, DEFAULT_TRANSFER, NULL);
    return guard_lend(get.args.get_type.type_id);
}

bool public_attribute_has_type(void *attribute, hid_t type)
{
    return public_types_equal(attribute_type(attribute), type);
}

uint64_t public_attribute_fingerprint(void *attribute)
{
    return public_type_fingerprint(attribute_type(attribute));
}

int public_dataset_is_converting(void *dataset, hid_t from)
{
    (void)dataset, (void)from;
    return 0;
}

bool public_id_is(hid_t id, H5I_type_t type)
{
    return id > 0 && h5()->Iget_type(id) == type;
}

H5T_class_t public_type_class(hid_t type)
{
    H5T_class_t class = h5()->Tget_class(type);

    return class == H5T_STRING && h5()->Tis_variable_str(type) > 0 ? H5T_VLEN : class;
}

size_t public_type_size(hid_t type)
{
    return h5()->Tget_size(type);
}

bool public_types_equal(hid_t a, hid_t b)
{
    return h5()->Tequal(a, b) > 0;
}

uint64_t public_type_fingerprint(hid_t type)
{
    size_t size = 0;
    char *bytes = h5()->Tencode(type, NULL, &size) >= 0 ? calloc(1, size) : NULL;
    uint64_t hash =
        bytes && h5()->Tencode(type, bytes, &size) >= 0 ? hash_quickly(0, bytes, size) : 0;

    free(bytes);
    return hash;
}

bool public_type_is_immutable(hid_t type)
{
    (void)type;
    return false;
}

/* Of references, only the old kind to an object is a plain address. */
bool public_type_is_variable(hid_t type)
{
    return public_type_class(type) == H5T_VLEN || h5()->Tdetect_class(type, H5T_VLEN) > 0 ||
           (public_type_class(type) == H5T_REFERENCE && public_type_size(type) > sizeof(haddr_t));
}

uintptr_t public_space_of_id(hid_t id)
{
    return public_id_is(id, H5I_DATASPACE) ? (uintptr_t)id : 0;
}

uintptr_t public_space_of_list(hid_t transfer_list)
{
    (void)transfer_list;
    return 0;
}

bool public_space_read(struct space *space, uintptr_t source)
{
    hid_t id = (hid_t)source;

    if (!source || h5()->Sget_simple_extent_type(id) == H5S_NO_CLASS)
        return false;
    space->source = source;
    space->ndims = (unsigned)h5()->Sget_simple_extent_dims(id, space->dimensions, NULL);
    space->count = (uint64_t)h5()->Sget_select_npoints(id);
    space->kind = space->count ? selection_kind_of(h5()->Sget_select_type(id)) : SELECTION_NONE;
    space->accepted = !space->count || space->kind == SELECTION_ALL || h5()->Sselect_valid(id) > 0;
    space->bounded = false;
    return true;
}

bool public_space_read_bounds(struct space *space)
{
    return h5()->Sget_select_bounds((hid_t)space->source, space->low, space->high) >= 0;
}

bool public_space_slab(const struct space *space, struct span *slab)
{
    (void)space, (void)slab;
    return false;
}

bool public_space_limits(const struct space *space, extent_t *maximum)
{
    return h5()->Sget_simple_extent_dims((hid_t)space->source, NULL, maximum) >= 0;
}

bool public_space_is_null(const struct space *space)
{
    return h5()->Sget_simple_extent_type((hid_t)space->source) == H5S_NULL;
}

bool public_space_same_shape(const struct space *a, const struct space *b)
{
    return h5()->Sselect_shape_same((hid_t)a->source, (hid_t)b->source) != 0;
}

/* A selection from a transfer list has no shape of its own until HDF5 gives it the dataset's. */
static hid_t shaped_copy(const struct space *selection)
{
    struct space copied;
    hid_t copy = space_copy(selection);

    if (space_read(&copied, space_of_id(copy)) &&
        memcmp(copied.dimensions, selection->dimensions, copied.ndims * sizeof(extent_t)) != 0)
        h5()->Sset_extent_simple(copy, (int)selection->ndims, selection->dimensions, NULL);
    return copy;
}

bool public_space_runs(const struct space *space, runs_visitor *visit, void *context)
{
    hsize_t offsets[RUNS_AT_ONCE];
    size_t lengths[RUNS_AT_ONCE], runs, elements;
    hid_t copy = shaped_copy(space),
          iterator = h5()->Ssel_iter_create(copy, 1, H5S_SEL_ITER_SHARE_WITH_DATASPACE);
    bool going = true;

    for (uint64_t done = 0; going && done < space->count &&
                            h5()->Ssel_iter_get_seq_list(iterator, RUNS_AT_ONCE, SIZE_MAX, &runs,
                                                         &elements, offsets, lengths) >= 0 &&
                            runs;
         done += elements)
        going = visit(context, offsets, lengths, runs);
    h5()->Ssel_iter_close(iterator);
    h5()->Sclose(copy);
    return going;
}

hid_t public_space_copy(const struct space *space)
{
    return h5()->Scopy((hid_t)space->source);
}

/* A copy of h5san's info is the info itself, so there is nothing to free. */
const void *public_connector_info(hid_t access_list)
{
    void *info = NULL;

    h5()->Pget_vol_info(access_list, &info);
    return info;
}

bool public_list_has_page_buffer(hid_t access_list)
{
    size_t size = 0;

    return h5()->Pget_page_buffer_size(access_list, &size, NULL, NULL) >= 0 && size;
}

bool public_list_ranks(hid_t access_list, struct ranks *ranks)
{
    (void)access_list, (void)ranks;
    return false;
}

bool public_list_is_collective(hid_t transfer_list)
{
    int mode = 0;

    return h5()->Pget_dxpl_mpio(transfer_list, &mode) >= 0 && mode == XFER_COLLECTIVE;
}

bool public_list_has_transform(hid_t transfer_list)
{
    return transfer_list != DEFAULT_TRANSFER &&
           h5()->Pget_data_transform(transfer_list, NULL, 0) > 0;
}

bool public_list_callback(hid_t transfer_list, struct conversion_callback *callback)
{
    return h5()->Pget_type_conv_cb(transfer_list, &callback->function, &callback->data) >= 0;
}

bool public_list_set_callback(hid_t transfer_list, const struct conversion_callback *callback)
{
    return h5()->Pset_type_conv_cb(transfer_list, callback->function, callback->data) >= 0;
}

bool public_context_take_callback(hid_t transfer_list)
{
    (void)transfer_list;
    return false;
}

bool public_list_io_mode(hid_t transfer_list, bool uses_mpi, struct io_mode *mode)
{
    if (binding.Pget_no_selection_io_cause)
        h5()->Pget_no_selection_io_cause(transfer_list, &mode->selection_cause);
    return !uses_mpi || (h5()->Pget_mpio_actual_io_mode(transfer_list, &mode->mode) >= 0 &&
                         h5()->Pget_mpio_no_collective_cause(transfer_list, &mode->local_cause,
                                                             &mode->global_cause) >= 0);
}

bool public_context_io_mode(bool uses_mpi, struct io_mode *mode)
{
    (void)uses_mpi, (void)mode;
    return false;
}
