#include "runtime/datasets.h"

#include "hdf5/datatype.h"
#include "hdf5/guard.h"
#include "process/console.h"
#include "runtime/dataset_line.h"
#include "runtime/dataset_table.h"

enum {
    DATASETS_IN_FULL = 100 /* the record has short lines for the rest */
};

static struct dataset spare;
static uint64_t doubts, dataset_count;

static uint64_t key_of(const struct file *file, const char *name)
{
    return hash_string(file->entry.key, name);
}

void *dataset_fill_value(void *object, hid_t type)
{
    if (type_is_variable(dataset_type(object)) || type_is_variable(type) ||
        h5()->Tdetect_class(dataset_type(object), H5T_REFERENCE) != 0)
        return NULL;
    void *value = calloc(1, h5()->Tget_size(type) + 1);
    H5D_fill_value_t kind = H5D_FILL_VALUE_UNDEFINED;
    h5()->Pfill_value_defined(dataset_creation_list(object), &kind);
    /* Only a copy of the list, with all its mappings, has a fill value ready for use. */
    if (value && kind != H5D_FILL_VALUE_DEFAULT &&
        h5()->Pget_fill_value(public_dataset_creation_list(object), type, value) < 0) {
        free(value);
        value = NULL;
    }
    return value;
}

bool list_never_fills(hid_t creation_list)
{
    H5D_fill_time_t time;

    return h5()->Pget_fill_time(creation_list, &time) >= 0 && time == H5D_FILL_TIME_NEVER;
}

hid_t dataset_access_list(void *object)
{
    H5VL_dataset_get_args_t get = {H5VL_DATASET_GET_DAPL, .args.get_dapl = {H5I_INVALID_HID}};

    ask_native()->dataset_cls.get(object, &get, DEFAULT_TRANSFER, NULL);
    return guard_lend(get.args.get_dapl.dapl_id);
}

static void read_chunk_shape(struct dataset *dataset, hid_t dcpl)
{
    extent_t chunk[MAX_DIMS];
    int ndims = h5()->Pget_chunk(dcpl, MAX_DIMS, chunk);

    if (ndims > 0 && (dataset->chunk = allocation_noted(calloc(ndims + 1U, sizeof *chunk))))
        memcpy(dataset->chunk, chunk, (size_t)ndims * sizeof *chunk);
}

static void read_storage(struct dataset *dataset, void *object, struct text *filters)
{
    hid_t dcpl = dataset_creation_list(object);

    dataset->layout = h5()->Pget_layout(dcpl);
    dataset->hides_extent = dataset->layout == H5D_VIRTUAL && dataset_hides_extent(dcpl);
    dataset->never_filled = list_never_fills(dcpl);
    filters_describe(filters, dcpl);
    if (dataset->layout == H5D_CHUNKED)
        read_chunk_shape(dataset, dcpl);
}

static void describe(struct dataset *dataset, const struct handle *handle)
{
    void *object = handle->object;
    struct text filters = {0};
    struct space extent;

    free(dataset->chunk);
    dataset->chunk = NULL;
    dataset->hides_extent = false;
    dataset->generation = record_generation;
    if (!dataset_is_plain(object, &dataset->layout, &dataset->never_filled))
        read_storage(dataset, object, &filters);
    dataset->filtered = filters.length > 0;
    dataset->hides_extent = dataset->hides_extent || !space_read(&extent, dataset_space(object));
    if (!dataset->hides_extent) {
        dataset->element_size = type_size(dataset_type(object));
        if (record_is_open() && dataset != &spare)
            dataset_line_write(dataset, handle, &extent, text_string(&filters));
    }
    text_free(&filters);
}

static struct dataset *add_dataset(struct handle *handle, uint64_t key, const char *name)
{
    struct dataset *dataset = NULL;

    if (dataset_count >= settings.max_datasets)
        record_shortfall("the program uses more datasets than max_datasets", 0);
    else if (!handle_is_spare(handle))
        dataset = dataset_table_add(key, handle->file->file, name);
    if (dataset) {
        dataset->is_brief = ++dataset_count > DATASETS_IN_FULL;
    } else {
        out_of_memory();
        dataset = &spare;
        free(spare.name);
        spare.name = string_copy(name);
        spare.file = handle->file->file;
        spare.incarnation = 0;
    }
    dataset->id = next_record_id();
    return dataset;
}

static uint64_t object_of(const struct handle *handle)
{
    return hash_mix(hash_mix(0, handle->file->entry.key), handle->address);
}

/* The entry for the handle's present name, and its key whether or not there is one. */
static struct dataset *look_up(const struct handle *handle, const char *name, uint64_t *key)
{
    for (*key = key_of(handle->file->file, name);; ++*key) {
        struct dataset *dataset = dataset_table_find(*key, handle->file->file, name);
        if (!dataset || !dataset->handles || dataset->object == object_of(handle))
            return dataset;
    }
}

struct dataset *dataset_find(struct handle *handle)
{
    uint64_t key;

    return handle->dataset ? handle->dataset : look_up(handle, handle_name(handle), &key);
}

ASIDE static struct dataset *attach_dataset(struct handle *handle)
{
    const char *name = handle_name(handle);
    uint64_t key;

    struct dataset *dataset = look_up(handle, name, &key);
    if (!dataset)
        dataset = add_dataset(handle, key, name);
    /* An object keeps its address for as long as it is open. */
    uint64_t incarnation =
        dataset->handles ? dataset->incarnation : hash_mix(object_of(handle), doubts);
    if (dataset->incarnation != incarnation || dataset->generation != record_generation)
        describe(dataset, handle);
    dataset->object = object_of(handle);
    dataset->incarnation = incarnation;
    handle_use_dataset(handle, dataset == &spare ? NULL : dataset);
    return dataset;
}

struct dataset *dataset_of(struct handle *handle)
{
    if (RARELY(!handle->dataset || handle->dataset->generation != record_generation ||
               handle->renames != objects_renamed))
        return attach_dataset(handle);
    return handle->dataset;
}

bool dataset_is_spare(const struct dataset *dataset)
{
    return dataset == &spare;
}

STRAIGHT ASIDE void dataset_resized(struct handle *handle)
{
    struct space extent;

    if (!record_is_open() || !dataset_find(handle) || dataset_of(handle) == &spare)
        return;
    if (handle->dataset->has_shape)
        describe(handle->dataset, handle);
    else if (!handle->dataset->hides_extent && space_read(&extent, dataset_space(handle->object)))
        dataset_line_resize(handle->dataset, &extent);
}

static void rename_dataset(struct dataset *dataset, const char *name)
{
    char *copy = string_copy(name);

    if (!copy)
        return;
    free(dataset->name);
    dataset->name = copy;
    dataset_table_rekey(dataset, key_of(dataset->file, name));
}

void object_named(struct handle *handle, const char *name)
{
    if (record_is_open()) {
        struct text *line = record_line("named");
        line_string(line, "file", handle->file->file->name);
        line_string(line, "label", handle->label);
        line_string(line, "name", name);
        record_commit(0);
    }
    if (handle->dataset)
        rename_dataset(handle->dataset, name);
    free(handle->label);
    handle->label = string_copy(name);
}

void datasets_doubt(void)
{
    doubts++;
}
