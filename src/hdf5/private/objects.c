/* Questions about files and the objects in them. */
#include "hdf5/private/internals.h"

#include "hdf5/facts_private.h"
#include "process/mpi.h"

enum {
    FEATURE_HAS_MPI = 0x100
};

/* H5G_loc_t */
struct place {
    const struct header_location *location;
    const struct object_names *names;
};

static bool find_place(void *object, H5I_type_t type, struct place *place)
{
    return (type == H5I_GROUP || type == H5I_DATASET || type == H5I_ATTR || type == H5I_DATATYPE) &&
           internal.G_loc_real(object, type, place) >= 0 && place->location->file;
}

static void *file_of(void *object, H5I_type_t type)
{
    struct place place;

    if (type == H5I_FILE)
        return object;
    return find_place(object, type, &place) ? place.location->file : NULL;
}

COLD static bool layout_fits(struct native_dataset *dataset)
{
    struct place found;

    return internal.G_loc_real(dataset, H5I_DATASET, &found) >= 0 &&
           found.location == &dataset->location && found.names == &dataset->names &&
           dataset->shared && dataset->shared->type &&
           object_of_id(dataset->shared->type_id, H5I_DATATYPE) == dataset->shared->type &&
           object_of_id(dataset->shared->creation_list, H5I_GENPROP_LST);
}

bool private_object_identify(void *object, H5I_type_t type, struct identity *identity)
{
    static bool has_seen_dataset;
    struct place place = {&(struct header_location){object, HADDR_UNDEF}};

    if (type == H5I_DATASET && !has_seen_dataset && !(has_seen_dataset = layout_fits(object))) {
        facts_give_up("keeps datasets in a form that h5san does not know", "");
        return public_object_identify(object, type, identity);
    }
    if (type != H5I_FILE && !find_place(object, type, &place))
        return false;
    identity->address = place.location->address;
    return internal.F_get_fileno(place.location->file, &identity->file) >= 0;
}

const char *private_object_name(void *object, H5I_type_t type)
{
    struct place place;

    if (!find_place(object, type, &place))
        return type == H5I_FILE ? "/" : NULL;
    void *name = place.names->full ? place.names->full : place.names->as_opened;
    return name ? internal.RS_get_str(name) : NULL;
}

bool private_file_describe(void *object, H5I_type_t type, struct file_facts *facts)
{
    void *file = file_of(object, type);

    if (file)
        *facts = (struct file_facts){internal.F_get_open_name(file), internal.F_get_extpath(file),
                                     internal.F_get_intent(file) & FILE_FLAG_WRITE,
                                     internal.F_mpi_get_comm &&
                                         internal.F_has_feature(file, FEATURE_HAS_MPI)};
    return file;
}

bool private_file_ranks(void *object, H5I_type_t type, struct ranks *ranks)
{
    return mpi_members(internal.F_mpi_get_comm(file_of(object, type)), ranks);
}

bool private_file_outlives(void *object, H5I_type_t type)
{
    void *file = file_of(object, type);
    bool is_file = type == H5I_FILE;

    return !file || internal.F_get_nrefs(file) > 1 || internal.F_get_parent(file) ||
           internal.F_get_nopen_objs(file) > !is_file ||
           (!is_file && internal.F_file_id_exists(file));
}

static hid_t lend(H5I_type_t type, void *object)
{
    return object ? guard_lend(internal.I_register(type, object, true)) : H5I_INVALID_HID;
}

bool private_header_describe(void *object, H5I_type_t type, haddr_t address, hid_t *stored,
                             hid_t *space)
{
    struct header_location location = {file_of(object, type), address};

    h5();
    *stored = lend(H5I_DATATYPE, internal.O_msg_read(&location, MESSAGE_DATATYPE, NULL));
    *space = lend(H5I_DATASPACE, internal.S_read(&location));
    return *stored >= 0 && *space >= 0;
}

/* The message is read in the file's format, which unlike HDF5's structure is fixed: a version, a
 * class, and an address that is all ones until there is storage. */
