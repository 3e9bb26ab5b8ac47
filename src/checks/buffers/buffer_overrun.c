/* buffer-overrun: a read or write reaches past the end of the program's buffer.
 *
 * HDF5 gets only a pointer, and takes the size from the memory dataspace and the memory type. A
 * write then stores whatever follows the buffer, and a read overwrites it. With H5S_ALL as the
 * memory dataspace, the buffer must have the shape of the whole dataset, however little is
 * selected.
 *
 * A read that would damage the heap is refused, unless enforce=0.
 *
 * Wrong:
 *     double *part = malloc(count * sizeof *part);
 *     H5Sselect_hyperslab(file_space, H5S_SELECT_SET, &start, NULL, &count, NULL);
 *     H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, file_space, H5P_DEFAULT, part);
 * Right:
 *     H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_BLOCK, file_space, H5P_DEFAULT, part);
 */
#include "checks/buffers/buffer_overrun.h"

#include "checks/buffers/buffer_freed.h"
#include "hdf5/selection.h"
#include "model/overrun.h"

/* The bytes that are really touched. A selection may leave gaps, and so span several objects. */
struct touched {
    const struct buffer *buffer;
    uint64_t first, end;
    struct heap_block last; /* the live block of the latest run */
    bool leaves_blocks, is_unmapped;
    uintptr_t forbidden; /* by AddressSanitizer */
};

static bool lies_in(const struct heap_block *block, uintptr_t start, uint64_t size)
{
    return !block->is_freed && start - block->start < block->size &&
           size <= block->start + block->size - start;
}

static bool add_run(void *context, uint64_t offset, uint64_t count, uint64_t position)
{
    struct touched *touched = context;
    uint64_t first = saturating_product(offset, touched->buffer->element_size);
    uint64_t size = saturating_product(count, touched->buffer->element_size);
    uintptr_t start = (uintptr_t)touched->buffer->pointer + first;

    (void)position;
    touched->first = smaller(touched->first, first);
    touched->end = larger(touched->end, first + smaller(size, UINT64_MAX - first));
    if (lies_in(&touched->last, start, size))
        return true;
    touched->leaves_blocks = touched->leaves_blocks || !heap_find(start, &touched->last) ||
                             !lies_in(&touched->last, start, size);
    touched->is_unmapped = touched->is_unmapped || !memory_is_mapped(start, size);
    if (!touched->forbidden)
        touched->forbidden = sanitizer_objects_to(start, size);
    return true;
}

static enum reach reach_of(const struct buffer *buffer)
{
    const struct transfer *transfer = buffer->transfer;

    if (transfer && transfer->chunk)
        return REACH_CHUNK;
    if (transfer && !transfer->memory_is_file)
        return REACH_MEMORY_SPACE;
    return buffer->selection ? REACH_FILE_SELECTION : REACH_WHOLE;
}

static void report_overrun(const struct touched *touched, const struct heap_block *block,
                           const char *variant, const char *object, struct findings *out)
{
    const struct buffer *buffer = touched->buffer;
    uintptr_t pointer = (uintptr_t)buffer->pointer, from = larger(pointer, block->start);
    struct text call = {0};

    buffer_call_words(&call, buffer);
    struct finding *finding = overrun_finding(
        out, variant,
        &(struct overrun){text_string(&call), object, block->size, from - block->start,
                          touched->end - (from - pointer), buffer->elements, buffer->element_size,
                          reach_of(buffer), buffer->direction == DIRECTION_READ});
    buffer_finding_complete(finding, buffer, block);
    text_free(&call);
}

static void report_no_access(const struct buffer *buffer, const char *variant, const char *state,
                             struct findings *out)
{
    struct text call = {0};

    buffer_call_words(&call, buffer);
    struct finding *finding =
        finding_add(out, CHECK_BUFFER_OVERRUN, variant,
                    "%s needs %" PRIu64 " bytes of its buffer, which reach memory that is %s",
                    text_string(&call), buffer->end, state);
    finding_number(finding, "needed", buffer->end);
    finding_note(finding, "the buffer is smaller than that or is gone, or the pointer is wrong");
    if (reach_of(buffer) == REACH_FILE_SELECTION && buffer->first)
        finding_fix(finding, FIX_PACK_BUFFER);
    else if (reach_of(buffer) == REACH_CHUNK)
        finding_fix(finding, FIX_FIT_BUFFER_TO_CHUNK);
    else
        finding_fix(finding, reach_of(buffer) == REACH_WHOLE ? FIX_FIT_BUFFER_TO_SHAPE
                                                             : FIX_FIT_BUFFER_TO_SELECTION);
    buffer_finding_complete(finding, buffer, NULL);
    text_free(&call);
}

