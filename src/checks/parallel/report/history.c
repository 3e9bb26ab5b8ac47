#include "checks/parallel/report/history.h"

#include "report/trace_reader.h"

/* Trying every index of a block is quick, but a record may claim any width. */
#define WIDEST_SOLVED (UINT64_C(1) << 28)

/* Several times what a journal writes. Some searches among steps take quadratic time. */
enum {
    MOST_STEPS = 1 << 14
};

static const char *named(struct reader *reader, const char *file, const char *string)
{
    char *copy = reader_with_names(reader, file, string);

    for (size_t length = copy ? strlen(copy) : 0; length && copy[length - 1] == ' ';)
        copy[--length] = '\0';
    const char *kept = report_string(reader->report, copy);
    free(copy);
    return kept;
}

/* Migration: old records have no `role`, and say these things only in words. Nothing else may take
 * meaning from a call's text. */
static void read_old_words(struct report *report, struct past_call *call)
{
    const char *text = call->text, *object = call->object;
    const char *owner =
        object && string_starts(object, "attribute ") ? strstr(object, " of /") : NULL;
    char *api = must(strndup(text, strcspn(text, " ")));

    call->api = report_string(report, api);
    free(api);
    call->owner = owner ? owner + strlen(" of ") : string_starts(text, "H5F") ? NULL : object;
    if (string_starts(text, "H5Fclose") || strstr(text, "(which closes the file)"))
        call->role = ROLE_CLOSE;
    else if (string_starts(text, "H5Awrite"))
        call->role = ROLE_ATTRIBUTE_WRITE;
    else
        call->role = strstr(text, "(collective") ? ROLE_TRANSFER : ROLE_OTHER;
}

/* What `step` and `recent` lines have in common. */
static struct past_call call_from(struct reader *reader, const struct fields *fields,
                                  const char *file)
{
    uint64_t role = field_number(fields, "role");
    struct past_call call = {.text = named(reader, file, field_string(fields, "call")),
                             .object = named(reader, file, field_string(fields, "object")),
                             .role = role < ROLE_COUNT ? (enum call_role)role : ROLE_OTHER,
                             .api = named(reader, file, field_string(fields, "api")),
                             .owner = named(reader, file, field_string(fields, "owner")),
                             .attribute =
                                 report_string(reader->report, field_string(fields, "attribute"))};

    if (!call.api)
        call.api = reader_look_up(reader, fields, "site")->api;
    if (!call.owner && call.role != ROLE_OPEN)
        call.owner = call.object;
    if (call.text && (call.role == ROLE_NOT_RECORDED || !call.api))
        read_old_words(reader->report, &call);
    return call;
}

static void add_value(struct report *report, struct past_call *call, const struct fields *fields)
{
    struct text words = {0};
    uint64_t values[VALUES_MOST];

    field_numbers(fields, "values", values, VALUES_MOST);
    if (!call->text || (!values[VALUES_FORM] && !field_string(fields, "value")))
        return;
    text_add(&words, call->text);
    step_add_value(&words, field_string(fields, "value"), values);
    call->text = report_string(report, text_string(&words));
    text_free(&words);
}

static const struct past_step *step_at(const struct history *history, uint64_t index)
{
    for (size_t i = 0; i < history->step_count; i++)
        if (history->steps[i].index == index)
            return &history->steps[i];
    return NULL;
}

static void add_step(struct history *history, struct past_step step, const struct fields *fields)
{
    struct past_step *added = must(array_add(&history->steps, &history->step_count, sizeof step));

    *added = step;
    added->call.text = step.without_value;
    add_value(history->report, &added->call, fields);
}

static void load_step(struct history *history, struct reader *reader, const struct fields *fields,
                      const char *file)
{
    struct past_call call = call_from(reader, fields, file);
    uint64_t hashes[4];

    field_numbers(fields, "signature", hashes, LENGTH(hashes));
    call.signature = hashes[0];
    call.kind = hashes[1];
    call.location = reader_look_up(reader, fields, "site")->location;
    add_step(
        history,
        (struct past_step){field_number(fields, "index"), hashes[2], hashes[3], call, call.text},
        fields);
}

