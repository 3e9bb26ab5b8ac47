#include "hooks/preload/blocks.h"

enum {
    LEVELS = 64 - SIZE_SHIFT,
    STARTS = 2048,
    MOST_MARKED = 256 << 10 /* bytes of a freed block */
};

struct slot slots[SLOTS];
unsigned char marks[SLOTS + SMALL_MARKS];
atomic_bool is_row_marked[SLOTS / ROW + 1] = {[SLOTS / ROW] = true};

/* Leads from inside a block to its start. A block of 2^n bytes or more, but not twice that, is kept
 * under its address divided by 2^n. Entries are never removed, since the slot has the last word. */
static _Atomic uintptr_t starts[LEVELS][STARTS];

static void rows_set(size_t at, size_t left, int mark)
{
    for (; left; at %= SLOTS) {
        size_t count = left < ROW - at % ROW ? left : ROW - at % ROW;
        memset(&marks[at], mark, count);
        row_set_marked(at);
        at += count;
        left -= count;
    }
}

/* Only the rows that have marks: HDF5 takes a buffer of 1 MiB for each transfer that converts. */
static void rows_clear(size_t first, size_t end)
{
    atomic_bool *row = &is_row_marked[first / ROW], *last = &is_row_marked[(end - 1) / ROW];

    for (; (row = memchr(row, true, (size_t)(last + 1 - row))); row++) {
        size_t start = (size_t)(row - is_row_marked) * ROW;
        size_t from = start > first ? start : first, to = start + ROW < end ? start + ROW : end;
        if (to - from == ROW)
            atomic_store(row, false);
        memset(&marks[from], 0, to - from);
    }
}

ASIDE static void clear_many(size_t at, size_t count)
{
    size_t end = at + (count < SLOTS ? count : SLOTS);

    rows_clear(at, end < SLOTS ? end : SLOTS);
    if (end > SLOTS)
        rows_clear(0, end - SLOTS);
}

void *marks_clear(void *start, size_t size)
{
    size_t at = slot_of((uintptr_t)start), count = (size + (1 << GRAIN_BITS) - 1) >> GRAIN_BITS;

    if (RARELY(count > ROW || at + count >= SLOTS))
        clear_many(at, count);
    else
        memset(&marks[at], 0, count);
    return start;
}

/* Differs between the blocks that share marks. */
static int inner_mark(uintptr_t start)
{
    return MARK_START + 1 + (int)(tag_of(start) % 251);
}

void marks_set_inside(uintptr_t start)
{
    uint64_t word = LOAD(slots[slot_of(start)].word);
    size_t size = word >> SIZE_SHIFT;

    if (word % (1 << SIZE_SHIFT) == tag_of(start) && size > SMALL)
        rows_set(slot_of(start + (1 << GRAIN_BITS)),
                 ((size < MOST_MARKED ? size : MOST_MARKED) - 1) >> GRAIN_BITS, inner_mark(start));
}

void block_index(uintptr_t start, size_t size)
{
    int level = 63 - __builtin_clzll(size);

    STORE(starts[level][(start >> level) % STARTS], start);
}

static bool holds(uintptr_t start, uintptr_t address, uint64_t state, struct heap_block *block)
{
    struct slot *slot = &slots[slot_of(start)];
    uint64_t word = LOAD(slot->word);

    if (word % (1 << SIZE_SHIFT) != (tag_of(start) | state) || start % (1 << GRAIN_BITS) || !word ||
        (address - start >= word >> SIZE_SHIFT && address != start))
        return false;
    *block = (struct heap_block){start, word >> SIZE_SHIFT, LOAD(slot->place), !state};
    return true;
}

bool block_find_at(uintptr_t start, uintptr_t address, struct heap_block *block)
{
    return holds(start, address, LIVE_BIT, block);
}

/* True for a live block. A freed one is left in `block` while the search goes on. */
static bool try_start(uintptr_t start, uintptr_t address, struct heap_block *block)
{
    if (holds(start, address, LIVE_BIT, block))
        return true;
    if (!block->is_freed && slot_of(start) >= SMALL_MARKS && slot_of(address) >= SMALL_MARKS &&
        (slot_of(address) == slot_of(start)
             ? address - start < 1 << GRAIN_BITS && marks[slot_of(start)] == MARK_START
             : marks[slot_of(address)] == inner_mark(start)))
        holds(start, address, 0, block);
    return false;
}

bool block_find(uintptr_t address, struct heap_block *block)
{
    block->is_freed = false;
    for (uintptr_t back = 0; back < SMALL; back += 1 << GRAIN_BITS)
        if (try_start((address - back) >> GRAIN_BITS << GRAIN_BITS, address, block))
            return true;
    for (int level = SMALL_BITS; level < LEVELS; level++) {
        for (uintptr_t back = 0; back < 3; back++) {
            uintptr_t start = LOAD(starts[level][((address >> level) - back) % STARTS]);
            if (start && try_start(start, address, block))
                return true;
        }
    }
    return block->is_freed;
}
