/* Records where a buffer lies and what holds its address, so that the report can find its variable
 * in the debug information. The line is written before the call, which may not return. */
#include "checks/buffers/buffer.h"
#include "checks/buffers/type_leaves.h"
#include "model/overrun.h"
#include "process/frame_rule.h"
#include "process/heap.h"
#include "process/module.h"
#include "runtime/call_findings.h"

#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>

enum {
    FREE_LINES = 12, /* for each site; any more must reach farther into a variable */
    MOST_LINES = 48,
    MOST_UNWOUND = 128,
    RECENT_SITES = 64,
    SEARCHED_BYTES = 32 << 10, /* of each frame and of the program's static data */
    LONGEST_TEXT = 1024
};

struct use {
    const char *pointer;
    uint64_t end;
    hid_t type;
    uintptr_t object; /* a dataset's id, since its entry may move, or an attribute's address */
};

struct site_state {
    struct entry entry;
    uint32_t generation, lines;
    struct use latest, recorded[FREE_LINES];

    /* Of the latest line: the frame or module that holds the buffer, and the farthest use. */
    uintptr_t low, high;
    const void *depth;
    struct use farthest;
    position counters;
};

/* Too large for a small stack. */
static struct whereabouts {
    const struct stack *stack;
    uintptr_t pointer, low, high, bottom, top;
    uint64_t frames[MOST_BUFFER_FRAMES][STACKED_NUMBERS], holders[MOST_HOLDERS];
    size_t frame_count, holder_count, unwound;
    bool lacks_top; /* the latest frame */
    struct type_leaves leaves;
    char text[LONGEST_TEXT + 1];
} found;

static struct entry *states;

static const void *as_pointer(uintptr_t address)
{
    return (const void *)address; // NOLINT(performance-no-int-to-ptr)
}

/* Through the kernel, so that neither a hole nor a memory checker objects. */
static size_t peek(void *copy, uintptr_t address, size_t size)
{
    ssize_t got = process_vm_readv(getpid(), &(struct iovec){copy, size}, 1,
                                   &(struct iovec){(void *)as_pointer(address), size}, 1, 0);

    return got > 0 ? (size_t)got : 0;
}

static void find_holders(uintptr_t low, uintptr_t high)
{
    static uintptr_t words[SEARCHED_BYTES / sizeof(uintptr_t)];

    low += -low % sizeof *words;
    size_t count = low < high ? peek(words, low, smaller(high - low, sizeof words)) : 0;
    for (size_t i = 0; i < count / sizeof *words && found.holder_count < MOST_HOLDERS; i++)
        if (words[i] == found.pointer)
            found.holders[found.holder_count++] = low + i * sizeof *words;
}

#ifdef HAS_FRAME_RULES
static struct frame *users_frame(uintptr_t address)
{
    struct module module;

    if (!module_at(as_pointer(address), &module))
        return NULL;
    for (size_t i = 0; i < found.stack->depth; i++) {
        struct location *frame = found.stack->frames[i];
        if (frame->module && frame->offset == address - module.bias &&
            !frame_of(frame)->lies_in_library)
            return frame_of(frame);
    }
    return NULL;
}

/* What the unwinder calls a frame's CFA is its stack pointer, and so the top of the one before. */
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *unused)
{
    static const int preserved[] = {PRESERVED_REGISTERS};
    uintptr_t bottom = _Unwind_GetCFA(context);

    (void)unused;
    if (found.lacks_top) {
        uint64_t *inner = found.frames[found.frame_count++];
        uintptr_t low = inner[STACKED_REGISTERS + STACK_REGISTER];
        uintptr_t middle = smaller(low + SEARCHED_BYTES, bottom);
        inner[STACKED_TOP] = bottom;
        find_holders(low, middle);
        find_holders(larger(middle, bottom - SEARCHED_BYTES), bottom);
        if (found.pointer >= low && found.pointer < bottom)
            found.low = low, found.high = bottom;
    }
    found.bottom = found.bottom ? found.bottom : bottom;
    found.top = bottom;
    if (found.frame_count == MOST_BUFFER_FRAMES || ++found.unwound == MOST_UNWOUND)
        return _URC_END_OF_STACK;
    const struct frame *frame = users_frame(_Unwind_GetIP(context));
    if ((found.lacks_top = frame != NULL)) {
        uint64_t *numbers = found.frames[found.frame_count];
        numbers[STACKED_ID] = frame->id;
        numbers[STACKED_REGISTERS + STACK_REGISTER] = bottom;
        for (size_t i = 0; i < LENGTH(preserved); i++)
            numbers[STACKED_REGISTERS + preserved[i]] = _Unwind_GetGR(context, preserved[i]);
    }
    return _URC_NO_REASON;
}
#endif

