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

/* Kept under a signature, under the hash of one and of how often it came in a row, or under a site
 * that has a step. */
struct memory {
    uint64_t key;
    uint64_t follower;       /* the signature that came next last time, or 0 */
    const struct site *site; /* of the signature's latest step */
};

static struct entry *groups, *streams;

static struct {
    struct slot {
        position counters, text, role, api, values;
        const char *shown_api;
        uint64_t shown_model; /* the serial of the model whose words `text` has, or 0 */
    } slots[RECENT_CALLS];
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
ASIDE static struct text *words_of(const struct step *step)
{
    static struct text words;

    text_clear(&words);
    step_format(&words, step);
    return &words;
}

static void set_counter(struct stream *stream, unsigned counter, uint64_t value)
{
    record_count(stream->recorded, counter, stream->counters[counter] = value);
}

static void count_up(struct stream *stream, unsigned counter)
{
    record_recount(stream->recorded, counter, &stream->counters[counter],
                   stream->counters[counter] + 1);
}

static struct memory *memory_of(struct stream *stream, uint64_t key)
{
    static struct memory spare;
    struct memory *memory = pool_get(&stream->memory, key, sizeof *memory);

    if (memory)
        return memory;
    out_of_memory();
    return &spare;
}

static void add_value(struct text *line, const struct step *step)
{
    if (step->value)
        line_string(line, "value", step->value);
    if (step->values)
        line_counters(line, "values", step->values, first_values_length(step->values));
}

/* Starts a `step` line in the record or in the trace. */
ASIDE static struct text *step_line(struct text *(*start)(const char *kind),
                                    const struct stream *stream, const struct step *step,
                                    uint64_t expected)
{
    uint32_t site = site_recorded(step->site);
    struct text *line = start("step");

    line_number(line, "stream", stream->id);
    line_number(line, "index", stream->counters[STREAM_COUNT]);
    line_counters(
        line, "signature",
        (uint64_t[]){step->signature, step->kind, expected, stream->counters[STREAM_LAST]}, 4);
    line_number(line, "site", site);
    line_string(line, "call", text_string(words_of(step)));
    line_string(line, "object", step->object[0] ? step->object : NULL);
    line_number(line, "role", step->role);
    if (!site || string_compare(step->site->api, step->api) != 0)
        line_string(line, "api", step->api);
    if (step->attribute[0]) {
        line_string(line, "owner", step->owner);
        line_string(line, "attribute", step->attribute);
    }
    add_value(line, step);
    return line;
}

static void again_line(const struct stream *stream, const struct step *step, uint64_t expected)
{
    uint64_t index = stream->counters[STREAM_COUNT], last = stream->counters[STREAM_LAST];
    const uint64_t numbers[AGAIN_NUMBERS] = {stream->id, step->model->index, step->signature,
                                             index,      expected,           last};
    struct text *line = record_brief_line("step_again");

    if (index == stream->latest_step + 1 && expected == last)
        line_counters(line, "step", numbers, AGAIN_INDEX);
    else
        line_counters(line, "step", numbers, AGAIN_NUMBERS);
    add_value(line, step);
}

STRAIGHT ASIDE static void write_step(struct stream *stream, const struct step *step,
                                      uint64_t expected)
{
    struct step_model *model = step->model;

    if (model && model->site == step->site && model->api == step->api) {
        again_line(stream, step, expected);
    } else {
        step_line(record_line, stream, step, expected);
        memory_of(stream, (uintptr_t)step->site);
        if (model)
            *model = (struct step_model){model->serial, step->site, step->api,
                                         stream->counters[STREAM_COUNT]};
    }
    record_commit(0);
    stream->latest_step = stream->counters[STREAM_COUNT];
    count_up(stream, STREAM_STEPS);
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
    struct memory *before = stream->run == 1 ? stream->latest : pool_find(&stream->memory, context);
    uint64_t expected = before && before->follower ? before->follower : last;
    bool is_surprise = expected != step->signature;

    if (is_surprise && !stream->surprises_left) {
        reach_horizon(stream);
        return;
    }
    struct memory *own = stream->latest = memory_of(stream, step->signature);
    if (is_surprise) {
        stream->surprises_left--;
        (before ? before : memory_of(stream, context))->follower = step->signature;
    } else if (stream->extras_left && own->site != step->site) {
        stream->extras_left--;
    } else {
        return;
    }
    own->site = step->site;
    write_step(stream, step, expected);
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

COLD static void record_slot(struct slot *slot)
{
    struct text *line = record_line("recent");
    size_t first = line_counters(line, "slot", NULL, RECENT_COUNTERS);
    size_t text = line_room(line, "call", RECENT_TEXT);
    size_t role = line_counters(line, "role", NULL, 1);
    size_t api = line_room(line, "api", RECENT_API);
    size_t values = line_counters(line, "values", NULL, VALUES_MOST);
    position at = record_commit(first);

    *slot = (struct slot){at, position_past(at, text - first), position_past(at, role - first),
                          position_past(at, api - first), position_past(at, values - first)};
}

static void show_words(struct slot *slot, const struct step *step)
{
    struct text *words = words_of(step);

    step_add_value(words, step->value, NULL);
    record_text(slot->text, RECENT_TEXT, text_string(words));
    if (slot->shown_api != step->api)
        record_text(slot->api, RECENT_API, slot->shown_api = step->api);
    record_count(slot->role, 0, step->role);
}

static void add_to_ring(const struct stream *stream, const struct step *step)
{
    struct slot *slot = &ring.slots[ring.next++ % RECENT_CALLS];
    const uint64_t counters[RECENT_COUNTERS] = {stream->id, stream->counters[STREAM_COUNT],
                                                stream->counters[STREAM_CHAIN], step->signature,
                                                site_recorded(step->site)};
    const uint64_t *values = step->values ? step->values : (const uint64_t[VALUES_MOST]){0};
    uint64_t model = step->model && !step->value ? step->model->serial : 0;

    if (!slot->counters)
        record_slot(slot);
    /* A reader ignores the slot while it belongs to no stream. */
    record_count(slot->counters, RECENT_STREAM, 0);
    if (!model || slot->shown_model != model || slot->shown_api != step->api)
        show_words(slot, step);
    slot->shown_model = model;
    for (size_t i = first_values_length(values); i-- > 0;)
        record_count(slot->values, i, values[i]);
    for (size_t i = RECENT_COUNTERS; i-- > 0;)
        record_count(slot->counters, i, counters[i]);
}

STRAIGHT ASIDE static void summarise(struct stream *stream, const struct step *step)
{
    /* A line never reached before is the likeliest place for a rank to go its own way. */
    if (stream->extras_left && !pool_find(&stream->memory, (uintptr_t)step->site)) {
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
    count_up(stream, STREAM_COUNT);
}
