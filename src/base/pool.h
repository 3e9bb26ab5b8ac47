/* A table for millions of small entries. Each begins with its 64-bit key and costs about 16 bytes
 * beside itself, but can be freed only with all the others. A zeroed struct is empty. */
#ifndef H5SAN_BASE_POOL_H
#define H5SAN_BASE_POOL_H

#include <stddef.h>
#include <stdint.h>

struct pool {
    uint64_t **slots;
    size_t count, capacity;
    struct pool_block *block;
};

void *pool_find(const struct pool *pool, uint64_t key);

/* A zeroed entry of `size` bytes, in place of any other under `key`; NULL if memory ran out. */
void *pool_add(struct pool *pool, uint64_t key, size_t size);

/* The entry under `key`, added if there is none. */
void *pool_get(struct pool *pool, uint64_t key, size_t size);

void pool_free(struct pool *pool);

#endif
