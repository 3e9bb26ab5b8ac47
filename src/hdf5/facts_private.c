#include "hdf5/facts.h"

enum {
    FEATURE_HAS_MPI = 0x100,
    FEATURE_LIKE_DEFAULT_DRIVER = 0x8000,
    MESSAGE_DATATYPE = 3
};

/* H5O_loc_t */
struct header_location {
    void *file;
    haddr_t address;
    bool holds_file;
};

/* H5G_name_t */
struct object_names {
    void *full, *as_opened;
    unsigned hidden;
};

/* H5D_t */
struct native_dataset {
    struct header_location location;
    struct object_names names;
    const struct stored *stored;
};

/* H5G_loc_t */
struct native_place {
    const struct header_location *location;
    const struct object_names *names;
};

bool peek_place(void *object, H5I_type_t type, struct place *place)
{
    struct native_place found;

    if (type == H5I_FILE) {
        *place = (struct place){object, HADDR_UNDEF, "/"};
        return true;
    }
    if (type != H5I_GROUP && type != H5I_DATASET && type != H5I_ATTR && type != H5I_DATATYPE)
        return false;
    if (h5.G_loc_real(object, type, &found) < 0 || !found.location->file)
        return false;
    void *name = found.names->full ? found.names->full : found.names->as_opened;
    *place = (struct place){found.location->file, found.location->address,
                            name ? h5.RS_get_str(name) : NULL};
    return true;
}

void peek_file(void *file, struct file_facts *facts)
{
    h5.F_get_fileno(file, &facts->number);
    facts->name = h5.F_get_open_name(file);
    facts->folder = h5.F_get_extpath(file);
    facts->real_name = h5.F_get_actual_name(file);
    facts->is_plain = h5.F_has_feature(file, FEATURE_LIKE_DEFAULT_DRIVER);
    facts->writable = h5.F_get_intent(file) & FILE_FLAG_WRITE;
    facts->uses_mpi = h5.F_mpi_get_comm && h5.F_has_feature(file, FEATURE_HAS_MPI);
}

uintptr_t peek_communicator(void *file)
{
    return h5.F_mpi_get_comm(file);
}

bool peek_file_outlives(void *object, H5I_type_t type)
{
    struct place place;
    bool is_file = type == H5I_FILE;

    return !peek_place(object, type, &place) || h5.F_get_nrefs(place.file) > 1 ||
           h5.F_get_parent(place.file) || h5.F_get_nopen_objs(place.file) > !is_file ||
           (!is_file && h5.F_file_id_exists(place.file));
}

const struct stored *peek_stored(const void *dataset)
{
    return ((const struct native_dataset *)dataset)->stored;
}

haddr_t peek_dataset_address(const void *dataset)
{
    return ((const struct native_dataset *)dataset)->location.address;
}

hid_t peek_creation_list(const void *dataset)
{
    /* From 2.0 on, the layout is put into the list only when someone asks for it. */
    if (h5.major >= 2 && (!h5.D_flush_layout_to_dcpl || h5.D_flush_layout_to_dcpl(dataset) < 0))
        return H5I_INVALID_HID;
    return peek_stored(dataset)->creation_list;
}

bool peek_layout_fits(void *dataset)
{
    const struct native_dataset *expected = dataset;
    struct native_place found;

    return h5.G_loc_real(dataset, H5I_DATASET, &found) >= 0 &&
           found.location == &expected->location && found.names == &expected->names &&
           expected->stored && expected->stored->type &&
           peek_id(expected->stored->type_id, H5I_DATATYPE) == expected->stored->type &&
           peek_id(expected->stored->creation_list, H5I_GENPROP_LST);
}

void peek_header(void *file, haddr_t address, hid_t *type, hid_t *space)
{
    struct header_location location = {file, address};
    void *stored = h5.O_msg_read(&location, MESSAGE_DATATYPE, NULL), *extent = h5.S_read(&location);

    *type = stored ? h5.I_register(H5I_DATATYPE, stored, true) : H5I_INVALID_HID;
    *space = extent ? h5.I_register(H5I_DATASPACE, extent, true) : H5I_INVALID_HID;
}

void *peek_id(hid_t id, H5I_type_t type)
{
    return id > 0 ? h5.I_object_verify(id, type) : NULL;
}

bool peek_property(hid_t list, const char *name, void *value)
{
    void *object = peek_id(list, H5I_GENPROP_LST);

    return object && h5.P_peek(object, name, value) >= 0;
}

