/* Counts the ways of using a dataset that can be slow. Whether they matter is decided in the
 * report, so the evidence also outlives a kill. */

#include "checks/performance/patterns.h"

#include "checks/performance/chunk_cache.h"

/* Below these, nothing is counted, so that a dataset used once costs no memory here. */
enum {
    OPENS_BEFORE_COUNTING = 8,
    MAPPED_ELEMENTS = 256,
    LARGE_CHUNK = 64 << 10,
    MANY_TINY_CHUNKS = 1000
};

enum {
    FEW_MARKS = 1 << 10,
    MANY_MARKS = 1 << 18
};

struct pattern {
    struct entry entry;
    uint64_t counters[PATTERN_COUNTERS];
    position recorded;
    uint32_t generation;
    uint64_t last_chunk; /* in PATTERN_DATASET_OPENS: where the last handle began */
    /* In PATTERN_SPARSE_CHUNKS: a bit for each hash of a chunk, the first few and the rest. */
    unsigned char *later_marks, marks[];
};

/* A pattern of a dataset belongs to one description of it, since a name may be used again. */
struct subject {
    enum pattern_kind kind;
    struct site *site;
    struct file *file;
    const struct transfer *transfer; /* NULL for a pattern of a file */
    const extent_t *box;
};

/* Kept with each handle. */
struct use {
    struct followed_cache cache;
    uint64_t open_nanoseconds;
    bool has_transfers;
};

extern const struct checker patterns_checker;

static struct entry *patterns;

static struct use *use_of(const struct handle *handle)
{
    return object_state(&patterns_checker, handle);
}

COLD static void record_pattern(struct pattern *pattern, const struct subject *subject)
{
    static const char *const names[] = PATTERN_NAMES;
    const struct transfer *transfer = subject->transfer;
    uint32_t site = site_recorded(subject->site), file = file_recorded(subject->file);
    struct text *line = record_line("pattern");

    line_string(line, "kind", names[subject->kind]);
    line_number(line, "site", site);
    line_number(line, "file", file);
    if (transfer) {
        line_number(line, "dataset", transfer->dataset->id);
        line_string(line, "direction", direction_names[transfer->direction]);
    }
    if (transfer && subject->box) {
        line_numbers(line, "box", subject->box, transfer->file.ndims);
        line_numbers(line, "memory", transfer->memory.dimensions, transfer->memory.ndims);
    }
    pattern->recorded = record_commit(line_counters(line, "sums", NULL, PATTERN_COUNTERS));
}

static struct pattern *pattern_for(const struct subject *subject)
{
    bool is_of_layout =
        subject->kind == PATTERN_TINY_CHUNKS || subject->kind == PATTERN_SPARSE_CHUNKS;
    size_t marks = subject->kind == PATTERN_SPARSE_CHUNKS ? FEW_MARKS / 8 : 0;
    uint64_t key = hash_mix(subject->kind, is_of_layout ? 0 : (uintptr_t)subject->site);

    key = hash_mix(key, subject->transfer ? subject->transfer->dataset->description
                                          : subject->file->entry.key);
    struct pattern *pattern = table_get(&patterns, key, sizeof *pattern + marks);
    if (!pattern) {
        out_of_memory();
    } else if (needs_recording(&pattern->generation)) {
        memset(pattern->counters, 0, sizeof pattern->counters);
        record_pattern(pattern, subject);
    }
    return pattern;
}

static void add(struct pattern *pattern, const uint64_t *amounts)
{
    if (!pattern)
        return;
    for (size_t i = 0; i < PATTERN_COUNTERS; i++) {
        uint64_t *counter = &pattern->counters[i];
        if (amounts[i])
            record_count(pattern->recorded, i,
                         *counter = i < PATTERN_FIRST_PEAK ? *counter + amounts[i]
                                                           : larger(*counter, amounts[i]));
    }
}

ASIDE void patterns_add(enum pattern_kind kind, const struct transfer *transfer,
                        const extent_t *box, const uint64_t *amounts)
{
    add(pattern_for(
            &(struct subject){kind, transfer->call->site, transfer->dataset->file, transfer, box}),
        amounts);
}

/* Points at where the chunks were chosen, if this handle made the dataset. */
static struct pattern *layout_pattern(enum pattern_kind kind, const struct transfer *transfer,
                                      const extent_t *box)
{
    const struct handle *handle = transfer->handle;
    struct site *site =
        handle->created && handle->opened_at ? handle->opened_at : transfer->call->site;

    return pattern_for(&(struct subject){kind, site, transfer->dataset->file, transfer, box});
}

/* How many chunks a new handle decoded that the last one had decoded too. Another handle may have
 * kept the cache alive, which publicly only the time that the transfer took gives away. */
