#include "runtime/transfer.h"

#include "process/heap.h"
#include "runtime/envelope.h"
#include "runtime/ledger.h"
#include "runtime/timing.h"

/* What is known of a whole batch before it is forwarded. */
struct plan {
    enum verdict verdict;
    size_t first_failure; /* the dataset at which HDF5 fails it */
    bool uses_mpi, collective;
    bool has_context;    /* it was forwarded in one of its own */
    struct io_mode mode; /* as that context told it */
    struct file_options options;
    uint64_t bytes;
    struct text reason;
};

static enum path path_of(const struct call *call)
{
    if (call->site->stacked && !call->site->moves_data)
        return PATH_BACKGROUND;
    return call->request || call->site->asynchronous ? PATH_ASYNC_INLINE : PATH_SYNC;
}

/* Fills in everything but the selections. False if the dataset cannot be checked. */
static bool start(struct transfer *transfer, struct call *call, void *dataset,
                  enum direction direction)
{
    bool is_first = dataset == call->at.object && call->handle && !handle_is_spare(call->handle);

    transfer->call = call;
    transfer->direction = direction;
    transfer->path = path_of(call);
    transfer->mode = IO_MODE_UNKNOWN;
    transfer->collective = transfer->has_selections = transfer->memory_is_file = false;
    transfer->chunk = NULL;
    transfer->file.kind = SELECTION_NONE;
    transfer->file.count = 0;
    transfer->file.source = 0;
    transfer->file.bounded = false;
    transfer->handle = is_first ? call->handle : handle_of(dataset, H5I_DATASET);
    transfer->dataset = transfer->handle ? dataset_of(transfer->handle) : NULL;
    if (transfer->dataset && !transfer->dataset->hides_extent &&
        space_read(&transfer->stored, dataset_space(dataset)))
        return true;
    transfer->dataset = NULL;
    return false;
}

/* Appends the explanation that a refused call leaves on the error stack. */
COLD static void word_refusal(struct text *reason, const struct findings *findings,
                              bool says_synchronously)
{
    const struct finding *finding = findings->first;

    while (finding && !finding->is_refusal)
        finding = finding->next;
    if (!finding)
        return;
    text_add(reason, "h5san: ");
    text_visible(reason, finding->message);
    for (size_t i = 0; i < finding->note_count; i++) {
        text_add(reason, i ? "; " : ": ");
        text_visible(reason, finding->notes[i]);
    }
    if (says_synchronously)
        text_add(reason, "; the word \"synchronously\" is not the cause");
}

static herr_t refuse(struct text *reason)
{
    error_push_refusal(reason->length
                           ? reason->data
                           : "h5san: the selection is outside the dataset or the buffer");
    text_free(reason);
    return -1;
}

/* HDF5 applies a list's selection to the dataset's own dataspace. */
COLD static bool read_listed_selection(struct transfer *transfer)
{
    struct space *file = &transfer->file;

    if (!space_read(file, space_of_list(transfer->call->transfer_list)) ||
        file->ndims != transfer->stored.ndims)
        return false;
    memcpy(file->dimensions, transfer->stored.dimensions, sizeof file->dimensions);
    space_bound(file);
    file->accepted = !file->count || space_inside(file, file->dimensions);
    return true;
}

/* False if an id is not a dataspace, which HDF5 then reports by itself. HDF5 remembers the last id
 * that was looked up, and wants the file's first, so that one comes last here. */
static bool read_selections(struct transfer *transfer, hid_t memory_id, hid_t file_id)
{
    struct space *memory = &transfer->memory;
    bool has_memory_space = memory_id != H5S_ALL && memory_id != H5S_BLOCK;
    uintptr_t memory_space = has_memory_space ? space_of_id(memory_id) : 0;

    if (file_id == H5S_PLIST
            ? !read_listed_selection(transfer)
            : !space_read(&transfer->file,
                          file_id == H5S_ALL ? transfer->stored.source : space_of_id(file_id)))
        return false;
    transfer->memory_is_file = memory_id == H5S_ALL;
    if (has_memory_space)
        return space_read(memory, memory_space);
    memory->source = 0;
    memory->ndims = 1;
    memory->kind = SELECTION_ALL;
    memory->accepted = true;
    memory->bounded = false;
    memory->count = memory->dimensions[0] = transfer->file.count;
    return true;
}

static bool load(struct transfer *transfer, struct call *call, const struct batch *batch, size_t i)
{
    if (!start(transfer, call, batch->datasets[i], batch->direction))
        return false;
    transfer->index = i;
    transfer->count = batch->count;
    transfer->memory_type = batch->types[i];
    transfer->memory_id = batch->memory_spaces[i];
    transfer->file_id = batch->file_spaces[i];
    transfer->buffer = batch->buffers[i];
    transfer->has_selections =
        read_selections(transfer, batch->memory_spaces[i], batch->file_spaces[i]);
    transfer->bytes = saturating_product(transfer->file.count, transfer->dataset->element_size);
    return true;
}

