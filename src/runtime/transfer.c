/* Hooks for H5Dread and H5Dwrite in all their forms: check, forward or refuse, and record. */
#include "runtime/transfer.h"

#include "base/clock.h"
#include "checks/conversion/values.h"
#include "checks/failures/causes.h"
#include "checks/parallel/collective_calls.h"
#include "hdf5/guard.h"
#include "runtime/diagnose.h"
#include "runtime/envelope.h"
#include "runtime/forward.h"
#include "runtime/ledger.h"

/* What is known of a whole batch before it is forwarded. */
struct plan {
    enum verdict verdict;
    size_t first_failure; /* the dataset at which HDF5 fails it */
    bool uses_mpi, collective;
    bool explained; /* a check has said why it is going to fail */
    struct file_options options;
    uint64_t bytes, converted_bytes, datasets;
    struct text reason;
    struct value_watch values;
};

static enum path path_of(const struct call *call)
{
    if (call->site->stacked && !call->site->moves_data)
        return PATH_BACKGROUND;
    return call->request || call->site->asynchronous ? PATH_ASYNC_INLINE : PATH_SYNC;
}

bool transfer_start(struct transfer *transfer, struct call *call, void *dataset,
                    enum direction direction)
{
    bool is_first = dataset == call->at.object && call->handle && !handle_is_spare(call->handle);

    transfer->call = call;
    transfer->direction = direction;
    transfer->path = path_of(call);
    transfer->mode = IO_MODE_UNKNOWN;
    transfer->collective = false;
    transfer->handle = is_first ? call->handle : handle_of(dataset, H5I_DATASET, NULL);
    transfer->dataset = transfer->handle ? dataset_of(transfer->handle) : NULL;
    return transfer->dataset && space_read(&transfer->stored, peek_stored(dataset)->space);
}

COLD void refusal_explain(struct text *reason, const struct findings *findings)
{
    const struct finding *finding = findings->first;

    while (finding && finding->check != CHECK_SELECTION_OUT_OF_EXTENT)
        finding = finding->next;
    if (!finding)
        return;
    text_add(reason, "h5san: ");
    text_visible(reason, finding->message);
    for (size_t i = 0; i < finding->note_count; i++) {
        text_add(reason, i ? "; " : ": ");
        text_visible(reason, finding->notes[i]);
    }
    text_add(reason, "; the word \"synchronously\" is not the cause");
}

herr_t refusal_raise(struct text *reason)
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
    void *listed = NULL;

    peek_property(transfer->transfer_list, "dset_io_selection", &listed);
    if (!space_read(file, listed) || file->ndims != transfer->stored.ndims)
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
    void *memory_space = has_memory_space ? peek_id(memory_id, H5I_DATASPACE) : NULL;
    void *file_space =
        file_id == H5S_ALL ? transfer->stored.native : peek_id(file_id, H5I_DATASPACE);

    transfer->file.kind = SELECTION_NONE;
    transfer->file.count = 0;
    transfer->file.native = NULL;
    transfer->file.bounded = false;
    if (file_id == H5S_PLIST ? !read_listed_selection(transfer)
                             : !space_read(&transfer->file, file_space))
        return false;
    transfer->memory_is_file = memory_id == H5S_ALL;
    if (has_memory_space)
        return space_read(memory, memory_space);
    memory->native = NULL;
    memory->ndims = 1;
    memory->kind = SELECTION_ALL;
    memory->accepted = true;
    memory->bounded = false;
    memory->count = memory->dimensions[0] = transfer->file.count;
    return true;
}

static enum verdict worse(enum verdict a, enum verdict b)
{
    return a > b ? a : b;
}

COLD static enum verdict examine(const struct transfer *transfer, struct findings *out)
{
    enum verdict verdict = transfer->file.accepted ? VERDICT_FORWARD : VERDICT_HDF5_FAILS;
    struct selection file = {.copy = H5I_INVALID_HID};
    struct guard guard;

    guard_enter(&guard);
    if (transfer->file.count && selection_open(&file, &transfer->file)) {
        enum verdict extent = check_file_extent(transfer, &file, out);
        verdict = worse(verdict, extent ? extent : check_dataspace_shape(transfer, &file, out));
    }
    selection_close(&file);
    verdict = worse(verdict, check_memory_extent(transfer, out));
    verdict = worse(verdict, check_selection_count(transfer, out));
    guard_leave(&guard);
    return verdict;
}

