/* What is known of the memory at an address: from the preloaded library, from AddressSanitizer, or
 * from the kernel. The caller holds h5san's lock. */
#ifndef H5SAN_PROCESS_HEAP_H
#define H5SAN_PROCESS_HEAP_H

#include "base/heap_map.h"
#include "base/hints.h"
#include "base/text.h"

#include <stdatomic.h>

/* Never NULL. Without the preload, it is not tracking. */
extern struct heap_map *heap_map;

/* Says whether this thread's allocations are h5san's own. Those may take the very block that the
 * program has freed, which must not hide that. */
static inline void heap_set_own(bool is_own)
{
    atomic_store_explicit(&heap_map->own_thread, is_own ? __builtin_thread_pointer() : NULL,
                          memory_order_relaxed);
}

/* Once the host is known. `fills` asks for new blocks to be filled with `unset_byte`. */
void heap_connect(bool fills);

/* Whether heap blocks can be known in this process. */
bool heap_is_known(void);

/* The quick test: the bytes lie in one live block, or where nothing was wrong a moment ago. */
bool memory_is_plainly_right(uintptr_t start, uint64_t size);

/* Whether a live block starts there that has fewer bytes. */
bool heap_is_left(uintptr_t start, uint64_t size);

/* A live block, or a freed one that nobody can have been given since. */
bool heap_find(uintptr_t address, struct heap_block *block);

/* The same for a buffer's first byte. HDF5 often takes the start of a freed block before the
 * connector runs, so a block also counts if it began there and the buffer's end is still freed. */
bool heap_find_buffer(uintptr_t start, uint64_t size, struct heap_block *block);

/* HDF5 may take all of a freed block for h5san's public queries. If the buffer is one now,
 * heap_find_buffer goes on saying so until this is called again, as with NULL. */
ASIDE void heap_look_early(const void *buffer);

/* Whether all pages are there. It is true if the kernel does not tell. */
bool memory_is_mapped(uintptr_t start, uint64_t size);

/* The first address that AddressSanitizer forbids, or 0. */
uintptr_t sanitizer_objects_to(uintptr_t start, uint64_t size);

/* AddressSanitizer's object at or next to `address`. Returns "heap", "stack" or "global", or NULL.
 */
const char *sanitizer_find(uintptr_t address, struct heap_block *block, char *name, size_t size);

/* Appends where the block was allocated or freed. */
void heap_format_place(struct text *out, const struct heap_block *block);

#endif
