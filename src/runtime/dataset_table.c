#include "runtime/dataset_table.h"

#include "base/pool.h"
#include "runtime/rows.h"

enum {
    KEPT_WHOLE = 64,
    LONGEST_PACKED_DATASET = (20 + MAX_DIMS) * LONGEST_PACKED + LONGEST_PACKED_ROWS
};

enum {
    FILTERED = 1,
    NEVER_FILLED = 2,
    HIDES_EXTENT = 4,
    LAST_FAILED = 8,
    IS_BRIEF = 16,
    HAS_SHAPE = 32,
    HAS_WRITTEN = 64
};

/* It is out of date while a whole entry has its key. */
struct packed_dataset {
    uint64_t key;
    uint16_t room;
    unsigned char bytes[];
};

static struct entry *whole; /* the next to be packed comes first */
static struct pool packed_datasets;

static void pack(unsigned char **at, struct dataset *dataset)
{
    pack_bytes(at, &dataset->incarnation, sizeof dataset->incarnation);
    pack_bytes(at, &dataset->description, sizeof dataset->description);
    pack_number(at, dataset->filtered * FILTERED | dataset->never_filled * NEVER_FILLED |
                        dataset->hides_extent * HIDES_EXTENT | dataset->last_failed * LAST_FAILED |
                        dataset->is_brief * IS_BRIEF | dataset->has_shape * HAS_SHAPE |
                        dataset->has_written * HAS_WRITTEN);
    pack_number(at, dataset->element_size);
    pack_number(at, (uint32_t)dataset->layout);
    pack_number(at, dataset->cleared_at);
    pack_number(at, dataset->zeros_since);
    pack_number(at, dataset->opens);
    pack_number(at, dataset->id);
    pack_number(at, dataset->generation);
    pack_number(at, dataset->dimensions);
    pack_number(at, dataset->writes);
    pack_number(at, dataset->last_bytes);
    pack_number(at, dataset->last_nanoseconds);
    for (const extent_t *side = dataset->chunk; side && *side; side++)
        pack_number(at, *side);
    pack_number(at, 0);
    rows_pack(at, dataset);
}

static void unpack_chunk(const unsigned char **at, struct dataset *dataset)
{
    extent_t chunk[MAX_DIMS + 1];
    size_t ndims = 0;

    while ((chunk[ndims] = unpack_number(at)))
        ndims++;
    if (ndims && (dataset->chunk = allocation_noted(calloc(ndims + 1, sizeof *chunk))))
        memcpy(dataset->chunk, chunk, ndims * sizeof *chunk);
}

static void unpack(const unsigned char **at, struct dataset *dataset)
{
    unpack_bytes(at, &dataset->incarnation, sizeof dataset->incarnation);
    unpack_bytes(at, &dataset->description, sizeof dataset->description);
    uint64_t flags = unpack_number(at);
    dataset->filtered = flags & FILTERED;
    dataset->never_filled = flags & NEVER_FILLED;
    dataset->hides_extent = flags & HIDES_EXTENT;
    dataset->last_failed = flags & LAST_FAILED;
    dataset->is_brief = flags & IS_BRIEF;
    dataset->has_shape = flags & HAS_SHAPE;
    dataset->has_written = flags & HAS_WRITTEN;
    dataset->element_size = unpack_number(at);
    dataset->layout = (H5D_layout_t)unpack_number(at);
    dataset->cleared_at = unpack_number(at);
    dataset->zeros_since = unpack_number(at);
    dataset->opens = (uint32_t)unpack_number(at);
    dataset->id = (uint32_t)unpack_number(at);
    dataset->generation = (uint32_t)unpack_number(at);
    dataset->dimensions = (position)unpack_number(at);
    dataset->writes = unpack_number(at);
    dataset->last_bytes = unpack_number(at);
    dataset->last_nanoseconds = unpack_number(at);
    unpack_chunk(at, dataset);
    rows_unpack(at, dataset);
}

/* One that has outgrown its room gets some to spare, since the old room is lost. */
static void store(struct dataset *dataset)
{
    static unsigned char bytes[LONGEST_PACKED_DATASET];
    struct packed_dataset *packed = pool_find(&packed_datasets, dataset->entry.key);
    unsigned char *end = bytes;

    pack(&end, dataset);
    size_t length = (size_t)(end - bytes), head = offsetof(struct packed_dataset, bytes);
    if (!packed || packed->room < length) {
        size_t size = (head + length + (packed ? length / 4 : 0) + 7) / 8 * 8;
        if (!(packed = pool_add(&packed_datasets, dataset->entry.key, size))) {
            out_of_memory();
            return;
        }
        packed->room = (uint16_t)(size - head);
    }
    memcpy(packed->bytes, bytes, length);
}

/* Looks at two for each that is added, so it keeps up however many must stay. Returns an entry that
 * is in no table and can be used again, or NULL. */
static struct dataset *pack_oldest(void)
{
    struct dataset *unused = NULL;

    for (int tries = 0; tries < 2 && table_count(whole) >= KEPT_WHOLE; tries++) {
        struct dataset *oldest = (struct dataset *)whole;
        if (oldest->handles || oldest->holds || oldest->row_count > FEW_ROWS) {
            table_rekey(&whole, oldest, oldest->entry.key);
            continue;
        }
        store(oldest);
        table_remove(&whole, oldest);
        free(oldest->chunk);
        if (unused) {
            free(unused->name);
            free(unused);
        }
        unused = oldest;
    }
    return unused;
}

STRAIGHT struct dataset *dataset_table_add(uint64_t key, struct file *file, const char *name)
{
    struct dataset *dataset = pack_oldest();
    char *copy = dataset ? dataset->name : NULL;
    size_t size = strlen(name) + 1;

    if (!copy || strlen(copy) + 1 < size) {
        free(copy);
        copy = allocation_noted(malloc(size));
    }
    if (dataset)
        *dataset = (struct dataset){0};
    else
        dataset = allocation_noted(calloc(1, sizeof *dataset));
    if (!copy || !dataset || !table_insert(&whole, dataset, key)) {
        free(dataset);
        free(copy);
        return NULL;
    }
    dataset->name = memcpy(copy, name, size);
    dataset->file = file;
    return dataset;
}

struct dataset *dataset_table_find(uint64_t key, struct file *file, const char *name)
{
    struct dataset *dataset = table_find(whole, key);
    const struct packed_dataset *packed = dataset ? NULL : pool_find(&packed_datasets, key);

    if (packed && (dataset = dataset_table_add(key, file, name)))
        unpack(&(const unsigned char *){packed->bytes}, dataset);
    return dataset;
}

void dataset_table_rekey(struct dataset *dataset, uint64_t key)
{
    struct dataset *earlier = table_find(whole, key);

    /* A handle may still point to the earlier one. */
    if (earlier)
        table_rekey(&whole, earlier, hash_mix(key, earlier->id));
    table_rekey(&whole, dataset, key);
}
