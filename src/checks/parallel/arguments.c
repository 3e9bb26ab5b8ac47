#include "checks/parallel/arguments.h"

#include "hdf5/datatype.h"
#include "hdf5/digest.h"
#include "runtime/call_names.h"

#include <inttypes.h>

static herr_t encode_list(hid_t list, void *buffer, size_t *size)
{
    return h5()->Pencode2(list, buffer, size, H5P_DEFAULT);
}

static uint64_t hash_encoded(herr_t (*encode)(hid_t, void *, size_t *), hid_t id)
{
    size_t size = 0;

    if (id <= 0 || encode(id, NULL, &size) < 0)
        return 0;
    void *bytes = calloc(1, size + 1);
    uint64_t hash = bytes && encode(id, bytes, &size) >= 0 ? hash_bytes(0, bytes, size) : 0;
    if (!bytes)
        out_of_memory();
    free(bytes);
    return hash;
}

struct copying {
    hid_t from, to;
};

static int copy_property(hid_t list, const char *name, void *context)
{
    const struct copying *copying = context;

    (void)list;
    /* describe_fill compares what these hold. */
    if (strcmp(name, "fill_value") != 0 && strcmp(name, "alloc_time_state") != 0)
        h5()->Pcopy_prop(copying->to, copying->from, name);
    return 0;
}

/* HDF5 encodes the properties that were set before those that were not, even if they were set to
 * their defaults. In a list in which all were set, the order is fixed. */
static uint64_t hash_in_order(hid_t list)
{
    /* A file's creation list is also a group's, so it comes first. */
    const hid_t classes[] = {
        *binding.P_CLS_FILE_CREATE_ID_g,    *binding.P_CLS_LINK_CREATE_ID_g,
        *binding.P_CLS_DATASET_CREATE_ID_g, *binding.P_CLS_ATTRIBUTE_CREATE_ID_g,
        *binding.P_CLS_GROUP_CREATE_ID_g,   *binding.P_CLS_DATATYPE_CREATE_ID_g,
        *binding.P_CLS_OBJECT_COPY_ID_g};
    static struct {
        uint64_t encoded, hash;
    } known[64];
    uint64_t encoded = hash_encoded(encode_list, list);
    size_t class = 0, slot = encoded % LENGTH(known);

    if (known[slot].encoded == encoded)
        return known[slot].hash;
    while (class < LENGTH(classes) && h5()->Pisa_class(list, classes[class]) <= 0)
        class ++;
    if (class == LENGTH(classes))
        return encoded;
    hid_t names = h5()->Pcreate(classes[class]);
    struct copying copying = {list, h5()->Pcreate(classes[class])};
    h5()->Piterate(names, NULL, copy_property, &copying);
    known[slot].encoded = encoded;
    known[slot].hash = hash_encoded(encode_list, copying.to);
    h5()->Pclose(copying.to);
    h5()->Pclose(names);
    return known[slot].hash;
}

/* Encoding a list costs as much as a small call, so HDF5's defaults are encoded once. */
static uint64_t hash_properties(hid_t list)
{
    const hid_t defaults[] = {*binding.P_LST_LINK_CREATE_ID_g, *binding.P_LST_DATASET_CREATE_ID_g,
                              *binding.P_LST_ATTRIBUTE_CREATE_ID_g,
                              *binding.P_LST_GROUP_CREATE_ID_g};
    static uint64_t hashes[LENGTH(defaults)];

    if (list <= 0)
        return 0;
    for (size_t i = 0; i < LENGTH(defaults); i++)
        if (list == defaults[i])
            return hashes[i] ? hashes[i] : (hashes[i] = hash_in_order(list));
    return hash_in_order(list);
}

/* Most objects have the type of one of the last few. */
static uint64_t describe_type(struct text *out, hid_t type)
{
    static struct described {
        uint64_t fingerprint, hash;
        struct text words;
    } known[16];
    uint64_t fingerprint = type_fingerprint(type);
    struct described *described = &known[fingerprint % LENGTH(known)];

    if (!fingerprint || described->fingerprint != fingerprint || described->words.failed ||
        !described->hash) {
        text_clear(&described->words);
        datatype_describe(&described->words, type);
        described->fingerprint = fingerprint;
        described->hash = hash_encoded(h5()->Tencode, type);
    }
    text_add(out, text_string(&described->words));
    out->failed |= described->words.failed;
    return described->hash;
}

static void describe_space(struct text *out, hid_t space_id)
{
    struct space space;
    extent_t limits[MAX_DIMS];

    if (!space_read(&space, space_of_id(space_id)))
        return;
    text_add(out, ", shape ");
    text_add(out, space_shape(&space).text);
    space_limits(&space, limits);
    if (memcmp(limits, space.dimensions, space.ndims * sizeof *limits) != 0)
        text_format(out, ", at most %s", words_shape(space.ndims, limits).text);
}

