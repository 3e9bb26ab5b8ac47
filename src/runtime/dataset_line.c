#include "runtime/dataset_line.h"

#include "base/pool.h"
#include "hdf5/datatype.h"

/* Wording a type takes many calls of HDF5, so each is worded once. */
struct type_words {
    uint64_t digest, hash;
    char words[];
};

/* What a `next` line need not repeat. */
struct shared_keys {
    uint32_t generation, id, file;
    H5D_layout_t layout;
    uint64_t type, element;
};

static struct pool types;
static struct shared_keys latest;

/* NULL if memory ran out. */
static const struct type_words *type_words_of(void *object)
{
    uint64_t digest = dataset_type_digest(object);
    struct type_words *type = digest ? pool_find(&types, digest) : NULL;
    struct text words = {0};

    if (type)
        return type;
    datatype_describe(&words, dataset_type(object));
    uint64_t hash = hash_string(0, text_string(&words)), key = digest ? digest : hash;
    if (!words.failed && !(type = pool_find(&types, key)) &&
        (type = pool_add(&types, key, sizeof *type + words.length + 1))) {
        type->hash = hash;
        memcpy(type->words, text_string(&words), words.length);
    }
    text_free(&words);
    return type;
}

static struct text *begin_line(const struct dataset *dataset, const struct shared_keys *keys,
                               const char *type, bool is_brief)
{
    static const char *const layouts[] = {"compact", "contiguous", "chunked", "virtual"};
    struct text *line = is_brief ? record_brief_line("next") : record_line("dataset");

    if (!is_brief || keys->file != latest.file)
        line_number(line, "file", keys->file);
    line_string(line, "name", dataset->name);
    if (!is_brief || keys->type != latest.type)
        line_string(line, "type", type);
    if (!is_brief || keys->element != latest.element)
        line_number(line, "element", keys->element);
    if (!is_brief || keys->layout != latest.layout)
        line_string(line, "layout",
                    (size_t)keys->layout < LENGTH(layouts) ? layouts[keys->layout] : NULL);
    return line;
}

void dataset_line_write(struct dataset *dataset, const struct handle *handle,
                        const struct space *extent, const char *filters)
{
    const struct type_words *type = type_words_of(handle->object);
    struct shared_keys keys = {
        record_generation, dataset->id,           file_recorded(dataset->file),
        dataset->layout,   type ? type->hash : 0, dataset->element_size};
    bool is_shared = handle->file->rank_count > 1;
    bool is_null = !extent->ndims && !space_elements(extent);
    size_t size = extent->ndims * sizeof(extent_t);
    extent_t limits[MAX_DIMS];

    space_limits(extent, limits);
    bool is_at_limits = memcmp(limits, extent->dimensions, size) == 0;
    uint64_t description = hash_quickly(dataset->entry.key, &keys, sizeof keys);
    description = hash_quickly(hash_fold(description, is_shared * 2U + is_null), limits, size);
    if (dataset->layout == H5D_CHUNKED)
        description = hash_bytes(hash_string(description, filters), dataset->chunk,
                                 dataset->chunk ? size : 0);
    if (description == dataset->description && (is_at_limits || !dataset->has_shape)) {
        dataset_line_resize(dataset, extent);
        return;
    }
    bool is_brief = dataset->is_brief && latest.generation == record_generation;
    struct text *line = begin_line(dataset, &keys, type ? type->words : "", is_brief);
    dataset->description = description;
    dataset->has_shape = is_brief && is_at_limits;
    line_string(line, "filters", filters[0] ? filters : NULL);
    line_numbers(line, dataset->has_shape ? "shape" : "limits", limits, extent->ndims);
    if (is_shared)
        line_number(line, "shared", 1);
    if (dataset->chunk)
        line_numbers(line, "chunk", dataset->chunk, extent->ndims);
    if (is_null)
        line_number(line, "null", 1);
    line_number(line, "id", dataset->id);
    dataset->dimensions = record_commit(
        dataset->has_shape ? 0
                           : line_counters(line, "dimensions", extent->dimensions, extent->ndims));
    if (dataset->dimensions)
        latest = keys;
    if (dataset->has_shape)
        dataset->dimensions = 0;
}

void dataset_line_resize(const struct dataset *dataset, const struct space *extent)
{
    for (unsigned i = 0; dataset->generation == record_generation && i < extent->ndims; i++)
        record_count(dataset->dimensions, i, extent->dimensions[i]);
}

bool dataset_line_is_latest(const struct dataset *dataset)
{
    return latest.id == dataset->id && latest.generation == record_generation;
}
