/* What the preloaded library, which sees malloc and free, tells libh5san about the heap. */
#ifndef H5SAN_BASE_HEAP_MAP_H
#define H5SAN_BASE_HEAP_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HEAP_MAP_SYMBOL "h5san_heap_map_3"

enum {
    MOST_HDF5S = 16 /* that are checked in one process */
};

struct heap_block {
    uintptr_t start;
    size_t size;       /* as it was asked for */
    const void *place; /* the return address of its allocation, or of its free */
    bool is_freed;
};

struct heap_map {
    /* The live block that starts at `start` and holds `address`. */
    bool (*find_at)(uintptr_t start, uintptr_t address, struct heap_block *block);
    /* Any block that holds `address`. A freed one has not been handed out again by malloc. */
    bool (*find)(uintptr_t address, struct heap_block *block);
    /* What the allocator gave a live block; 0 if its answer contradicts the map. */
    size_t (*usable_size)(const struct heap_block *block);
    /* Whether only malloc can hand out that address. */
    bool (*owns)(uintptr_t address);
    /* For a library whose blocks need no entry. */
    void *(*unlisted_malloc)(size_t size), *(*unlisted_calloc)(size_t count, size_t size);
    bool is_tracking;
    bool sees_every_free;

    /* libh5san sets these. */
    bool fills;               /* new blocks get the bytes of `unset_byte` */
    unsigned hdf5_end;        /* of those in use below */
    void *_Atomic own_thread; /* it runs h5san, whose blocks never reach the program */
    struct code_range {
        uintptr_t start, size;
    } hdf5[MOST_HDF5S]; /* this code's blocks are not entered */
};

/* As a float or a double this is an ordinary number, so it raises no trap. */
static inline unsigned char unset_byte(uintptr_t address)
{
    return (unsigned char)(UINT64_C(0xCBA5D3E9C7B1F59D) >> address % 8 * 8);
}

#endif
