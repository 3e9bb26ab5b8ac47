/* The steps that create, open and resize datasets, and those on attributes. */
#include "sequence.h"

static const char *const layout_names[] = {"compact", "contiguous", "chunked"};

/* Returns a word for what it chose. */
static const char *choose_filters(hid_t dcpl, const struct type *type)
{
    if (ONE_IN(2))
        return "";
    if (type->kind != VARIABLE_STRING && ONE_IN(3)) {
        H5Pset_shuffle(dcpl);
        H5Pset_fletcher32(dcpl);
        return ", checksummed";
    }
    H5Pset_deflate(dcpl, 1);
    return ", deflated";
}

static const char *choose_fill_value(hid_t dcpl, const struct type *type)
{
    static const char *const names[] = {", small fill", ", large fill", ", NaN fill"};
    _Alignas(char *) char fill[LARGEST_ELEMENT];

    if (ONE_IN(2))
        return "";
    enum values values = make_values(type, fill, 1);
    H5Pset_fill_value(dcpl, type->id, fill);
    return names[values];
}

/* Anonymous if `path` is NULL. */
static void create_at(const struct slot *at, const char *path)
{
    struct slot *dataset = any_dataset_slot();
    const struct type *type = any_type();
    H5D_layout_t layout = ONE_IN(4) ? H5D_CHUNKED : below(3);
    int ndims = layout != H5D_CHUNKED && ONE_IN(10) ? 0 : 1 + (int)below(MAX_NDIMS);
    hsize_t shape[MAX_NDIMS] = {0}, limits[MAX_NDIMS], chunk[MAX_NDIMS];
    hid_t dcpl = timeless(H5P_DATASET_CREATE);
    const char *filters = "";

    for (int i = 0; i < ndims; i++) {
        shape[i] = 1 + below(5);
        chunk[i] = 1 + below(shape[i]);
        limits[i] = layout == H5D_CHUNKED && !ONE_IN(3) ? H5S_UNLIMITED : shape[i];
    }
    H5Pset_layout(dcpl, layout);
    if (layout == H5D_CHUNKED) {
        H5Pset_chunk(dcpl, ndims, chunk);
        filters = choose_filters(dcpl, type);
    }
    /* Otherwise a dataset shows what lay at its address before, which may be no valid string. */
    H5Pset_fill_time(dcpl, H5D_FILL_TIME_ALLOC);
    const char *fill = choose_fill_value(dcpl, type);
    hid_t space = H5Screate_simple(ndims, shape, limits);
    call_begin(path ? "H5Dcreate2" : "H5Dcreate_anon", "%s = %s, %s, %s, %d-D %dx%dx%d, %s%s%s",
               dataset->name, at->name, path ? path : "-", type->name, ndims, (int)shape[0],
               (int)shape[1], (int)shape[2], layout_names[layout], filters, fill);
    keep(dataset,
         call_end(path ? H5Dcreate2(at->id, path, type->id, space, H5P_DEFAULT, dcpl, H5P_DEFAULT)
                       : H5Dcreate_anon(at->id, type->id, space, dcpl, H5P_DEFAULT)));
    if (path)
        note_used_path(path);
    CLOSE(space, dcpl);
}

void step_create_dataset(void)
{
    struct slot *at = any_location();

    if (at)
        create_at(at, ONE_IN(4) ? NULL : any_path());
}

/* Gives a new dataset the name of one that may still be open. */
void step_replace_dataset(void)
{
    struct slot *at = any_location();
    const char *path = used_path();

    if (!at)
        return;
    CALL(H5Ldelete(at->id, path, H5P_DEFAULT), "%s, %s", at->name, path);
    create_at(at, path);
}

/* No other step gives out this name, since HDF5 crashes on a virtual dataset that is its own source
 * or whose source has another number of dimensions. */
void step_create_source(void)
{
    struct slot *file = any_file(), *dataset = any_dataset_slot();

    if (!file)
        return;
    hid_t dcpl = timeless(H5P_DATASET_CREATE);
    hid_t space = H5Screate_simple(1, SIZES(4), SIZES(H5S_UNLIMITED));
    H5Pset_chunk(dcpl, 1, SIZES(2));
    keep(dataset,
         CALL(H5Dcreate2(file->id, "/source", H5T_STD_I32LE, space, H5P_DEFAULT, dcpl, H5P_DEFAULT),
              "%s = %s, /source", dataset->name, file->name));
    CLOSE(space, dcpl);
}

