#include "render/trace.h"

#include "base/json.h"
#include "report/trace_reader.h"

#include <inttypes.h>

enum {
    GAPS_SAID = 5, /* on stderr; the JSON has all */
    INSIDE_ARGUMENTS = 4
};

/* The members that give a place, as JSON. */
struct worded_place {
    struct entry entry;
    struct text members;
};

struct output {
    struct report *report;
    const struct view *view;
    struct text text;
    struct json json;
    struct entry *places;
    const char **gaps;
    size_t gap_count;

    /* Of the process at hand. */
    uint64_t number;
    const struct process *process; /* one of its records */
    uint64_t latest;
    bool has_open_call;
};

struct event {
    const char *api, *file, *object, *attribute;
    const struct location *location;
    uint64_t thread;
    uint64_t ran[TRACED_COUNTERS]; /* with the start counted from the job's */
    uint64_t attribute_size;
};

/* After another member. */
static void add_microseconds(struct output *out, const char *key, uint64_t nanoseconds)
{
    text_format(&out->text, ", \"%s\": %" PRIu64 ".%03u", key, nanoseconds / 1000,
                (unsigned)(nanoseconds % 1000));
}

/* Processes on different nodes may have one pid, so they are numbered instead. */
static void open_event(struct output *out, const char *name, const char *phase, uint64_t thread)
{
    json_open(&out->json, NULL, '{');
    json_string(&out->json, "name", name);
    json_string(&out->json, "ph", phase);
    json_number(&out->json, "pid", out->number);
    json_number(&out->json, "tid", thread);
}

static void close_two_objects(struct output *out)
{
    json_close(&out->json, '}');
    json_close(&out->json, '}');
    render_flush(&out->text, out->view);
}

static void word_place(struct text *members, const struct location *place)
{
    struct json json = {members, INSIDE_ARGUMENTS, true};
    struct text frame = {0};

    location_format(&frame, place);
    json_string(&json, "at", text_string(&frame));
    json_open(&json, "stack", '[');
    for (struct stack_walk walk = {place}; stack_next(&walk);) {
        text_clear(&frame);
        location_format(&frame, walk.frame);
        json_string(&json, NULL, text_string(&frame));
    }
    json_close(&json, ']');
    text_free(&frame);
}

/* After another member. */
static void add_place(struct output *out, const struct location *place)
{
    struct worded_place *known = must(table_get(&out->places, (uintptr_t)place, sizeof *known));

    if (!known->members.length)
        word_place(&known->members, place);
    text_append(&out->text, text_string(&known->members), known->members.length);
}

static void free_place(void *place)
{
    text_free(&((struct worded_place *)place)->members);
}

static void add_if_known(struct json *json, const char *key, const char *value)
{
    if (value && *value)
        json_string(json, key, value);
}

static void add_causes(struct json *json, const char *key, uint64_t bits)
{
    struct text names = {0};

    causes_format(&names, collective_causes, (uint32_t)bits, false);
    add_if_known(json, key, names.data);
    text_free(&names);
}

static void add_transfer(struct json *json, const uint64_t *ran)
{
    json_number(json, "bytes", ran[TRACED_BYTES]);
    if (ran[TRACED_DATASETS] > 1)
        json_number(json, "datasets", ran[TRACED_DATASETS]);
    add_if_known(json, "io_mode", io_mode_name((int32_t)(ran[TRACED_MODE] - 1)));
    add_causes(json, "local_cause", ran[TRACED_LOCAL_CAUSE]);
    add_causes(json, "global_cause", ran[TRACED_GLOBAL_CAUSE]);
}