/* A program may pass a pointer that lies before its array, and so in any other block. The block is
 * therefore the one that starts at the pointer, or else the one of the first byte touched. */
static bool find_block(const struct touched *touched, struct heap_block *block)
{
    uintptr_t pointer = (uintptr_t)touched->buffer->pointer;

    return (heap_find(pointer, block) && block->start == pointer && !block->is_freed) ||
           (heap_find_buffer(pointer + touched->first, touched->end - touched->first, block) &&
            (block->is_freed ||
             !lies_in(block, pointer + touched->first, touched->end - touched->first)));
}

static bool judge_by_heap(const struct touched *touched, enum verdict *verdict,
                          struct findings *out)
{
    const struct buffer *buffer = touched->buffer;
    struct heap_block block;

    if (!find_block(touched, &block))
        return false;
    if (block.is_freed) {
        report_freed_buffer(buffer, &block, out);
        return true;
    }
    size_t usable = heap_map->usable_size(&block);
    if (!usable)
        return false;
    if (buffer->direction == DIRECTION_READ && heap_map->sees_every_free &&
        touched->end > block.start + usable - (uintptr_t)buffer->pointer)
        *verdict = VERDICT_REFUSE;
    if (*verdict == VERDICT_REFUSE ||
        !buffer_finding_repeats(buffer, CHECK_BUFFER_OVERRUN,
                                hash_mix(block.size, (uintptr_t)block.place), out))
        report_overrun(touched, &block, "heap", "its heap block", out);
    if (*verdict == VERDICT_REFUSE && out->last)
        out->last->is_refusal = true;
    return true;
}

static bool judge_by_sanitizer(const struct touched *touched, struct findings *out)
{
    uintptr_t pointer = (uintptr_t)touched->buffer->pointer;
    struct heap_block block;
    struct text object = {0};
    char name[128] = "";

    const char *kind = sanitizer_find(pointer, &block, name, sizeof name);
    if (!kind || pointer - block.start >= block.size)
        kind = sanitizer_find(pointer + touched->first, &block, name, sizeof name);
    if (kind && block.is_freed) {
        report_freed_buffer(touched->buffer, &block, out);
        return true;
    }
    if (!kind || pointer + touched->end <= block.start + block.size)
        return false;
    bool is_heap = strcmp(kind, "heap") == 0;
    text_format(&object, "%s%s", is_heap ? "its heap block" : "the variable ", is_heap ? "" : name);
    report_overrun(touched, &block, is_heap ? "heap" : "sanitizer", text_string(&object), out);
    text_free(&object);
    return true;
}

COLD static enum verdict judge(const struct buffer *buffer, struct findings *out)
{
    struct touched touched = {buffer, UINT64_MAX};
    enum verdict verdict = VERDICT_FORWARD;

    if (buffer->selection)
        each_run(buffer->selection, add_run, &touched);
    else
        add_run(&touched, 0, buffer->elements, 0);
    if (!touched.leaves_blocks)
        return verdict;
    bool is_named = touched.forbidden ? judge_by_sanitizer(&touched, out)
                                      : judge_by_heap(&touched, &verdict, out);
    if (!is_named && touched.is_unmapped)
        report_no_access(buffer, "unmapped", "not mapped", out);
    buffer->call->has_bad_buffer |= is_named || touched.is_unmapped || touched.forbidden;
    return verdict;
}

enum verdict check_buffer_memory(const struct buffer *buffer, struct findings *out)
{
    if (RARELY(!memory_is_plainly_right((uintptr_t)buffer->pointer + buffer->first,
                                        buffer->end - buffer->first)))
        return judge(buffer, out);
    /* What follows a heap block is often memory of which nothing is known. */
    if (buffer->first && RARELY(heap_is_left((uintptr_t)buffer->pointer, buffer->end)))
        return judge(buffer, out);
    return VERDICT_FORWARD;
}

void report_bad_address(const struct buffer *buffer, struct findings *out)
{
    report_no_access(buffer, "no-access",
                     buffer->direction == DIRECTION_READ ? "not writable" : "not readable", out);
}