const void *peek_connector_info(hid_t fapl)
{
    struct {
        int64_t connector; /* an id in 1.14, a pointer in 2.x */
        const void *info;
    } property = {0, NULL};

    peek_property(fapl, "vol_connector_info", &property);
    return property.info;
}

uintptr_t peek_listed_communicator(hid_t fapl)
{
    /* The start of H5FD_class_t. */
    const struct {
        unsigned version;
        int value;
        const char *name;
    } *driver = NULL;
    void *list = peek_id(fapl, H5I_GENPROP_LST);
    uintptr_t communicator = 0;

    if (list)
        driver = peek_id(h5.P_peek_driver(list), H5I_VFL);
    if (driver && string_compare(driver->name, "mpio") == 0)
        peek_property(fapl, "mpi_params_comm", &communicator);
    return communicator;
}

/* A variable-length string counts as a sequence. */
static H5T_class_t class_of(const void *type)
{
    return type ? h5.T_get_class(type, true) : H5T_NO_CLASS;
}

size_t peek_plain_size(hid_t type)
{
    const void *object = peek_id(type, H5I_DATATYPE);
    H5T_class_t class = class_of(object);
    size_t size =
        class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM ? h5.T_get_size(object) : 0;

    return size <= sizeof(uint64_t) ? size : 0;
}

bool peek_has_variable_length(hid_t type)
{
    const void *object = peek_id(type, H5I_DATATYPE);

    return object && h5.T_is_vl_storage(object) > 0;
}

size_t peek_type_size(hid_t type)
{
    const void *object = peek_id(type, H5I_DATATYPE);

    return object ? h5.T_get_size(object) : 0;
}

const void *peek_attribute_type(const void *attribute)
{
    return h5.A_type(attribute);
}

bool peek_types_may_differ(hid_t memory, const void *stored)
{
    const void *object = peek_id(memory, H5I_DATATYPE);
    H5T_class_t class = class_of(object);

    return object && class != H5T_OPAQUE && class != H5T_VLEN && class != H5T_REFERENCE &&
           class != H5T_ENUM && h5.T_cmp(object, stored, false) != 0;
}

bool peek_is_same_type(hid_t memory, const void *stored)
{
    const void *object = peek_id(memory, H5I_DATATYPE);

    return object && h5.T_cmp(object, stored, false) == 0;
}

bool peek_is_same_number(hid_t memory, const void *stored)
{
    const void *object = peek_id(memory, H5I_DATATYPE);
    H5T_class_t class = class_of(object);

    return (class == H5T_INTEGER || class == H5T_FLOAT) && h5.T_cmp(object, stored, false) == 0;
}

hid_t peek_predefined_twin(hid_t type)
{
    const void *object = peek_id(type, H5I_DATATYPE);
    H5T_class_t class = class_of(object);
    size_t size = object ? h5.T_get_size(object) : 0;
    const struct {
        H5T_class_t class;
        size_t size;
        const hid_t *id;
    } twins[] = {{H5T_FLOAT, 8, h5.T_NATIVE_DOUBLE_g},  {H5T_FLOAT, 4, h5.T_NATIVE_FLOAT_g},
                 {H5T_INTEGER, 8, h5.T_NATIVE_INT64_g}, {H5T_INTEGER, 8, h5.T_NATIVE_UINT64_g},
                 {H5T_INTEGER, 4, h5.T_NATIVE_INT32_g}, {H5T_INTEGER, 4, h5.T_NATIVE_UINT32_g},
                 {H5T_INTEGER, 2, h5.T_NATIVE_INT16_g}, {H5T_INTEGER, 2, h5.T_NATIVE_UINT16_g},
                 {H5T_INTEGER, 1, h5.T_NATIVE_INT8_g},  {H5T_INTEGER, 1, h5.T_NATIVE_UINT8_g}};

    for (size_t i = 0; i < LENGTH(twins); i++)
        if (twins[i].class == class && twins[i].size == size &&
            peek_is_same_number(*twins[i].id, object))
            return *twins[i].id;
    return H5I_INVALID_HID;
}

bool peek_has_selection_causes(void)
{
    return h5.CX_get_no_selection_io_cause != NULL;
}

uint32_t peek_selection_cause(void)
{
    uint32_t cause = 0;

    h5.CX_get_no_selection_io_cause(&cause);
    return cause;
}
