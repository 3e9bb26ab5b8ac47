/* The JSON report. Members are only ever added; docs/formats.md describes them. */
#include "render/json.h"

#include "model/libraries.h"

#include "model/message.h"
#include "record/line.h"
#include "render/inspection.h"
#include "render/verdict.h"
#include "report/calls.h"
#include "report/outcome.h"
#include "report/problems.h"

enum {
    SCHEMA = 1
};

static void add_ranks(struct json *json, const char *key, const struct ranks *ranks)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < ranks->run_count; i++)
        for (int rank = ranks->runs[i].first; rank <= ranks->runs[i].last; rank++)
            json_number(json, NULL, (uint64_t)rank);
    json_close(json, ']');
}

void json_take(struct json *json, const char *key, struct text *value)
{
    if (value->failed)
        must(NULL);
    json_string(json, key, value->length ? text_string(value) : NULL);
    text_free(value);
}

void json_ranks_in_words(struct json *json, const struct ranks *ranks)
{
    struct text words = {0};

    if (ranks->run_count)
        ranks_format(&words, ranks);
    json_take(json, "ranks", &words);
}

static void add_number_if(struct json *json, const char *key, bool known, uint64_t value)
{
    if (known)
        json_number(json, key, value);
    else
        json_null(json, key);
}

static void add_frame(struct json *json, const struct location *frame, const char *function)
{
    json_string(json, "file", frame->file);
    add_number_if(json, "line", frame->file, frame->line);
    json_string(json, "function", function);
    if (frame->module && !frame->file) {
        json_string(json, "module", frame->module);
        json_number(json, "offset", frame->offset);
        json_bool(json, "rebuilt", frame->rebuilt);
    }
}

