/* A dataset's rows in the ledger: one for each call site and way of running. */
#ifndef H5SAN_RUNTIME_ROWS_H
#define H5SAN_RUNTIME_ROWS_H

#include "base/packing.h"
#include "runtime/objects.h"

struct row_key {
    struct site *site;
    struct io_mode mode;
    uint16_t direction;
    uint8_t path, selection, size_class;
    bool is_further;  /* it is not the first dataset of its call */
    uint16_t is_once; /* the row has one call, whose short line cannot take another */
};

struct row {
    struct row *next;
    struct row_key key;
    uint64_t sums[ROW_COUNTERS];
    uint64_t next_offsets[2]; /* where such a call would begin: after it, or beside it */
    uint32_t generation;
    position counters;
};

enum {
    FEW_ROWS = 8, /* only so many are searched one by one, or packed */
    LONGEST_PACKED_ROWS = 3 + FEW_ROWS * (ROW_COUNTERS + 14) * LONGEST_PACKED
};

static inline bool row_has_key(const struct row *row, const struct row_key *key)
{
    return memcmp(&row->key, key, sizeof *key) == 0;
}

struct row *row_find(const struct dataset *dataset, const struct row_key *key);

/* NULL if memory ran out. */
struct row *row_add(struct dataset *dataset, const struct row_key *key);

/* Of a dataset with few rows. Packing frees them. */
void rows_pack(unsigned char **at, struct dataset *dataset);
void rows_unpack(const unsigned char **at, struct dataset *dataset);

#endif