static int search_program(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (const ElfW(Phdr) *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum; at++) {
        uintptr_t start = info->dlpi_addr + at->p_vaddr;
        if (at->p_type == PT_LOAD && at->p_flags & PF_W)
            find_holders(start, start + at->p_memsz);
    }
    return 1;
}

static bool is_read_only(const struct module *module, uintptr_t address)
{
    for (const ElfW(Phdr) *at = module->segments; at < module->segments + module->segment_count;
         at++)
        if (at->p_type == PT_LOAD && address - module->bias - at->p_vaddr < at->p_memsz)
            return !(at->p_flags & PF_W);
    return false;
}

/* The module that holds the buffer, or else a static pointer to it. */
static void add_module(struct text *line, uintptr_t address)
{
    struct location location = {0};
    struct module module;

    if (!module_at(as_pointer(address), &module))
        return;
    module_locate(as_pointer(address), &location);
    line_string(line, "module", location.module);
    line_string(line, "build", location.build);
    line_numbers(line, "mapped", (uint64_t[]){module.bias, module.start, module.end}, 3);
    line_number(line, "constant", is_read_only(&module, found.pointer));
    location_release(&location);
}

/* What a single string's buffer holds, as far as the checks on strings need it. */
static void add_text(struct text *line, const struct buffer *buffer)
{
    uint64_t kind = found.leaves.numbers[LEAF_KIND];
    uintptr_t word;
    char byte;

    if (buffer->direction != DIRECTION_WRITE || !found.leaves.count ||
        type_class(buffer->type) != H5T_STRING)
        return;
    if (kind == LEAF_VARIABLE_STRING && peek(&word, found.pointer + buffer->first, sizeof word) &&
        word && !peek(&byte, word, 1) && peek(&byte, (uintptr_t)&word, 1))
        line_number(line, "no_pointer", 1);
    if (kind != LEAF_FIXED_STRING || buffer->end != buffer->element_size ||
        h5()->Tget_strpad(buffer->type) != H5T_STR_NULLTERM)
        return;
    size_t got = peek(found.text, found.pointer, LONGEST_TEXT), length = 0;
    while (length < got && ((unsigned char)found.text[length] >= ' ' ||
                            found.text[length] == '\n' || found.text[length] == '\t'))
        length++;
    if (length <= buffer->element_size || length == got || found.text[length])
        return;
    line_number(line, "text", length);
    struct heap_block block;
    line_number(line, "block",
                heap_find(found.pointer, &block) && !block.is_freed &&
                    block.start == found.pointer && length < block.size);
}

static enum reach reach_of(const struct buffer *buffer)
{
    const struct transfer *transfer = buffer->transfer;

    if (transfer && !transfer->has_selections)
        return REACH_CHUNK;
    if (transfer && !transfer->memory_is_file)
        return REACH_MEMORY_SPACE;
    return buffer->selection ? REACH_FILE_SELECTION : REACH_WHOLE;
}

static void add_subjects(struct text *line, const struct buffer *buffer)
{
    struct text words = {0};
    char name[LONGEST_ATTRIBUTE];

    if (buffer->transfer) {
        line_string(line, "file", transfer_file(buffer->transfer));
        line_string(line, "object", transfer_object(buffer->transfer));
    } else {
        call_object(&words, buffer->call);
        line_string(line, "file", call_file(buffer->call));
        line_string(line, "object", words.data);
        line_string(line, "attribute", call_attribute_name(buffer->call, name));
        text_clear(&words);
    }
    line_string(line, "api", call_api(buffer->call));
    if (buffer->type >= 0)
        datatype_describe(&words, buffer->type);
    line_string(line, "type", words.data);
    text_free(&words);
}

