/* Chooses between the two cures for accesses that load far more than they use: a larger cache
 * (chunk-cache-thrash) and other chunks (chunk-shape). */
#include "checks/performance/report/chunk_cache_thrash.h"
#include "checks/performance/report/chunk_shape.h"

enum {
    FEWEST_READS = 4,
    WASTE_THAT_MATTERS = 16 << 20,
    SMALLEST_DEFAULT_CACHE = 1 << 20,
    MODEST_CACHE = 8 << 20, /* the default of HDF5 2 */
    HUGE_CACHE = 64 << 20
};

/* What is known of one dataset at one place; without a place, of the dataset. */
struct evidence {
    struct entry entry;
    const struct report_pattern *reloads, *cuts, *opens;
    uint64_t reads, bytes_read;
};

static struct evidence *evidence_at(struct entry **table, const struct report_dataset *dataset,
                                    const struct location *place)
{
    return must(table_get(table, hash_mix(dataset->key, place ? location_hash(place) : 0),
                          sizeof(struct evidence)));
}

/* A name that is used again with other chunks has a pattern for each. */
static void keep_slower(const struct report_pattern **kept, const struct report_pattern *pattern)
{
    if (!*kept || (*kept)->counters[PATTERN_NANOSECONDS] < pattern->counters[PATTERN_NANOSECONDS])
        *kept = pattern;
}

static struct entry *gather(struct report *report)
{
    struct entry *table = NULL;

    for (const struct report_pattern *pattern = patterns_first(report); pattern;
         pattern = table_next(pattern)) {
        if (pattern->chunk_bytes && pattern->kind == PATTERN_RELOADS) {
            keep_slower(&evidence_at(&table, pattern->dataset, pattern->location)->reloads,
                        pattern);
        } else if (pattern->chunk_bytes && pattern->kind == PATTERN_CUTS) {
            keep_slower(&evidence_at(&table, pattern->dataset, pattern->location)->cuts, pattern);
        } else if (pattern->chunk_bytes && pattern->kind == PATTERN_DATASET_OPENS) {
            keep_slower(&evidence_at(&table, pattern->dataset, NULL)->opens, pattern);
        }
    }
    for (const struct report_row *row = report->rows; table && row; row = row->next) {
        if (row->direction != DIRECTION_READ || !row->dataset->form->chunk)
            continue;
        struct evidence *here = evidence_at(&table, row->dataset, row->location);
        here->reads += row->calls;
        here->bytes_read += row->bytes;
        evidence_at(&table, row->dataset, NULL)->bytes_read += row->bytes;
    }
    return table;
}

/* What the same reads would load. One that is shorter than a dimension may begin anywhere in it. */
static uint64_t bytes_loaded_with(const struct evidence *here, const extent_t *chunk)
{
    const struct report_pattern *cuts = here->cuts;
    uint64_t reads = larger(here->reads, here->bytes_read / larger(bytes_in(cuts, cuts->box), 1));
    extent_t reach[MAX_DIMS];

    for (unsigned i = 0; i < cuts->ndims; i++)
        reach[i] = smaller(cuts->box[i] + chunk[i] - 1, larger(cuts->dimensions[i], chunk[i]));
    return saturating_product(reads, bytes_in(cuts, reach));
}

/* Reads that return to a few chunks through new handles only need the dataset kept open. */
static bool needs_only_one_open(const struct report_pattern *cuts,
                                const struct report_pattern *opens)
{
    return opens && opens->counters[PATTERN_REPEATS] >= opens->counters[PATTERN_CALLS] / 2 &&
           bytes_loaded(cuts) / cuts->counters[PATTERN_CALLS] <= SMALLEST_DEFAULT_CACHE;
}

/* Rechunking itself reads and writes the whole dataset, and must not slow its other reads for more
 * than it gains. */
static bool rechunking_pays(const struct report *report, const struct evidence *here,
                            const struct evidence *all, extent_t *chunk)
{
    const struct report_pattern *cuts = here->cuts;

    if (!cuts || cuts->counters[PATTERN_CALLS] < FEWEST_READS)
        return false;
    uint64_t loaded = bytes_loaded(cuts);
    chunk_for_reads(cuts, chunk);
    return loaded >= WASTE_THAT_MATTERS && loaded / 2 >= bytes_in(cuts, cuts->dimensions) &&
           loaded / AMPLIFICATION >= larger(all->bytes_read, bytes_loaded_with(here, chunk)) &&
           !needs_only_one_open(cuts, all->opens) &&
           loads_took_time(cuts, cuts->dataset->form->filters ? FASTEST_FILTER : FASTEST_LOAD) &&
           pattern_time_matters(report, cuts);
}

