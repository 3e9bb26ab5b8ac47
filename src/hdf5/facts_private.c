/* Answers facts.h from accessors that a shared libhdf5 exports but declares in no public header,
 * from private properties, and from the first members of a few structures. HDF5 promises none of
 * these, so they are used only on a release that was tested, if every symbol resolves, and if the
 * first dataset's members agree with what the accessors say. */
#include "hdf5/facts_private.h"

#include "base/system.h"
#include "base/table.h"
#include "model/releases.h"
#include "process/mpi.h"

enum {
    FEATURE_HAS_MPI = 0x100,
    ITERATOR_BYTES = 8 << 10, /* more than twice an H5S_sel_iter_t */
    KNOWN_TO_BE_REGULAR = 2,
    MESSAGE_DATATYPE = 3,
    MESSAGE_EXTERNAL_FILES = 7,
    MESSAGE_LAYOUT = 8,
    MESSAGE_FILTERS = 11,
    XFER_COLLECTIVE = 1
};

#define INTERNALS(F)                                                                               \
    F(void *, A_nameof, (void *), true)                                                            \
    F(void *, A_type, (const void *), true)                                                        \
    F(herr_t, CX_get_no_selection_io_cause, (int32_t *), false)                                    \
    F(herr_t, CX_get_mpio_global_no_coll_cause, (uint32_t *), false)                               \
    F(herr_t, CX_get_mpio_local_no_coll_cause, (uint32_t *), false)                                \
    F(herr_t, CX_get_dt_conv_cb, (struct conversion_callback *), true)                             \
    F(void, CX_set_dxpl, (hid_t), true)                                                            \
    F(herr_t, CX_get_nlinks, (size_t *), true)                                                     \
    F(herr_t, CX_set_nlinks, (size_t), true)                                                       \
    F(bool, F_get_coll_metadata_reads, (const void *), false)                                      \
    F(uint8_t, F_sizeof_addr, (const void *), true)                                                \
    F(herr_t, G_loc_find, (const void *, const char *, void *), true)                              \
    F(herr_t, G_loc_free, (void *), true)                                                          \
    F(herr_t, O_msg_encode, (void *, unsigned, bool, unsigned char *, const void *), true)         \
    F(htri_t, O_msg_exists, (const void *, unsigned), true)                                        \
    F(void *, O_msg_free, (unsigned, void *), true)                                                \
    F(size_t, O_msg_raw_size, (const void *, unsigned, bool, const void *), true)                  \
    F(haddr_t, CX_get_tag, (void), false)                                                          \
    F(herr_t, D_flush_layout_to_dcpl, (const void *), false)                                       \
    F(herr_t, E__get_auto, (const void *, void *, void **), false)                                 \
    F(void *, E__get_stack, (void), false)                                                         \
    F(herr_t, E__walk, (const void *, H5E_direction_t, const void *, void *), false)               \
    F(void *, TS_get_err_stack, (void), false)                                                     \
    F(bool, F_file_id_exists, (const void *), true)                                                \
    F(char *, F_get_extpath, (const void *), true)                                                 \
    F(herr_t, F_get_fileno, (const void *, unsigned long *), true)                                 \
    F(unsigned, F_get_intent, (const void *), true)                                                \
    F(unsigned, F_get_nopen_objs, (const void *), true)                                            \
    F(unsigned, F_get_nrefs, (const void *), true)                                                 \
    F(char *, F_get_open_name, (const void *), true)                                               \
    F(void *, F_get_parent, (const void *), true)                                                  \
    F(bool, F_has_feature, (const void *, unsigned), true)                                         \
    F(uintptr_t, F_mpi_get_comm, (const void *), false)                                            \
    F(herr_t, G_loc_real, (void *, H5I_type_t, void *), true)                                      \
    F(void *, I_object_verify, (hid_t, H5I_type_t), true)                                          \
    F(hid_t, I_register, (H5I_type_t, const void *, bool), true)                                   \
    F(void *, O_msg_read, (const void *, unsigned, void *), true)                                  \
    F(herr_t, P_peek, (void *, const char *, void *), true)                                        \
    F(hid_t, P_peek_driver, (void *), true)                                                        \
    F(herr_t, P_set, (void *, const char *, const void *), true)                                   \
    F(char *, RS_get_str, (const void *), true)                                                    \
    F(void *, S_copy, (uintptr_t, bool, bool), true)                                               \
    F(herr_t, S_get_select_bounds, (uintptr_t, hsize_t *, hsize_t *), true)                        \
    F(hsize_t, S_get_select_npoints, (uintptr_t), true)                                            \
    F(H5S_sel_type, S_get_select_type, (uintptr_t), true)                                          \
    F(int, S_get_simple_extent_dims, (uintptr_t, hsize_t *, hsize_t *), true)                      \
    F(H5S_class_t, S_get_simple_extent_type, (uintptr_t), true)                                    \
    F(void *, S_read, (const void *), true)                                                        \
    F(herr_t, S_select_iter_get_seq_list,                                                          \
      (void *, size_t, size_t, size_t *, size_t *, hsize_t *, size_t *), true)                     \
    F(herr_t, S_select_iter_init, (void *, uintptr_t, size_t, unsigned), true)                     \
    F(herr_t, S_select_iter_release, (void *), true)                                               \
    F(htri_t, S_select_shape_same, (uintptr_t, uintptr_t), true)                                   \
    F(htri_t, S_select_valid, (uintptr_t), true)                                                   \
    F(int, T_cmp, (const void *, const void *, bool), true)                                        \
    F(H5T_class_t, T_get_class, (const void *, htri_t), true)                                      \
    F(size_t, T_get_size, (const void *), true)                                                    \
    F(htri_t, T_is_immutable, (const void *), true)                                                \
    F(htri_t, T_is_vl_storage, (const void *), true)

