#include "checks/parallel/report/streams.h"

struct group {
    struct entry entry;
    struct ranks ranks;
    bool parsed;
};

static struct group *group_for(struct report *report, uint64_t key)
{
    return must(table_get(&report->groups, key, sizeof(struct group)));
}

bool merge_group(struct reader *reader, const struct fields *fields)
{
    struct group *group = group_for(reader->report, field_number(fields, "key"));
    const char *list = field_string(fields, "ranks");

    if (group->parsed || !list)
        return true;
    group->parsed = true;
    return strlen(list) <= LONGEST_VALUE && ranks_parse(&group->ranks, list);
}

bool merge_stream(struct reader *reader, const struct fields *fields)
{
    struct report *report = reader->report;
    struct process *process = reader->process;
    uint64_t group = field_number(fields, "group"), id = field_number(fields, "id"),
             counters[STREAM_COUNTERS];
    uint64_t key = hash_mix(hash_mix(process->launch, group), field_number(fields, "ordinal"));

    if (!field_string(fields, "file"))
        return false;
    struct shared_stream *stream = must(table_get(&report->streams, key, sizeof *stream));
    if (stream_member(stream, process))
        return false;
    if (!stream->file) {
        stream->file = report_string(report, field_string(fields, "file"));
        stream->group = &group_for(report, group)->ranks;
        stream->launch = process->launch;
    }
    field_numbers(fields, "calls", counters, STREAM_COUNTERS);
    *(struct member *)must(
        array_add(&stream->members, &stream->member_count, sizeof *stream->members)) =
        (struct member){process,
                        id,
                        counters[STREAM_COUNT],
                        counters[STREAM_CHAIN],
                        counters[STREAM_LAST],
                        field_number(fields, "by_address")};
    reader_define(reader, fields)->stream = stream;
    if (process->status[STATUS_STREAM] == id && process_is_in_call(process))
        process->stream = stream;
    return true;
}

/* Records are read in the order of the processes' array. */
const struct member *stream_member(const struct shared_stream *stream,
                                   const struct process *process)
{
    size_t low = 0, high = stream->member_count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (stream->members[middle].process < process)
            low = middle + 1;
        else
            high = middle;
    }
    return low < stream->member_count && stream->members[low].process == process
               ? &stream->members[low]
               : NULL;
}

static bool differ_only_in_links(const struct shared_stream *stream)
{
    const struct member *first = stream->members;

    for (const struct member *member = first; member < first + stream->member_count; member++)
        if (!member->by_address || member->by_address != first->by_address ||
            member->count != first->count)
            return false;
    return true;
}

void streams_see_through_links(struct report *report)
{
    for (struct shared_stream *stream = (void *)report->streams; stream;
         stream = table_next(stream))
        if (differ_only_in_links(stream))
            for (size_t i = 0; i < stream->member_count; i++)
                stream->members[i].chain = stream->members[i].by_address;
}

static void add_call(struct text *out, const struct process *process)
{
    text_add(out, process->api ? process->api : "an HDF5 call");
    if (process->object)
        text_format(out, " on %s", process->object);
    if (process->location) {
        text_add(out, " at ");
        location_brief(out, process->location);
    }
}

static void add_last_call(struct text *out, const struct process *process)
{
    if (!process->api)
        return;
    text_add(out, ", after ");
    add_call(out, process);
}

void process_whereabouts(struct text *out, const struct process *process)
{
    if (process_is_in_call(process) && !(process->state & STATE_FINISHED)) {
        text_add(out, process->running ? "now in " : "died in ");
        add_call(out, process);
    } else if (process->state & STATE_FINISHED) {
        text_add(out, "ran to the end");
    } else if (process->state & STATE_LEFT_MPI) {
        text_add(out, process->running ? "now in or past MPI_Finalize"
                                       : "died in or after MPI_Finalize");
    } else if (process->lags && !process->running) {
        text_add(out, "died outside HDF5 or in a call that was not yet recorded");
        add_last_call(out, process);
    } else {
        text_add(out, process->running ? "now outside HDF5" : "died outside HDF5");
        add_last_call(out, process);
    }
}

static void free_group(void *group)
{
    ranks_free(&((struct group *)group)->ranks);
}

static void free_stream(void *stream)
{
    free(((struct shared_stream *)stream)->members);
}

void streams_free(struct report *report)
{
    table_free(&report->streams, free_stream);
    table_free(&report->groups, free_group);
}
