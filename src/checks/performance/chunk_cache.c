#include "checks/performance/chunk_cache.h"

#include "checks/performance/pattern_format.h"

enum {
    WORTH_FOLLOWING = 256 << 10, /* bytes in the dataset */
    FEWEST_SLOTS = 16,
    SLOTS_PER_CHUNK = 8,
    MOST_SLOTS = 1 << 14,
    MOST_CACHE_SLOTS = 1 << 16,
    DISTANCES = 16
};

/* A chunk that loses its slot counts as never seen, and as cached for as long as its successor is.
 */
struct cache_model {
    uint64_t cache_bytes, capacity, loads, hits, distinct;
    uint64_t bytes;                 /* that the program moved */
    size_t slot_count, cache_slots; /* the model's, and HDF5's */
    bool has_reloaded, has_collided;
    uint32_t *occupants;          /* of HDF5's slots; NULL while there is a slot for every chunk */
    unsigned char bits[MAX_DIMS]; /* that each coordinate takes in HDF5's hash of a chunk */
    uint64_t dataset_bytes;       /* when those were counted */
    /* Reloads by the power of two of how many chunks the cache would have had to hold. */
    struct distance {
        uint64_t reloads, chunks;
    } distances[DISTANCES];
    struct slot {
        uint64_t chunk, loads, hits; /* the model's counts at its last use */
    } slots[];
};

struct visit {
    struct cache_model *model;
    struct chunk_loads *loads;
    unsigned ndims;
};

void chunks_touched(struct chunk_range *range, const struct transfer *transfer)
{
    const extent_t *chunk = transfer->dataset->chunk;

    range->ndims = transfer->file.ndims;
    range->count = 1;
    range->chunk_bytes =
        saturating_product(shape_elements(range->ndims, chunk), transfer->dataset->element_size);
    for (unsigned i = 0; i < range->ndims; i++) {
        range->first[i] = transfer->file.low[i] / chunk[i];
        range->last[i] = transfer->file.high[i] / chunk[i];
        range->count *= range->last[i] - range->first[i] + 1;
    }
}

void chunks_visit(const struct chunk_range *range,
                  void (*visit)(uint64_t chunk, const extent_t *at, void *context), void *context)
{
    extent_t at[MAX_DIMS];

    memcpy(at, range->first, range->ndims * sizeof *at);
    for (uint64_t n = 0; n < range->count; n++) {
        visit(hash_bytes(1, at, range->ndims * sizeof *at), at, context);
        for (unsigned i = range->ndims; i-- > 0 && ++at[i] > range->last[i];)
            at[i] = range->first[i];
    }
}

static uint64_t cache_size(void *dataset, size_t *slots)
{
    size_t bytes = SIZE_MAX;

    h5()->Pget_chunk_cache(dataset_access_list(dataset), slots, &bytes, NULL);
    return bytes;
}

/* Edge chunks count in full: a dataset that grows row by row may have no others. */
static size_t slots_for(const struct transfer *transfer)
{
    uint64_t chunks = 1;
    size_t slots = FEWEST_SLOTS;

    for (unsigned i = 0; i < transfer->stored.ndims; i++)
        chunks = saturating_product(
            chunks, (transfer->stored.dimensions[i] - 1) / transfer->dataset->chunk[i] + 1);
    while (slots < MOST_SLOTS && slots / SLOTS_PER_CHUNK < chunks)
        slots *= 2;
    return slots;
}

static struct cache_model *make_model(const struct transfer *transfer, uint64_t chunk_bytes)
{
    size_t cache_slots = 0;
    uint64_t cache_bytes = cache_size(transfer->handle->object, &cache_slots);
    /* An unfiltered chunk that does not fit the cache is read in part, straight from the file. */
    size_t slots =
        chunk_bytes > cache_bytes && !transfer->dataset->filtered ? 0 : slots_for(transfer);
    struct cache_model *model = calloc(1, sizeof *model + slots * sizeof *model->slots);

    if (model)
        *model = (struct cache_model){cache_bytes, cache_bytes / chunk_bytes, .slot_count = slots,
                                      .cache_slots = cache_slots};
    return model;
}

/* Keeps up with a dataset that grows. Without the memory, the model stays as it is. */
static struct cache_model *widen(struct cache_model *model, size_t slots)
{
    struct cache_model *wider =
        slots > model->slot_count ? calloc(1, sizeof *model + slots * sizeof *model->slots) : NULL;

    if (!wider)
        return model;
    *wider = *model;
    wider->slot_count = slots;
    for (size_t i = 0; i < model->slot_count; i++)
        if (model->slots[i].chunk)
            wider->slots[model->slots[i].chunk & (slots - 1)] = model->slots[i];
    free(model);
    return wider;
}

/* Chunks that were found in the cache since this one's last use need room too. */
static void count_reload(struct cache_model *model, const struct slot *slot)
{
    uint64_t between =
        model->loads - slot->loads + smaller(model->hits - slot->hits, model->capacity);
    uint64_t chunks = smaller(between + 1, model->distinct);
    struct distance *distance = model->distances;

    for (uint64_t rest = chunks; rest > 1 && distance < &model->distances[DISTANCES - 1]; rest /= 2)
        distance++;
    distance->reloads++;
    distance->chunks = larger(distance->chunks, chunks);
    model->has_reloaded = true;
}

/* HDF5 hashes a chunk by joining its coordinates, each in as many bits as its dimension needs. When
 * those change it moves the chunks, and the model forgets where they were. */