static uint64_t chunks_decoded_again(struct pattern *pattern, const struct transfer *transfer)
{
    struct chunk_range range;
    uint64_t before = pattern->last_chunk;

    chunks_touched(&range, transfer);
    uint64_t decoded = saturating_product(range.count, range.chunk_bytes);
    pattern->last_chunk = hash_bytes(1, range.first, range.ndims * sizeof *range.first);
    return pattern->last_chunk == before && transfer->bytes <= decoded / 4 &&
                   transfer->nanoseconds >= decoded / FASTEST_FILTER &&
                   !dataset_is_open_twice(transfer->handle->object)
               ? range.count
               : 0;
}

static bool has_chunks(const struct transfer *transfer)
{
    return transfer->dataset->chunk && transfer->dataset->element_size &&
           transfer->file.ndims == transfer->stored.ndims;
}

ASIDE static void note_reopening(const struct transfer *transfer)
{
    struct handle *handle = transfer->handle;
    uint32_t opens = ++transfer->dataset->opens;

    use_of(handle)->has_transfers = true;
    if (opens < OPENS_BEFORE_COUNTING || !handle->opened_at || handle->created)
        return;
    struct pattern *pattern = pattern_for(&(struct subject){
        PATTERN_DATASET_OPENS, handle->opened_at, transfer->dataset->file, transfer});
    uint64_t chunks = pattern && has_chunks(transfer) && transfer->dataset->filtered
                          ? chunks_decoded_again(pattern, transfer)
                          : 0;
    add(pattern,
        (uint64_t[PATTERN_COUNTERS]){[PATTERN_CALLS] = opens == OPENS_BEFORE_COUNTING ? opens : 1,
                                     [PATTERN_NANOSECONDS] = use_of(handle)->open_nanoseconds +
                                                             (chunks ? transfer->nanoseconds : 0),
                                     [PATTERN_ITEMS] = chunks,
                                     [PATTERN_REPEATS] = chunks > 0});
}

/* HDF5 maps whole blocks only between selections of one shape, or in one dimension. */
static bool maps_one_by_one(const struct transfer *transfer, const extent_t *box)
{
    const struct space *file = &transfer->file, *memory = &transfer->memory;

    if (!file->ndims || file->count < MAPPED_ELEMENTS || transfer->memory_is_file ||
        file->kind == SELECTION_POINTS || memory->kind == SELECTION_POINTS ||
        (file->ndims == 1 && memory->ndims == 1))
        return false;
    return memory->source ? !space_same_shape(memory, file) : box[file->ndims - 1] != file->count;
}

static bool is_marked(const unsigned char *marks, uint64_t bit)
{
    return marks[bit / 8] >> bit % 8 & 1;
}

/* Two chunks with one hash count once, so the count is never too high. */
static void mark_chunk(uint64_t chunk, const extent_t *at, void *context)
{
    struct pattern *pattern = context;

    (void)at;
    if (is_marked(pattern->marks, chunk % FEW_MARKS))
        return;
    if (!pattern->later_marks && pattern->counters[PATTERN_ITEMS] == FEW_MARKS / 8)
        pattern->later_marks = calloc(MANY_MARKS / 8, 1);
    unsigned char *marks = pattern->later_marks ? pattern->later_marks : pattern->marks;
    uint64_t bit = chunk % (pattern->later_marks ? MANY_MARKS : FEW_MARKS);
    if (!is_marked(marks, bit))
        add(pattern, (uint64_t[PATTERN_COUNTERS]){[PATTERN_ITEMS] = 1});
    marks[bit / 8] |= (unsigned char)(1U << bit % 8);
}

static void note_layout(const struct transfer *transfer, const struct chunk_range *range,
                        const extent_t *box)
{
    const struct dataset *dataset = transfer->dataset;
    uint64_t sums[PATTERN_COUNTERS] = {1, transfer->nanoseconds, transfer->bytes};

    if (range->chunk_bytes < TINY_CHUNK &&
        space_elements(&transfer->stored) * dataset->element_size / MANY_TINY_CHUNKS >=
            range->chunk_bytes) {
        sums[PATTERN_ITEMS] = range->count;
        add(layout_pattern(PATTERN_TINY_CHUNKS, transfer, box), sums);
    } else if (range->chunk_bytes >= LARGE_CHUNK && !dataset->filtered &&
               transfer->direction == DIRECTION_WRITE && transfer->handle->created &&
               !transfer->handle->file->uses_mpi &&
               transfer->bytes / range->count < range->chunk_bytes / 2) {
        struct pattern *pattern = layout_pattern(PATTERN_SPARSE_CHUNKS, transfer, box);
        if (pattern)
            chunks_visit(range, mark_chunk, pattern);
        add(pattern, sums);
    }
}

