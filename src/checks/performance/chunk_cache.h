/* Follows which chunks HDF5's chunk cache holds for one handle, since HDF5 does not tell.
 *
 * The model errs towards silence: it drops a chunk only after the cache's size in other chunks has
 * been loaded since its last use, or when another has taken its slot in HDF5's hash table. */
#ifndef H5SAN_CHECKS_PERFORMANCE_CHUNK_CACHE_H
#define H5SAN_CHECKS_PERFORMANCE_CHUNK_CACHE_H

#include "runtime/call.h"

/* The chunks that a selection's bounding box touches. */
struct chunk_range {
    unsigned ndims;
    extent_t first[MAX_DIMS], last[MAX_DIMS];
    uint64_t count, chunk_bytes;
};

void chunks_touched(struct chunk_range *range, const struct transfer *transfer);

/* Passes each chunk's position, and a hash of that. */
void chunks_visit(const struct chunk_range *range,
                  void (*visit)(uint64_t chunk, const extent_t *at, void *context), void *context);

struct chunk_loads {
    uint64_t loads, reloads, cache_bytes, cache_slots;
    uint64_t chunks_needed;          /* in the cache, for reloads to stop mattering */
    uint64_t collisions;             /* further loads, of chunks that only lacked a slot */
    uint64_t chunks_held;            /* if none did */
    bool has_reloaded, has_collided; /* the handle, in this transfer or an earlier one */
    bool is_cut;                     /* a read that uses little of what it loads */
};

/* Kept with each handle. */
struct followed_cache {
    struct cache_model *model;
    bool has_used_chunks;
};

/* False if the transfer does not go through the cache, or is not worth following. */
bool chunk_cache_follow(struct followed_cache *cache, const struct transfer *transfer,
                        const struct chunk_range *range, struct chunk_loads *loads);
void chunk_cache_release(struct followed_cache *cache);

#endif
