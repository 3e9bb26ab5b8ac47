/* Works out which bytes a call reaches, and passes that to the checks on buffers. */
#include "checks/buffers/buffer_overrun.h"

#include "hdf5/space.h"
#include "runtime/session.h"

#include <errno.h>

static enum verdict examine(const struct buffer *buffer, struct findings *out)
{
    if (!buffer->pointer || !buffer->elements || !buffer->element_size)
        return VERDICT_FORWARD;
    bool was_bad = buffer->call->has_bad_buffer; /* that of another dataset */
    enum verdict verdict;

    buffer->call->has_bad_buffer = false;
#define BUFFER_CHECK(name)                                                                         \
    verdict = name(buffer, out);                                                                   \
    if (RARELY(verdict == VERDICT_REFUSE || buffer->call->has_bad_buffer))                         \
        return verdict;
#include "checks/buffers/buffer_checks.def"
    buffer->call->has_bad_buffer = was_bad;
    return VERDICT_FORWARD;
}

/* The corners of the bounds need not be selected, so with an irregular selection the range may be
 * wider than what is touched. */
ASIDE static bool measure_selection(struct buffer *buffer, struct space *memory)
{
    if (!memory->bounded)
        space_bound(memory);
    if (!memory->bounded)
        return false;
    buffer->selection = memory;
    buffer->first = saturating_product(
        linear_offset(memory->ndims, memory->dimensions, memory->low), buffer->element_size);
    buffer->end = saturating_product(
        linear_offset(memory->ndims, memory->dimensions, memory->high) + 1, buffer->element_size);
    return true;
}

static inline bool describe(struct buffer *buffer, struct transfer *transfer)
{
    struct space *memory = transfer->memory_is_file ? &transfer->file : &transfer->memory;

    *buffer =
        (struct buffer){transfer->call,  transfer, transfer->direction, transfer->buffer,
                        H5I_INVALID_HID, 1,        transfer->bytes,     .end = transfer->bytes};
    if (RARELY(!transfer->has_selections))
        return transfer->chunk;
    buffer->type = transfer->memory_type;
    buffer->element_size = type_size(buffer->type);
    buffer->elements = memory->count;
    buffer->end = saturating_product(buffer->elements, buffer->element_size);
    return memory->kind == SELECTION_ALL || measure_selection(buffer, memory);
}

STRAIGHT static enum verdict before_transfer(struct transfer *transfer, struct findings *out)
{
    struct buffer buffer;

    return transfer->verdict == VERDICT_FORWARD && describe(&buffer, transfer)
               ? examine(&buffer, out)
               : VERDICT_FORWARD;
}

STRAIGHT static void before_attribute(struct call *call, struct findings *out)
{
    if (!call_is(call, DOES_TRANSFER) || !call->handle || session_is_closing())
        return;
    struct buffer buffer = {call,
                            NULL,
                            call_is(call, DOES_MODIFY) ? DIRECTION_WRITE : DIRECTION_READ,
                            call->data,
                            call->type_id,
                            type_size(call->type_id),
                            attribute_elements(call->handle)};
    buffer.end = saturating_product(buffer.elements, buffer.element_size);
    call->is_refused =
        examine(&buffer, out) == VERDICT_REFUSE && call->handle->file->options.enforce;
}

/* Only the kernel says whether mapped memory may be read or written. */
static bool explain(const struct call *call, struct findings *out)
{
    const struct transfer *transfer = call->transfer;
    bool is_bad_address = call->failure && call->failure->system_error == EFAULT;

    if (call->is_refused || (is_bad_address && call->has_bad_buffer))
        return true;
    if (!is_bad_address || !transfer || transfer->count != 1 || !transfer->dataset)
        return false;
    struct transfer copy = *transfer;
    struct buffer buffer;
    if (!describe(&buffer, &copy))
        return false;
    report_bad_address(&buffer, out);
    return true;
}

const struct checker buffers_checker = {.calls = ON_ATTRIBUTE,
                                        .before_transfer = before_transfer,
                                        .before = before_attribute,
                                        .explain = explain};