void patterns_note_stored_chunks(struct handle *handle, const extent_t *shape, unsigned ndims,
                                 uint64_t chunks)
{
    struct transfer transfer = {.handle = handle, .dataset = handle->dataset, .file.ndims = ndims};
    const struct dataset *dataset = handle->dataset;

    if (dataset && dataset->chunk && !dataset_is_spare(dataset) &&
        shape_elements(ndims, dataset->chunk) * dataset->element_size >= LARGE_CHUNK)
        add(pattern_for(
                &(struct subject){PATTERN_SPARSE_CHUNKS, NULL, dataset->file, &transfer, shape}),
            (uint64_t[PATTERN_COUNTERS]){[PATTERN_ITEMS] = chunks});
}

static void note_loads(const struct transfer *transfer, const struct chunk_range *range,
                       const extent_t *box)
{
    uint64_t time = transfer->nanoseconds, bytes = transfer->bytes;
    struct chunk_loads loads;

    if (!chunk_cache_follow(&use_of(transfer->handle)->cache, transfer, range, &loads))
        return;
    if (loads.has_reloaded)
        patterns_add(PATTERN_RELOADS, transfer, box,
                     (uint64_t[PATTERN_COUNTERS]){1, time, bytes, loads.loads, loads.reloads,
                                                  loads.cache_bytes, loads.chunks_needed,
                                                  loads.cache_slots});
    if (loads.has_collided)
        patterns_add(PATTERN_COLLISIONS, transfer, box,
                     (uint64_t[PATTERN_COUNTERS]){1, time, bytes, loads.loads + loads.collisions,
                                                  loads.collisions, loads.cache_bytes,
                                                  loads.chunks_held, loads.cache_slots});
    if (loads.is_cut)
        patterns_add(PATTERN_CUTS, transfer, box,
                     (uint64_t[PATTERN_COUNTERS]){1, time, bytes, loads.loads});
}

/* A selection surely touches every chunk in its bounding box only if it fills the box, or if that
 * is one chunk. */
ASIDE static void note_chunks(const struct transfer *transfer)
{
    const struct space *file = &transfer->file;
    extent_t box[MAX_DIMS];
    struct chunk_range range;

    bool is_block = space_box(file, box);
    chunks_touched(&range, transfer);
    if (!is_block && range.count > 1)
        return;
    note_layout(transfer, &range, box);
    if (is_block && maps_one_by_one(transfer, box))
        patterns_add(
            PATTERN_MAPPING, transfer, box,
            (uint64_t[PATTERN_COUNTERS]){1, transfer->nanoseconds, transfer->bytes, file->count});
    note_loads(transfer, &range, box);
}

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    (void)out;
    if (!record_is_open() || !transfer->file.bounded || dataset_is_spare(transfer->dataset))
        return;
    if (RARELY(!use_of(transfer->handle)->has_transfers))
        note_reopening(transfer);
    if (has_chunks(transfer))
        note_chunks(transfer);
}

void patterns_count_for_file(enum pattern_kind kind, struct site *site, struct file *file,
                             const uint64_t *amounts)
{
    if (record_is_open())
        add(pattern_for(&(struct subject){kind, site, file}), amounts);
}

static void add_to_opens(const struct open_file *file, uint64_t opens, uint64_t nanoseconds)
{
    if (record_is_open() && file->file->opens >= OPENS_BEFORE_COUNTING)
        add(pattern_for(&(struct subject){PATTERN_FILE_OPENS, file->opened_at, file->file}),
            (uint64_t[PATTERN_COUNTERS]){opens, nanoseconds});
}

/* Of closes, only a file's last counts. */
static void after(struct call *call, struct findings *out)
{
    (void)out;
    if (call->failed)
        return;
    if (call->opened && call_is(call, DOES_OPEN))
        use_of(call->opened)->open_nanoseconds = call->nanoseconds;
    if (call->opened && call->operation == OPERATION_FILE_OPEN &&
        call->opened->file->handles == 1) {
        uint32_t opens = ++call->opened->file->file->opens;
        add_to_opens(call->opened->file, opens == OPENS_BEFORE_COUNTING ? opens : 1,
                     call->nanoseconds);
    } else if (call->handle && call_is(call, DOES_CLOSE) && !call->handle->file->attached) {
        add_to_opens(call->handle->file, 0, call->nanoseconds);
    }
}

static void release(void *use)
{
    chunk_cache_release(&((struct use *)use)->cache);
}

const struct checker patterns_checker = {
    DOES_OPEN | DOES_CLOSE,           TRANSFER_SELECTS, .object_state = sizeof(struct use),
    .after_transfer = after_transfer, .after = after,   .release = release};
