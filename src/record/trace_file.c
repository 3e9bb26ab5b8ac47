/* Where a file cannot be mapped, each change is written at once. A copy in memory, as a record has,
 * would grow as large as the trace. */
#include "record/trace_file.h"

#include "base/clock.h"
#include "base/table.h"
#include "model/launcher.h"

#include <errno.h>
#include <unistd.h>

enum {
    LARGEST_LIMIT = 4000 /* MiB; a position has 32 bits */
};

static struct trace {
    struct mapped_file file;
    struct text line;
    uint64_t limit, origin, lines, calls_lost;
    size_t record_synced; /* the record's length when it was last synced */
    position counters;    /* in the record */
    bool has_room;
    void (*complain)(const char *format, ...);
} trace;

/* The report tells of the other ranks. */
COLD static void stop(int error)
{
    if (!trace.has_room)
        return;
    trace.has_room = false;
    record_count(trace.counters, TRACE_ERROR, (uint64_t)error);
    record_sync();
    if (launcher_rank() > 0)
        return;
    if (error)
        trace.complain("cannot write the trace: %s; it ends here, but checking goes on",
                       strerror(error));
    else
        trace.complain("the trace has reached trace_limit=%u (MiB); it ends here, but checking "
                       "goes on",
                       (unsigned)(trace.limit >> 20));
}

static int create_file(const struct options *options)
{
    struct text path = {0};
    int error = ENOMEM;

    text_format(&path, "%s" TRACE_SUFFIX, record_path());
    if (!path.failed) {
        /* The record is new, so a trace of that name has lost its own and cannot be read. */
        unlink(path.data);
        error = mapped_file_create(&trace.file, path.data, options->record_mmap);
    }
    text_free(&path);
    return error;
}

void trace_open(const struct options *options, void (*complain)(const char *format, ...))
{
    const uint64_t origin[] = {clock_wall(), clock_steady()};
    struct text *line = record_line("trace");

    trace.limit = smaller(options->trace_limit, LARGEST_LIMIT) << 20;
    trace.origin = origin[1];
    trace.complain = complain;
    trace.has_room = true;
    line_numbers(line, "origin", origin, LENGTH(origin));
    line_number(line, "limit", trace.limit >> 20);
    trace.counters = record_commit(line_counters(line, "state", NULL, TRACE_COUNTERS));
    /* Without that line nothing leads to the trace, and the record has said what it lacks. */
    if (!trace.counters) {
        trace.has_room = false;
        return;
    }
    int error = create_file(options);
    if (error) {
        stop(error);
        return;
    }
    line = trace_line(TRACE_MAGIC);
    line_number(line, "format", TRACE_FORMAT);
    line_numbers(line, "origin", origin, LENGTH(origin));
    trace_commit(0);
}

bool trace_has_room(void)
{
    return trace.has_room;
}

uint64_t trace_origin(void)
{
    return trace.origin;
}

struct text *trace_line(const char *kind)
{
    line_begin(&trace.line, kind);
    return &trace.line;
}

static int write_line(void)
{
    struct text *line = &trace.line;

    /* The line may name a site or a file that the record has only just defined. */
    if (trace.record_synced != record_file.used)
        record_sync();
    trace.record_synced = record_file.used;
    text_add(line, "\n");
    int error = line->failed
                    ? ENOMEM
                    : mapped_file_write(&trace.file, trace.file.used, line->data, line->length);
    trace.file.used += error ? 0 : line->length;
    return error;
}

position trace_commit(size_t offset)
{
    size_t start = trace.file.used;

    if (trace.lines && start + trace.line.length >= trace.limit)
        stop(0);
    if (!trace.has_room)
        return 0;
    int error = trace.line.failed ? ENOMEM
                : trace.file.shared
                    ? mapped_file_append(&trace.file, trace.line.data, trace.line.length, 0)
                    : write_line();
    if (error) {
        stop(error);
        return 0;
    }
    record_count(trace.counters, TRACE_LINES, ++trace.lines);
    return (position)(start + offset);
}

void trace_count(position counters, size_t first, const uint64_t *values, size_t count)
{
    char copy[TRACED_COUNTERS * COUNTER_STEP];
    size_t at = counters + first * COUNTER_STEP;
    char *digits = trace.file.shared ? trace.file.bytes + at : copy;

    for (size_t i = 0; i < count; i++) {
        if (i)
            memcpy(digits + i * COUNTER_STEP - 2, ",x", 2); /* NOLINT: no string */
        counter_digits(digits + i * COUNTER_STEP, values[i]);
        atomic_signal_fence(memory_order_release);
    }
    int error =
        trace.file.shared ? 0 : mapped_file_write(&trace.file, at, copy, count * COUNTER_STEP - 2);
    if (error)
        stop(error);
}

void trace_lose_call(void)
{
    record_count(trace.counters, TRACE_CALLS_LOST, ++trace.calls_lost);
    if (trace.calls_lost == 1)
        record_sync();
}

void trace_finish(void)
{
    mapped_file_trim(&trace.file);
}

void trace_disown(void)
{
    if (trace.file.bytes)
        mapped_file_abandon(&trace.file);
    trace = (struct trace){.line = trace.line};
}
