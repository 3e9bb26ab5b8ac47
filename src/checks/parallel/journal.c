/* Programs repeat themselves, so a step is written only when a call is not the one that followed
 * the same predecessor last time. Ranks with the same history make the same guesses, which means
 * that their first divergence is the first step that they do not share. */
#include "checks/parallel/journal.h"

#include "record/trace_file.h"

enum {
    LARGE_JOB = 256,
    FILES_IN_DETAIL = 64,
    RECENT_TEXT = 160,
    RECENT_API = 32
};

struct group {
    struct entry entry;
    uint32_t streams;
    bool is_recorded;
};

struct memory {
    struct entry entry;
    uint64_t value;
};

enum memory_kind {
    WHAT_FOLLOWS,
    LATEST_SITE,
    SITE_SEEN
};

static struct entry *groups, *streams;

static struct {
    position counters[RECENT_CALLS], texts[RECENT_CALLS], roles[RECENT_CALLS], apis[RECENT_CALLS];
    unsigned next;
} ring;

static uint64_t group_key(const struct ranks *members)
{
    return hash_bytes(0, members->runs, members->run_count * sizeof *members->runs);
}

static void record_group(const struct ranks *members)
{
    struct text list = {0};
    struct text *line = record_line("group");

    ranks_list(&list, members);
    line_number(line, "key", group_key(members));
    line_string(line, "ranks", list.length < LONGEST_VALUE ? text_string(&list) : NULL);
    record_commit(0);
    text_free(&list);
}

/* The limits depend only on what all ranks share, or their guesses would part. */
static void start_stream(struct stream *stream, uint32_t ordinal, const char *name,
                         const struct ranks *members)
{
    bool in_detail = ordinal < FILES_IN_DETAIL || ordinal == COMMUNICATOR_ORDINAL;
    struct text *line = record_line("stream");

    stream->id = next_record_id();
    stream->generation = record_generation;
    stream->rank_count = ranks_count(members);
    stream->surprises_left = in_detail && stream->rank_count <= LARGE_JOB ? 4096 : 256;
    stream->extras_left = stream->surprises_left / 4;
    stream->block_count = in_detail ? MOST_BLOCKS : 8;
    line_number(line, "id", stream->id);
    line_number(line, "group", group_key(members));
    line_number(line, "ordinal", ordinal);
    line_string(line, "file", name);
    size_t calls = line_counters(line, "calls", NULL, STREAM_COUNTERS);
    size_t by_address = line_counters(line, "by_address", NULL, 1);
    stream->recorded = record_commit(calls);
    stream->by_address_recorded = position_past(stream->recorded, by_address - calls);
}

struct stream *stream_for(const char *path, const char *name, const struct ranks *members)
{
    uint64_t key = hash_string(group_key(members), path);
    struct stream *stream = table_find(streams, key);

    if (stream)
        return stream;
    struct group *group = table_get(&groups, group_key(members), sizeof *group);
    if (!group || !(stream = table_add(&streams, key, sizeof *stream))) {
        out_of_memory();
        return NULL;
    }
    if (!group->is_recorded)
        record_group(members);
    group->is_recorded = true;
    start_stream(stream, path ? group->streams++ : COMMUNICATOR_ORDINAL, name, members);
    return stream;
}

void step_format(struct text *out, const struct step *step)
{
    text_add(out, step->api);
    if (step->object[0]) {
        text_add(out, " on ");
        text_add(out, step->object);
    }
    if (step->arguments[0]) {
        text_add(out, " (");
        text_add(out, step->arguments);
        text_add(out, ")");
    }
}

/* They last until the next call. */
static const char *words_of(const struct step *step)
{
    static struct text words;

    text_clear(&words);
    step_format(&words, step);
    return text_string(&words);
}

static void set_counter(struct stream *stream, unsigned counter, uint64_t value)
{
    record_count(stream->recorded, counter, stream->counters[counter] = value);
}

static uint64_t recall(const struct stream *stream, enum memory_kind kind, uint64_t key,
                       uint64_t otherwise)
{
    const struct memory *memory = table_find(stream->memory, hash_mix(kind, key));

    return memory ? memory->value : otherwise;
}

ASIDE static void memorise(struct stream *stream, enum memory_kind kind, uint64_t key,
                           uint64_t value)
{
    struct memory *memory = table_get(&stream->memory, hash_mix(kind, key), sizeof *memory);

    if (memory)
        memory->value = value;
    else
        out_of_memory();
}

static uint64_t site_key(const struct step *step)
{
    return (uintptr_t)step->site;
}

/* Starts a `step` line in the record or in the trace. */
static struct text *step_line(struct text *(*start)(const char *kind), const struct stream *stream,
                              const struct step *step, uint64_t expected)
{
    uint32_t site = site_recorded(step->site);
    struct text *line = start("step");

    line_number(line, "stream", stream->id);
    line_number(line, "index", stream->counters[STREAM_COUNT]);
    line_numbers(line, "signature",
                 (uint64_t[]){step->signature, step->kind, expected, stream->counters[STREAM_LAST]},
                 4);
    line_number(line, "site", site);
    line_string(line, "call", words_of(step));
    line_string(line, "object", step->object[0] ? step->object : NULL);
    line_number(line, "role", step->role);
    if (!site || string_compare(step->site->api, step->api) != 0)
        line_string(line, "api", step->api);
    if (step->attribute[0]) {
        line_string(line, "owner", step->owner);
        line_string(line, "attribute", step->attribute);
    }
    return line;
}