/* Reading a fill value of variable length would allocate memory, so that one is left out. */
static uint64_t describe_fill_value(struct text *out, const struct call *call)
{
    struct text preview = {0};
    uint64_t digest = 1;

    if (type_is_variable(call->type_id))
        return digest;
    void *value = calloc(1, h5()->Tget_size(call->type_id) + 1);
    if (!value)
        out_of_memory();
    else if (h5()->Pget_fill_value(call->creation, call->type_id, value) >= 0)
        digest = values_digest(call->type_id, value, 1, &preview);
    if (preview.length)
        text_format(out, ", fill value %s", preview.data);
    text_free(&preview);
    free(value);
    return digest;
}

static uint64_t describe_fill(struct text *out, const struct call *call, bool is_filtered)
{
    H5D_fill_value_t defined = H5D_FILL_VALUE_UNDEFINED;
    H5D_fill_time_t fill_time = H5D_FILL_TIME_IFSET;
    H5D_alloc_time_t allocation = H5D_ALLOC_TIME_EARLY;

    h5()->Pfill_value_defined(call->creation, &defined);
    h5()->Pget_fill_time(call->creation, &fill_time);
    /* Through MPI-IO, a dataset without filters is allocated early whatever the list says. */
    if (is_filtered)
        h5()->Pget_alloc_time(call->creation, &allocation);
    return hash_mix(hash_mix(hash_mix(0, (uint64_t)fill_time), (uint64_t)allocation),
                    defined == H5D_FILL_VALUE_USER_DEFINED ? describe_fill_value(out, call)
                                                           : (uint64_t)defined);
}

static uint64_t describe_storage(struct text *out, const struct call *call)
{
    extent_t chunk[MAX_DIMS];
    struct text filters = {0};
    H5D_layout_t layout = h5()->Pget_layout(call->creation);
    int ndims = layout == H5D_CHUNKED ? h5()->Pget_chunk(call->creation, MAX_DIMS, chunk) : 0;

    if (ndims > 0)
        text_format(out, ", chunks %s", words_shape((unsigned)ndims, chunk).text);
    else if (layout == H5D_COMPACT || layout == H5D_VIRTUAL)
        text_add(out, layout == H5D_COMPACT ? ", compact" : ", virtual");
    filters_describe(&filters, call->creation);
    if (filters.length)
        text_format(out, ", filters %s", filters.data);
    uint64_t fill = describe_fill(out, call, filters.length > 0);
    text_free(&filters);
    return fill;
}

/* Of the access properties, those that decide where things go in the file. */
static void describe_open(struct text *out, const struct call *call)
{
    hsize_t threshold = 1, alignment = 1;
    H5F_libver_t low = H5F_LIBVER_EARLIEST, high;

    if (call->operation == OPERATION_FILE_OPEN)
        text_add(out, call->number & FILE_FLAG_WRITE ? "read-write" : "read-only");
    else
        text_add(out, call->number & FILE_FLAG_EXCLUSIVE ? "exclusive" : "truncating");
    if (!(call->number & FILE_FLAG_WRITE))
        return;
    h5()->Pget_alignment(call->access, &threshold, &alignment);
    h5()->Pget_libver_bounds(call->access, &low, &high);
    if (alignment > 1)
        text_format(out, ", alignment %" PRIu64 " from %" PRIu64 " bytes", alignment, threshold);
    if (low != H5F_LIBVER_EARLIEST)
        text_format(out, ", format bound %d", (int)low);
}

static void describe_source(struct text *out, const struct call *call)
{
    struct handle *source = handle_of(call->source.object, call->source.type);

    text_add(out, call->operation == OPERATION_LINK_CREATE ? "to " : "from ");
    if (source)
        handle_join(out, source, call->source.path);
    else
        text_format(out, "%s%s%s, %s link", call->text ? call->text : "", call->text ? ":" : "",
                    call->source.path ? call->source.path : "?",
                    call->text ? "an external" : "a soft");
}

static void describe_extent(struct text *out, const struct call *call)
{
    struct space extent;

    if (space_read(&extent, dataset_space(call->at.object)))
        text_format(out, "shape %s", words_shape(extent.ndims, call->data).text);
}

uint64_t arguments_describe(struct text *out, const struct call *call)
{
    uint64_t details = hash_properties(call->link_creation);

    if (call->type_id) {
        details = hash_mix(details, describe_type(out, call->type_id));
        describe_space(out, call->space_id);
    }
    if (call->operation == OPERATION_DATASET_CREATE)
        details = hash_mix(details, describe_storage(out, call));
    else if (!call->at.object)
        describe_open(out, call);
    else if (call->operation == OPERATION_DATASET_RESIZE)
        describe_extent(out, call);
    else if (call->source.object || call->source.path)
        describe_source(out, call);
    else if (call->text)
        text_format(out, "to \"%s\"", call->text);
    else if (call->number)
        text_format(out, "%" PRId64, call->number);
    return hash_mix(details, hash_properties(call->creation));
}

bool arguments_use_stand_in(const struct call *call)
{
    if (!call->source.object)
        return false;
    struct handle *source = handle_of(call->source.object, call->source.type);
    return source && !handle_has_path(source, call->source.path);
}
