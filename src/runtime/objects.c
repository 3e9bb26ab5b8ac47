#include "runtime/objects.h"

#include "hdf5/space.h"
#include "process/console.h"
#include "process/mpi.h"
#include "process/siblings.h"

#include <limits.h>
#include <unistd.h>

enum {
    UNUSED_HANDLES = 4
};

uint64_t objects_renamed;
bool has_mounted;

static struct entry *files, *spellings, *open_files, *handles;
static struct handle *last_found; /* among `handles`, or NULL */
static uint64_t serial;

/* The memory of closed handles. A program that opens and closes in turn then allocates none. */
static struct handle *unused_handles[UNUSED_HANDLES];
static size_t unused_count;
static struct open_file *unused_file;

/* A table that empties is freed, and built again at the next open. So these two come first in
 * theirs, under a key that no file or object has. */
static struct entry files_anchor, handles_anchor;

/* `unused` is memory for the entry, or NULL. */
static void *add_anchored(struct entry **table, struct entry *anchor, uint64_t key, void *unused,
                          size_t size)
{
    void *entry = unused ? memset(unused, 0, size) : allocation_noted(calloc(1, size));

    if (entry && (*table || table_insert(table, anchor, UINT64_MAX)) &&
        table_insert(table, entry, key))
        return entry;
    free(entry);
    return NULL;
}

enum {
    SPARE_STATE = 1024 /* more than all checkers keep */
};

static union {
    struct handle handle;
    char room[sizeof(struct handle) + SPARE_STATE];
} spare;
static union {
    struct open_file open_file;
    char room[sizeof(struct open_file) + SPARE_STATE];
} spare_open;
static union {
    struct file file;
    char room[sizeof(struct file) + PATH_MAX];
} spare_name;

/* A relative name stands for another file after each chdir. It is left to the first of them. */
static bool claims_name(const char *name, const char *path)
{
    struct spelling {
        struct entry entry;
        uint64_t path;
    } *spelling = table_get(&spellings, hash_string(0, name), sizeof *spelling);

    if (spelling && !spelling->path)
        spelling->path = hash_string(0, path);
    return !spelling || spelling->path == hash_string(0, path);
}

static struct file *add_file(uint64_t key, const char *name, const char *folder)
{
    char *real = folder ? realpath(folder, NULL) : NULL;
    struct text joined = {0};

    text_format(&joined, "%s/%s", real && real[1] ? real : "", path_base(name));
    char *path = real ? text_take(&joined) : string_copy(name);
    if (path && !claims_name(name, path))
        name = path;
    struct file *file = path ? table_add(&files, key, sizeof *file + strlen(name) + 1) : NULL;
    if (file) {
        memcpy(file->name, name, strlen(name) + 1);
        file->path = path;
    } else {
        free(path);
    }
    text_free(&joined);
    free(real);
    return file;
}

/* `folder` is where it lies. NULL if memory ran out. */
static struct file *file_named(const char *name, const char *folder)
{
    uint64_t key = hash_string(hash_string(0, folder), path_base(name));
    struct file *file = table_find(files, key);

    return file ? file : add_file(key, name, folder);
}

uint32_t file_recorded(struct file *file)
{
    if (needs_recording(&file->generation)) {
        struct text *line = record_line("file");
        line_number(line, "id", file->id = next_record_id());
        line_string(line, "name", file->name);
        line_string(line, "path", file->path);
        record_commit(0);
    }
    return file->id;
}

static size_t count_ranks(void *object, H5I_type_t type)
{
    static bool told;
    struct ranks members = {0};
    size_t count = file_ranks(object, type, &members) ? ranks_count(&members) : 0;

    if (!mpi_is_known() && !told) {
        told = true;
        console_say("%s: transfers are checked, but ranks are not compared with each other",
                    mpi_is_taken() ? "this is a second parallel HDF5 in the process"
                                   : "this MPI is neither Open MPI nor of the MPICH family");
    }
    ranks_free(&members);
    return count;
}

static void start_open_file(struct open_file *open_file, struct file *file,
                            const struct file_facts *facts, const struct file_options *options)
{
    open_file->file = file;
    open_file->options =
        options ? *options : (struct file_options){settings.enforce, settings.query_io_mode};
    open_file->writable = facts->writable;
    open_file->uses_mpi = facts->uses_mpi;
    open_file->generation = record_generation;
    open_file->opener = getpid();
}

static struct open_file *add_open_file(unsigned long number, const struct file_facts *facts,
                                       const struct file_options *options)
{
    struct file *file = file_named(facts->name, facts->folder);
    if (!file)
        return NULL;
    struct open_file *open_file = add_anchored(&open_files, &files_anchor, number, unused_file,
                                               sizeof *open_file + file_state_offset(NULL));

    unused_file = NULL;
    if (open_file)
        start_open_file(open_file, file, facts, options);
    return open_file;
}

static void free_label(void *label)
{
    free(((struct label *)label)->name);
}

static void open_file_free_labels(void *open_file)
{
    table_free(&((struct open_file *)open_file)->labels, free_label);
}

static void drop_if_unused(struct open_file *open_file)
{
    if (open_file->handles)
        return;
    open_file_free_labels(open_file);
    table_remove(&open_files, open_file);
    free(unused_file);
    unused_file = open_file;
}

static void keep_former(struct handle *handle)
{
    for (size_t i = 0; i < handle->former_count; i++)
        if (handle->former[i] == handle->dataset)
            return;
    struct dataset **added = array_add(&handle->former, &handle->former_count, sizeof(void *));
    if (added)
        (*added = handle->dataset)->holds++;
}

