/* wasted-space: much of a file is dead space, or the indexes of tiny compressed datasets.
 *
 * HDF5 does not shrink a file when something in it is deleted or rewritten, and by default forgets
 * the hole when the file is closed. And in the earliest file format a compressed dataset takes 2
 * KiB or more for its index, however little it holds. It is raised for 4 MiB or more that make up
 * at least a tenth of the file. A run counts what the process itself wasted, when it closes the
 * file; `h5san inspect` finds all dead space.
 *
 * Wrong:
 *     f["raw"] = raw; f["result"] = reduce(f["raw"]); del f["raw"]
 * Right:
 *     scratch["raw"] = raw; f["result"] = reduce(scratch["raw"])
 */
#include "checks/performance/wasted_space.h"

#include "runtime/call_findings.h"

#include <sys/stat.h>

enum {
    SHARE_THAT_MATTERS = 10, /* one part in so many */
    INDEX_ENTRIES = 64       /* in a node of a version 1 B-tree */
};

/* Of a path, since the holes of one open are still there at the next. */
struct waste {
    struct entry entry;
    uint64_t dead, in_indexes, tiny_datasets;
    struct site *deleted_at, *tiny_made_at;
    uint64_t free, end; /* just before the close in progress */
    bool has_new_holes, said_dead, said_tiny;
};

extern const struct checker wasted_space_checker;

static struct entry *wastes;

static bool matters(uint64_t wasted, uint64_t size)
{
    return wasted >= WASTED_SPACE_THAT_MATTERS && wasted >= size / SHARE_THAT_MATTERS &&
           wasted <= size;
}

struct finding *check_wasted_space(const char *file, uint64_t size, uint64_t used,
                                   struct findings *out)
{
    uint64_t dead = size > used ? size - used : 0;

    if (!matters(dead, size))
        return NULL;
    struct finding *finding =
        finding_add(out, CHECK_WASTED_SPACE, "dead-space", "%s of the %s of %s are dead space",
                    words_bytes(dead).text, words_bytes(size).text, file);
    finding_note(finding, "no object uses it; deleting or rewriting objects leaves such holes");
    finding_about(finding, file, NULL);
    finding_fix(finding, FIX_REPACK, file);
    finding_number(finding, "bytes", dead);
    finding_number(finding, "file_bytes", size);
    return finding;
}

static struct finding *check_indexes(const char *file, uint64_t size, const struct waste *waste,
                                     struct findings *out)
{
    if (!matters(waste->in_indexes, size))
        return NULL;
    struct finding *finding = finding_add(out, CHECK_WASTED_SPACE, "tiny-compressed",
                                          "compressing tiny datasets makes %s larger", file);
    finding_note(finding,
                 "%" PRIu64 " compressed datasets are smaller than their own chunk index, which "
                 "wastes at least %s of the file's %s",
                 waste->tiny_datasets, words_bytes(waste->in_indexes).text, words_bytes(size).text);
    finding_about(finding, file, NULL);
    finding_locate(finding, site_location(waste->tiny_made_at));
    finding_fix(finding, FIX_STORE_TINY_PLAINLY, file);
    finding_number(finding, "bytes", waste->in_indexes);
    finding_number(finding, "file_bytes", size);
    finding_number(finding, "datasets", waste->tiny_datasets);
    return finding;
}

static struct waste *waste_of(const struct handle *handle)
{
    if (handle->file->uses_mpi || !check_is_on(CHECK_WASTED_SPACE))
        return NULL;
    return table_get(&wastes, handle->file->file->entry.key, sizeof(struct waste));
}

static bool has_btree(const struct handle *handle)
{
    H5D_chunk_index_t index = H5D_CHUNK_IDX_NTYPES;
    H5VL_native_dataset_optional_args_t question = {.get_chunk_idx_type = {&index}};

    return ask_native()->dataset_cls.optional(
               handle->object,
               &(H5VL_optional_args_t){H5VL_NATIVE_DATASET_GET_CHUNK_INDEX_TYPE, &question},
               DEFAULT_TRANSFER, NULL) >= 0 &&
           index == H5D_CHUNK_IDX_BTREE;
}

