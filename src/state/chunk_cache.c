#include "state/chunk_cache.h"

#include "host/guard.h"

enum {
    WORTH_FOLLOWING = 256 << 10, /* bytes in the dataset */
    FEWEST_SLOTS = 16,
    MOST_SLOTS = 1 << 14
};

/* One block, so that the handle can free it. A chunk that loses its slot counts as never seen. */
struct cache_model {
    uint64_t cache_bytes, capacity, loads, distinct;
    size_t slot_count;
    bool has_reloaded;
    struct slot {
        uint64_t chunk, loads_at_last_use;
    } slots[];
};

struct visit {
    struct cache_model *model;
    struct chunk_loads *loads;
};

void chunks_touched(struct chunk_range *range, const struct transfer *transfer)
{
    const extent_t *chunk = transfer->dataset->chunk;

    range->rank = transfer->file.rank;
    range->count = 1;
    range->chunk_bytes =
        saturating_product(shape_elements(range->rank, chunk), transfer->dataset->element_size);
    for (unsigned i = 0; i < range->rank; i++) {
        range->first[i] = transfer->file.low[i] / chunk[i];
        range->last[i] = transfer->file.high[i] / chunk[i];
        range->count *= range->last[i] - range->first[i] + 1;
    }
}

void chunks_visit(const struct chunk_range *range, void (*visit)(uint64_t chunk, void *context),
                  void *context)
{
    extent_t at[MAX_RANK];

    memcpy(at, range->first, range->rank * sizeof *at);
    for (uint64_t n = 0; n < range->count; n++) {
        visit(hash_bytes(1, at, range->rank * sizeof *at), context);
        for (unsigned i = range->rank; i-- > 0 && ++at[i] > range->last[i];)
            at[i] = range->first[i];
    }
}

static uint64_t cache_size(void *dataset)
{
    H5VL_dataset_get_args_t get = {H5VL_DATASET_GET_DAPL, .args.get_dapl = {H5I_INVALID_HID}};
    size_t bytes = SIZE_MAX;
    struct guard guard;

    guard_enter(&guard);
    native->dataset_cls.get(dataset, &get, *h5.P_LST_DATASET_XFER_ID_g, NULL);
    h5.Pget_chunk_cache(get.args.get_dapl.dapl_id, NULL, &bytes, NULL);
    h5.Pclose(get.args.get_dapl.dapl_id);
    guard_leave(&guard);
    return bytes;
}

static struct cache_model *make_model(const struct transfer *transfer, uint64_t dataset_bytes,
                                      uint64_t chunk_bytes)
{
    uint64_t cache_bytes = cache_size(transfer->handle->object);
    size_t slots = FEWEST_SLOTS;

    /* An unfiltered chunk that does not fit the cache is read in part, straight from the file. */
    if (chunk_bytes > cache_bytes && !transfer->dataset->filtered)
        slots = 0;
    while (slots && slots < MOST_SLOTS && slots / 8 < dataset_bytes / chunk_bytes)
        slots *= 2;
    struct cache_model *model = calloc(1, sizeof *model + slots * sizeof *model->slots);
    if (model)
        *model = (struct cache_model){cache_bytes, cache_bytes / chunk_bytes, .slot_count = slots};
    return model;
}

static void use_chunk(uint64_t chunk, void *context)
{
    const struct visit *visit = context;
    struct cache_model *model = visit->model;
    struct slot *slot = &model->slots[chunk & (model->slot_count - 1)];
    uint64_t others = model->loads - slot->loads_at_last_use;

    if (slot->chunk != chunk) {
        model->distinct++;
    } else if (others >= model->capacity) {
        visit->loads->reloads++;
        visit->loads->chunks_needed =
            larger(visit->loads->chunks_needed, smaller(others + 1, model->distinct));
    }
    if (slot->chunk != chunk || others >= model->capacity) {
        visit->loads->loads++;
        model->loads++;
    }
    *slot = (struct slot){chunk, model->loads};
}

bool chunk_cache_follow(const struct transfer *transfer, const struct chunk_range *range,
                        struct chunk_loads *loads)
{
    struct handle *handle = transfer->handle;
    uint64_t dataset_bytes =
        saturating_product(shape_elements(transfer->stored.rank, transfer->stored.dimensions),
                           transfer->dataset->element_size);

    /* HDF5 uses no chunk cache in a file that ranks write to. */
    if (larger(dataset_bytes, range->chunk_bytes) < WORTH_FOLLOWING ||
        (handle->file->uses_mpi && handle->file->writable))
        return false;
    /* Many handles serve one transfer, and never need the model. */
    if (!handle->cache_model && handle->has_used_chunks)
        handle->cache_model = make_model(transfer, dataset_bytes, range->chunk_bytes);
    handle->has_used_chunks = true;
    struct cache_model *model = handle->cache_model;
    if (!model || !model->slot_count)
        return false;
    *loads = (struct chunk_loads){.cache_bytes = model->cache_bytes};
    chunks_visit(range, use_chunk, &(struct visit){model, loads});
    return model->has_reloaded |= loads->reloads > 0;
}
