#include "runtime/rows.h"

#include "base/pool.h"

_Static_assert(sizeof(struct row_key) == sizeof(void *) + 24, "keys are compared as bytes");

/* A row of a dataset that has many. Such a dataset never moves. */
struct listed_row {
    uint64_t key;
    struct row *row;
};

enum {
    IS_FURTHER = 1,
    IS_ONCE = 2,
    IS_LAST = 4,
    IS_LAST_WRITE = 8
};

static struct pool listed_rows;
static struct row *unused_rows;

static uint64_t listed_key(const struct dataset *dataset, const struct row_key *key)
{
    return hash_quickly(hash_mix(0, (uintptr_t)dataset), key, sizeof *key);
}

struct row *row_find(const struct dataset *dataset, const struct row_key *key)
{
    struct row *row = dataset->rows;

    if (dataset->row_count > FEW_ROWS) {
        const struct listed_row *listed = pool_find(&listed_rows, listed_key(dataset, key));
        return listed ? listed->row : NULL;
    }
    while (row && !row_has_key(row, key))
        row = row->next;
    return row;
}

static void list_row(const struct dataset *dataset, struct row *row)
{
    struct listed_row *listed =
        pool_add(&listed_rows, listed_key(dataset, &row->key), sizeof *listed);

    if (listed)
        listed->row = row;
}

struct row *row_add(struct dataset *dataset, const struct row_key *key)
{
    struct row *row = unused_rows ? unused_rows : malloc(sizeof *row);

    if (!row)
        return NULL;
    unused_rows = unused_rows ? row->next : NULL;
    *row = (struct row){dataset->rows, *key};
    dataset->rows = row;
    if (++dataset->row_count == FEW_ROWS + 1)
        for (struct row *earlier = row->next; earlier; earlier = earlier->next)
            list_row(dataset, earlier);
    if (dataset->row_count > FEW_ROWS)
        list_row(dataset, row);
    return row;
}

static void pack_row(unsigned char **at, const struct row *row, const struct dataset *dataset)
{
    const struct row_key *key = &row->key;

    pack_bytes(at, (const void *)&key->site, sizeof(void *));
    pack_number(at, (uint32_t)key->mode.mode + 1);
    pack_number(at, key->mode.local_cause);
    pack_number(at, key->mode.global_cause);
    pack_number(at, (uint32_t)key->mode.selection_cause + 1);
    pack_number(at, (key->selection * PATH_COUNT + key->path) * DIRECTION_COUNT + key->direction);
    pack_number(at, key->size_class);
    pack_number(at, key->is_further * IS_FURTHER | key->is_once * IS_ONCE |
                        (row == dataset->last_row) * IS_LAST |
                        (row == dataset->last_write) * IS_LAST_WRITE);
    for (size_t i = 0; i < ROW_COUNTERS; i++)
        pack_number(at, row->sums[i]);
    pack_number(at, row->next_offsets[0]);
    pack_number(at, row->next_offsets[1]);
    pack_number(at, row->generation);
    pack_number(at, row->counters);
}

void rows_pack(unsigned char **at, struct dataset *dataset)
{
    pack_number(at, dataset->row_count);
    while (dataset->rows) {
        struct row *row = dataset->rows;
        pack_row(at, row, dataset);
        dataset->rows = row->next;
        row->next = unused_rows;
        unused_rows = row;
    }
}

static bool unpack_row(const unsigned char **at, struct dataset *dataset)
{
    struct row_key key;

    unpack_bytes(at, (void *)&key.site, sizeof(void *));
    key.mode.mode = (int32_t)(unpack_number(at) - 1);
    key.mode.local_cause = (uint32_t)unpack_number(at);
    key.mode.global_cause = (uint32_t)unpack_number(at);
    key.mode.selection_cause = (int32_t)(unpack_number(at) - 1);
    uint64_t way = unpack_number(at);
    key.direction = way % DIRECTION_COUNT;
    key.path = way / DIRECTION_COUNT % PATH_COUNT;
    key.selection = (uint8_t)(way / DIRECTION_COUNT / PATH_COUNT);
    key.size_class = (uint8_t)unpack_number(at);
    uint64_t flags = unpack_number(at);
    key.is_further = flags & IS_FURTHER;
    key.is_once = (flags & IS_ONCE) != 0;

    struct row *row = row_add(dataset, &key);
    if (!row)
        return false;
    dataset->last_row = flags & IS_LAST ? row : dataset->last_row;
    dataset->last_write = flags & IS_LAST_WRITE ? row : dataset->last_write;
    for (size_t i = 0; i < ROW_COUNTERS; i++)
        row->sums[i] = unpack_number(at);
    row->next_offsets[0] = unpack_number(at);
    row->next_offsets[1] = unpack_number(at);
    row->generation = (uint32_t)unpack_number(at);
    row->counters = (position)unpack_number(at);
    return true;
}

void rows_unpack(const unsigned char **at, struct dataset *dataset)
{
    uint64_t left = unpack_number(at);

    while (left && unpack_row(at, dataset))
        left--;
    if (left)
        out_of_memory();
}