static bool holds_most(const struct report_pattern *pattern, uint64_t cache)
{
    return cache > MODEST_CACHE && cache >= bytes_in(pattern, pattern->dimensions) / 2;
}

/* Each process would have to fill a cache of its own, however little of it that process uses. */
static bool cache_will_do(const struct report_pattern *reloads, uint64_t cache)
{
    uint64_t processes = reloads->counters[PATTERN_CALLS] / larger(reloads->most_calls, 1);
    uint64_t used = reloads->counters[PATTERN_BYTES] / larger(processes, 1);

    return cache <= MODEST_CACHE ||
           (used > cache / 2 && !(cache >= HUGE_CACHE && holds_most(reloads, cache)));
}

static struct finding *misfit_finding(const struct evidence *here, const struct evidence *all,
                                      const extent_t *chunk)
{
    const struct report_pattern *cuts = here->cuts;
    uint64_t reads = cuts->counters[PATTERN_CALLS], loaded = bytes_loaded(cuts);
    uint64_t each = (cuts->counters[PATTERN_ITEMS] + reads / 2) / reads;
    struct findings list = {0};
    struct finding *finding =
        finding_add(&list, CHECK_CHUNK_SHAPE, "misfit",
                    "the chunks of %s in %s do not fit its reads", cuts->dataset->name, cuts->file);

    finding_note(finding, "a read of %s %s about %" PRIu64 " chunk%s of %s (%s each)",
                 shape_at(cuts->location, cuts->ndims, cuts->box).text,
                 cuts->dataset->form->filters ? "decompresses" : "loads", each, plural(each),
                 shape_at(cuts->location, cuts->ndims, cuts->chunk).text,
                 words_bytes(cuts->chunk_bytes).text);
    finding_note(finding, "%" PRIu64 " reads did %s of work for %s of data, in %s", reads,
                 words_bytes(loaded).text, words_bytes(cuts->counters[PATTERN_BYTES]).text,
                 words_duration(cuts->counters[PATTERN_NANOSECONDS]).text);
    if (all->bytes_read > here->bytes_read)
        finding_note(finding, "other lines read %s of it, and may need other chunks",
                     words_bytes(all->bytes_read - here->bytes_read).text);
    note_dimension_order(finding, cuts->location);
    propose_chunk_for_reads(finding, JOINT_FIRST, cuts, chunk);
    finding_number(finding, "loaded_bytes", loaded);
    pattern_saves(finding, cuts, bytes_loaded_with(here, chunk), loaded);
    return finding;
}

static void advise(struct report *report, const struct evidence *here, const struct evidence *all)
{
    extent_t chunk[MAX_DIMS];
    uint64_t cache = here->reloads ? cache_needed(report, here->reloads) : 0;
    bool pays = rechunking_pays(report, here, all, chunk);

    if (cache && (!pays || cache_will_do(here->reloads, cache))) {
        struct finding *finding = small_cache_finding(here->reloads);
        if (pays && holds_most(here->reloads, cache))
            propose_chunk_for_reads(finding, JOINT_OR, here->cuts, chunk);
        pattern_advise(report, here->reloads, finding);
    } else if (pays) {
        struct finding *finding = misfit_finding(here, all, chunk);
        if (cache)
            finding_note(finding, "with these chunks, the cache would have to hold %s",
                         words_bytes(cache).text);
        pattern_advise(report, here->cuts, finding);
    }
}

static void check(struct report *report)
{
    struct entry *table = gather(report);

    for (const struct evidence *here = (void *)table; here; here = table_next(here))
        if (here->reloads || here->cuts)
            advise(report, here,
                   evidence_at(&table, (here->cuts ? here->cuts : here->reloads)->dataset, NULL));
    table_free(&table, NULL);
}

const struct report_checker chunk_fit_checker = {.check = check};