void json_stack(struct json *json, const struct location *place)
{
    struct text name = {0};

    json_open(json, "stack", '[');
    for (struct stack_walk walk = {place}; stack_next(&walk);) {
        json_open(json, NULL, '{');
        add_frame(json, walk.frame,
                  walk.frame->qualified ? walk.frame->qualified : walk.frame->function);
        if (walk.frame->is_library)
            library_name(&name, walk.frame);
        json_take(json, "library", &name);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void json_place(struct json *json, const struct location *place)
{
    if (place) {
        json_open(json, "location", '{');
        add_frame(json, place, place->function);
        json_close(json, '}');
    } else {
        json_null(json, "location");
    }
}

static void json_location(struct json *json, const struct location *place)
{
    json_place(json, place);
    json_stack(json, place);
}

static void add_process(struct json *json, const struct process *process)
{
    json_open(json, NULL, '{');
    add_number_if(json, "rank", process->rank != NO_RANK, (uint64_t)process->rank);
    json_number(json, "pid", process->pid);
    json_string(json, "host", process->host);
    json_bool(json, "complete", process_is_complete(process));
    json_bool(json, "running", process->running);
    json_bool(json, "partial", process->state & STATE_PARTIAL);
    json_bool(json, "forked", process->forked);
    json_bool(json, "crashed", process_fate(process) == FATE_CRASHED);
    add_number_if(json, "signal", process->signal, (uint64_t)process->signal);
    json_string(json, "command", process->command);
    json_string(json, "hdf5", process->hdf5);
    json_open(json, "further_hdf5", '[');
    for (size_t i = 0; i < process->further_count; i++)
        json_string(json, NULL, process->further[i].hdf5);
    json_close(json, ']');
    json_string(json, "problem", process->problem);
    json_seconds(json, "seconds", process_nanoseconds(process));
    json_seconds(json, "hdf5_seconds", process->hdf5_nanoseconds);
    if (process_is_placed_by_mpi(process)) {
        json_open(json, "call", '{');
        json_string(json, "function", process->mpi_api);
        json_null(json, "object");
        json_bool(json, "collective", !string_starts(process->mpi_api, "MPI_"));
        json_location(json, process->mpi_location);
        json_close(json, '}');
    } else if (process_is_in_call(process) && !(process->state & STATE_FINISHED)) {
        json_open(json, "call", '{');
        json_string(json, "function", process->api);
        json_string(json, "object", process->object);
        json_bool(json, "collective", process->status[STATUS_STREAM]);
        json_location(json, process->location);
        json_close(json, '}');
    } else {
        json_null(json, "call");
    }
    json_close(json, '}');
}

void json_finding(struct json *json, const struct finding *finding)
{
    finding_json(json, finding);
    json_number(json, "count", finding->count);
    json_location(json, finding->location);
}

static void add_problem(struct json *json, const struct problem *problem)
{
    struct finding finding = *problem_finding(problem);
    struct text subjects = {0};

    finding.severity = problem->severity;
    finding.count = problem->count;
    json_open(json, NULL, '{');
    add_number_if(json, "id", problem->id, problem->id);
    json_finding(json, &finding);
    json_string(json, "variant", finding.variant);
    json_bool(json, "handled", !problem->is_loud);
    json_number(json, "objects", problem->objects.count);
    json_string(json, "pattern", problem->objects.pattern);
    json_number(json, "files", problem->files.count);
    json_string(json, "file_pattern", problem->files.pattern);
    json_bool(json, "more_subjects", problem->has_unnamed);
    problem_subjects(&subjects, problem);
    json_take(json, "subjects", &subjects);
    add_ranks(json, "ranks", &problem->ranks);
    json_string(json, "command", problem->commands.first[0]);
    json_number(json, "commands", problem->commands.count);
    json_open(json, "findings", '[');
    for (size_t i = 0; i < problem->item_count; i++)
        json_number(json, NULL, problem->items[i]->index);
    json_close(json, ']');
    json_open(json, "consequences", '[');
    for (size_t i = 0; i < problem->consequence_count; i++)
        add_problem(json, problem->consequences[i]);
    json_close(json, ']');
    json_close(json, '}');
}

static void add_causes(struct json *json, const char *key, const struct cause *causes,
                       uint32_t bits)
{
    json_open(json, key, '[');
    for (unsigned bit = 0; causes[bit].name; bit++)
        if (bits >> bit & 1)
            json_string(json, NULL, causes[bit].name);
    json_close(json, ']');
}

void json_row(struct json *json, const struct report_row *row)
{
    json_string(json, "file", row->dataset->file);
    json_string(json, "object", row->dataset->name);
    json_string(json, "direction", direction_names[row->direction]);
    json_string(json, "path", row->path_name);
    json_string(json, "io_mode", io_mode_name(row->mode.mode));
    add_causes(json, "local_cause", collective_causes, row->mode.local_cause);
    add_causes(json, "global_cause", collective_causes, row->mode.global_cause);
    if (row->mode.selection_cause == MODE_UNKNOWN)
        json_null(json, "no_selection_io_cause");
    else
        add_causes(json, "no_selection_io_cause", selection_causes,
                   (uint32_t)row->mode.selection_cause);
    json_number(json, "calls", row->calls);
    json_number(json, "failed", row->failed);
    json_number(json, "bytes", row->bytes);
    json_seconds(json, "seconds", row->nanoseconds);
    json_seconds(json, "deferred_seconds", row->deferred);
    json_open(json, "selections", '{');
    for (size_t kind = 0; kind < SELECTION_KIND_COUNT; kind++)
        if (row_selections(row, kind))
            json_number(json, selection_kind_names[kind], row_selections(row, kind));
    json_close(json, '}');
    json_location(json, row->location);
}

static void add_call(struct json *json, const struct report_call *call)
{
    const struct call_share *slowest = slowest_share(call);
    json_open(json, NULL, '{');
    json_string(json, "function", call->function);
    json_string(json, "kind", work_names[call->work]);
    json_location(json, call->location);
    add_ranks(json, "ranks", &call->ranks);
    json_number(json, "calls", call->calls);
    json_number(json, "failed", call->failed);
    json_number(json, "bytes", call->bytes);
    json_number(json, "collective", call->collective);
    json_seconds(json, "seconds", call->nanoseconds);
    json_seconds(json, "waiting_seconds", call->waiting);
    json_seconds(json, "mean_seconds", call->nanoseconds / call->share_count);
    json_seconds(json, "slowest_seconds", slowest->nanoseconds);
    add_number_if(json, "slowest_rank", slowest->process->rank != NO_RANK,
                  (uint64_t)slowest->process->rank);
    json_close(json, '}');
}

static void add_shape(struct json *json, const char *key, unsigned ndims, const extent_t *shape)
{
    if (!shape) {
        json_null(json, key);
        return;
    }
    json_open(json, key, '[');
    for (unsigned i = 0; i < ndims; i++)
        add_number_if(json, NULL, shape[i] != EXTENT_UNLIMITED, shape[i]);
    json_close(json, ']');
}

static void add_dataset(struct json *json, const struct report_dataset *dataset)
{
    char *filters = string_copy(dataset->form->filters);

    json_open(json, NULL, '{');
    json_string(json, "file", dataset->file);
    json_string(json, "object", dataset->name);
    json_number(json, "rank", dataset->form->ndims);
    add_shape(json, "dimensions", dataset->form->ndims, dataset->form->dimensions);
    add_shape(json, "max_dimensions", dataset->form->ndims, dataset->form->limits);
    json_string(json, "type", dataset->form->type);
    json_number(json, "element_size", dataset->form->element_size);
    json_number(json, "size", dataset_size(dataset));
    json_string(json, "layout", dataset->form->layout);
    add_shape(json, "chunks", dataset->form->ndims, dataset->form->chunk);
    json_open(json, "filters", '[');
    for (char *rest = filters; rest;)
        json_string(json, NULL, strsep(&rest, ","));
    json_close(json, ']');
    json_close(json, '}');
    free(filters);
}

static void add_records(struct json *json, const struct report *report)
{
    json_open(json, "processes", '[');
    for (size_t i = 0; i < report->process_count; i++)
        if (filter_admits_rank(&report->filter, report->processes[i].rank))
            add_process(json, &report->processes[i]);
    json_close(json, ']');
    add_ranks(json, "missing_ranks", &report->missing_ranks);
    json_open(json, "unreadable", '[');
    for (size_t i = 0; i < report->refusal_count; i++)
        json_string(json, NULL, report->refusals[i]);
    json_close(json, ']');
    json_open(json, "jobs", '[');
    for (size_t i = 0; i < report->job_count; i++)
        json_string(json, NULL, report->jobs[i].name);
    json_close(json, ']');
}

static void add_outcome(struct json *json, const struct report *report)
{
    struct text verdict = {0};

    render_verdict(&verdict, report);
    json_take(json, "verdict", &verdict);
    json_bool(json, "hung", report->hung);
    json_number(json, "removed_records", report->removed);
    json_open(json, "unchecked", '[');
    for (size_t i = 0; i < report->unchecked_count; i++)
        json_string(json, NULL, report->unchecked[i]);
    json_close(json, ']');
}

static void add_suppressions(struct json *json, const struct suppressions *suppressions)
{
    json_open(json, "suppressions", '[');
    for (size_t i = 0; i < suppressions->count; i++) {
        json_open(json, NULL, '{');
        json_string(json, "rule", suppressions->items[i].rule);
        json_string(json, "file", suppressions->items[i].origin);
        json_number(json, "line", suppressions->items[i].line);
        json_number(json, "hits", suppressions->items[i].hits);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void render_json(const struct report *report, const struct view *view)
{
    struct text out = {0};
    struct json json = {.out = &out};

    json_open(&json, NULL, '{');
    json_number(&json, "schema", SCHEMA);
    add_outcome(&json, report);
    add_records(&json, report);
    if (report->inspected)
        json_inspection(&json, report);
    add_suppressions(&json, &report->suppressions);
    json_open(&json, "problems", '[');
    for (size_t i = 0; i < report->problem_count; i++)
        add_problem(&json, report->problems[i]);
    json_close(&json, ']');
    json_open(&json, "findings", '[');
    for (size_t i = 0; i < report->finding_count; i++) {
        json_open(&json, NULL, '{');
        json_finding(&json, report->sorted_findings[i]->finding);
        add_ranks(&json, "ranks", &report->sorted_findings[i]->ranks);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_open(&json, "io", '[');
    for (const struct report_row *row = report->rows; row; row = row->next) {
        json_open(&json, NULL, '{');
        json_row(&json, row);
        add_ranks(&json, "ranks", &row->ranks);
        json_close(&json, '}');
        render_flush(&out, view);
    }
    json_close(&json, ']');
    json_open(&json, "calls", '[');
    for (const struct report_call *call = (void *)report->calls; call; call = table_next(call)) {
        add_call(&json, call);
        render_flush(&out, view);
    }
    json_close(&json, ']');
    json_open(&json, "datasets", '[');
    for (const struct report_dataset *dataset = report->datasets; dataset;
         dataset = dataset->next) {
        add_dataset(&json, dataset);
        render_flush(&out, view);
    }
    json_close(&json, ']');
    json_close(&json, '}');
    render_flush(&out, view);
    text_free(&out);
}