static struct {
#define MEMBER(result, name, parameters, required) result(*name) parameters;
    INTERNALS(MEMBER)
} internal;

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

/* H5D_t, and the H5D_shared_t that all handles to one dataset point to */
struct native_dataset {
    struct header_location location;
    struct object_names names;
    const struct {
        size_t handles;
        bool closing;
        hid_t type_id;
        void *type;
        uintptr_t space;
        hid_t creation_list;
    } * shared;
};

/* H5G_loc_t */
struct place {
    const struct header_location *location;
    const struct object_names *names;
};

bool uses_internals;
struct text why_public;

COLD static void give_up(const char *why, const char *symbol)
{
    uses_internals = false;
    text_format(&why_public, "HDF5 %u.%u.%u (%s) %s%s", binding.major, binding.minor,
                binding.release, host.module.path, why, symbol);
}

static const char *missing_symbol(void)
{
#define LOAD(result, name, parameters, required)                                                   \
    if (!address_load(host.handle, "H5" #name, &internal.name) && required)                        \
        return "H5" #name;
    INTERNALS(LOAD)
    return NULL;
}

void facts_choose(bool internals_wanted)
{
    static bool has_chosen;
    const char *missing;

    if (has_chosen && (internals_wanted || !uses_internals))
        return;
    has_chosen = true;
    uses_internals = false;
    if (!internals_wanted)
        text_add(&why_public, "internals=0 is set");
    else if (!release_is_known(binding.major, binding.minor))
        give_up("is newer than those whose internals h5san knows, " KNOWN_RELEASES, "");
    else if ((missing = missing_symbol()))
        give_up("does not export ", missing);
    else
        uses_internals = true;
}

static void *object_of_id(hid_t id, H5I_type_t type)
{
    return id > 0 ? internal.I_object_verify(id, type) : NULL;
}

static bool read_property(hid_t list, const char *name, void *value)
{
    void *object = object_of_id(list, H5I_GENPROP_LST);

    return object && internal.P_peek(object, name, value) >= 0;
}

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
        give_up("keeps datasets in a form that h5san does not know", "");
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

haddr_t private_context_object(void)
{
    return internal.CX_get_tag ? internal.CX_get_tag() : 0;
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

/* Of the message that stands for the type in a file. */
uint64_t private_dataset_type_digest(void *dataset)
{
    static unsigned char bytes[64 << 10];
    const struct native_dataset *self = dataset;
    void *file = self->location.file;
    size_t size = internal.O_msg_raw_size(file, MESSAGE_DATATYPE, true, self->shared->type);

    if (!size || size > sizeof bytes)
        return 0;
    memset(bytes, 0, size);
    return internal.O_msg_encode(file, MESSAGE_DATATYPE, true, bytes, self->shared->type) >= 0
               ? hash_bytes(size, bytes, size)
               : 0;
}

static bool is_type(hid_t type, const void *other)
{
    const void *object = object_of_id(type, H5I_DATATYPE);

    return object && other && internal.T_cmp(object, other, false) == 0;
}

bool private_dataset_has_type(void *dataset, hid_t type)
{
    return is_type(type, ((const struct native_dataset *)dataset)->shared->type);
}

uintptr_t private_attribute_space(void *attribute)
{
    /* H5A_t from its path on, and the start of H5A_shared_t. */
    const struct {
        void *full_path, *user_path;
        unsigned hidden;

        const struct {
            uint8_t version;
            char *name;
            H5T_cset_t encoding;
            void *type;
            size_t type_size;
            void *space;
        } * shared;
    } *tail = internal.A_nameof(attribute);

    return tail->shared->type == internal.A_type(attribute) ? (uintptr_t)tail->shared->space : 0;
}

bool private_attribute_has_type(void *attribute, hid_t type)
{
    return is_type(type, internal.A_type(attribute));
}

/* A type's message does not depend on the file. H5Tencode makes one up too, but on the heap. */
static uint64_t fingerprint_of(const void *type)
{
    static uint64_t no_file[32];
    unsigned char room[256];
    size_t size = type ? internal.O_msg_raw_size(no_file, MESSAGE_DATATYPE, true, type) : 0;
    unsigned char *block = size > sizeof room ? calloc(1, size) : NULL;
    unsigned char *bytes = size > sizeof room ? block : memset(room, 0, size);
    bool is_encoded =
        size && bytes && internal.O_msg_encode(no_file, MESSAGE_DATATYPE, true, bytes, type) >= 0;
    uint64_t hash = is_encoded ? hash_quickly(0, bytes, size) : 0;

    if (size > sizeof room)
        free(block);
    if (type && !is_encoded)
        binding.Eclear2(H5E_DEFAULT);
    return hash;
}

uint64_t private_attribute_fingerprint(void *attribute)
{
    return fingerprint_of(internal.A_type(attribute));
}

/* HDF5 sets a tag while it works on one dataset, unless it reads them all at once. A plain number
 * then still comes with the dataset's type object, which datasets that were just created may share.
 */
int private_dataset_is_converting(void *dataset, hid_t from)
{
    const struct native_dataset *self = dataset;

    if (internal.CX_get_tag && internal.CX_get_tag() == self->location.address)
        return 2;
    return self->shared->type == object_of_id(from, H5I_DATATYPE);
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

bool private_id_is(hid_t id, H5I_type_t type)
{
    return object_of_id(id, type);
}

H5T_class_t private_type_class(hid_t type)
{
    const void *object = object_of_id(type, H5I_DATATYPE);

    return object ? internal.T_get_class(object, true) : H5T_NO_CLASS;
}

size_t private_type_size(hid_t type)
{
    const void *object = object_of_id(type, H5I_DATATYPE);

    return object ? internal.T_get_size(object) : 0;
}

bool private_types_equal(hid_t a, hid_t b)
{
    return is_type(a, object_of_id(b, H5I_DATATYPE));
}

uint64_t private_type_fingerprint(hid_t type)
{
    return fingerprint_of(object_of_id(type, H5I_DATATYPE));
}

bool private_type_is_immutable(hid_t type)
{
    const void *object = object_of_id(type, H5I_DATATYPE);

    return object && internal.T_is_immutable(object) > 0;
}

bool private_type_is_variable(hid_t type)
{
    const void *object = object_of_id(type, H5I_DATATYPE);

    return object && internal.T_is_vl_storage(object) > 0;
}

uintptr_t private_space_of_id(hid_t id)
{
    return (uintptr_t)object_of_id(id, H5I_DATASPACE);
}

uintptr_t private_space_of_list(hid_t transfer_list)
{
    uintptr_t listed = 0;

    read_property(transfer_list, "dset_io_selection", &listed);
    return listed;
}

bool private_space_read(struct space *space, uintptr_t source)
{
    if (!source || internal.S_get_simple_extent_type(source) == H5S_NO_CLASS)
        return false;
    space->source = source;
    space->ndims = (unsigned)internal.S_get_simple_extent_dims(source, space->dimensions, NULL);
    space->count = internal.S_get_select_npoints(source);
    space->kind =
        space->count ? selection_kind_of(internal.S_get_select_type(source)) : SELECTION_NONE;
    space->accepted =
        !space->count || space->kind == SELECTION_ALL || internal.S_select_valid(source) > 0;
    space->bounded = false;
    return true;
}

bool private_space_read_bounds(struct space *space)
{
    return internal.S_get_select_bounds(space->source, space->low, space->high) >= 0;
}

bool private_space_limits(const struct space *space, extent_t *maximum)
{
    return internal.S_get_simple_extent_dims(space->source, NULL, maximum) >= 0;
}

/* Each step is taken only if what was read so far agrees with the accessors. */
bool private_space_slab(const struct space *space, struct span *slab)
{
    /* H5S_t, and the start of H5S_hyper_sel_t. */
    const struct {
        uint64_t sharing[5], kind, elements;
        unsigned ndims;
        const void *dimensions, *limits, *class;
        bool is_shifted;
        extent_t offset[H5S_MAX_RANK], count;
        const struct {
            int regularity;
            struct span given[H5S_MAX_RANK];
        } * hyperslab;
    } *own = (const void *)space->source; // NOLINT(performance-no-int-to-ptr)

    if (space->kind != SELECTION_HYPERSLAB || own->ndims != space->ndims ||
        own->count != space->count || own->hyperslab->regularity != KNOWN_TO_BE_REGULAR)
        return false;
    for (unsigned i = 0; i < space->ndims; i++) {
        slab[i] = own->hyperslab->given[i];
        slab[i].start += own->offset[i];
        if (slab[i].start != space->low[i] || span_last(&slab[i]) != space->high[i])
            return false;
    }
    return slab_elements(space->ndims, slab) == space->count;
}

bool private_space_is_null(const struct space *space)
{
    return internal.S_get_simple_extent_type(space->source) == H5S_NULL;
}

bool private_space_same_shape(const struct space *a, const struct space *b)
{
    return internal.S_select_shape_same(a->source, b->source) != 0;
}

/* A selection from a transfer list has not. */
static bool has_own_shape(const struct space *space)
{
    extent_t dimensions[MAX_DIMS];

    return space->source &&
           internal.S_get_simple_extent_dims(space->source, dimensions, NULL) ==
               (int)space->ndims &&
           memcmp(dimensions, space->dimensions, space->ndims * sizeof *dimensions) == 0;
}

bool private_space_runs(const struct space *space, runs_visitor *visit, void *context)
{
    /* Too large for a small thread's stack, and used only under the lock. */
    static uint64_t iterator[ITERATOR_BYTES / sizeof(uint64_t)];
    static hsize_t offsets[RUNS_AT_ONCE];
    static size_t lengths[RUNS_AT_ONCE];
    static bool is_in_use;
    size_t runs, elements;
    bool going = true;

    if (is_in_use || !space->count || !has_own_shape(space) ||
        internal.S_select_iter_init(iterator, space->source, 1, 0) < 0)
        return public_space_runs(space, visit, context);
    is_in_use = true;
    for (uint64_t done = 0;
         going && done < space->count &&
         internal.S_select_iter_get_seq_list(iterator, RUNS_AT_ONCE, SIZE_MAX, &runs, &elements,
                                             offsets, lengths) >= 0 &&
         runs;
         done += elements)
        going = visit(context, offsets, lengths, runs);
    internal.S_select_iter_release(iterator);
    is_in_use = false;
    return going;
}

hid_t private_space_copy(const struct space *space)
{
    h5();
    void *copy = internal.S_copy(space->source, false, true);
    return copy ? internal.I_register(H5I_DATASPACE, copy, true) : H5I_INVALID_HID;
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

    return read_property(access_list, "page_buffer_size", &size) && size;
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
