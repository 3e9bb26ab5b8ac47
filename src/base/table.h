/* uthash as h5san uses it, and the hashing and array growth that tables need. */
#ifndef H5SAN_BASE_TABLE_H
#define H5SAN_BASE_TABLE_H

#include "base/hints.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Records store these hashes and ranks compare them, so they are part of the record format. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash + 0x2545f4914f6cdd1dU) * 0x9e3779b97f4a7c15U + value;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
    return hash ^ hash >> 29;
}

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t length)
{
    const unsigned char *bytes = data;
    uint64_t word;

    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = hash_mix(hash, word);
    }
    if (!length)
        return hash;
    for (word = length; length; length--)
        word = word << 8 | *bytes++;
    return hash_mix(hash, word);
}

static inline uint64_t hash_string(uint64_t hash, const char *string)
{
    size_t length = string ? strlen(string) : 0;

    return hash_bytes(hash_mix(hash, string ? length + 1 : 0), string, length);
}

/* Several times cheaper than the above, for keys and digests that only one job compares. */
static inline uint64_t hash_fold(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    __uint128_t product = (__uint128_t)(a ^ 0x9e3779b97f4a7c15U) * (b ^ 0xd6e8feb86659fd93U);

    return (uint64_t)(product >> 64) ^ (uint64_t)product;
#else
    return hash_mix(a, b);
#endif
}

/* Fewer than 16 bytes, by two reads that may overlap. */
static inline uint64_t hash_few(uint64_t hash, const char *bytes, size_t length)
{
    uint64_t first = 0, last = 0;

#define READ_ENDS(size) memcpy(&first, bytes, size), memcpy(&last, bytes + length - (size), size)
    if (length >= 8)
        READ_ENDS(8);
    else if (length >= 4)
        READ_ENDS(4);
    else if (length >= 2)
        READ_ENDS(2);
    else if (length)
        READ_ENDS(1);
#undef READ_ENDS
    return hash_fold(hash ^ first, last) + length;
}

/* The last step overlaps the one before, so that no bytes are left over. */
static inline uint64_t hash_quickly(uint64_t hash, const void *data, size_t length)
{
    const char *bytes = data;
    uint64_t words[2];

    if (length < sizeof words)
        return hash_few(hash, bytes, length);
    for (size_t i = 0; i < length - sizeof words; i += sizeof words) {
        memcpy(words, bytes + i, sizeof words);
        hash = hash_fold(hash ^ words[0], words[1]);
    }
    memcpy(words, bytes + length - sizeof words, sizeof words);
    return hash_fold(hash ^ words[0], words[1]) + length;
}

/* Most keys are one word. */
static inline unsigned hash_of_key(const void *key, size_t length)
{
    uint64_t word;

    if (length != sizeof word)
        return (unsigned)hash_bytes(0, key, length);
    memcpy(&word, key, sizeof word);
    return (unsigned)((word ^ word >> 32) * 0x9e3779b97f4a7c15U >> 32);
}

/* Without this, uthash calls exit when memory runs out. */
#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, result) ((result) = hash_of_key(key, length))
#include <uthash.h>

/* The head of anything kept in a table under a 64-bit key: a pointer, an id or a hash.
 * It must be the first member. A table is a pointer to its first entry, NULL when empty. */
struct entry {
    uint64_t key;
    UT_hash_handle hh;
};

void *table_find(struct entry *table, uint64_t key);

/* A zeroed entry of `size` bytes that the table now holds; NULL if memory ran out. */
ASIDE void *table_add(struct entry **table, uint64_t key, size_t size);

/* Adds an entry that is in no table. False if memory ran out. */
ASIDE bool table_insert(struct entry **table, void *entry, uint64_t key);

/* The entry under `key`, added if there is none. */
void *table_get(struct entry **table, uint64_t key, size_t size);

/* Takes the entry out; it is then the caller's to free. */
void table_remove(struct entry **table, void *entry);

/* Files the entry under another key. If memory runs out it stays allocated, but in no table. */
void table_rekey(struct entry **table, void *entry, uint64_t key);

/* The entry added after `entry`, or NULL. */
void *table_next(const void *entry);
size_t table_count(const struct entry *table);

void table_sort(struct entry **table, int (*compare)(const struct entry *, const struct entry *));

/* Frees every entry, after passing it to `release` unless that is NULL. */
void table_free(struct entry **table, void (*release)(void *entry));

/* Adds one zeroed item to an array that only this function has grown, and returns it; NULL if
 * memory ran out. `array` is the address of the pointer to the items. */
void *array_add(void *array, size_t *count, size_t item_size);

/* qsort that takes an empty array. */
void array_sort(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *));

static inline int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

#endif
