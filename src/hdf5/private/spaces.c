/* Questions about dataspaces and their selections. */
#include "hdf5/private/internals.h"

#include <string.h>

enum {
    ITERATOR_BYTES = 8 << 10, /* more than twice an H5S_sel_iter_t */
    KNOWN_TO_BE_REGULAR = 2
};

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