/* A call that has not returned is a beginning without an end. */
static void add_call(struct output *out, const struct event *call)
{
    struct json *json = &out->json;
    bool has_returned = call->ran[TRACED_OUTCOME] != HAS_NOT_RETURNED;

    out->latest = larger(out->latest, call->ran[TRACED_STARTED] + call->ran[TRACED_NANOSECONDS]);
    out->has_open_call |= !has_returned;
    if (!filter_admits(&out->report->filter, call->file, call->object))
        return;
    open_event(out, call->api ? call->api : "a call", has_returned ? "X" : "B", call->thread);
    json_string(json, "cat", "hdf5");
    add_microseconds(out, "ts", call->ran[TRACED_STARTED]);
    if (has_returned)
        add_microseconds(out, "dur", call->ran[TRACED_NANOSECONDS]);
    json_open(json, "args", '{');
    if (out->process->rank >= 0)
        json_number(json, "rank", (uint64_t)out->process->rank);
    add_if_known(json, "file", call->file);
    add_if_known(json, "object", call->object);
    add_if_known(json, "attribute", call->attribute);
    if (call->ran[TRACED_DATASETS])
        add_transfer(json, call->ran);
    else if (call->attribute_size && call->ran[TRACED_OUTCOME] == HAS_SUCCEEDED)
        json_number(json, "bytes", call->attribute_size);
    if (has_returned)
        json_bool(json, "failed", call->ran[TRACED_OUTCOME] == HAS_FAILED);
    else
        json_bool(json, "unfinished", true);
    if (call->location)
        add_place(out, call->location);
    close_two_objects(out);
}

static uint64_t since_start(const struct report *report, uint64_t wall)
{
    return wall - smaller(wall, report->started);
}

static void read_call(struct output *out, struct trace_reader *trace, const struct fields *fields)
{
    const struct definition *site = reader_look_up(&trace->record, fields, "site");
    const struct definition *file = reader_look_up(&trace->record, fields, "file");
    const char *api = field_string(fields, "api"), *name = field_string(fields, "name");
    struct event call = {.api = api ? api : site->api,
                         .file = name ? reader_file_name(&trace->record, name) : file->file,
                         .attribute = field_string(fields, "attribute"),
                         .attribute_size = field_number(fields, "size"),
                         .location = site->location,
                         .thread = field_number(fields, "thread")};

    if (field_numbers(fields, "ran", call.ran, TRACED_COUNTERS) <= TRACED_OUTCOME ||
        call.ran[TRACED_STARTED] < trace->steady || call.ran[TRACED_OUTCOME] > HAS_FAILED) {
        lines_reject(&trace->lines, "is corrupt");
        return;
    }
    char *object =
        reader_with_names(&trace->record, file->spelling, field_string(fields, "object"));
    call.object = object;
    call.ran[TRACED_STARTED] += since_start(out->report, trace->wall) - trace->steady;
    add_call(out, &call);
    free(object);
}

static void name_process(struct text *out, const struct process *process)
{
    if (process->rank >= 0)
        text_format(out, "rank %d: ", process->rank);
    text_format(out, "%s (pid %" PRIu64 " on %s)", process->command, process->pid, process->host);
}

/* Appends nothing for a trace that has been read and is whole. */
static void word_gap(struct text *out, const struct trace_reader *trace)
{
    const char *path = text_string(&trace->path);
    uint64_t lost = trace->state[TRACE_CALLS_LOST], error = trace->state[TRACE_ERROR];

    if (!trace->was_asked_for) {
        name_process(out, trace->record.process);
        text_add(out, " ran without trace=1");
    } else if (error) {
        text_format(out, "%s lacks its last %" PRIu64 " call%s, as it could not be written: %s",
                    path, lost, plural(lost), strerror((int)error));
    } else if (trace->lines.problem[0]) {
        text_format(out, "%s cannot be read%s: %s; run the program again with trace=1", path,
                    trace->lines.number > 1 ? " to its end" : "", trace->lines.problem);
    } else if (trace->lines.cut && trace->lines.number < trace->lines.promised) {
        text_format(out, "%s is cut short after line %zu; copy it again, or run the program again",
                    path, trace->lines.number);
    } else if (lost) {
        text_format(out,
                    "%s reached trace_limit=%" PRIu64 " (MiB) and lacks its last %" PRIu64
                    " call%s; raise that option to see more",
                    path, trace->limit, lost, plural(lost));
    }
}

