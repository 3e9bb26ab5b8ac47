/* buffer-freed: the buffer of a read or write has been freed.
 *
 * A write then stores the allocator's own data, or another block's, and a read damages the heap.
 * Often the pointer was taken before realloc or a growing std::vector moved the data. Once the
 * address has been handed out again, the fault can no longer be told from a correct call.
 *
 * Wrong:
 *     free(values);
 *     H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
 * Right:
 *     H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
 *     free(values);
 */
#include "checks/buffers/buffer_freed.h"

void report_freed_buffer(const struct buffer *buffer, const struct heap_block *block,
                         struct findings *out)
{
    struct text call = {0};

    if (buffer_finding_repeats(buffer, CHECK_BUFFER_FREED,
                               hash_mix(block->size, (uintptr_t)block->place), out))
        return;
    buffer_call_words(&call, buffer);
    struct finding *finding =
        finding_add(out, CHECK_BUFFER_FREED, "freed",
                    "%s %s a heap block of %zu bytes that has been freed", text_string(&call),
                    buffer->direction == DIRECTION_READ ? "writes to" : "reads from", block->size);
    finding_number(finding, "size", block->size);
    finding_fix(finding, FIX_KEEP_BUFFER);
    buffer_finding_complete(finding, buffer, block);
    text_free(&call);
}
