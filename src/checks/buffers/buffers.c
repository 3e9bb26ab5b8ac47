/* Works out which bytes a call reaches, and passes that to the checks on buffers. */
#include "checks/buffers/buffer.h"

#include "runtime/call_names.h"
#include "runtime/session.h"

static enum verdict examine(const struct buffer *buffer, struct findings *out)
{
    if (!buffer->pointer || !buffer->elements || !buffer->element_size)
        return VERDICT_FORWARD;
    (void)out;
#define BUFFER_CHECK(name)                                                                         \
    if (name(buffer, out) == VERDICT_REFUSE)                                                       \
        return VERDICT_REFUSE;
#include "checks/buffers/buffer_checks.def"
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

static enum verdict before_transfer(struct transfer *transfer, struct findings *out)
{
    struct space *memory = transfer->memory_is_file ? &transfer->file : &transfer->memory;
    struct buffer buffer = {transfer->call,  transfer, transfer->direction, transfer->buffer,
                            H5I_INVALID_HID, 1,        transfer->bytes};

    if (transfer->verdict != VERDICT_FORWARD || !(transfer->has_selections || transfer->chunk))
        return VERDICT_FORWARD;
    if (transfer->has_selections) {
        buffer.type = transfer->memory_type;
        buffer.element_size = type_size(buffer.type);
        buffer.elements = memory->count;
    }
    buffer.end = saturating_product(buffer.elements, buffer.element_size);
    if (transfer->has_selections && memory->kind != SELECTION_ALL &&
        !measure_selection(&buffer, memory))
        return VERDICT_FORWARD;
    return examine(&buffer, out);
}

static void before_attribute(struct call *call, struct findings *out)
{
    struct attribute_facts facts;

    if (!call_is(call, DOES_TRANSFER) || !call->handle || session_is_closing() ||
        !attribute_look_up(call->at.object, &facts))
        return;
    struct buffer buffer = {call,
                            NULL,
                            call_is(call, DOES_MODIFY) ? DIRECTION_WRITE : DIRECTION_READ,
                            call->data,
                            call->type_id,
                            type_size(call->type_id),
                            space_elements(&facts.space)};
    buffer.end = saturating_product(buffer.elements, buffer.element_size);
    examine(&buffer, out);
}

const struct checker buffers_checker = {
    .calls = ON_ATTRIBUTE, .before_transfer = before_transfer, .before = before_attribute};