/* A dataset that can grow needs its chunks. */
ASIDE static void weigh_index(const struct transfer *transfer)
{
    const struct space *stored = &transfer->stored;
    uint64_t key = 8 + 8 * (stored->ndims + UINT64_C(1));
    uint64_t index = 24 + INDEX_ENTRIES * (8 + key) + key;
    uint64_t bytes = saturating_product(space_elements(stored), transfer->dataset->element_size);
    extent_t limits[MAX_DIMS];

    if (!bytes || bytes >= index || !space_limits(stored, limits) ||
        memcmp(limits, stored->dimensions, stored->ndims * sizeof *limits) != 0 ||
        !has_btree(transfer->handle))
        return;
    struct waste *waste = waste_of(transfer->handle);
    if (!waste)
        return;
    waste->in_indexes += index - bytes;
    waste->tiny_datasets++;
    waste->tiny_made_at = transfer->handle->opened_at;
}

static void after_write(const struct transfer *transfer, struct findings *out)
{
    bool *is_weighed = object_state(&wasted_space_checker, transfer->handle);

    (void)out;
    if (!*is_weighed && transfer->handle->created && transfer->bytes) {
        *is_weighed = true;
        weigh_index(transfer);
    }
}

static bool ask_file(void *file, int operation, H5VL_native_file_optional_args_t *question)
{
    return ask_native()->file_cls.optional(file, &(H5VL_optional_args_t){operation, question},
                                           DEFAULT_TRANSFER, NULL) >= 0;
}

/* A file that keeps its list of holes fills them later, and asking would load that list. */
static bool forgets_holes(void *file)
{
    H5VL_file_get_args_t get = {H5VL_FILE_GET_FCPL};
    hbool_t persists = true;

    if (ask_native()->file_cls.get(file, &get, DEFAULT_TRANSFER, NULL) < 0)
        return false;
    h5()->Pget_file_space_strategy(get.args.get_fcpl.fcpl_id, NULL, &persists, NULL);
    h5()->Pclose(get.args.get_fcpl.fcpl_id);
    return !persists;
}

/* Until then, a dataset that is open may yet write into a hole. */
static struct waste *waste_at_last_close(const struct call *call)
{
    return call->operation == OPERATION_FILE_CLOSE && call->handle && !call->handle->file->attached
               ? table_find(wastes, call->handle->file->file->entry.key)
               : NULL;
}

static void before(struct call *call, struct findings *out)
{
    struct waste *waste = waste_at_last_close(call);
    hsize_t free = 0;
    haddr_t end = 0;

    (void)out;
    if (!waste)
        return;
    bool knows = waste->has_new_holes && forgets_holes(call->at.object) &&
                 ask_file(call->at.object, H5VL_NATIVE_FILE_GET_FREE_SPACE,
                          &(H5VL_native_file_optional_args_t){.get_freespace = {&free}}) &&
                 ask_file(call->at.object, H5VL_NATIVE_FILE_GET_EOA,
                          &(H5VL_native_file_optional_args_t){.get_eoa = {&end}});
    waste->free = knows ? free : 0;
    waste->end = end;
    waste->has_new_holes = false;
}

COLD static void judge(struct waste *waste, const struct handle *handle, struct findings *out)
{
    const char *file = handle->file->file->name;
    struct stat status;

    if (stat(handle_file_path(handle), &status) != 0)
        return;
    uint64_t size = (uint64_t)status.st_size;
    /* The close has cut off any hole at the end. */
    waste->dead += waste->free - smaller(waste->free, waste->end - smaller(waste->end, size));
    if (!waste->said_dead && waste->dead <= size) {
        struct finding *finding = check_wasted_space(file, size, size - waste->dead, out);
        finding_locate(finding, site_location(waste->deleted_at));
        waste->said_dead = finding != NULL;
    }
    if (!waste->said_tiny)
        waste->said_tiny = check_indexes(file, size, waste, out) != NULL;
}

static void after(struct call *call, struct findings *out)
{
    struct waste *waste;

    if (call->failed)
        return;
    if (call->operation == OPERATION_LINK_DELETE && call->handle &&
        (waste = waste_of(call->handle))) {
        waste->has_new_holes = true;
        waste->deleted_at = call->site;
        /* It may have been one of those. */
        if (waste->tiny_datasets)
            waste->in_indexes -= waste->in_indexes / waste->tiny_datasets--;
    } else if (call->operation == OPERATION_FILE_CREATE && call->opened &&
               (waste = table_find(wastes, call->opened->file->file->entry.key))) {
        waste->dead = waste->in_indexes = waste->tiny_datasets = 0;
    } else if ((waste = waste_at_last_close(call))) {
        judge(waste, call->handle, out);
    }
}

const struct checker wasted_space_checker = {
    DOES_CLOSE | DOES_UNLINK | OPENS_FILE, TRANSFER_WRITES | TRANSFER_FILTERED,
    .object_state = sizeof(bool),          .before = before,
    .after_transfer = after_write,         .after = after};