static void load_again(struct history *history, const struct fields *fields)
{
    uint64_t numbers[AGAIN_NUMBERS];
    size_t count = field_numbers(fields, "step", numbers, AGAIN_NUMBERS);

    if (numbers[AGAIN_STREAM] != history->stream_id || !history->step_count)
        return;
    if (count == AGAIN_INDEX) {
        const struct past_step *latest = &history->steps[history->step_count - 1];
        numbers[AGAIN_INDEX] = latest->index + 1;
        numbers[AGAIN_EXPECTED] = numbers[AGAIN_PREVIOUS] = latest->call.signature;
    }
    const struct past_step *model = step_at(history, numbers[AGAIN_MODEL]);
    struct past_step step = model ? *model : (struct past_step){0};
    step.index = numbers[AGAIN_INDEX];
    step.expected = numbers[AGAIN_EXPECTED];
    step.previous = numbers[AGAIN_PREVIOUS];
    step.call.signature = numbers[AGAIN_SIGNATURE];
    add_step(history, step, fields);
}

static void load_recent(struct history *history, struct reader *reader, const struct fields *fields,
                        uint64_t stream_id, const char *file)
{
    uint64_t slot[RECENT_COUNTERS];

    field_numbers(fields, "slot", slot, RECENT_COUNTERS);
    if (slot[RECENT_STREAM] != stream_id || history->recent_count == RECENT_CALLS)
        return;
    struct recent_call *recent = &history->recent[history->recent_count++];
    *recent = (struct recent_call){slot[RECENT_INDEX], slot[RECENT_CHAIN],
                                   call_from(reader, fields, file)};
    add_value(reader->report, &recent->call, fields);
    recent->call.signature = slot[RECENT_SIGNATURE];
    /* The site may be defined further down, so its id waits in `kind`. */
    recent->call.kind = slot[RECENT_SITE];
}

/* A record that is cut, full or still being written may lack its latest steps. */
static void trust_only_what_was_read(struct history *history)
{
    uint64_t *counters = history->counters;

    if (history->step_count >= counters[STREAM_STEPS])
        return;
    uint64_t known = history->step_count ? history->steps[history->step_count - 1].index + 1 : 0;
    counters[STREAM_COUNT] =
        smaller(known, counters[STREAM_HORIZON] ? counters[STREAM_HORIZON] : known);
    counters[STREAM_HORIZON] = counters[STREAM_LAST] = 0;
}

void history_load(struct history *history, struct report *report, struct process *process,
                  uint64_t stream_id, const char *file)
{
    struct reader reader;
    struct fields fields;

    *history = (struct history){report, process, stream_id, file};
    reader_open(&reader, report, process);
    while (reader_next(&reader, NULL, &fields)) {
        bool is_ours = field_number(&fields, "stream") == stream_id;
        if (strcmp(fields.kind, "stream") == 0 && field_number(&fields, "id") == stream_id)
            field_numbers(&fields, "calls", history->counters, STREAM_COUNTERS);
        else if (is_ours && strcmp(fields.kind, "step") == 0 && history->step_count < MOST_STEPS)
            load_step(history, &reader, &fields, file);
        else if (strcmp(fields.kind, "step_again") == 0 && history->step_count < MOST_STEPS)
            load_again(history, &fields);
        else if (is_ours && strcmp(fields.kind, "blocks") == 0)
            history->block_count =
                (unsigned)field_numbers(&fields, "sums", history->blocks, LENGTH(history->blocks)) /
                BLOCK_SUMS;
        else if (strcmp(fields.kind, "recent") == 0)
            load_recent(history, &reader, &fields, stream_id, file);
    }
    for (struct recent_call *recent = history->recent;
         recent < history->recent + history->recent_count; recent++) {
        recent->call.location = reader_defined(&reader, recent->call.kind)->location;
        recent->call.kind = 0;
    }
    reader_close(&reader);
    trust_only_what_was_read(history);
}

void history_free(struct history *history)
{
    free(history->steps);
}

/* A trace has a step for every call past the horizon, until it is full. */
static bool next_traced(const struct history *history, struct trace_reader *trace,
                        struct fields *fields)
{
    while (lines_next(&trace->lines, "step\t", NULL, fields))
        if (field_number(fields, "stream") == history->stream_id)
            return field_number(fields, "index") < history->counters[STREAM_COUNT];
    return false;
}

