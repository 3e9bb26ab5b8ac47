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

/* This converts the fill value. One of variable length is read from the file, into memory from the
 * allocator of whichever transfer is under way. */
static hid_t copy_creation_list(void *object)
{
    H5VL_dataset_get_args_t get = {H5VL_DATASET_GET_DCPL, .args.get_dcpl = {H5I_INVALID_HID}};

    native->dataset_cls.get(object, &get, DEFAULT_TRANSFER, NULL);
    return get.args.get_dcpl.dcpl_id;
}

hid_t dataset_creation_list(void *object)
{
    hid_t own = peek_creation_list(object);

    return own >= 0 && h5.Iinc_ref(own) >= 0 ? own : copy_creation_list(object);
}

void *dataset_fill_value(void *object, hid_t type)
{
    if (peek_has_variable_length(dataset_type(object)) || peek_has_variable_length(type) ||
        h5.Tdetect_class(dataset_type(object), H5T_REFERENCE) != 0)
        return NULL;
    void *value = calloc(1, h5.Tget_size(type) + 1);
    hid_t dcpl = copy_creation_list(object);
    if (value && h5.Pget_fill_value(dcpl, type, value) < 0) {
        free(value);
        value = NULL;
    }
    h5.Pclose(dcpl);
    return value;
}

hid_t dataset_access_list(void *object)
{
    H5VL_dataset_get_args_t get = {H5VL_DATASET_GET_DAPL, .args.get_dapl = {H5I_INVALID_HID}};

    native->dataset_cls.get(object, &get, DEFAULT_TRANSFER, NULL);
    return get.args.get_dapl.dapl_id;
}

hid_t dataset_type(void *object)
{
    return peek_stored(object)->type_id;
}

static void read_chunk_shape(struct dataset *dataset, hid_t dcpl, unsigned ndims)
{
    free(dataset->chunk);
    dataset->chunk = NULL;
    if (dataset->layout != H5D_CHUNKED ||
        !(dataset->chunk = allocation_noted(calloc(ndims + 1, sizeof(extent_t)))))
        return;
    if (h5.Pget_chunk(dcpl, (int)ndims, dataset->chunk) != (int)ndims) {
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
    struct guard guard;

    space_read(&extent, peek_stored(object)->space);
    guard_enter(&guard);
    hid_t own = peek_creation_list(object), dcpl = own >= 0 ? own : copy_creation_list(object);
    dataset->layout = h5.Pget_layout(dcpl);
    dataset->element_size = h5.Tget_size(dataset_type(object));
    read_chunk_shape(dataset, dcpl, extent.ndims);
    filters_describe(&filters, dcpl);
    dataset->filtered = filters.length > 0;
    dataset->generation = record_generation;
    if (record_is_open() && dataset != &spare) {
        datatype_describe(&type, dataset_type(object));
        record_description(dataset, &extent, text_string(&type), text_string(&filters),
                           handle->file->rank_count > 1);
        record_dimensions(dataset, &extent);
    }

    if (own < 0)
        h5.Pclose(dcpl);
    guard_leave(&guard);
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

static bool can_check(void *object)
{
    static bool told;
    bool fits = peek_layout_fits(object);

    if (!fits && !told)
        console_say("%s keeps datasets in a form that this h5san does not know; transfers are not "
                    "being checked or recorded",
                    library_path());
    if (!fits)
        record_mark(STATE_PARTIAL, 0);
    told |= !fits;
    return fits;
}

static uint64_t object_of(const struct handle *handle)
{
    return hash_mix(hash_mix(0, handle->file->entry.key), peek_dataset_address(handle->object));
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

    if (!can_check(handle->object))
        return NULL;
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
        space_read(&extent, peek_stored(handle->object)->space))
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