/* Reads dataset `i` of the batch. `readable` says whether its selections could be read too. */
static bool load(struct transfer *transfer, struct call *call, const struct batch *batch, size_t i,
                 bool *readable)
{
    if (!transfer_start(transfer, call, batch->datasets[i], batch->direction))
        return false;
    transfer->memory_type = batch->types[i];
    transfer->transfer_list = batch->transfer_list;
    transfer->buffer = batch->buffers[i];
    *readable = read_selections(transfer, batch->memory_spaces[i], batch->file_spaces[i]);
    return true;
}

/* One `struct transfer` serves all datasets of a batch, since it is too large to keep for each. */
ASIDE static bool reload(struct transfer *transfer, struct call *call, const struct batch *batch,
                         size_t i)
{
    bool readable;

    return load(transfer, call, batch, i, &readable);
}

static uint64_t bytes_of(const struct transfer *transfer)
{
    return saturating_product(transfer->file.count, transfer->dataset->element_size);
}

static uint64_t bytes_to_convert(const struct transfer *transfer)
{
    if (peek_is_same_type(transfer->memory_type, peek_stored(transfer->handle->object)->type))
        return 0;
    return saturating_product(transfer->file.count, larger(peek_type_size(transfer->memory_type),
                                                           transfer->dataset->element_size));
}

static void plan_batch(struct plan *plan, struct transfer *transfer, struct call *call,
                       const struct batch *batch)
{
    bool readable;

    for (size_t i = 0; i < batch->count && load(transfer, call, batch, i, &readable); i++) {
        enum verdict verdict = VERDICT_FORWARD;
        if (i == 0) {
            plan->options = transfer->handle->file->options;
            plan->uses_mpi = transfer->handle->file->uses_mpi;
            plan->collective = RARELY(plan->uses_mpi) && asks_for_collective(batch->transfer_list);
        }
        transfer->collective = plan->collective;
        if (readable && !selections_are_plainly_right(transfer))
            verdict = examine(transfer, &call->findings);
        plan->explained |= verdict != VERDICT_FORWARD;
        if (readable ? !transfer->buffer && transfer->file.count
                     : batch->file_spaces[i] != H5S_PLIST)
            verdict = VERDICT_HDF5_FAILS;
        if (readable && verdict == VERDICT_FORWARD)
            values_prepare(&plan->values, transfer);
        if (verdict == VERDICT_HDF5_FAILS && plan->verdict != VERDICT_HDF5_FAILS)
            plan->first_failure = i;
        plan->verdict = worse(plan->verdict, verdict);
        plan->bytes += bytes_of(transfer);
        if (RARELY(plan->collective)) {
            plan->datasets = hash_mix(plan->datasets, peek_dataset_address(batch->datasets[i]));
            plan->converted_bytes += bytes_to_convert(transfer);
        }
        if (i == 0)
            record_status(STATUS_DATASET, transfer->dataset->id);
    }
    if (RARELY(plan->collective))
        collective_begin_transfer(call, plan->datasets, batch->count);
    if (plan->verdict == VERDICT_REFUSE && plan->options.enforce)
        refusal_explain(&plan->reason, &call->findings);
}

COLD static herr_t carry_out_faulty(const struct batch *batch, struct plan *plan)
{
    struct batch doomed = *batch;

    if (plan->verdict == VERDICT_REFUSE) {
        if (forward_nothing(batch) >= 0)
            return refusal_raise(&plan->reason);
        text_free(&plan->reason);
        return -1;
    }
    if (plan->collective && forward_nothing(batch) < 0)
        return -1;
    /* HDF5's clean-up reads uninitialised memory for the datasets after the one it fails at. */
    doomed.count = plan->first_failure + 1;
    return forward(&doomed);
}

static herr_t carry_out(const struct batch *batch, struct plan *plan, struct io_mode *mode)
{
    if (plan->verdict != VERDICT_FORWARD && plan->options.enforce)
        return carry_out_faulty(batch, plan);
    return plan->options.query_io_mode ? forward_and_query(batch, plan->uses_mpi, mode)
                                       : forward(batch);
}

ASIDE static void run_guarded(void (*check)(const struct transfer *, struct findings *),
                              const struct transfer *transfer, struct findings *out)
{
    struct guard guard;

    guard_enter(&guard);
    check(transfer, out);
    guard_leave(&guard);
}

