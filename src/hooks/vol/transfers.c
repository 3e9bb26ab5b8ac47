#include "hooks/vol/transfers.h"

#include "runtime/transfer.h"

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

/* The arguments differ between releases, whichever headers we were built with. */
union chunk_arguments {
    const hsize_t *offset;
    struct {
        const hsize_t *offset;
        uint32_t filters;
        void *buffer;
        size_t *room_in_2;
    } read;
    struct {
        const hsize_t *offset;
        uint32_t filters, size;
        const void *buffer;
    } write_in_1_14;
    struct {
        const hsize_t *offset;
        uint32_t filters;
        size_t size;
        const void *buffer;
    } write_in_2;
};

/* 0 if there is no such chunk. The call has just cleared the error stack, and the connector runs no
 * error handler, so the guard is not needed. It would cost more than the read. */
static uint64_t stored_size(void *dataset, const hsize_t *offset)
{
    hsize_t size = 0;
    H5VL_native_dataset_optional_args_t details = {.get_chunk_storage_size = {offset, &size}};
    H5VL_optional_args_t query = {H5VL_NATIVE_DATASET_GET_CHUNK_STORAGE_SIZE, &details};

    if (native->dataset_cls.optional(dataset, &query, DEFAULT_TRANSFER, NULL) >= 0)
        return size;
    binding.Eclear2(H5E_DEFAULT);
    return 0;
}

static uint64_t chunk_bytes(const struct direct_chunk *direct)
{
    const union chunk_arguments *chunk = direct->arguments->args;

    if (direct->direction == DIRECTION_WRITE)
        return binding.major < 2 ? chunk->write_in_1_14.size : chunk->write_in_2.size;
    uint64_t size = chunk->read.buffer ? stored_size(direct->dataset, chunk->offset) : 0;
    /* HDF5 2 reads nothing into a buffer that is said to be too small. */
    return binding.major >= 2 && chunk->read.room_in_2 && *chunk->read.room_in_2 < size ? 0 : size;
}

static const void *chunk_buffer(const union chunk_arguments *chunk, bool reads)
{
    if (reads)
        return chunk->read.buffer;
    return binding.major < 2 ? chunk->write_in_1_14.buffer : chunk->write_in_2.buffer;
}

ASIDE static herr_t dataset_query(void *dataset, H5VL_optional_args_t *arguments, hid_t dxpl,
                                  void **request)
{
    struct call call = {OPERATION_OBJECT_QUERY, .at = {dataset, H5I_DATASET}};

    call_begin(&call);
    return call_end(&call, native->dataset_cls.optional(dataset, arguments, dxpl, request));
}

static herr_t dataset_optional(void *dataset, H5VL_optional_args_t *arguments, hid_t dxpl,
                               void **request)
{
    bool reads = arguments->op_type == H5VL_NATIVE_DATASET_CHUNK_READ;

    if (reads || arguments->op_type == H5VL_NATIVE_DATASET_CHUNK_WRITE)
        return transfer_chunk(&(struct direct_chunk){
            reads ? DIRECTION_READ : DIRECTION_WRITE, dataset,
            ((const union chunk_arguments *)arguments->args)->offset,
            chunk_buffer(arguments->args, reads), chunk_bytes, arguments, dxpl, request});
    return dataset_query(dataset, arguments, dxpl, request);
}

void hook_transfers(H5VL_class_t *class)
{
    class->dataset_cls.read = dataset_read;
    class->dataset_cls.write = dataset_write;
    class->dataset_cls.optional = dataset_optional;
}
