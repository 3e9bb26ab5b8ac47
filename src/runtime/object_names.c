#include "runtime/object_names.h"

#include "base/clock.h"

#include <inttypes.h>
#include <limits.h>

/* Finding a name by address walks the whole file, so a process spends only this long on it. */
#define NAME_SEARCH_BUDGET (100 * MILLISECOND)

static bool ask_name(const struct handle *handle, struct text *name)
{
    static char found[PATH_MAX];
    size_t length = 0;
    H5VL_loc_params_t self = {.obj_type = handle->type, .type = H5VL_OBJECT_BY_SELF};
    H5VL_object_get_args_t get = {H5VL_OBJECT_GET_NAME,
                                  .args.get_name = {sizeof found, found, &length}};

    ask_native()->object_cls.get(handle->object, &self, &get, DEFAULT_TRANSFER, NULL);
    text_add(name, length ? found : "");
    return length > 0;
}

void handle_keep_name(struct handle *handle)
{
    struct text name = {0};

    if (ask_name(handle, &name))
        handle->label = text_take(&name);
}

/* With collective metadata reads, a search on one rank alone would hang the job. In a file that is
 * being written, it would push metadata out of HDF5's cache and so change where they are stored. */
static bool search_name(const struct handle *handle, struct text *name)
{
    static uint64_t spent;
    uint64_t start = clock_steady();

    if (spent > NAME_SEARCH_BUDGET || handle->file->writable ||
        (handle->file->uses_mpi && handle->file->rank_count != 1))
        return false;
    bool is_found = ask_name(handle, name);
    spent += clock_steady() - start;
    return is_found;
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
    const char *name = handle->object ? object_name(handle->object, handle->type) : NULL;

    if (name) {
        handle->had_name = true;
        return name;
    }
    if (!handle->label && handle->dataset)
        label_after_dataset(handle);
    name =
        handle->label || !handle->object ? handle->label : name_by_address(handle, handle->address);
    return name ? name : "(unnamed)";
}

bool handle_has_path(struct handle *handle, const char *path)
{
    return (path && path[0] == '/') || handle_name(handle)[0] == '/';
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
