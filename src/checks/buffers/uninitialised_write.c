/* uninitialised-write: a write stores elements of a heap block that the program never set.
 *
 * They hold whatever was there before, which is often zero in a small test and something else in a
 * long run. This check is opt-in: with enable=uninitialised-write, `h5san run` fills each new block
 * with a pattern, and looks for whole elements that still have it. Padding is no fault.
 *
 * Wrong:
 *     double *values = malloc(1000 * sizeof *values);
 *     for (int i = 0; i < 600; i++)
 *         values[i] = i;
 *     H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
 * Right:
 *     double *values = calloc(1000, sizeof *values);
 */
#include "checks/buffers/buffer_findings.h"

#include "hdf5/selection.h"

enum {
    FEW_ELEMENTS = 1 << 16 /* among more, four bytes may match by chance */
};

struct unset {
    const struct buffer *buffer;
    uint64_t least_bytes; /* of neighbouring elements */
    uint64_t count, first;
};

static bool is_unset(const unsigned char *element, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (element[i] != unset_byte((uintptr_t)(element + i)))
            return false;
    return true;
}

static bool count_unset(void *context, uint64_t offset, uint64_t count, uint64_t position)
{
    struct unset *unset = context;
    const unsigned char *bytes = (const unsigned char *)unset->buffer->pointer;
    size_t size = unset->buffer->element_size;

    (void)position;
    for (uint64_t i = offset, streak = 0; i <= offset + count; i++) {
        if (i < offset + count && is_unset(bytes + i * size, size)) {
            streak++;
            continue;
        }
        if (streak * size >= unset->least_bytes) {
            unset->first = unset->count ? unset->first : i - streak;
            unset->count += streak;
        }
        streak = 0;
    }
    return true;
}

ASIDE static void look_for_unset(const struct buffer *buffer, struct findings *out)
{
    struct unset unset = {buffer, buffer->elements <= FEW_ELEMENTS ? 4 : 8};
    uintptr_t pointer = (uintptr_t)buffer->pointer;
    struct heap_block block;
    struct text call = {0};

    if (!heap_find(pointer + buffer->first, &block) ||
        buffer->end > block.start + block.size - pointer)
        return;
    if (buffer->selection)
        each_run(buffer->selection, count_unset, &unset);
    else
        count_unset(&unset, 0, buffer->elements, 0);
    if (!unset.count || buffer_finding_repeats(buffer, CHECK_UNINITIALISED_WRITE,
                                               hash_mix(unset.count, unset.first), out))
        return;
    buffer_call_words(&call, buffer);
    struct finding *finding =
        finding_add(out, CHECK_UNINITIALISED_WRITE, "unset",
                    "%s stores elements that were never set: %" PRIu64 " of %" PRIu64
                    ", the first at index %" PRId64 " of the buffer",
                    text_string(&call), unset.count, buffer->elements,
                    index_at(call_place(buffer->call), unset.first));
    finding_number(finding, "unset", unset.count);
    finding_number(finding, "index", unset.first);
    finding_fix(finding, FIX_SET_BUFFER);
    buffer_finding_complete(finding, buffer, &block);
    text_free(&call);
}

enum verdict check_uninitialised_write(const struct buffer *buffer, struct findings *out)
{
    if (RARELY(check_is_on(CHECK_UNINITIALISED_WRITE)) && buffer->direction == DIRECTION_WRITE)
        look_for_unset(buffer, out);
    return VERDICT_FORWARD;
}
