#include "base/pool.h"

#include "base/table.h"
#include "base/text.h"

enum {
    FEWEST_SLOTS = 8,
    LARGEST_BLOCK = 1 << 15 /* words */
};

struct pool_block {
    struct pool_block *earlier;
    size_t used, size;
    uint64_t words[];
};

static uint64_t **slot_of(const struct pool *pool, uint64_t key)
{
    size_t mask = pool->capacity - 1, at = hash_of_key(&key, sizeof key) & mask;

    while (pool->slots[at] && *pool->slots[at] != key)
        at = (at + 1) & mask;
    return &pool->slots[at];
}

void *pool_find(const struct pool *pool, uint64_t key)
{
    return pool->count ? *slot_of(pool, key) : NULL;
}

ASIDE static bool add_slots(struct pool *pool)
{
    struct pool grown = *pool;

    grown.capacity = larger(2 * pool->capacity, FEWEST_SLOTS);
    if (!(grown.slots = allocation_noted(calloc(grown.capacity, sizeof *grown.slots))))
        return false;
    for (size_t i = 0; i < pool->capacity; i++)
        if (pool->slots[i])
            *slot_of(&grown, *pool->slots[i]) = pool->slots[i];
    free((void *)pool->slots);
    *pool = grown;
    return true;
}

static uint64_t *take_words(struct pool *pool, size_t words)
{
    struct pool_block *block = pool->block;

    if (!block || block->size - block->used < words) {
        size_t size = larger(words, block ? smaller(2 * block->size, LARGEST_BLOCK) : 0);
        if (!(block = allocation_noted(calloc(1, sizeof *block + size * sizeof(uint64_t)))))
            return NULL;
        block->earlier = pool->block;
        block->size = size;
        pool->block = block;
    }
    block->used += words;
    return block->words + block->used - words;
}

static void *put(struct pool *pool, uint64_t key, size_t size, bool replaces)
{
    if (pool->count >= pool->capacity / 4 * 3 && !add_slots(pool))
        return NULL;
    uint64_t **slot = slot_of(pool, key);
    if (*slot && !replaces)
        return *slot;
    uint64_t *entry = take_words(pool, (size + sizeof *entry - 1) / sizeof *entry);
    if (!entry)
        return NULL;
    *entry = key;
    pool->count += !*slot;
    return *slot = entry;
}

void *pool_add(struct pool *pool, uint64_t key, size_t size)
{
    return put(pool, key, size, true);
}

void *pool_get(struct pool *pool, uint64_t key, size_t size)
{
    return put(pool, key, size, false);
}

void pool_free(struct pool *pool)
{
    for (struct pool_block *block = pool->block, *earlier; block; block = earlier) {
        earlier = block->earlier;
        free(block);
    }
    free((void *)pool->slots);
    *pool = (struct pool){0};
}
