/* The names of open objects, also of those that HDF5 has none for. */
#include "runtime/objects.h"

#include "base/clock.h"
#include "hdf5/guard.h"
#include "runtime/datasets.h"

#include <inttypes.h>
#include <limits.h>

/* Finding a name by address walks the whole file, so a process spends only this long on it. */
#define NAME_SEARCH_BUDGET (100 * MILLISECOND)

struct label {
    struct entry entry;
    char *name;
};

static void free_label(void *label)
{
    free(((struct label *)label)->name);
}

void open_file_free_labels(void *open_file)
{
    table_free(&((struct open_file *)open_file)->labels, free_label);
}

/* With collective metadata reads, a search on one rank alone would hang the job. In a file that is
 * being written, it would push metadata out of HDF5's cache and so change where they are stored. */
static bool search_name(const struct handle *handle, struct text *name)
{
    static uint64_t spent;
    char found[PATH_MAX] = "";
    size_t length = 0;
    H5VL_loc_params_t self = {.obj_type = handle->type, .type = H5VL_OBJECT_BY_SELF};
    H5VL_object_get_args_t get = {H5VL_OBJECT_GET_NAME,
                                  .args.get_name = {sizeof found, found, &length}};
    struct guard guard;
    uint64_t start = clock_steady();

    if (spent > NAME_SEARCH_BUDGET || handle->file->writable ||
        (handle->file->uses_mpi && handle->file->rank_count != 1))
        return false;
    guard_enter(&guard);
    native->object_cls.get(handle->object, &self, &get, DEFAULT_TRANSFER, NULL);
    guard_leave(&guard);
    spent += clock_steady() - start;
    text_add(name, found);
    return length > 0;
}

static const char *name_by_address(struct handle *handle, haddr_t address)
{
    struct label *label = table_get(&handle->file->labels, address, sizeof *label);
    struct text name = {0};

    if (label && !label->name) {
        if (!search_name(handle, &name))
            text_format(&name, ADDRESS_LABEL_START "%" PRIu64 ")", (uint64_t)address);
        label->name = text_take(&name);
    }
    return label ? label->name : NULL;
}

/* HDF5 drops the name of an open object when its link is deleted. */
static void label_after_dataset(struct handle *handle)
{
    struct text label = {0};
    const char *name = handle->dataset->name;
    bool is_deleted = handle->object && handle->had_name;

    text_format(&label, "%s%s", name ? name : "", is_deleted ? " (deleted)" : "");
    handle->label = text_take(&label);
}

const char *handle_name(struct handle *handle)
{
    struct place place = {0};

    if (handle->object && peek_place(handle->object, handle->type, &place) && place.name) {
        handle->had_name = true;
        return place.name;
    }
    if (!handle->label && handle->dataset)
        label_after_dataset(handle);
    const char *name = handle->label;
    if (!name && place.file)
        name = name_by_address(handle, place.address);
    return name ? name : "(unnamed)";
}

void handle_join(struct text *out, struct handle *handle, const char *path)
{
    const char *base = path && path[0] == '/' ? "" : handle_name(handle);

    text_add(out, base);
    if (!path || strcmp(path, ".") == 0)
        return;
    if (base[0] && !string_ends(base, "/"))
        text_add(out, "/");
    text_add(out, path);
}

void label_next_anonymous(struct text *out, const struct file *file, H5I_type_t type)
{
    text_format(out, LABEL_START "%s %" PRIu32 ")", object_kind(type), file->unnamed + 1);
}

void handle_label_anonymous(struct handle *handle)
{
    struct text label = {0};

    label_next_anonymous(&label, handle->file->file, handle->type);
    handle->file->file->unnamed++;
    handle->label = text_take(&label);
}

void handle_file_folder(struct text *out, const struct handle *handle)
{
    struct place place;
    struct file_facts facts = {0};

    if (handle->object && peek_place(handle->object, handle->type, &place))
        peek_file(place.file, &facts);
    text_add(out, facts.folder ? facts.folder : "./");
}

void handle_file_path(struct text *out, const struct handle *handle)
{
    handle_file_folder(out, handle);
    text_add(out, path_base(handle->file->file->name));
}
