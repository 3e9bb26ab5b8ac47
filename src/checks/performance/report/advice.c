#include "checks/performance/report/advice.h"

enum {
    NOTICEABLE_SHARE = 100 /* one part in so many */
};

extern const struct report_checker summed_patterns_checker;

static struct entry **patterns_of(struct report *report)
{
    return checker_state(report, &summed_patterns_checker);
}

const struct report_pattern *patterns_first(struct report *report)
{
    return (void *)*patterns_of(report);
}

static void keep_shapes(struct report_pattern *pattern, const struct fields *fields)
{
    const struct report_dataset *dataset = pattern->dataset;
    size_t ndims = pattern->ndims = dataset->form->ndims, size = ndims * sizeof(extent_t);
    extent_t memory[MAX_DIMS];

    pattern->memory_ndims = (unsigned)field_numbers(fields, "memory", memory, MAX_DIMS);
    pattern->dimensions = must(calloc(4 * ndims + pattern->memory_ndims + 1, sizeof(extent_t)));
    memcpy(pattern->dimensions, dataset->form->dimensions, size);
    pattern->limits = memcpy(pattern->dimensions + ndims, dataset->form->limits, size);
    pattern->chunk = pattern->limits + ndims;
    pattern->box = pattern->chunk + ndims;
    pattern->memory = memcpy(pattern->box + ndims, memory, pattern->memory_ndims * sizeof *memory);
    field_numbers(fields, "box", pattern->box, ndims);
    if (dataset->form->chunk)
        pattern->chunk_bytes =
            saturating_product(shape_elements(dataset->form->ndims,
                                              memcpy(pattern->chunk, dataset->form->chunk, size)),
                               dataset->form->element_size);
}

static bool merge_pattern(struct reader *reader, const struct fields *fields)
{
    static const char *const names[] = PATTERN_NAMES;
    struct report *report = reader->report;
    size_t kind = field_choice(fields, "kind", names, PATTERN_KINDS);
    const struct report_dataset *dataset = reader_dataset(reader, fields);
    const char *file = reader_look_up(reader, fields, "file")->file;
    struct location *location = reader_look_up(reader, fields, "site")->location;
    uint64_t counters[PATTERN_COUNTERS];

    bool is_of_file =
        kind == PATTERN_FILE_OPENS || kind == PATTERN_FLUSHES || kind == PATTERN_OBJECTS;

    if (kind == PATTERN_KINDS || !file || (!is_of_file && !dataset) ||
        !filter_admits_rank(&report->filter, reader->process->rank))
        return true;
    uint64_t key = hash_mix(hash_mix(kind, location_hash(location)),
                            dataset ? dataset->key : hash_string(0, file));
    if (dataset && dataset->form->chunk)
        key = hash_bytes(key, dataset->form->chunk, dataset->form->ndims * sizeof(extent_t));
    struct report_pattern *pattern = must(table_get(patterns_of(report), key, sizeof *pattern));
    if (!pattern->file) {
        *pattern = (struct report_pattern){
            pattern->entry,
            kind,
            file,
            dataset,
            location,
            field_choice(fields, "direction", direction_names, DIRECTION_COUNT) == DIRECTION_WRITE,
            reader->process};
        if (dataset)
            keep_shapes(pattern, fields);
    }
    field_numbers(fields, "sums", counters, PATTERN_COUNTERS);
    for (size_t i = 0; i < PATTERN_COUNTERS; i++)
        pattern->counters[i] = i < PATTERN_FIRST_PEAK ? pattern->counters[i] + counters[i]
                                                      : larger(pattern->counters[i], counters[i]);
    pattern->most_calls = larger(pattern->most_calls, counters[PATTERN_CALLS]);
    ranks_add(&pattern->ranks, reader->process->rank);
    return true;
}

static void free_pattern(void *entry)
{
    struct report_pattern *pattern = entry;

    ranks_free(&pattern->ranks);
    free(pattern->dimensions);
}

static void release(void *table)
{
    table_free(table, free_pattern);
}

bool time_matters(const struct report *report, uint64_t nanoseconds, size_t processes)
{
    return nanoseconds / larger(processes, 1) >=
           (report->ended - report->started) / NOTICEABLE_SHARE;
}

uint64_t pattern_processes(const struct report_pattern *pattern)
{
    return larger(pattern->counters[PATTERN_CALLS] / larger(pattern->most_calls, 1), 1);
}

bool pattern_time_matters(const struct report *report, const struct report_pattern *pattern)
{
    return time_matters(report, pattern->counters[PATTERN_NANOSECONDS], pattern_processes(pattern));
}

void pattern_saves(struct finding *finding, const struct report_pattern *pattern, uint64_t kept,
                   uint64_t of)
{
    uint64_t time = pattern->counters[PATTERN_NANOSECONDS] / pattern_processes(pattern);

    finding_saves(finding, kept < of ? time - time / of * kept : 0);
}

uint64_t chunks_covering(const struct report_pattern *pattern, const extent_t *shape,
                         const extent_t *chunk)
{
    uint64_t chunks = 1;

    for (unsigned i = 0; i < pattern->ndims; i++)
        chunks = saturating_product(chunks, shape[i] / chunk[i] + (shape[i] % chunk[i] != 0));
    return chunks;
}

void pattern_advise(struct report *report, const struct report_pattern *pattern,
                    struct finding *finding)
{
    finding_about(finding, pattern->file, pattern->dataset ? pattern->dataset->name : NULL);
    finding_locate(finding, pattern->location);
    finding_numbers(finding, "shape", pattern->dimensions, pattern->ndims);
    finding_numbers(finding, "chunk", pattern->chunk, pattern->chunk_bytes ? pattern->ndims : 0);
    finding_number(finding, "calls", pattern->counters[PATTERN_CALLS]);
    finding_number(finding, "nanoseconds", pattern->counters[PATTERN_NANOSECONDS]);
    pattern_saves(finding, pattern, 0, 1);
    report_raised_by(report_add(report, finding, &pattern->ranks), pattern->process);
}

const struct report_checker summed_patterns_checker = {
    .lines = (const struct line_kind[]){{"pattern", merge_pattern}, {0}},
    .state_size = sizeof(struct entry *),
    .release = release};