/* One `struct transfer` serves all datasets of a batch, since it is too large to keep for each. */
ASIDE static bool reload(struct transfer *transfer, struct call *call, const struct batch *batch,
                         size_t i)
{
    return load(transfer, call, batch, i);
}

static void plan_batch(struct plan *plan, struct transfer *transfer, struct call *call,
                       const struct batch *batch)
{
    for (size_t i = 0; i < batch->count && load(transfer, call, batch, i); i++) {
        if (i == 0) {
            plan->options = transfer->handle->file->options;
            plan->uses_mpi = transfer->handle->file->uses_mpi;
            plan->collective = RARELY(plan->uses_mpi) && !is_default_list(batch->transfer_list) &&
                               list_is_collective(batch->transfer_list);
            record_status(STATUS_DATASET, transfer->dataset->id);
        }
        transfer->collective = plan->collective;
        enum verdict verdict = checks_before_transfer(transfer);
        call->is_explained |= verdict != VERDICT_FORWARD;
        call->findings.dooms_call = call->is_explained;
        if (transfer->has_selections ? !transfer->buffer && transfer->file.count
                                     : batch->file_spaces[i] != H5S_PLIST)
            verdict = VERDICT_HDF5_FAILS;
        if (verdict == VERDICT_HDF5_FAILS && plan->verdict != VERDICT_HDF5_FAILS)
            plan->first_failure = i;
        if (verdict > plan->verdict)
            plan->verdict = verdict;
        plan->bytes += transfer->bytes;
    }
    if (plan->verdict == VERDICT_REFUSE && plan->options.enforce)
        word_refusal(&plan->reason, &call->findings, !(call->site && call->site->asynchronous));
}

COLD static herr_t carry_out_faulty(const struct batch *batch, struct plan *plan)
{
    struct batch doomed = *batch;

    plan->options.query_io_mode = false;
    if (plan->verdict == VERDICT_REFUSE) {
        if (forward_nothing(batch) >= 0)
            return refuse(&plan->reason);
        text_free(&plan->reason);
        return -1;
    }
    if (plan->collective && forward_nothing(batch) < 0)
        return -1;
    /* HDF5's clean-up reads uninitialised memory for the datasets after the one it fails at. */
    doomed.count = plan->first_failure + 1;
    return forward(&doomed);
}

static herr_t carry_out(const struct batch *batch, struct plan *plan, const struct call *call)
{
    if (plan->verdict != VERDICT_FORWARD && plan->options.enforce)
        return carry_out_faulty(batch, plan);
    plan->has_context = RARELY(call->needs_own_context || (plan->options.query_io_mode &&
                                                           (plan->uses_mpi || !uses_internals))) &&
                        !is_default_list(batch->transfer_list);
    if (!plan->has_context)
        return forward(batch);
    plan->mode = IO_MODE_UNKNOWN;
    return forward_in_context(batch, plan->uses_mpi, &plan->mode);
}

/* Only an MPI-IO file has a mode. */
static struct io_mode io_mode_of(const struct batch *batch, const struct plan *plan, bool failed)
{
    struct io_mode mode = IO_MODE_UNKNOWN;

    if (!plan->options.query_io_mode)
        return mode;
    if (is_default_list(batch->transfer_list))
        return RARELY(plan->uses_mpi) ? (struct io_mode){MODE_NO_COLLECTIVE, CAUSE_SET_INDEPENDENT,
                                                         CAUSE_SET_INDEPENDENT, MODE_UNKNOWN}
                                      : mode;
    if (!failed && plan->has_context) {
        mode = plan->mode;
        list_io_mode(batch->transfer_list, plan->uses_mpi, &mode);
    } else if (!failed) {
        context_io_mode(false, &mode);
    }
    return mode;
}

/* Whether the ledger has taken it. */
static bool conclude(const struct transfer *transfer)
{
    if (!transfer->call->failed)
        checks_after_transfer(transfer);
    return ledger_add(transfer);
}

/* Whether what was read of a call's only dataset beforehand still holds. */
static bool is_loaded(const struct transfer *transfer, const struct call *call)
{
    return transfer->dataset && call->handle == transfer->handle && uses_internals;
}

