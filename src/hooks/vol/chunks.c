/* Hooks for direct chunk I/O, which arrives as an optional operation. */
#include "runtime/transfer.h"

#include "base/clock.h"
#include "hdf5/guard.h"
#include "runtime/diagnose.h"
#include "runtime/envelope.h"
#include "runtime/ledger.h"

/* The arguments differ between releases, whichever headers we were built with. */
union chunk_arguments {
    const hsize_t *offset;
    struct {
        const hsize_t *offset;
        uint32_t filters;
        void *buffer;
    } read;
    struct {
        const hsize_t *offset;
        uint32_t filters, size;
    } write_in_1_14;
    struct {
        const hsize_t *offset;
        uint32_t filters;
        size_t size;
    } write_in_2;
};

/* 0 if there is no such chunk. */
static uint64_t stored_size(void *dataset, const hsize_t *offset)
{
    hsize_t size = 0;
    H5VL_native_dataset_optional_args_t details = {.get_chunk_storage_size = {offset, &size}};
    H5VL_optional_args_t query = {H5VL_NATIVE_DATASET_GET_CHUNK_STORAGE_SIZE, &details};
    struct guard guard;

    guard_enter(&guard);
    herr_t status = native->dataset_cls.optional(dataset, &query, DEFAULT_TRANSFER, NULL);
    guard_leave(&guard);
    return status < 0 ? 0 : size;
}

static uint64_t chunk_bytes(void *dataset, const union chunk_arguments *chunk,
                            enum direction direction)
{
    if (direction == DIRECTION_READ)
        return chunk->read.buffer ? stored_size(dataset, chunk->offset) : 0;
    return h5.major < 2 ? chunk->write_in_1_14.size : chunk->write_in_2.size;
}

static herr_t chunk_transfer(void *dataset, H5VL_optional_args_t *arguments, hid_t dxpl,
                             enum direction direction, void **request)
{
    const union chunk_arguments *chunk = arguments->args;
    struct call call = {direction == DIRECTION_READ ? OPERATION_CHUNK_READ : OPERATION_CHUNK_WRITE,
                        .at = {dataset, H5I_DATASET}, .request = request};
    struct transfer transfer;
    struct text reason = {0};
    uint64_t bytes = 0;
    bool refuse = false;

    if (!call_enter(&call))
        return native->dataset_cls.optional(dataset, arguments, dxpl, request);
    if (transfer_start(&transfer, &call, dataset, direction) && transfer.dataset->chunk) {
        const struct open_file *file = transfer.handle->file;
        bytes = chunk_bytes(dataset, chunk, direction);
        refuse = check_chunk_extent(&transfer, chunk->offset, bytes > 0, &call.findings) ==
                     VERDICT_REFUSE &&
                 file->options.enforce && (file->writable || direction == DIRECTION_READ);
    }
    if (refuse)
        refusal_explain(&reason, &call.findings);
    bool explained = call.findings.first != NULL;
    diagnose_before(&call);
    call_leave(&call);

    uint64_t started = clock_steady();
    herr_t status = refuse ? refusal_raise(&reason)
                           : native->dataset_cls.optional(dataset, arguments, dxpl, request);
    struct outcome outcome = {bytes, started, clock_steady() - started, status < 0};

    call_resume(&call, status < 0);
    if (transfer_start(&transfer, &call, dataset, direction)) {
        transfer.file.kind = SELECTION_CHUNK;
        transfer.file.bounded = false;
        ledger_add(&transfer, &outcome);
    }
    if (status < 0 && !explained)
        diagnose_failure(&call, NULL);
    call_leave(&call);
    return status;
}

static herr_t dataset_optional(void *dataset, H5VL_optional_args_t *arguments, hid_t dxpl,
                               void **request)
{
    struct call call = {OPERATION_OBJECT_QUERY, .at = {dataset, H5I_DATASET}};

    if (arguments->op_type == H5VL_NATIVE_DATASET_CHUNK_READ)
        return chunk_transfer(dataset, arguments, dxpl, DIRECTION_READ, request);
    if (arguments->op_type == H5VL_NATIVE_DATASET_CHUNK_WRITE)
        return chunk_transfer(dataset, arguments, dxpl, DIRECTION_WRITE, request);
    call_begin(&call);
    return call_end(&call, native->dataset_cls.optional(dataset, arguments, dxpl, request));
}

void hook_chunks(H5VL_class_t *class)
{
    class->dataset_cls.optional = dataset_optional;
}
