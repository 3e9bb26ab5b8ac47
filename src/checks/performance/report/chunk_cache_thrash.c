/* chunk-cache-thrash: the same chunks are read, or decompressed, again and again.
 *
 * HDF5 handles a filtered chunk only as a whole. If the chunks that one access touches do not fit
 * the chunk cache, the next access loads them again. It is raised when at least 16 MiB were loaded
 * again, at least four times as much was loaded as used, and that took 1% of the run.
 *
 * Wrong:
 *     x = h5py.File("in.h5", rdcc_nbytes=2**20)["x"]    # one compressed chunk of 2 MiB
 *     rows = [x[row] for row in range(64)]
 * Right:
 *     x = h5py.File("in.h5", rdcc_nbytes=2**21)["x"]
 *     rows = [x[row] for row in range(64)]
 */
#include "checks/performance/report/advice.h"

enum {
    WASTE_THAT_MATTERS = 16 << 20,
    FEWEST_RELOADS = 8,
    AMPLIFICATION = 4,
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

void advise_on_chunk_cache(struct report *report, const struct report_pattern *pattern)
{
    const uint64_t *counters = pattern->counters;
    uint64_t reloads = counters[PATTERN_REPEATS],
             loaded = saturating_product(counters[PATTERN_ITEMS], pattern->chunk_bytes);
    uint64_t chunks = smaller(smaller(counters[PATTERN_CHUNKS_NEEDED], MOST_CHUNKS),
                              chunks_covering(pattern, pattern->dimensions, pattern->chunk));
    uint64_t needed = saturating_product(chunks, pattern->chunk_bytes);
    uint64_t slots = prime_from(larger(larger(chunks * SLOTS_PER_CHUNK, FEWEST_SLOTS),
                                       smaller(counters[PATTERN_CACHE_SLOTS], UINT32_MAX)));
    struct findings list = {0};

    if (reloads < FEWEST_RELOADS ||
        saturating_product(reloads, pattern->chunk_bytes) < WASTE_THAT_MATTERS ||
        loaded / AMPLIFICATION < counters[PATTERN_BYTES] || 2 * reloads < counters[PATTERN_ITEMS] ||
        needed <= counters[PATTERN_CACHE_BYTES] || !pattern_time_matters(report, pattern))
        return;
    const char *verb = !pattern->dataset->filters             ? "read"
                       : pattern->direction == DIRECTION_READ ? "decompressed"
                                                              : "compressed";
    struct finding *finding = finding_add(&list, CHECK_CHUNK_CACHE_THRASH, "reloaded",
                                          "the same chunks of %s in %s are %s again and again",
                                          pattern->dataset->name, pattern->file, verb);
    finding_note(finding,
                 "chunks were loaded again at least %" PRIu64
                 " times: %s of work for %s of data, in %s",
                 reloads, words_bytes(loaded).text, words_bytes(counters[PATTERN_BYTES]).text,
                 words_duration(counters[PATTERN_NANOSECONDS]).text);
    finding_note(finding,
                 "accesses of %s keep coming back to %" PRIu64
                 " chunk%s of %s (%s each), but the cache holds %s",
                 shape_at(pattern->location, pattern->ndims, pattern->box).text, chunks,
                 plural(chunks), shape_at(pattern->location, pattern->ndims, pattern->chunk).text,
                 words_bytes(pattern->chunk_bytes).text,
                 words_bytes(counters[PATTERN_CACHE_BYTES]).text);
    note_dimension_order(finding, pattern->location);
    finding_fix(finding, FIX_ENLARGE_CHUNK_CACHE, words_bytes(needed).text,
                words_number(slots).text, words_number(needed).text,
                direction_names[pattern->direction]);
    finding_number(finding, "reloads", reloads);
    finding_number(finding, "cache_bytes", counters[PATTERN_CACHE_BYTES]);
    finding_number(finding, "needed_bytes", needed);
    pattern_advise(report, pattern, finding);
}