/* The datasets of a _multi call share its time in proportion to their bytes. */
static void account(struct transfer *transfer, struct call *call, const struct batch *batch,
                    const struct plan *plan)
{
    struct io_mode mode = io_mode_of(batch, plan, call->failed);
    bool loaded = batch->count == 1 && is_loaded(transfer, call);
    bool is_in_ledger = false;

    for (size_t i = 0; i < batch->count && (loaded || reload(transfer, call, batch, i)); i++) {
        transfer->nanoseconds = call->own_nanoseconds;
        if (RARELY(batch->count > 1))
            transfer->nanoseconds =
                plan->bytes
                    ? (uint64_t)((__uint128_t)call->own_nanoseconds * transfer->bytes / plan->bytes)
                    : call->own_nanoseconds / batch->count;
        transfer->collective = plan->collective;
        transfer->mode = mode;
        space_bound(&transfer->file);
        is_in_ledger |= conclude(transfer);
    }
    if (RARELY(!is_in_ledger))
        timing_add(call);
    if (RARELY(plan->collective))
        timing_add_arrival(call);
    if (call->failed && !call->is_explained) {
        call->type_id = batch->types[0];
        call->transfer = reload(transfer, call, batch, 0) ? transfer : NULL;
        transfer->collective = plan->collective;
        call_explain(call);
    }
}

STRAIGHT herr_t transfer_batch(struct batch *batch)
{
    struct call call = {batch->direction == DIRECTION_READ ? OPERATION_DATASET_READ
                                                           : OPERATION_DATASET_WRITE,
                        .at = {batch->datasets[0], H5I_DATASET}, .request = batch->request,
                        .transfer_list = batch->transfer_list};
    struct plan plan = {0};
    struct transfer transfer;

    if (!call_enter(&call))
        return forward(batch);
    transfer.dataset = NULL;
    call.needs_own_context = call.site->stacked;
    bool asks_publicly = RARELY(!uses_internals);
    if (asks_publicly)
        heap_look_early(batch->buffers[0]);
    plan_batch(&plan, &transfer, &call, batch);
    if (asks_publicly)
        heap_look_early(NULL);
    checks_before(&call, call.traits);
    batch->transfer_list = call.transfer_list;
    call_leave(&call);

    timing_start(&call);
    herr_t status = carry_out(batch, &plan, &call);
    timing_stop(&call);

    call_resume(&call, status < 0);
    account(&transfer, &call, batch, &plan);
    checks_after(&call, call.traits);
    call_leave(&call);
    return status;
}

static bool load_chunk(struct transfer *transfer, struct call *call,
                       const struct direct_chunk *chunk)
{
    if (!start(transfer, call, chunk->dataset, chunk->direction))
        return false;
    transfer->index = 0;
    transfer->count = 1;
    transfer->memory_type = transfer->memory_id = transfer->file_id = H5S_ALL;
    memset(&transfer->memory, 0, offsetof(struct space, dimensions));
    transfer->memory.bounded = transfer->file.accepted = false;
    transfer->file.ndims = 0;
    transfer->file.kind = SELECTION_CHUNK;
    transfer->chunk = chunk->offset;
    transfer->buffer = chunk->buffer;
    return true;
}

static herr_t forward_chunk(const struct direct_chunk *chunk)
{
    return native->dataset_cls.optional(chunk->dataset, chunk->arguments, chunk->transfer_list,
                                        chunk->request);
}

STRAIGHT herr_t transfer_chunk(const struct direct_chunk *chunk)
{
    struct call call = {chunk->direction == DIRECTION_READ ? OPERATION_CHUNK_READ
                                                           : OPERATION_CHUNK_WRITE,
                        .at = {chunk->dataset, H5I_DATASET}, .request = chunk->request,
                        .transfer_list = chunk->transfer_list};
    struct transfer transfer;
    struct text reason = {0};
    bool is_refused = false;

    if (!call_enter(&call))
        return forward_chunk(chunk);
    transfer.bytes = 0;
    if (load_chunk(&transfer, &call, chunk) && transfer.dataset->chunk) {
        transfer.bytes = chunk->bytes(chunk);
        enum verdict verdict = checks_before_transfer(&transfer);
        call.findings.dooms_call = call.is_explained = verdict != VERDICT_FORWARD;
        is_refused = verdict == VERDICT_REFUSE && transfer.handle->file->options.enforce;
    }
    if (is_refused)
        word_refusal(&reason, &call.findings, false);
    checks_before(&call, call.traits);
    call_leave(&call);

    timing_start(&call);
    herr_t status = is_refused ? refuse(&reason) : forward_chunk(chunk);
    timing_stop(&call);
    transfer.nanoseconds = call.own_nanoseconds;

    call_resume(&call, status < 0);
    if (!(is_loaded(&transfer, &call) || load_chunk(&transfer, &call, chunk)) ||
        !conclude(&transfer))
        timing_add(&call);
    if (call.failed && !call.is_explained)
        call_explain(&call);
    checks_after(&call, call.traits);
    call_leave(&call);
    return status;
}
