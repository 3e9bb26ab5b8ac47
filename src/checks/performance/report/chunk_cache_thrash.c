/* chunk-cache-thrash: the same chunks are read, or decompressed, again and again.
 *
 * HDF5 handles a filtered chunk only as a whole. If the chunks that one access touches do not fit
 * the chunk cache, the next access loads them again. So it does if the cache has the bytes but too
 * few slots, since a slot holds one chunk. It is raised when at least 16 MiB were loaded again, at
 * least four times as much was loaded as used, and that took 1% of the run.
 *
 * Wrong:
 *     x = h5py.File("in.h5", rdcc_nbytes=2**20)["x"]    # one compressed chunk of 2 MiB
 *     rows = [x[row] for row in range(64)]
 * Right:
 *     x = h5py.File("in.h5", rdcc_nbytes=2**21)["x"]
 *     rows = [x[row] for row in range(64)]
 */
#include "checks/performance/report/chunk_cache_thrash.h"

enum {
    WASTE_THAT_MATTERS = 16 << 20,
    FEWEST_RELOADS = 8,
    SLOTS_PER_CHUNK = 100,
    MOST_CHUNKS = 1 << 20,
    FEWEST_SLOTS = 521
};

static uint64_t prime_from(uint64_t number)
{
    for (uint64_t divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0) {
            number++;
            divisor = 1;
        }
    }
    return number;
}

static uint64_t chunks_to_hold(const struct report_pattern *pattern)
{
    return smaller(smaller(pattern->counters[PATTERN_CHUNKS_NEEDED], MOST_CHUNKS),
                   chunks_covering(pattern, pattern->dimensions, pattern->chunk));
}

static uint64_t slots_to_have(const struct report_pattern *pattern)
{
    return prime_from(larger(larger(chunks_to_hold(pattern) * SLOTS_PER_CHUNK, FEWEST_SLOTS),
                             smaller(pattern->counters[PATTERN_CACHE_SLOTS], UINT32_MAX)));
}

static bool reloads_matter(const struct report *report, const struct report_pattern *pattern)
{
    const uint64_t *counters = pattern->counters;
    uint64_t reloads = counters[PATTERN_REPEATS];

    return reloads >= FEWEST_RELOADS &&
           saturating_product(reloads, pattern->chunk_bytes) >= WASTE_THAT_MATTERS &&
           bytes_loaded(pattern) / AMPLIFICATION >= counters[PATTERN_BYTES] &&
           2 * reloads >= counters[PATTERN_ITEMS] && pattern_time_matters(report, pattern);
}

uint64_t cache_needed(const struct report *report, const struct report_pattern *pattern)
{
    uint64_t needed = saturating_product(chunks_to_hold(pattern), pattern->chunk_bytes);

    return needed > pattern->counters[PATTERN_CACHE_BYTES] && reloads_matter(report, pattern)
               ? needed
               : 0;
}

static struct finding *describe_reloads(const struct report_pattern *pattern, const char *variant)
{
    const uint64_t *counters = pattern->counters;
    uint64_t reloads = counters[PATTERN_REPEATS];
    const char *verb = !pattern->dataset->form->filters       ? "read"
                       : pattern->direction == DIRECTION_READ ? "decompressed"
                                                              : "compressed";
    struct findings list = {0};
    struct finding *finding = finding_add(&list, CHECK_CHUNK_CACHE_THRASH, variant,
                                          "the same chunks of %s in %s are %s again and again",
                                          pattern->dataset->name, pattern->file, verb);

    finding_note(
        finding,
        "chunks were loaded again at least %" PRIu64 " times: %s of work for %s of data, in %s",
        reloads, words_bytes(bytes_loaded(pattern)).text, words_bytes(counters[PATTERN_BYTES]).text,
        words_duration(counters[PATTERN_NANOSECONDS]).text);
    finding_number(finding, "reloads", reloads);
    finding_number(finding, "cache_bytes", counters[PATTERN_CACHE_BYTES]);
    pattern_saves(finding, pattern,
                  counters[PATTERN_ITEMS] - smaller(reloads, counters[PATTERN_ITEMS]),
                  counters[PATTERN_ITEMS]);
    return finding;
}

struct finding *small_cache_finding(const struct report_pattern *pattern)
{
    struct finding *finding = describe_reloads(pattern, "reloaded");
    uint64_t chunks = chunks_to_hold(pattern),
             needed = saturating_product(chunks, pattern->chunk_bytes);

    finding_note(finding,
                 "accesses of %s keep coming back to %" PRIu64
                 " chunk%s of %s (%s each), but the cache holds %s",
                 shape_at(pattern->location, pattern->ndims, pattern->box).text, chunks,
                 plural(chunks), shape_at(pattern->location, pattern->ndims, pattern->chunk).text,
                 words_bytes(pattern->chunk_bytes).text,
                 words_bytes(pattern->counters[PATTERN_CACHE_BYTES]).text);
    note_dimension_order(finding, pattern->location);
    finding_fix(finding, FIX_ENLARGE_CHUNK_CACHE, words_bytes(needed).text,
                words_number(slots_to_have(pattern)).text, words_number(needed).text,
                direction_names[pattern->direction]);
    finding_number(finding, "needed_bytes", needed);
    return finding;
}

void advise_on_cache_slots(struct report *report, const struct report_pattern *pattern)
{
    uint64_t bytes = pattern->counters[PATTERN_CACHE_BYTES], slots = slots_to_have(pattern),
             present = pattern->counters[PATTERN_CACHE_SLOTS];

    if (!reloads_matter(report, pattern) || !loads_took_time(pattern, FASTEST_LOAD))
        return;
    /* With slots to spare, it is their number that sends chunks to the same one. */
    if (slots == present)
        slots = prime_from(2 * slots);
    struct finding *finding = describe_reloads(pattern, "slots");
    finding_note(finding,
                 "the cache of %s has room for the %" PRIu64 " chunks in use (%s each), but they "
                 "push each other out of its %" PRIu64 " slot%s",
                 words_bytes(bytes).text, chunks_to_hold(pattern),
                 words_bytes(pattern->chunk_bytes).text, present, plural(present));
    finding_fix(finding, FIX_ADD_CACHE_SLOTS, words_number(slots).text, words_number(bytes).text);
    finding_number(finding, "cache_slots", present);
    finding_number(finding, "needed_slots", slots);
    pattern_advise(report, pattern, finding);
}
