/* Records the writes that change only this rank's copy of a shared file's structure: those to a
 * compact dataset, and direct ones that give a filtered chunk a new size. A report compares the
 * copies. */
#include "checks/parallel/collective_calls.h"

#include "hdf5/digest.h"

/* Of one dataset, while its file stays open. */
struct copy {
    struct entry entry;
    uint64_t counters[COPY_COUNTERS];
    position recorded;
};

static struct entry *copies;

static bool is_shared(const struct transfer *transfer)
{
    return transfer->handle->file->rank_count > 1 && record_is_open() &&
           stream_of(transfer->handle);
}

static struct copy *copy_of(const struct transfer *transfer)
{
    const struct stream *stream = stream_of(transfer->handle);
    const uint64_t in[] = {stream->id, stream->opens, transfer->handle->address};
    struct copy *copy =
        table_get(&copies, hash_bytes(transfer->dataset->id, in, sizeof in), sizeof *copy);

    if (!copy) {
        out_of_memory();
    } else if (!copy->recorded) {
        uint32_t site = site_recorded(transfer->call->site);
        struct text *line = record_line("copy");
        line_numbers(line, "in", in, LENGTH(in));
        line_number(line, "dataset", transfer->dataset->id);
        line_number(line, "site", site);
        line_number(line, "direct", transfer->chunk != NULL);
        copy->recorded = record_commit(line_counters(line, "state", NULL, COPY_COUNTERS));
    }
    return copy;
}

static void set_counter(struct copy *copy, unsigned counter, uint64_t value)
{
    record_count(copy->recorded, counter, copy->counters[counter] = value);
}

/* A chunk that keeps its size stays where all ranks know it to be. */
COLD static void note_chunk(const struct transfer *transfer)
{
    hsize_t size = 0;
    H5VL_native_dataset_optional_args_t question = {
        .get_chunk_storage_size = {transfer->chunk, &size}};

    ask_native()->dataset_cls.optional(
        transfer->handle->object,
        &(H5VL_optional_args_t){H5VL_NATIVE_DATASET_GET_CHUNK_STORAGE_SIZE, &question},
        DEFAULT_TRANSFER, NULL);
    struct copy *copy = size == transfer->bytes ? NULL : copy_of(transfer);
    if (copy)
        set_counter(copy, COPY_DIGEST,
                    hash_bytes(hash_mix(copy->counters[COPY_DIGEST], transfer->bytes),
                               transfer->chunk, transfer->stored.ndims * sizeof(extent_t)));
}

struct reading {
    void *dataset, *values;
    hid_t type;
    herr_t status;
};

/* In a context of its own, since the write's may be collective. The values are in memory. */
static void read_values(void *context)
{
    struct reading *reading = context;
    hid_t all = H5S_ALL;

    reading->status = ask_native()->dataset_cls.read(
        1, &reading->dataset, &reading->type, &all, &all, DEFAULT_TRANSFER, &reading->values, NULL);
}

COLD static void note_compact(const struct transfer *transfer)
{
    uint64_t count = space_elements(&transfer->stored);
    void *dataset = transfer->handle->object;
    struct reading reading = {dataset, calloc(count, transfer->dataset->element_size),
                              dataset_type(dataset), -1};

    h5();
    if (!reading.values)
        out_of_memory();
    else if (!type_is_variable(reading.type))
        context_run(read_values, &reading);
    struct copy *copy = reading.status < 0 ? NULL : copy_of(transfer);
    if (copy) {
        set_counter(copy, COPY_DIGEST, values_digest(reading.type, reading.values, count, NULL));
        if (transfer->file.count < count)
            set_counter(copy, COPY_IN_PARTS, true);
    }
    free(reading.values);
}

static enum verdict before_transfer(struct transfer *transfer, struct findings *out)
{
    (void)out;
    if (RARELY(transfer->chunk) && transfer->dataset->filtered &&
        transfer->verdict == VERDICT_FORWARD && is_shared(transfer))
        note_chunk(transfer);
    return VERDICT_FORWARD;
}

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    (void)out;
    if (RARELY(transfer->dataset->layout == H5D_COMPACT) && transfer->file.count &&
        is_shared(transfer))
        note_compact(transfer);
}

const struct checker private_writes_checker = {.transfers = TRANSFER_WRITES,
                                               .before_transfer = before_transfer,
                                               .after_transfer = after_transfer};