void handle_use_dataset(struct handle *handle, struct dataset *dataset)
{
    if (dataset && handle->dataset && dataset != handle->dataset)
        keep_former(handle);
    if (handle->dataset)
        handle->dataset->handles--;
    if (dataset)
        dataset->handles++;
    handle->dataset = dataset;
    handle->renames = objects_renamed;
}

static void free_handle(void *entry)
{
    struct handle *handle = entry;

    handle_use_dataset(handle, NULL);
    for (size_t i = 0; i < handle->former_count; i++)
        handle->former[i]->holds--;
    free(handle->former);
    free(handle->label);
    checks_release(handle->state);
}

static struct handle *use_spare(const struct open_file *known, const struct file_facts *facts,
                                const struct file_options *options)
{
    out_of_memory();
    free_handle(&spare.handle);
    open_file_free_labels(&spare_open.open_file);
    memset(&spare, 0, sizeof spare);
    memset(&spare_open, 0, sizeof spare_open);
    memset(&spare_name, 0, sizeof spare_name);
    memcpy(spare_name.file.name, facts->name, strnlen(facts->name, PATH_MAX - 1));
    start_open_file(&spare_open.open_file, &spare_name.file, facts,
                    known ? &known->options : options);
    spare.handle.file = &spare_open.open_file;
    return &spare.handle;
}

static struct handle *add_handle(void *object)
{
    return add_anchored(&handles, &handles_anchor, (uintptr_t)object,
                        unused_count ? unused_handles[--unused_count] : NULL,
                        sizeof(struct handle) + object_state_offset(NULL));
}

static struct handle *adopt(void *object, H5I_type_t type, struct open_file *parent,
                            const struct file_options *options)
{
    struct identity identity;
    struct file_facts facts = {.writable = parent && parent->writable,
                               .uses_mpi = parent && parent->uses_mpi};

    if (!object || !object_identify(object, type, &identity))
        return NULL;
    struct open_file *open_file =
        parent && parent != &spare_open.open_file && parent->entry.key == identity.file
            ? parent
            : table_find(open_files, identity.file);
    if (parent)
        options = &parent->options;
    if (open_file)
        facts = (struct file_facts){open_file->file->name, NULL, open_file->writable,
                                    open_file->uses_mpi};
    else if (!file_describe(object, type, &facts))
        return NULL;
    else if ((open_file = add_open_file(identity.file, &facts, options)) && facts.uses_mpi)
        open_file->rank_count = count_ranks(object, type);
    struct handle *handle = open_file ? add_handle(object) : NULL;
    if (handle) {
        last_found = handle;
        handle->file = open_file;
        open_file->handles++;
        open_file->attached++;
    } else {
        handle = use_spare(open_file, &facts, options);
        if (open_file)
            drop_if_unused(open_file);
    }
    handle->object = object;
    handle->type = type;
    handle->address = identity.address;
    handle->serial = serial = ++siblings->handles;
    handle->generation = record_generation;
    return handle;
}

struct handle *handle_find(const void *object)
{
    if (!last_found || last_found->entry.key != (uintptr_t)object)
        last_found = table_find(handles, (uintptr_t)object);
    return last_found;
}

struct handle *handle_of(void *object, H5I_type_t type)
{
    struct handle *handle = handle_find(object);

    return (handle && handle->type == type) || type == H5I_BADID
               ? handle
               : handle_open(object, type, NULL, NULL);
}

struct handle *handle_open(void *object, H5I_type_t type, struct open_file *parent,
                           const struct file_options *options)
{
    struct handle *stale = handle_find(object);

    if (stale) {
        handle_detach(stale);
        handle_release(stale);
    }
    return adopt(object, type, parent, options);
}

ASIDE static void count_elements(struct handle *handle)
{
    struct space space;

    if (space_read(&space, attribute_space(handle->object)))
        handle->elements = space.count;
}

uint64_t attribute_elements(struct handle *handle)
{
    if (!handle->elements)
        count_elements(handle);
    return handle->elements;
}

bool handle_has_type(struct handle *handle, hid_t type)
{
    if (handle->own_type == type)
        return true;
    if (handle->type == H5I_ATTR ? !attribute_has_type(handle->object, type)
                                 : !dataset_has_type(handle->object, type))
        return false;
    handle->own_type = type_is_immutable(type) ? type : 0;
    return true;
}

bool handle_is_spare(const struct handle *handle)
{
    return handle == &spare.handle;
}

void handle_detach(struct handle *handle)
{
    table_remove(&handles, handle);
    last_found = NULL;
    handle->object = NULL;
    handle->file->attached--;
}

void handle_release(struct handle *handle)
{
    handle->file->handles--;
    drop_if_unused(handle->file);
    free_handle(handle);
    if (unused_count < UNUSED_HANDLES)
        unused_handles[unused_count++] = handle;
    else
        free(handle);
}

const char *object_kind(H5I_type_t type)
{
    static const char *const kinds[] = {[H5I_FILE] = "file",
                                        [H5I_GROUP] = "group",
                                        [H5I_DATATYPE] = "committed datatype",
                                        [H5I_DATASET] = "dataset",
                                        [H5I_ATTR] = "attribute"};

    return type > 0 && (size_t)type < LENGTH(kinds) && kinds[type] ? kinds[type] : "object";
}

size_t open_file_count(void)
{
    return open_files ? table_count(open_files) - 1 : 0;
}

uint64_t handles_mark(void)
{
    return serial;
}

struct handle *handles_first(void)
{
    return handles ? table_next(handles) : NULL;
}

void objects_forget(void)
{
    if (handles)
        table_remove(&handles, &handles_anchor);
    if (open_files)
        table_remove(&open_files, &files_anchor);
    table_free(&handles, free_handle);
    last_found = NULL;
    table_free(&open_files, open_file_free_labels);
}
