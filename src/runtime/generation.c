#include "runtime/generation.h"

#include <errno.h>

uint32_t first_generation;

uint32_t next_record_id(void)
{
    static uint32_t last;

    return ++last;
}

static void add_frame(struct text *line, const struct location *frame)
{
    line_string(line, "module", frame->module);
    line_string(line, "build", frame->build);
    line_number(line, "offset", frame->offset);
    line_string(line, "file", frame->file);
    line_number(line, "line", frame->line);
    line_string(line, "function", frame->function);
}

static uint32_t frame_recorded(struct frame *frame)
{
    if (!needs_recording(&frame->generation))
        return frame->id;
    struct text *line = record_line("frame");
    line_number(line, "id", frame->id = next_record_id());
    add_frame(line, &frame->location);
    line_number(line, "library", frame->lies_in_library);
    line_string(line, "libraries", site_libraries);
    record_commit_urgent(0);
    return frame->id;
}

COLD static void record_site(struct site *site)
{
    const struct stack *stack = site->location.stack;
    struct text frames = {0};

    for (size_t i = 0; stack && i < stack->depth; i++) {
        text_separate(&frames, ",");
        text_number(&frames, frame_recorded(frame_of(stack->frames[i])));
    }
    struct text *line = record_line("site");
    line_number(line, "id", site->id = next_record_id());
    line_string(line, "api", site->api);
    add_frame(line, call_site_of(&site->location));
    line_string(line, "frames", frames.data);
    line_number(line, "call_site", stack ? frame_of(stack->call_site)->id : 0);
    record_commit_urgent(0);
    text_free(&frames);
}

uint32_t site_recorded(struct site *site)
{
    if (!site)
        return 0;
    if (needs_recording(&site->generation))
        record_site(site);
    return site->id;
}

void out_of_memory(void)
{
    record_shortfall("cannot keep track of everything", ENOMEM);
}
