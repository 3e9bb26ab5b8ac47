#include "checks/parallel/report/streams.h"

struct group {
    struct entry entry;
    struct ranks ranks;
    bool parsed;
};

struct stream_id {
    struct entry entry;
    const struct shared_stream *stream;
};

struct state {
    struct entry *groups, *streams, *ids;
};

extern const struct report_checker shared_streams_checker;

static struct state *state_of(struct report *report)
{
    return checker_state(report, &shared_streams_checker);
}

static struct group *group_for(struct report *report, uint64_t key)
{
    return must(table_get(&state_of(report)->groups, key, sizeof(struct group)));
}

static bool merge_group(struct reader *reader, const struct fields *fields)
{
    struct group *group = group_for(reader->report, field_number(fields, "key"));
    const char *list = field_string(fields, "ranks");

    if (group->parsed || !list)
        return true;
    group->parsed = true;
    return strlen(list) <= LONGEST_VALUE && ranks_parse(&group->ranks, list);
}

static bool merge_stream(struct reader *reader, const struct fields *fields)
{
    struct report *report = reader->report;
    struct process *process = reader->process;
    uint64_t group = field_number(fields, "group"), id = field_number(fields, "id"),
             counters[STREAM_COUNTERS];
    uint64_t key = hash_mix(hash_mix(process->launch, group), field_number(fields, "ordinal"));

    if (!field_string(fields, "file"))
        return false;
    struct shared_stream *stream = must(table_get(&state_of(report)->streams, key, sizeof *stream));
    if (stream_member(stream, process))
        return false;
    if (!stream->file) {
        stream->file = report_string(report, field_string(fields, "file"));
        stream->group = &group_for(report, group)->ranks;
        stream->launch = process->launch;
        stream->is_file = field_number(fields, "ordinal") != COMMUNICATOR_ORDINAL;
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
    struct stream_id *known =
        must(table_get(&state_of(report)->ids, hash_mix((uintptr_t)process, id), sizeof *known));
    known->stream = stream;
    return true;
}

const struct shared_stream *stream_with_id(struct report *report, const struct process *process,
                                           uint64_t id)
{
    const struct stream_id *known =
        table_find(state_of(report)->ids, hash_mix((uintptr_t)process, id));

    return known ? known->stream : NULL;
}

const struct shared_stream *stream_awaited(struct report *report, const struct process *process)
{
    return process_is_in_call(process)
               ? stream_with_id(report, process, process->status[STATUS_STREAM])
               : NULL;
}

const struct shared_stream *streams_first(struct report *report)
{
    return (void *)state_of(report)->streams;
}

bool stream_includes(const struct shared_stream *stream, const struct process *process)
{
    return process->launch == stream->launch && !process->forked &&
           ranks_contain(stream->group, process->rank);
}

uint64_t stream_calls_of(const struct shared_stream *stream, const struct process *process)
{
    const struct member *member = stream_member(stream, process);

    return member ? member->count : 0;
}

static int compare_process(const void *process, const void *member)
{
    return compare_numbers((uintptr_t)process, (uintptr_t)((const struct member *)member)->process);
}

/* Records are read in the order of the processes' array. */
const struct member *stream_member(const struct shared_stream *stream,
                                   const struct process *process)
{
    return stream->member_count ? bsearch(process, stream->members, stream->member_count,
                                          sizeof *stream->members, compare_process)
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

/* Ranks that only reached the same objects through other links get equal chains. */
static void see_through_links(struct report *report)
{
    for (struct shared_stream *stream = (void *)state_of(report)->streams; stream;
         stream = table_next(stream))
        if (differ_only_in_links(stream))
            for (size_t i = 0; i < stream->member_count; i++)
                stream->members[i].chain = stream->members[i].by_address;
}

static void free_group(void *group)
{
    ranks_free(&((struct group *)group)->ranks);
}

static void free_stream(void *stream)
{
    free(((struct shared_stream *)stream)->members);
}

static void release(void *kept)
{
    struct state *state = kept;

    table_free(&state->ids, NULL);
    table_free(&state->streams, free_stream);
    table_free(&state->groups, free_group);
}

const struct report_checker shared_streams_checker = {
    .lines = (const struct line_kind[]){{"stream", merge_stream}, {"group", merge_group}, {0}},
    .prepare = see_through_links,
    .state_size = sizeof(struct state),
    .release = release};