/* Marks where the trace ends. The record still knows which call the process was in. */
static void add_gap(struct output *out, const char *gap)
{
    const struct process *process = out->process;
    uint64_t seen = since_start(out->report, process->seen);

    *(const char **)must(array_add(&out->gaps, &out->gap_count, sizeof gap)) = gap;
    open_event(out, "end of trace", "i", process->pid);
    json_string(&out->json, "s", "p");
    add_microseconds(out, "ts", out->latest);
    json_open(&out->json, "args", '{');
    json_string(&out->json, "reason", gap);
    close_two_objects(out);
    if (process_is_in_call(process) && !process->lags && !out->has_open_call)
        add_call(out, &(struct event){.api = process->api,
                                      .file = process->file,
                                      .object = process->object,
                                      .location = process->location,
                                      .thread = process->pid,
                                      .ran = {larger(out->latest, seen)}});
}

static void add_record(struct output *out, struct process *process)
{
    struct trace_reader trace;
    struct fields fields;
    struct text words = {0};

    out->process = process;
    out->latest = since_start(out->report, process->started);
    out->has_open_call = false;
    if (trace_reader_open(&trace, out->report, process))
        while (lines_next(&trace.lines, "call\t", NULL, &fields))
            read_call(out, &trace, &fields);
    word_gap(&words, &trace);
    if (words.length)
        add_gap(out, report_string(out->report, words.data));
    trace_reader_close(&trace);
    text_free(&words);
}

static void add_process(struct output *out, struct process *process)
{
    struct text name = {0};

    out->number = (uint64_t)(process - out->report->processes) + 1;
    name_process(&name, process);
    open_event(out, "process_name", "M", process->pid);
    add_microseconds(out, "ts", 0);
    json_open(&out->json, "args", '{');
    json_string(&out->json, "name", text_string(&name));
    close_two_objects(out);
    text_free(&name);
    for (size_t i = 0; i <= process->further_count; i++)
        add_record(out, process_record(process, i));
}

static bool process_has_trace(struct report *report, struct process *process, struct text *why_not)
{
    bool found = false;

    for (size_t i = 0; i <= process->further_count && !found; i++) {
        struct trace_reader trace;
        found = trace_reader_open(&trace, report, process_record(process, i));
        if (!found && trace.was_asked_for && !why_not->length)
            word_gap(why_not, &trace);
        trace_reader_close(&trace);
    }
    return found;
}

bool report_has_trace(struct report *report, struct text *why_not)
{
    bool found = false;

    for (size_t i = 0; i < report->process_count && !found; i++)
        found = filter_admits_rank(&report->filter, report->processes[i].rank) &&
                process_has_trace(report, &report->processes[i], why_not);
    if (!found && !why_not->length)
        text_format(why_not,
                    "the job in %s left no trace; record one with h5san run --options trace=1 -- "
                    "COMMAND",
                    report->folder);
    return found;
}

static void say_gaps(const struct output *out)
{
    struct text lines = {0};

    for (size_t i = 0; i < smaller(out->gap_count, GAPS_SAID); i++) {
        text_add(&lines, "h5san: ");
        text_visible(&lines, out->gaps[i]);
        text_add(&lines, "\n");
    }
    if (out->gap_count > GAPS_SAID)
        text_format(&lines, "h5san: otherData.gaps in the output has %zu more\n",
                    out->gap_count - GAPS_SAID);
    fputs(text_string(&lines), stderr);
    text_free(&lines);
}

void render_trace(const struct report *report, const struct view *view)
{
    /* Reading adds to the report's stores of strings and places, and changes nothing else. */
    struct output out = {(struct report *)report, view, .json = {&out.text}};

    json_open(&out.json, NULL, '{');
    json_open(&out.json, "traceEvents", '[');
    for (size_t i = 0; i < report->process_count; i++)
        if (filter_admits_rank(&report->filter, report->processes[i].rank))
            add_process(&out, &report->processes[i]);
    json_close(&out.json, ']');
    json_open(&out.json, "otherData", '{');
    json_number(&out.json, "started", report->started);
    json_open(&out.json, "gaps", '[');
    for (size_t i = 0; i < out.gap_count; i++)
        json_string(&out.json, NULL, out.gaps[i]);
    json_close(&out.json, ']');
    close_two_objects(&out);
    say_gaps(&out);
    free(out.gaps);
    table_free(&out.places, free_place);
    text_free(&out.text);
}
