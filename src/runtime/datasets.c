#include "runtime/datasets.h"

#include "hdf5/datatype.h"
#include "hdf5/guard.h"
#include "process/console.h"

static struct entry *datasets;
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

static void read_chunk_shape(struct dataset *dataset, hid_t dcpl, unsigned ndims)
{
    free(dataset->chunk);
    dataset->chunk = NULL;
    if (dataset->layout != H5D_CHUNKED ||
        !(dataset->chunk = allocation_noted(calloc(ndims + 1, sizeof(extent_t)))))
        return;
    if (h5()->Pget_chunk(dcpl, (int)ndims, dataset->chunk) != (int)ndims) {
        free(dataset->chunk);
        dataset->chunk = NULL;
    }
}

static void record_description(struct dataset *dataset, const struct space *extent,
                               const char *type, const char *filters, bool is_shared)
{
    static const char *const layouts[] = {"compact", "contiguous", "chunked", "virtual"};
    extent_t limits[MAX_DIMS];
    uint32_t file = file_recorded(dataset->file);
    struct text *line = record_line("dataset");

    space_limits(extent, limits);
    line_number(line, "file", file);
    line_string(line, "name", dataset->name);
    line_string(line, "type", type);
    line_number(line, "element", dataset->element_size);
    line_string(line, "layout",
                (size_t)dataset->layout < LENGTH(layouts) ? layouts[dataset->layout] : NULL);
    line_string(line, "filters", filters[0] ? filters : NULL);
    line_numbers(line, "limits", limits, extent->ndims);
    if (is_shared)
        line_number(line, "shared", 1);
    if (dataset->chunk)
        line_numbers(line, "chunk", dataset->chunk, extent->ndims);
    if (!extent->ndims && !space_elements(extent))
        line_number(line, "null", 1);

    uint64_t description = hash_bytes(record_generation, line->data, line->length);
    if (description == dataset->description)
        return;
    dataset->description = description;
    line_number(line, "id", dataset->id);
    dataset->dimensions =
        record_commit(line_counters(line, "dimensions", extent->dimensions, extent->ndims));
}

static void record_dimensions(const struct dataset *dataset, const struct space *extent)
{
    for (unsigned i = 0; dataset->generation == record_generation && i < extent->ndims; i++)
        record_count(dataset->dimensions, i, extent->dimensions[i]);
}

static void describe(struct dataset *dataset, const struct handle *handle)
{
    void *object = handle->object;
    struct text type = {0}, filters = {0};
    struct space extent;

    hid_t dcpl = dataset_creation_list(object);
    dataset->layout = h5()->Pget_layout(dcpl);
    dataset->generation = record_generation;
    dataset->hides_extent = (dataset->layout == H5D_VIRTUAL && dataset_hides_extent(dcpl)) ||
                            !space_read(&extent, dataset_space(object));
    if (dataset->hides_extent)
        return;
    dataset->element_size = type_size(dataset_type(object));
    read_chunk_shape(dataset, dcpl, extent.ndims);
    filters_describe(&filters, dcpl);
    dataset->filtered = filters.length > 0;
    dataset->never_filled = list_never_fills(dcpl);
    if (record_is_open() && dataset != &spare) {
        datatype_describe(&type, dataset_type(object));
        record_description(dataset, &extent, text_string(&type), text_string(&filters),
                           handle->file->rank_count > 1);
        record_dimensions(dataset, &extent);
    }

    text_free(&filters);
    text_free(&type);
}

static struct dataset *add_dataset(struct handle *handle, uint64_t key, const char *name)
{
    char *copy = string_copy(name);
    struct dataset *dataset = NULL;

    if (dataset_count >= settings.max_datasets)
        record_shortfall("the program uses more datasets than max_datasets", 0);
    else if (copy && !handle_is_spare(handle))
        dataset = table_add(&datasets, key, sizeof *dataset);
    if (dataset) {
        dataset_count++;
    } else {
        out_of_memory();
        dataset = &spare;
        free(spare.name);
        spare.incarnation = 0;
    }
    dataset->name = copy;
    dataset->file = handle->file->file;
    dataset->id = next_record_id();
    return dataset;
}

static uint64_t object_of(const struct handle *handle)
{
    return hash_mix(hash_mix(0, handle->file->entry.key), handle->address);
}

/* The entry for the handle's present name, and its key whether or not there is one. */
static struct dataset *look_up(struct handle *handle, uint64_t *key)
{
    for (*key = key_of(handle->file->file, handle_name(handle));; ++*key) {
        struct dataset *dataset = table_find(datasets, *key);
        if (!dataset || !dataset->handles || dataset->object == object_of(handle))
            return dataset;
    }
}

struct dataset *dataset_find(struct handle *handle)
{
    uint64_t key;

    return handle->dataset ? handle->dataset : look_up(handle, &key);
}

ASIDE static struct dataset *attach_dataset(struct handle *handle)
{
    uint64_t key;

    struct dataset *dataset = look_up(handle, &key);
    if (!dataset)
        dataset = add_dataset(handle, key, handle_name(handle));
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

void dataset_resized(struct handle *handle)
{
    struct space extent;

    if (record_is_open() && dataset_find(handle) && dataset_of(handle) && handle->dataset &&
        !handle->dataset->hides_extent && space_read(&extent, dataset_space(handle->object)))
        record_dimensions(handle->dataset, &extent);
}

static void rename_dataset(struct dataset *dataset, const char *name)
{
    uint64_t key = key_of(dataset->file, name);
    struct dataset *earlier = table_find(datasets, key);
    char *copy = string_copy(name);

    if (!copy)
        return;
    free(dataset->name);
    dataset->name = copy;
    /* A handle may still point to the earlier one, so it only loses its key. */
    if (earlier)
        table_rekey(&datasets, earlier, hash_mix(key, earlier->id));
    table_rekey(&datasets, dataset, key);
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