/* Fetches the call at `index` and the one before it, if the trace has them. */
static void fetch_traced(struct history *history, uint64_t index)
{
    struct trace_reader trace;
    struct fields fields;
    bool is_open = trace_reader_open(&trace, history->report, history->process);

    history->traced_count = 0;
    while (is_open && history->traced_count < LENGTH(history->traced) &&
           next_traced(history, &trace, &fields) && field_number(&fields, "index") <= index) {
        if (field_number(&fields, "index") + 1 < index)
            continue;
        struct recent_call *traced = &history->traced[history->traced_count++];
        *traced =
            (struct recent_call){field_number(&fields, "index"), field_number(&fields, "chain"),
                                 call_from(&trace.record, &fields, history->file)};
        add_value(history->report, &traced->call, &fields);
        traced->call.signature = field_number(&fields, "signature");
        traced->call.location = reader_look_up(&trace.record, &fields, "site")->location;
    }
    trace_reader_close(&trace);
}

/* Finds the call at which the traces differ after equal histories. */
static bool traces_differ(const struct history *const sides[2], uint64_t *index)
{
    struct trace_reader traces[2];
    struct fields a, b;
    bool are_open = true, differ = false;

    for (int side = 0; side < 2; side++)
        are_open &= trace_reader_open(&traces[side], sides[side]->report, sides[side]->process);
    while (are_open && !differ && next_traced(sides[0], &traces[0], &a) &&
           next_traced(sides[1], &traces[1], &b) &&
           field_number(&a, "chain") == field_number(&b, "chain")) {
        *index = field_number(&a, "index");
        differ = field_number(&a, "signature") != field_number(&b, "signature");
    }
    for (int side = 0; side < 2; side++)
        trace_reader_close(&traces[side]);
    return differ;
}

static const struct recent_call *recent_at(const struct history *history, uint64_t index)
{
    for (size_t i = 0; i < history->traced_count; i++)
        if (history->traced[i].index == index)
            return &history->traced[i];
    for (size_t i = 0; i < history->recent_count; i++)
        if (history->recent[i].index == index)
            return &history->recent[i];
    return NULL;
}

/* The call with that signature as it was last made up to `index`. */
static struct past_call call_like(const struct history *history, uint64_t signature, uint64_t index)
{
    const struct recent_call *recent = recent_at(history, index);

    if (recent && recent->call.signature == signature)
        return recent->call;
    for (size_t i = history->step_count; i-- > 0;)
        if (history->steps[i].call.signature == signature && history->steps[i].index <= index)
            return history->steps[i].call;
    return (struct past_call){0};
}

/* The call at `index`, if the history can tell. */
static struct past_call history_call(const struct history *history, uint64_t index)
{
    const struct past_step *step = step_at(history, index), *next = step_at(history, index + 1);
    const struct recent_call *recent = recent_at(history, index);

    if (step || recent)
        return step ? step->call : recent->call;
    if (next)
        return call_like(history, next->previous, index);
    return index + 1 == history->counters[STREAM_COUNT]
               ? call_like(history, history->counters[STREAM_LAST], index)
               : (struct past_call){0};
}

static const struct past_step *next_unpredicted(const struct history *history, size_t *position,
                                                uint64_t limit)
{
    while (*position < history->step_count) {
        const struct past_step *step = &history->steps[(*position)++];
        if (step->expected != step->call.signature && step->index < limit)
            return step;
    }
    return NULL;
}

/* A journal has a step for each call that differs from what its earlier calls predict. Where only
 * one rank has such a step, the other made the predicted call, which that step also names. */
static bool part_in_steps(const struct history *const sides[2], uint64_t limit,
                          struct parting *parting)
{
    size_t positions[2] = {0, 0};

    for (;;) {
        const struct past_step *steps[2] = {next_unpredicted(sides[0], &positions[0], limit),
                                            next_unpredicted(sides[1], &positions[1], limit)};
        if (!steps[0] && !steps[1])
            return false;
        if (steps[0] && steps[1] && steps[0]->index == steps[1]->index &&
            steps[0]->call.signature == steps[1]->call.signature)
            continue;
        const struct past_step *first =
            steps[0] && (!steps[1] || steps[0]->index <= steps[1]->index) ? steps[0] : steps[1];
        parting->index = parting->last_index = first->index;
        for (int side = 0; side < 2; side++)
            parting->calls[side] = steps[side] && steps[side]->index == first->index
                                       ? steps[side]->call
                                       : call_like(sides[side], first->expected, first->index);
        if (first->index)
            parting->shared = call_like(sides[0], first->previous, first->index - 1);
        return true;
    }
}