static bool layout_lacks_storage(const struct header_location *location)
{
    unsigned char bytes[512];
    void *file = location->file, *layout = internal.O_msg_read(location, MESSAGE_LAYOUT, NULL);
    size_t size = layout ? internal.O_msg_raw_size(file, MESSAGE_LAYOUT, true, layout) : 0;
    size_t width = internal.F_sizeof_addr(file);
    bool lacks = size > width && size <= sizeof bytes &&
                 internal.O_msg_encode(file, MESSAGE_LAYOUT, true, bytes, layout) >= 0 &&
                 (bytes[1] == H5D_CONTIGUOUS || bytes[1] == H5D_CHUNKED);

    for (size_t i = 0; lacks && i < width; i++)
        lacks = bytes[i + (bytes[1] == H5D_CONTIGUOUS ? 2
                           : bytes[0] < 4             ? 3
                                                      : size - width)] == 0xff;
    if (layout)
        internal.O_msg_free(MESSAGE_LAYOUT, layout);
    return lacks;
}

static bool awaits_storage(const struct header_location *location)
{
    return internal.O_msg_exists(location, MESSAGE_LAYOUT) > 0 && layout_lacks_storage(location) &&
           !internal.O_msg_exists(location, MESSAGE_FILTERS) &&
           !internal.O_msg_exists(location, MESSAGE_EXTERNAL_FILES) &&
           h5()->Sget_select_npoints(lend(H5I_DATASPACE, internal.S_read(location))) > 0;
}

haddr_t private_open_would_allocate(void *object, H5I_type_t type, const char *path,
                                    const H5O_token_t *token)
{
    struct header_location location = {file_of(object, type)};
    struct place start, found = {&location, &(struct object_names){0}};
    size_t links;

    if (!location.file || !internal.F_get_coll_metadata_reads ||
        internal.F_get_coll_metadata_reads(location.file))
        return 0;
    h5();
    if (token) {
        location.address = identity_in(&(H5O_info2_t){.token = *token}).address;
        return awaits_storage(&location) ? location.address : 0;
    }
    if (!path || internal.G_loc_real(object, type, &start) < 0 ||
        internal.CX_get_nlinks(&links) < 0)
        return 0;
    /* Following a link may open another file, or call the program back. */
    internal.CX_set_nlinks(0);
    bool exists = internal.G_loc_find(&start, path, &found) >= 0;
    internal.CX_set_nlinks(links);
    haddr_t address = exists && awaits_storage(&location) ? location.address : 0;
    if (exists)
        internal.G_loc_free(&found);
    return address;
}

uintptr_t private_file_communicator(void *file)
{
    return internal.F_mpi_get_comm(file);
}

uintptr_t private_dataset_space(void *dataset)
{
    return ((const struct native_dataset *)dataset)->shared->space;
}

bool private_dataset_hides_extent(hid_t creation_list)
{
    (void)creation_list;
    return false;
}

hid_t private_dataset_type(void *dataset)
{
    return ((const struct native_dataset *)dataset)->shared->type_id;
}

hid_t private_dataset_creation_list(void *dataset)
{
    h5();
    /* From 2.0 on, the layout is put into the list only when someone asks for it. */
    if (binding.major >= 2 &&
        (!internal.D_flush_layout_to_dcpl || internal.D_flush_layout_to_dcpl(dataset) < 0))
        return public_dataset_creation_list(dataset);
    return ((const struct native_dataset *)dataset)->shared->creation_list;
}

bool private_dataset_is_open_twice(void *dataset)
{
    return ((const struct native_dataset *)dataset)->shared->handles > 1;
}

bool private_dataset_is_plain(void *dataset, H5D_layout_t *layout, bool *never_filled)
{
    /* The starts of H5O_layout_t and H5O_fill_t, with room for the rest. */
    static union {
        H5D_layout_t layout;
        struct {
            uint64_t sharing[5];
            unsigned version;
            void *type;
            ssize_t size;
            void *value;
            H5D_alloc_time_t allocation;
            H5D_fill_time_t time;
        } fill;
        char room[8 << 10];
    } property;
    hid_t list = ((const struct native_dataset *)dataset)->shared->creation_list;

    *layout = H5D_CONTIGUOUS;
    *never_filled = false;
    if (list == *binding.P_LST_DATASET_CREATE_ID_g)
        return true;
    if (binding.major >= 2 || !read_property(list, "layout", &property))
        return false;
    *layout = property.layout;
    if ((*layout != H5D_CONTIGUOUS && *layout != H5D_COMPACT) ||
        !read_property(list, "fill_value", &property))
        return false;
    *never_filled = property.fill.time == H5D_FILL_TIME_NEVER;
    return true;
}

bool private_id_is(hid_t id, H5I_type_t type)
{
    return object_of_id(id, type);
}