ASIDE static void write_step(struct stream *stream, const struct step *step, uint64_t expected)
{
    step_line(record_line, stream, step, expected);
    record_commit(0);
    set_counter(stream, STREAM_STEPS, stream->counters[STREAM_STEPS] + 1);
    memorise(stream, LATEST_SITE, step->signature, site_key(step));
    memorise(stream, SITE_SEEN, site_key(step), true);
}

ASIDE static void reach_horizon(struct stream *stream)
{
    size_t count = 1 + (size_t)stream->block_count * BLOCK_SUMS;

    set_counter(stream, STREAM_HORIZON, stream->counters[STREAM_COUNT]);
    stream->extras_left = 256;
    if (!(stream->blocks = calloc(count, sizeof *stream->blocks))) {
        out_of_memory();
        return;
    }
    stream->blocks[0] = 1;
    struct text *line = record_line("blocks");
    line_number(line, "stream", stream->id);
    stream->blocks_recorded = record_commit(line_counters(line, "sums", stream->blocks, count));
}

/* A step that is no surprise says that the same call now comes from another line. */
static void follow(struct stream *stream, const struct step *step)
{
    uint64_t last = stream->counters[STREAM_LAST], context = hash_mix(last, stream->run);
    uint64_t expected = recall(stream, WHAT_FOLLOWS, context, last);

    if (expected != step->signature && !stream->surprises_left) {
        reach_horizon(stream);
    } else if (expected != step->signature) {
        stream->surprises_left--;
        memorise(stream, WHAT_FOLLOWS, context, step->signature);
        write_step(stream, step, expected);
    } else if (stream->extras_left && recall(stream, LATEST_SITE, expected, 0) != site_key(step)) {
        stream->extras_left--;
        write_step(stream, step, expected);
    }
}

static void add_to_blocks(struct stream *stream, const struct step *step)
{
    uint64_t index = stream->counters[STREAM_COUNT], *sums = stream->blocks + 1;
    uint64_t past = index - stream->counters[STREAM_HORIZON];

    if (past / stream->blocks[0] == stream->block_count) {
        stream->blocks[0] *= 2;
        blocks_halve(sums, stream->block_count);
        for (size_t i = 0; i <= (size_t)stream->block_count * BLOCK_SUMS; i++)
            record_count(stream->blocks_recorded, i, stream->blocks[i]);
    }
    size_t first = past / stream->blocks[0] * BLOCK_SUMS;
    const uint64_t weights[BLOCK_SUMS] = {1, index_weight(index), step->kind};
    for (size_t i = 0; i < BLOCK_SUMS; i++)
        record_count(stream->blocks_recorded, 1 + first + i,
                     sums[first + i] += step->signature * weights[i]);
}

static void add_to_ring(const struct stream *stream, const struct step *step)
{
    unsigned slot = ring.next++ % RECENT_CALLS;
    const uint64_t counters[RECENT_COUNTERS] = {stream->id, stream->counters[STREAM_COUNT],
                                                stream->counters[STREAM_CHAIN], step->signature,
                                                site_recorded(step->site)};

    if (!ring.counters[slot]) {
        struct text *line = record_line("recent");
        size_t first = line_counters(line, "slot", NULL, RECENT_COUNTERS);
        size_t text = line_room(line, "call", RECENT_TEXT);
        size_t role = line_counters(line, "role", NULL, 1);
        size_t api = line_room(line, "api", RECENT_API);
        ring.counters[slot] = record_commit(first);
        ring.texts[slot] = position_past(ring.counters[slot], text - first);
        ring.roles[slot] = position_past(ring.counters[slot], role - first);
        ring.apis[slot] = position_past(ring.counters[slot], api - first);
    }
    /* A reader ignores the slot while it belongs to no stream. */
    record_count(ring.counters[slot], RECENT_STREAM, 0);
    record_text(ring.texts[slot], RECENT_TEXT, words_of(step));
    record_text(ring.apis[slot], RECENT_API, step->api);
    record_count(ring.roles[slot], 0, step->role);
    for (size_t i = RECENT_COUNTERS; i-- > 0;)
        record_count(ring.counters[slot], i, counters[i]);
}

ASIDE static void summarise(struct stream *stream, const struct step *step)
{
    /* A line never reached before is the likeliest place for a rank to go its own way. */
    if (stream->extras_left && !recall(stream, SITE_SEEN, site_key(step), false)) {
        stream->extras_left--;
        write_step(stream, step, step->signature);
    }
    if (trace_has_room()) {
        line_number(step_line(trace_line, stream, step, step->signature), "chain",
                    stream->counters[STREAM_CHAIN]);
        trace_commit(0);
    }
    /* The ring comes first, so that a reader can tell when the sums are ahead of the count. */
    add_to_ring(stream, step);
    if (stream->blocks)
        add_to_blocks(stream, step);
}

void journal_add(struct stream *stream, const struct step *step)
{
    if (!record_is_open() || stream->generation != record_generation)
        return;
    if (!stream->counters[STREAM_HORIZON])
        follow(stream, step);
    if (stream->counters[STREAM_HORIZON])
        summarise(stream, step);
    stream->run = step->signature == stream->counters[STREAM_LAST] ? stream->run + 1 : 1;
    set_counter(stream, STREAM_LAST, step->signature);
    set_counter(stream, STREAM_CHAIN, hash_mix(stream->counters[STREAM_CHAIN], step->signature));
    record_count(stream->by_address_recorded, 0,
                 stream->by_address = hash_mix(stream->by_address, step->by_address));
    set_counter(stream, STREAM_COUNT, stream->counters[STREAM_COUNT] + 1);
}