void step_create_virtual(void)
{
    struct slot *at = any_location(), *dataset = any_dataset_slot();
    const char *path = any_path(), *file = ONE_IN(2) ? "." : any_file_name();
    const struct type *type = any_number_type();
    hsize_t length = ONE_IN(2) ? H5S_UNLIMITED : 4;

    if (!at)
        return;
    hid_t dcpl = timeless(H5P_DATASET_CREATE), space = H5Screate_simple(1, SIZES(4), &length);
    const char *fill = choose_fill_value(dcpl, type);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, SIZES(0), NULL, SIZES(1), &length);
    REQUIRE(H5Pset_virtual(dcpl, space, file, "/source", space) >= 0);
    keep(dataset, CALL(H5Dcreate2(at->id, path, type->id, space, H5P_DEFAULT, dcpl, H5P_DEFAULT),
                       "%s = %s, %s, %s, %s virtual from %s%s", dataset->name, at->name, path,
                       type->name, length == 4 ? "fixed" : "unlimited", file, fill));
    CLOSE(space, dcpl);
}

void step_open_dataset(void)
{
    struct slot *at = any_location(), *dataset = any_dataset_slot(), *old = any_dataset();
    const char *path = ONE_IN(8) ? "/source" : used_path();

    if (old && ONE_IN(4)) {
        keep(dataset,
             CALL(H5Oopen(old->id, ".", H5P_DEFAULT), "%s = %s, .", dataset->name, old->name));
        return;
    }
    if (!at)
        return;
    hid_t id =
        CALL(H5Dopen2(at->id, path, H5P_DEFAULT), "%s = %s, %s", dataset->name, at->name, path);
    /* HDF5 reads strings through the file id that first opened them, even after freeing it. */
    if (id >= 0 && type_of(H5Dget_type(id))->kind == VARIABLE_STRING && is_held(id))
        CALL(H5Dclose(id), "the new id");
    else
        keep(dataset, id);
}

void step_set_extent(void)
{
    struct slot *dataset = any_dataset();
    hsize_t shape[MAX_NDIMS];

    for (int i = 0; i < MAX_NDIMS; i++)
        shape[i] = below(7);
    if (dataset)
        CALL(H5Dset_extent(dataset->id, shape), "%s, %dx%dx%d", dataset->name, (int)shape[0],
             (int)shape[1], (int)shape[2]);
}

static void use_attribute(hid_t attribute, hid_t space, size_t count)
{
    const struct type *stored = type_of(H5Aget_type(attribute));
    const struct type *type = ONE_IN(10) ? any_type() : type_like(stored);
    _Alignas(char *) char written[3 * LARGEST_ELEMENT], read[sizeof written] = {0};
    enum values values = make_values(type, written, count);
    bool was_trapping = trapping;

    trapping &= !(values == NANS && compares_floats(type, stored));
    CALL(H5Awrite(attribute, type->id, written), "%s, values %d", type->name, values);
    expect_loss(loss_in_write(type, stored, values));
    type = type_like(stored);
    trapping = was_trapping && !compares_floats(stored, type);
    CALL(H5Aread(attribute, type->id, read), "%s", type->name);
    expect_loss(loss_in_read(type, stored));
    trace_values(type, read, count);
    H5Treclaim(type->id, space, H5P_DEFAULT, read);
    trapping = was_trapping;
}

void step_attribute(void)
{
    struct slot *owner = ONE_IN(2) ? any_dataset() : any_location();
    const char *name = ONE_IN(2) ? "p" : "q";
    const struct type *type = any_type();
    unsigned kind = below(6);

    if (!owner)
        return;
    if (kind == 0) {
        CALL(H5Adelete(owner->id, name), "%s, %s", owner->name, name);
        return;
    }
    size_t count = *name == 'p' ? 1 : 3;
    hid_t space = count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, SIZES(count), NULL);
    hid_t attribute =
        kind == 1 ? CALL(H5Aopen(owner->id, name, H5P_DEFAULT), "%s, %s", owner->name, name)
                  : CALL(H5Acreate2(owner->id, name, type->id, space, H5P_DEFAULT, H5P_DEFAULT),
                         "%s, %s, %s", owner->name, name, type->name);
    if (attribute >= 0) {
        use_attribute(attribute, space, count);
        CALL(H5Aclose(attribute), "%s", name);
    }
    CLOSE(space);
}
