#include "checks/buffers/buffer_findings.h"

bool buffer_finding_repeats(const struct buffer *buffer, enum check check, uint64_t details,
                            struct findings *out)
{
    return buffer->transfer &&
           finding_repeats(out, hash_mix(hash_mix(transfer_cause(buffer->transfer, check), details),
                                         buffer->end));
}

void buffer_call_words(struct text *out, const struct buffer *buffer)
{
    text_format(out, "%s on ", call_name(buffer->call).text);
    if (buffer->transfer)
        text_add(out, transfer_object(buffer->transfer));
    else
        call_subject(out, buffer->call);
    text_format(out, " in %s",
                buffer->transfer ? transfer_file(buffer->transfer) : call_file(buffer->call));
}

void buffer_finding_complete(struct finding *finding, const struct buffer *buffer,
                             const struct heap_block *block)
{
    struct text words = {0};

    if (buffer->transfer) {
        finding_about(finding, transfer_file(buffer->transfer), transfer_object(buffer->transfer));
    } else {
        call_object(&words, buffer->call);
        finding_about(finding, call_file(buffer->call), text_string(&words));
        finding_about_call(finding, buffer->call);
        text_free(&words);
    }
    finding_locate(finding, call_place(buffer->call));
    if (!block || !block->place)
        return;
    heap_format_place(&words, block);
    finding_note(finding, "the block was %s at %s", block->is_freed ? "freed" : "allocated",
                 text_string(&words));
    text_free(&words);
}
