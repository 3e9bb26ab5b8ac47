/* Records independent writes to a shared file, with what a report needs to tell that nothing
 * ordered two of them.
 *
 * A phase lasts from one call that all of the file's ranks wait in to the next. Within it, writes
 * are compared only if the same collective calls, of HDF5 and on MPI_COMM_WORLD, came before them.
 * One can then precede the other only if its rank communicates after it, and the other's rank
 * before the other, whatever ranks lie between. The former is known when the phase ends, so writes
 * are held until then. */
#include "checks/parallel/collective_calls.h"
#include "checks/parallel/written_boxes.h"
#include "runtime/mpi_order.h"

enum {
    LAST_WRITES = 16,
    /* How many values may be read: at first, and for each write that passes. */
    FIRST_CREDIT = 1 << 22,
    CREDIT_FOR_A_WRITE = 16,
    ELEMENTS_FOR_A_CREDIT = 128
};

/* Under a hash of its dataset, bounds and moment. */
struct held_write {
    struct entry entry;
    struct written_box *boxes; /* may be NULL */
    uint64_t moment, messages;
};

struct phase {
    bool has_begun;
    bool is_sampled;
    uint64_t rounds, messages, modules; /* at its start */
    struct entry *first;
    struct held_write *last; /* a ring */
    size_t last_count;
};

extern const struct checker independent_writes_checker;

static uint64_t phases, writes, credit = FIRST_CREDIT, examined;

static struct phase *phase_of(const struct handle *handle)
{
    return file_state(&independent_writes_checker, handle->file);
}

/* A collective call on another file is communication like any other. */
static uint64_t messages_beside(const struct stream *stream)
{
    return mpi_order.messages + collective_call_count() - stream->counters[STREAM_COUNT];
}

static void begin_phase(struct phase *phase, const struct stream *stream)
{
    *phase = (struct phase){true, is_among_ever_fewer(phases++), mpi_order.rounds,
                            messages_beside(stream), mpi_order.modules};
}

static bool sees_all(const struct phase *phase)
{
    return mpi_order_is_trusted && !mpi_order.has_window && mpi_order.modules == phase->modules;
}

static void release(const struct held_write *write, const struct phase *phase,
                    const struct stream *stream)
{
    if (sees_all(phase))
        written_boxes_record(write->boxes, stream, write->moment,
                             ORDER_INDEPENDENT |
                                 (write->messages != phase->messages) * ORDER_MAY_FOLLOW |
                                 (write->messages != messages_beside(stream)) * ORDER_MAY_LEAD);
    written_boxes_free(write->boxes);
}

ASIDE static void next_phase(struct phase *phase, const struct stream *stream)
{
    if (phase->first || phase->last)
        site_on_new_code();
    for (const struct held_write *write = (void *)phase->first; write; write = table_next(write))
        release(write, phase, stream);
    for (size_t i = phase->last_count - smaller(phase->last_count, LAST_WRITES);
         phase->last && i < phase->last_count; i++)
        release(&phase->last[i % LAST_WRITES], phase, stream);
    table_free(&phase->first, NULL);
    free(phase->last);
    begin_phase(phase, stream);
}

/* A rank's last writes are those that meet its neighbour's first. NULL if there is no room. */
static struct held_write *room_among_last(struct phase *phase)
{
    if (!phase->last && !(phase->last = calloc(LAST_WRITES, sizeof *phase->last)))
        return NULL;
    struct held_write *write = &phase->last[phase->last_count++ % LAST_WRITES];
    written_boxes_free(write->boxes);
    return write;
}

/* Ranks that all rewrite a place alike must not be compared by values that they have replaced, so
 * this is done for writes that are not held too. */
static struct held_write *forget_earlier(struct phase *phase, uint64_t key)
{
    struct held_write *earlier = table_find(phase->first, key);

    for (size_t i = 0; !earlier && i < smaller(phase->last_count, LAST_WRITES); i++)
        earlier = phase->last[i].entry.key == key ? &phase->last[i] : NULL;
    if (earlier) {
        written_boxes_free(earlier->boxes);
        earlier->boxes = NULL;
    }
    return earlier;
}

static uint64_t key_of(const struct transfer *transfer, uint64_t moment)
{
    const struct space *file = &transfer->file;
    uint64_t key = hash_fold(moment, transfer->dataset->id);

    for (unsigned i = 0; i < file->ndims; i++)
        key = hash_fold(key ^ file->low[i], file->high[i]);
    return key;
}

ASIDE static void note_write(const struct transfer *transfer)
{
    const struct stream *stream = stream_of(transfer->handle);
    struct phase *phase = phase_of(transfer->handle);

    /* Each rank has its own copy of a compact dataset; see private_writes.c. */
    if (!stream || !phase->has_begun || !sees_all(phase) || !record_is_open() ||
        !transfer->has_selections || !transfer->file.bounded ||
        transfer->dataset->layout == H5D_COMPACT)
        return;
    uint64_t calls = hash_mix(stream->counters[STREAM_COUNT], stream->counters[STREAM_CHAIN]);
    uint64_t moment = hash_mix(calls, mpi_order.rounds - phase->rounds);
    uint64_t key = key_of(transfer, moment);
    struct held_write *write = forget_earlier(phase, key);
    bool is_new_dataset = !transfer->dataset->rows && !dataset_is_spare(transfer->dataset);

    credit += CREDIT_FOR_A_WRITE + transfer->file.count / ELEMENTS_FOR_A_CREDIT;
    if (examined > credit && !is_new_dataset)
        return;
    if (!write && (writes++ < writes_in_full(stream) || is_new_dataset))
        write = table_add(&phase->first, key, sizeof *write);
    else if (!write && (phase->is_sampled || phase->first))
        write = room_among_last(phase);
    if (!write)
        return;
    write->entry.key = key;
    write->boxes = written_boxes_of(transfer, &examined);
    write->moment = moment;
    write->messages = messages_beside(stream);
}

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    (void)out;
    if (RARELY(transfer->handle->file->rank_count > 1) && !transfer->collective)
        note_write(transfer);
}

static void before(struct call *call, struct findings *out)
{
    const struct stream *stream = collective_stream(call);

    (void)out;
    if (stream && call->handle && call_is(call, IS_BARRIER | DOES_CLOSE))
        next_phase(phase_of(call->handle), stream);
}

static void after(struct call *call, struct findings *out)
{
    const struct stream *stream =
        call_is(call, OPENS_FILE) && call->opened ? stream_of(call->opened) : NULL;

    (void)out;
    if (stream && !phase_of(call->opened)->has_begun)
        begin_phase(phase_of(call->opened), stream);
}

const struct checker independent_writes_checker = {
    OPENS_FILE | IS_BARRIER | DOES_CLOSE, TRANSFER_WRITES,
    .file_state = sizeof(struct phase),   .before = before,
    .after_transfer = after_transfer,     .after = after};
