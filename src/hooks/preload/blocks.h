/* The table of heap blocks. It has a fixed size and no lock, so it is safe in threads and across
 * fork; in return it forgets a block whose slot another one takes.
 *
 * A block's slot follows from its address. One word holds the rest of the address, the size and the
 * state, so that no thread sees half of an entry. Beside each slot is a mark for the same 16 bytes:
 * a free sets it, and any allocation that covers them clears it. */
#ifndef H5SAN_HOOKS_PRELOAD_BLOCKS_H
#define H5SAN_HOOKS_PRELOAD_BLOCKS_H

#include "base/heap_map.h"
#include "base/hints.h"

#include <stdatomic.h>
#include <string.h>

#pragma GCC visibility push(hidden)

enum {
    GRAIN_BITS = 4,
    SLOT_BITS = 18,
    SLOTS = 1 << SLOT_BITS,
    LIVE_BIT = 1 << 27, /* the address lies below it, and the size above */
    SIZE_SHIFT = 28,
    SMALL_BITS = 7,
    SMALL = 1 << SMALL_BITS, /* such a block is found by looking back from an address */
    SMALL_MARKS = SMALL >> GRAIN_BITS,
    ROW = 1024, /* marks */
    MARK_START = 1
};

extern struct slot {
    _Atomic uint64_t word;
    const void *_Atomic place;
} slots[SLOTS];

/* A small block's marks do not wrap around, so the first few are never believed. */
extern unsigned char marks[SLOTS + SMALL_MARKS];
/* One more stands for the wrap to the first row, and is always set. */
extern atomic_bool is_row_marked[SLOTS / ROW + 1];

#define LOAD(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define STORE(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_relaxed)

static inline size_t slot_of(uintptr_t address)
{
    return (address >> GRAIN_BITS) % SLOTS;
}

static inline uint64_t tag_of(uintptr_t address)
{
    return address >> (GRAIN_BITS + SLOT_BITS);
}

/* The size of the live block at `start`, or 0. */
static inline size_t block_size(uintptr_t start)
{
    uint64_t word = LOAD(slots[slot_of(start)].word);

    return word % (1 << SIZE_SHIFT) == (tag_of(start) | LIVE_BIT) ? word >> SIZE_SHIFT : 0;
}

/* The quickest test, since every free of HDF5's and MPI's takes it. */
static inline bool block_may_be_live(uintptr_t start)
{
    return LOAD(slots[slot_of(start)].word) & LIVE_BIT;
}

static inline void row_set_marked(size_t slot)
{
    atomic_store_explicit(&is_row_marked[slot / ROW], true, memory_order_release);
}

/* Returns `start`. */
void *marks_clear(void *start, size_t size);
void marks_set_inside(uintptr_t start);
void block_index(uintptr_t start, size_t size);

static inline void *large_block_reuse(void *start, size_t size)
{
    const atomic_bool *row = &is_row_marked[slot_of((uintptr_t)start) / ROW];

    return size > ROW << GRAIN_BITS || LOAD(row[0]) || LOAD(row[1]) ? marks_clear(start, size)
                                                                    : start;
}

/* These bytes have been handed out. To clear too many marks only loses a finding. */
static inline void *block_reuse(void *start, size_t size)
{
    if (RARELY(size > SMALL))
        return large_block_reuse(start, size);
    memset(&marks[slot_of((uintptr_t)start)], 0, SMALL_MARKS);
    return start;
}

/* Of two live blocks, the larger keeps the slot. */
static inline void block_enter(uintptr_t start, size_t size, const void *place)
{
    struct slot *slot = &slots[slot_of(start)];
    uint64_t old = LOAD(slot->word);

    if (RARELY(start & ~UINT64_C(0xFFFFFFFFFFF0) || size >> (64 - SIZE_SHIFT)) ||
        RARELY(old & LIVE_BIT && old >> SIZE_SHIFT > size && !block_size(start)))
        return;
    STORE(slot->word, size << SIZE_SHIFT | LIVE_BIT | tag_of(start));
    STORE(slot->place, place);
    if (RARELY(size > SMALL))
        block_index(start, size);
}

/* Must come before the allocator's free, after which another thread may get the address. Returns
 * the block's size, or 0. One that is not small needs marks_set_inside next. */
static inline size_t block_leave(uintptr_t start, const void *place)
{
    struct slot *slot = &slots[slot_of(start)];
    uint64_t word = LOAD(slot->word);

    if (word % (1 << SIZE_SHIFT) != (tag_of(start) | LIVE_BIT))
        return 0;
    STORE(slot->word, word ^ LIVE_BIT);
    STORE(slot->place, place);
    marks[slot_of(start)] = MARK_START;
    row_set_marked(slot_of(start));
    return word >> SIZE_SHIFT;
}

/* See struct heap_map. */
bool block_find_at(uintptr_t start, uintptr_t address, struct heap_block *block);
bool block_find(uintptr_t address, struct heap_block *block);

#pragma GCC visibility pop

#endif
