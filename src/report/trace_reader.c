#include "report/trace_reader.h"

#include <stdio.h>

static void read_record(struct trace_reader *trace)
{
    struct fields fields;
    uint64_t origin[2];

    while (reader_next(&trace->record, NULL, &fields)) {
        if (strcmp(fields.kind, "trace") != 0)
            continue;
        trace->was_asked_for = true;
        field_numbers(&fields, "origin", origin, LENGTH(origin));
        field_numbers(&fields, "state", trace->state, TRACE_COUNTERS);
        trace->limit = field_number(&fields, "limit");
        trace->wall = origin[0];
        trace->steady = origin[1];
    }
}

/* NULL if nothing is. */
static const char *wrong_with_header(struct trace_reader *trace)
{
    struct fields fields;

    if (!lines_next(&trace->lines, "", NULL, &fields) || strcmp(fields.kind, TRACE_MAGIC) != 0)
        return "it does not begin like a trace";
    if (field_number(&fields, "format") > TRACE_FORMAT)
        return "its format is that of a newer h5san";
    return field_number(&fields, "origin") == trace->wall ? NULL : "it is from another run";
}

bool trace_reader_open(struct trace_reader *trace, struct report *report, struct process *process)
{
    *trace = (struct trace_reader){.lines.descriptor = -1};
    text_format(&trace->path, "%s" TRACE_SUFFIX, process->path);
    reader_open(&trace->record, report, process);
    read_record(trace);
    if (!trace->was_asked_for || !lines_open(&trace->lines, must(trace->path.data)))
        return false;
    trace->lines.promised = trace->state[TRACE_LINES];
    const char *wrong = wrong_with_header(trace);
    if (wrong)
        snprintf(trace->lines.problem, sizeof trace->lines.problem, "%s", wrong);
    return !wrong;
}

void trace_reader_close(struct trace_reader *trace)
{
    lines_close(&trace->lines);
    reader_close(&trace->record);
    text_free(&trace->path);
}