ASIDE static void follow_slots(struct cache_model *model, const struct transfer *transfer)
{
    uint64_t hashes = 1;
    bool has_moved = false;

    for (unsigned i = 0; i < transfer->stored.ndims; i++) {
        uint64_t chunks = (transfer->stored.dimensions[i] - 1) / transfer->dataset->chunk[i] + 1;
        unsigned char bits = 0;
        while (i && bits < 63 && UINT64_C(1) << bits < chunks)
            bits++;
        has_moved |= bits != model->bits[i];
        model->bits[i] = bits;
        hashes = saturating_product(hashes, i ? UINT64_C(1) << bits : chunks);
    }
    if (model->occupants && has_moved)
        memset(model->occupants, 0, model->cache_slots * sizeof *model->occupants);
    if (!model->occupants && model->capacity > 1 && model->cache_slots &&
        model->cache_slots < smaller(hashes, MOST_CACHE_SLOTS))
        model->occupants = calloc(model->cache_slots, sizeof *model->occupants);
}

/* True if another chunk had the slot. */
static bool take_slot(const struct visit *visit, uint64_t chunk, const extent_t *at)
{
    const struct cache_model *model = visit->model;
    uint64_t hash = 0;

    for (unsigned i = 0; i < visit->ndims; i++)
        hash = hash << model->bits[i] ^ at[i];
    uint32_t *occupant = &model->occupants[hash % model->cache_slots], before = *occupant;
    *occupant = (uint32_t)(chunk >> 32);
    return before && before != *occupant;
}

static void use_chunk(uint64_t chunk, const extent_t *at, void *context)
{
    const struct visit *visit = context;
    struct cache_model *model = visit->model;
    struct slot *slot = &model->slots[chunk & (model->slot_count - 1)];
    bool is_known = slot->chunk == chunk;
    bool is_cached = slot->chunk && model->loads - slot->loads < model->capacity;

    if (is_known && !is_cached) {
        visit->loads->reloads++;
        count_reload(model, slot);
    }
    if (model->occupants && take_slot(visit, chunk, at) && is_known && is_cached) {
        visit->loads->collisions++;
        model->has_collided = true;
    }
    model->distinct += !is_known;
    model->hits += is_cached;
    model->loads += !is_cached;
    visit->loads->loads += !is_cached;
    *slot = (struct slot){chunk, model->loads, model->hits};
}

/* The smallest cache that leaves no more to load again than the program uses. A second pass over a
 * dataset therefore does not ask for a cache that holds all of it. */
static uint64_t chunks_needed(const struct cache_model *model, uint64_t chunk_bytes)
{
    uint64_t left = 0, affordable = model->bytes / chunk_bytes;

    for (size_t i = DISTANCES; i-- > 0;)
        if ((left += model->distances[i].reloads) > affordable)
            return model->distances[i].chunks;
    return 0;
}

static bool is_cut(const struct transfer *transfer, uint64_t chunks, uint64_t chunk_bytes)
{
    return chunks && transfer->direction == DIRECTION_READ &&
           saturating_product(chunks, chunk_bytes) / AMPLIFICATION >=
               transfer->file.count * transfer->dataset->element_size;
}

/* Many handles serve one transfer, and never need the model. Their cache starts empty. */
ASIDE static bool follow_first(const struct transfer *transfer, const struct chunk_range *range,
                               struct chunk_loads *loads)
{
    size_t slots;

    *loads = (struct chunk_loads){.loads = range->count, .is_cut = true};
    return !transfer->handle->created && transfer->dataset->handles == 1 &&
           !dataset_is_open_twice(transfer->handle->object) &&
           is_cut(transfer, range->count, range->chunk_bytes) &&
           (transfer->dataset->filtered ||
            range->chunk_bytes <= cache_size(transfer->handle->object, &slots));
}

bool chunk_cache_follow(struct followed_cache *cache, const struct transfer *transfer,
                        const struct chunk_range *range, struct chunk_loads *loads)
{
    struct handle *handle = transfer->handle;
    uint64_t dataset_bytes =
        saturating_product(shape_elements(transfer->stored.ndims, transfer->stored.dimensions),
                           transfer->dataset->element_size);

    /* HDF5 uses no chunk cache in a file that ranks write to. */
    if (larger(dataset_bytes, range->chunk_bytes) < WORTH_FOLLOWING ||
        (handle->file->uses_mpi && handle->file->writable))
        return false;
    if (!cache->has_used_chunks) {
        cache->has_used_chunks = true;
        return follow_first(transfer, range, loads);
    }
    if (!cache->model)
        cache->model = make_model(transfer, range->chunk_bytes);
    struct cache_model *model = cache->model;
    if (!model || !model->slot_count)
        return false;
    if (model->slot_count < MOST_SLOTS &&
        model->distinct + range->count > model->slot_count / SLOTS_PER_CHUNK)
        cache->model = model = widen(model, slots_for(transfer));
    if (RARELY(model->dataset_bytes != dataset_bytes))
        follow_slots(model, transfer);
    model->dataset_bytes = dataset_bytes;
    *loads =
        (struct chunk_loads){.cache_bytes = model->cache_bytes, .cache_slots = model->cache_slots};
    model->bytes += transfer->file.count * transfer->dataset->element_size;
    chunks_visit(range, use_chunk, &(struct visit){model, loads, range->ndims});
    if (loads->reloads)
        loads->chunks_needed = chunks_needed(model, range->chunk_bytes);
    loads->chunks_held = smaller(model->distinct, model->capacity);
    loads->has_reloaded = model->has_reloaded;
    loads->has_collided = model->has_collided;
    loads->is_cut = is_cut(transfer, loads->loads, range->chunk_bytes);
    return true;
}

void chunk_cache_release(struct followed_cache *cache)
{
    if (cache->model)
        free(cache->model->occupants);
    free(cache->model);
}