static void part_at(const struct history *const sides[2], uint64_t index, struct parting *parting)
{
    *parting = (struct parting){index,
                                index,
                                {history_call(sides[0], index), history_call(sides[1], index)},
                                history_call(sides[0], index - 1)};
}

static bool part_in_recent(const struct history *const sides[2], struct parting *parting)
{
    for (size_t i = 0; i < sides[0]->recent_count; i++) {
        const struct recent_call *a = &sides[0]->recent[i], *b = recent_at(sides[1], a->index);
        if (b && a->chain == b->chain && a->call.signature != b->call.signature) {
            part_at(sides, a->index, parting);
            return true;
        }
    }
    return false;
}

/* The two ranks' signatures at the parting differ by `difference`. If one call is known, that gives
 * the other's signature to look up. If neither is, a pair of earlier calls is sought whose
 * signatures differ by that much. */
static void recall_by_difference(const struct history *const sides[2], uint64_t difference,
                                 struct parting *parting)
{
    struct past_call *calls = parting->calls;
    uint64_t index = parting->index;

    for (size_t i = 0; !calls[0].text && !calls[1].text && i < sides[0]->step_count; i++)
        calls[1] = call_like(sides[1], sides[0]->steps[i].call.signature - difference, index);
    if (calls[0].text && !calls[1].text)
        calls[1] = call_like(sides[1], calls[0].signature - difference, index);
    else if (calls[1].text && !calls[0].text)
        calls[0] = call_like(sides[0], calls[1].signature + difference, index);
}

/* If the calls that differ share one operation and object, the difference of the sums weighted by
 * kind is that kind times the plain difference. That tells the call, but not its arguments. */
static void recall_by_kind(const struct history *const sides[2], const uint64_t *difference,
                           struct parting *parting)
{
    for (int side = 0; difference[SUM_PLAIN] && side < 2; side++) {
        for (size_t i = sides[side]->step_count; !parting->calls[side].text && i-- > 0;) {
            const struct past_step *step = &sides[side]->steps[i];
            if (step->index > parting->last_index ||
                step->call.kind * difference[SUM_PLAIN] != difference[SUM_BY_KIND])
                continue;
            parting->calls[side] = step->call;
            parting->calls[side].signature = (uint64_t)side + 1;
            parting->calls[side].arguments_lost = true;
        }
    }
}

/* If just one call in a block differs, the difference of the sums weighted by index is that call's
 * weight times the plain difference. Trying each index of the block then finds it. */
static bool solve_block(const struct history *const sides[2], const uint64_t *difference,
                        struct parting *parting)
{
    uint64_t index = parting->index;

    if (!difference[SUM_PLAIN] || parting->last_index - index > WIDEST_SOLVED ||
        parting->last_index == UINT64_MAX)
        return false;
    while (index <= parting->last_index &&
           index_weight(index) * difference[SUM_PLAIN] != difference[SUM_BY_INDEX])
        index++;
    if (index > parting->last_index)
        return false;
    part_at(sides, index, parting);
    recall_by_difference(sides, difference[SUM_PLAIN], parting);
    recall_by_kind(sides, difference, parting);
    return true;
}

/* Where the sums do not tell the call, the best guess is the first one in the range that has a step
 * of its own, as a call from a new source line does, and that the other rank never made. */
static void look_for_a_new_line(const struct history *const sides[2], struct parting *parting)
{
    uint64_t first = UINT64_MAX;

    for (int side = 0; side < 2; side++) {
        for (const struct past_step *step = sides[side]->steps;
             step < sides[side]->steps + sides[side]->step_count; step++) {
            bool in_range = step->index >= parting->index && step->index <= parting->last_index;
            if (in_range && step->index < first &&
                !call_like(sides[!side], step->call.signature, UINT64_MAX).text)
                first = step->index;
        }
    }
    if (first == UINT64_MAX)
        return;
    parting->suspect = first;
    for (int side = 0; side < 2; side++)
        parting->calls[side] = history_call(sides[side], first);
}

/* False if the rank was killed, or its record read, while a call was being entered. Its hash and
 * last sums may then cover more calls than it has counted. */
static bool is_settled(const struct history *history)
{
    for (size_t i = 0; i < history->recent_count; i++)
        if (history->recent[i].index >= history->counters[STREAM_COUNT])
            return false;
    return true;
}

static uint64_t block_start(uint64_t horizon, uint64_t width, uint64_t index)
{
    return index - (index - horizon) % larger(width, 1);
}

