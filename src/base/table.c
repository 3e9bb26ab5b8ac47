#include "base/table.h"

#include "base/text.h"

void *table_find(struct entry *table, uint64_t key)
{
    struct entry *found;

    HASH_FIND(hh, table, &key, sizeof key, found);
    return found;
}

bool table_insert(struct entry **table, void *item, uint64_t key)
{
    struct entry *entry = item;

    entry->key = key;
    HASH_ADD(hh, *table, key, sizeof key, entry);
    return allocation_noted(entry->hh.tbl) != NULL;
}

void *table_add(struct entry **table, uint64_t key, size_t size)
{
    struct entry *entry = allocation_noted(calloc(1, size));

    if (entry && table_insert(table, entry, key))
        return entry;
    free(entry);
    return NULL;
}

void *table_get(struct entry **table, uint64_t key, size_t size)
{
    void *entry = table_find(*table, key);

    return entry ? entry : table_add(table, key, size);
}

void table_remove(struct entry **table, void *entry)
{
    HASH_DELETE(hh, *table, (struct entry *)entry);
}

void table_rekey(struct entry **table, void *entry, uint64_t key)
{
    if (table_find(*table, ((struct entry *)entry)->key) == entry)
        table_remove(table, entry);
    table_insert(table, entry, key);
}

void *table_next(const void *entry)
{
    return ((const struct entry *)entry)->hh.next;
}

size_t table_count(const struct entry *table)
{
    return HASH_COUNT(table);
}

void table_sort(struct entry **table, int (*compare)(const struct entry *, const struct entry *))
{
    HASH_SRT(hh, *table, compare);
}

void table_free(struct entry **table, void (*release)(void *entry))
{
    struct entry *entry = *table;

    HASH_CLEAR(hh, *table);
    while (entry) {
        struct entry *next = table_next(entry);
        if (release)
            release(entry);
        free(entry);
        entry = next;
    }
}

void *array_add(void *array, size_t *count, size_t item_size)
{
    char *items;

    memcpy(&items, array, sizeof items);
    /* The capacity is always the next power of two, so it need not be stored. */
    if ((*count & (*count - 1)) == 0) {
        items = allocation_noted(realloc(items, (*count ? 2 * *count : 1) * item_size));
        if (!items)
            return NULL;
        memcpy(array, &items, sizeof items);
    }
    return memset(items + (*count)++ * item_size, 0, item_size);
}

void array_sort(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}