static position write_line(const struct buffer *buffer)
{
    uint32_t site = site_recorded(buffer->call->site);
    uint64_t span[SPAN_NUMBERS] = {(uintptr_t)buffer->pointer, buffer->first, buffer->end,
                                   buffer->elements};
    struct module module;
    char key[16];

    memset(&found, 0, sizeof found);
    found.stack = buffer->call->site->location.stack;
    found.pointer = (uintptr_t)buffer->pointer;
#ifdef HAS_FRAME_RULES
    _Unwind_Backtrace(visit, NULL);
#endif
    /* A register may hold what Valgrind takes for undefined, until the kernel has copied it. */
    peek(found.frames, (uintptr_t)found.frames, found.frame_count * sizeof *found.frames);
    bool is_static = module_at(buffer->pointer, &module);
    bool is_stacked = found.pointer >= found.bottom && found.pointer < found.top;
    size_t in_frames = found.holder_count;
    if (is_static)
        found.low = module.start, found.high = module.end;
    else if (!is_stacked)
        dl_iterate_phdr(search_program, NULL);
    type_leaves_find(&found.leaves, buffer->type);

    struct text *line = record_line("buffer");
    line_number(line, "site", site);
    add_subjects(line, buffer);
    line_number(line, "untracked", !is_static && !is_stacked && !heap_is_known());
    line_number(line, "reads", buffer->direction == DIRECTION_READ);
    line_number(line, "reach", reach_of(buffer));
    line_number(line, "element", buffer->element_size);
    line_numbers(line, "span", span, SPAN_NUMBERS);
    size_t counters = line_counters(line, "farthest", span, SPAN_NUMBERS);
    line_numbers(line, "leaves", found.leaves.numbers, found.leaves.count * LEAF_NUMBERS);
    line_string(line, "names", found.leaves.names.data);
    line_numbers(line, "holders", found.holders, found.holder_count);
    for (size_t i = 0; i < found.frame_count; i++) {
        snprintf(key, sizeof key, "frame%u", (unsigned)i);
        line_numbers(line, key, found.frames[i], STACKED_REGISTERS + GENERAL_REGISTERS);
    }
    add_module(line, found.holder_count > in_frames ? found.holders[in_frames] : found.pointer);
    add_text(line, buffer);
    text_free(&found.leaves.names);
    position at = record_commit(counters);
    record_sync();
    return at;
}

static bool is_same(const struct use *a, const struct use *b)
{
    return a->pointer == b->pointer && a->end == b->end && a->type == b->type;
}

ASIDE static void record_use(struct site_state *state, const struct buffer *buffer)
{
    const struct use *use = &state->latest;
    const void *depth = __builtin_frame_address(0);
    const struct location *place = site_location(buffer->call->site);

    if (!place || !place->stack->has_users || !record_is_open() ||
        !(check_is_on(CHECK_BUFFER_OVERRUN) || check_is_on(CHECK_BUFFER_TYPE) ||
          check_is_on(CHECK_UNTERMINATED_STRING))) {
        state->lines = MOST_LINES;
        return;
    }
    for (size_t i = 0; i < state->lines && state->lines < FREE_LINES; i++)
        if (is_same(use, &state->recorded[i]))
            return;
    if (state->lines < FREE_LINES) {
        state->recorded[state->lines] = *use;
    } else if (depth == state->depth && use->type == state->farthest.type &&
               use->object == state->farthest.object) {
        const uint64_t span[] = {(uintptr_t)use->pointer, buffer->first, use->end,
                                 buffer->elements};
        for (size_t i = 0; i < SPAN_NUMBERS; i++)
            record_count(state->counters, i, span[i]);
        state->farthest = *use;
        return;
    } else if (state->lines == MOST_LINES) {
        return;
    }
    state->lines++;
    state->counters = write_line(buffer);
    state->low = found.low;
    state->high = found.high;
    state->depth = depth;
    state->farthest = *use;
}

ASIDE static struct site_state *state_of(const struct site *site)
{
    struct site_state *state = table_get(&states, (uintptr_t)site, sizeof *state);

    if (state && state->generation != record_generation)
        *state = (struct site_state){state->entry, record_generation};
    return state;
}

enum verdict record_whereabouts(const struct buffer *buffer, struct findings *out)
{
    static struct site_state *recent[RECENT_SITES];
    const struct site *site = buffer->call->site;
    uintptr_t pointer = (uintptr_t)buffer->pointer;

    (void)out;
    if (!site || site->in_python)
        return VERDICT_FORWARD;
    struct site_state **slot = &recent[(uintptr_t)site / 16 % RECENT_SITES], *state = *slot;
    if (RARELY(!state || state->entry.key != (uintptr_t)site ||
               state->generation != record_generation) &&
        !(state = *slot = state_of(site)))
        return VERDICT_FORWARD;
    struct use use = {buffer->pointer, buffer->end, buffer->type,
                      buffer->transfer ? buffer->transfer->dataset->id
                                       : (uintptr_t)buffer->call->at.object};
    if (is_same(&use, &state->latest) ||
        (state->lines >= FREE_LINES &&
         (pointer < state->low || pointer >= state->high ||
          pointer + use.end <= (uintptr_t)state->farthest.pointer + state->farthest.end)))
        return VERDICT_FORWARD;
    state->latest = use;
    record_use(state, buffer);
    return VERDICT_FORWARD;
}