static bool part_in_blocks(const struct history *const sides[2], uint64_t horizon, uint64_t common,
                           struct parting *parting)
{
    uint64_t blocks[2][LENGTH(sides[0]->blocks)], difference[BLOCK_SUMS];
    uint64_t width = larger(sides[0]->blocks[0], sides[1]->blocks[0]);
    unsigned count = sides[0]->block_count;
    bool same_length = sides[0]->counters[STREAM_COUNT] == sides[1]->counters[STREAM_COUNT] &&
                       is_settled(sides[0]) && is_settled(sides[1]);

    if (count != sides[1]->block_count || width > UINT64_MAX / 2 / MOST_BLOCKS)
        return false;
    for (int side = 0; side < 2; side++) {
        memcpy(blocks[side], sides[side]->blocks, sizeof blocks[side]);
        for (; blocks[side][0] && blocks[side][0] < width; blocks[side][0] *= 2)
            blocks_halve(blocks[side] + 1, count);
    }
    for (unsigned block = 0;
         block < count && (same_length || horizon + (block + 1) * width <= common); block++) {
        for (unsigned sum = 0; sum < BLOCK_SUMS; sum++)
            difference[sum] =
                blocks[0][1 + block * BLOCK_SUMS + sum] - blocks[1][1 + block * BLOCK_SUMS + sum];
        if (!difference[SUM_PLAIN] && !difference[SUM_BY_INDEX])
            continue;
        parting->index = horizon + block * width;
        parting->last_index = smaller(parting->index + width, common) - 1;
        if (solve_block(sides, difference, parting))
            return true;
        look_for_a_new_line(sides, parting);
        if (same_length && !parting->suspect)
            recall_by_kind(sides, difference, parting);
        return true;
    }
    return false;
}

/* The hashes of all calls so far differ somewhere in the last, unfinished block. */
static bool part_in_tail(const struct history *const sides[2], uint64_t horizon, uint64_t common,
                         struct parting *parting)
{
    uint64_t width = larger(sides[0]->blocks[0], sides[1]->blocks[0]);

    for (int side = 0; side < 2; side++) {
        const struct recent_call *longer = recent_at(sides[side], common);
        if (longer && sides[!side]->counters[STREAM_COUNT] == common && is_settled(sides[!side]) &&
            longer->chain != sides[!side]->counters[STREAM_CHAIN]) {
            parting->index = block_start(horizon, width, common - 1);
            parting->last_index = common - 1;
            look_for_a_new_line(sides, parting);
            return true;
        }
    }
    return false;
}

/* Past the horizon, calls are only summed by block. Unless call `count` is still among the recent
 * ones or in the trace, the ranks may have parted anywhere in its block. */
struct parting history_outlasts(struct history *history, uint64_t count)
{
    uint64_t horizon = history->counters[STREAM_HORIZON];

    if (horizon && count >= horizon)
        fetch_traced(history, count);

    if (horizon && count > horizon && !recent_at(history, count))
        return (struct parting){block_start(horizon, history->blocks[0], count), count};
    return (struct parting){
        count, count, {history_call(history, count)}, history_call(history, count - 1)};
}

bool histories_part(struct history *a, struct history *b, struct parting *parting)
{
    const struct history *const sides[2] = {a, b};
    uint64_t common = smaller(a->counters[STREAM_COUNT], b->counters[STREAM_COUNT]),
             horizon = common;

    *parting = (struct parting){0};
    for (int side = 0; side < 2; side++)
        if (sides[side]->counters[STREAM_HORIZON])
            horizon = smaller(horizon, sides[side]->counters[STREAM_HORIZON]);
    if (part_in_steps(sides, horizon, parting))
        return true;
    if (horizon == common)
        return false;
    /* A journal reaches its horizon at an unpredicted call. If only one rank's did so there, the
     * ranks differ at that call. */
    uint64_t index = horizon;
    bool is_exact =
        a->counters[STREAM_HORIZON] != b->counters[STREAM_HORIZON] || traces_differ(sides, &index);
    fetch_traced(a, is_exact ? index : common);
    fetch_traced(b, is_exact ? index : common);
    if (is_exact) {
        part_at(sides, index, parting);
        return true;
    }
    return part_in_recent(sides, parting) || part_in_blocks(sides, horizon, common, parting) ||
           part_in_tail(sides, horizon, common, parting);
}