static void check_how_it_ran(const struct transfer *transfer, struct findings *out)
{
    check_async_inline(transfer, out);
    if (transfer->dataset->filtered && transfer->direction == DIRECTION_WRITE &&
        transfer->file.count && !transfer->handle->filters_checked) {
        transfer->handle->filters_checked = true;
        run_guarded(check_filter_skipped, transfer, out);
    }
    if (transfer->dataset->layout == H5D_VIRTUAL && transfer->direction == DIRECTION_READ &&
        check_is_on(CHECK_VIRTUAL_SOURCE_MISSING))
        run_guarded(check_virtual_sources, transfer, out);
    if (!transfer->collective || !transfer->mode.local_cause ||
        finding_repeats(out, hash_mix(transfer_cause(transfer, CHECK_COLLECTIVE_FELL_BACK),
                                      transfer->mode.local_cause)))
        return;
    run_guarded(check_collective_fallback, transfer, out);
}

/* `transfer` still holds the only dataset of a plain call. The datasets of a _multi call share its
 * time in proportion to their bytes. */
static void account(struct transfer *transfer, struct call *call, const struct batch *batch,
                    const struct plan *plan, const struct io_mode *mode,
                    const struct outcome *whole)
{
    bool loaded = batch->count == 1 && transfer->dataset && call->handle == transfer->handle;

    for (size_t i = 0; i < batch->count && (loaded || reload(transfer, call, batch, i)); i++) {
        struct outcome outcome = *whole;
        outcome.bytes = bytes_of(transfer);
        if (RARELY(batch->count > 1))
            outcome.nanoseconds =
                plan->bytes
                    ? (uint64_t)((__uint128_t)whole->nanoseconds * outcome.bytes / plan->bytes)
                    : whole->nanoseconds / batch->count;
        transfer->converted_bytes = plan->converted_bytes;
        transfer->collective = plan->collective;
        transfer->mode = *mode;
        space_bound(&transfer->file);
        if (RARELY(call->stream) && !whole->failed && batch->direction == DIRECTION_WRITE)
            collective_note_write(transfer);
        ledger_add(transfer, &outcome);
        if (!whole->failed)
            check_how_it_ran(transfer, &call->findings);
    }
    if (whole->failed && !plan->explained && transfer->dataset) {
        call->type_id = batch->types[0];
        if (reload(transfer, call, batch, 0))
            transfer->collective = plan->collective;
        diagnose_failure(call, transfer->dataset ? transfer : NULL);
    }
    if (RARELY(call->stream)) {
        call->stream->writes += batch->direction == DIRECTION_WRITE;
        collective_end(call);
    }
}

STRAIGHT static herr_t transfer_batch(struct batch *batch)
{
    struct call call = {batch->direction == DIRECTION_READ ? OPERATION_DATASET_READ
                                                           : OPERATION_DATASET_WRITE,
                        .at = {batch->datasets[0], H5I_DATASET}, .request = batch->request};
    struct io_mode mode = IO_MODE_UNKNOWN;
    struct plan plan = {0};
    struct transfer transfer;

    if (!call_enter(&call))
        return forward(batch);
    transfer.dataset = NULL;
    plan_batch(&plan, &transfer, &call, batch);
    diagnose_before(&call);
    batch->transfer_list = clamp_counter_attach(&plan.values.counter, batch->transfer_list);
    batch->needs_own_context = plan.values.counter.is_attached || call.site->stacked;
    call_leave(&call);

    uint64_t started = clock_steady();
    herr_t status = carry_out(batch, &plan, &mode);
    struct outcome outcome = {0, started, clock_steady() - started, status < 0};

    call_resume(&call, status < 0);
    account(&transfer, &call, batch, &plan, &mode, &outcome);
    values_conclude(&plan.values, &call);
    call_leave(&call);
    return status;
}

static herr_t dataset_read(size_t count, void *datasets[], hid_t types[], hid_t memory_spaces[],
                           hid_t file_spaces[], hid_t dxpl, void *buffers[], void **request)
{
    return transfer_batch(&(struct batch){DIRECTION_READ, count, datasets, types, memory_spaces,
                                          file_spaces, dxpl, buffers, request});
}

static herr_t dataset_write(size_t count, void *datasets[], hid_t types[], hid_t memory_spaces[],
                            hid_t file_spaces[], hid_t dxpl, const void *buffers[], void **request)
{
    return transfer_batch(&(struct batch){DIRECTION_WRITE, count, datasets, types, memory_spaces,
                                          file_spaces, dxpl, (void **)buffers, request});
}

void hook_transfers(H5VL_class_t *class)
{
    class->dataset_cls.read = dataset_read;
    class->dataset_cls.write = dataset_write;
    hook_chunks(class);
}
