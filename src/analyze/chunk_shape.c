/* chunk-shape: chunks are so small that their index weighs as much as the data, or are mostly
 * empty.
 *
 * Each chunk costs an index entry and a call to the file driver, and takes its full size in the
 * file however little of it is written. It is raised for 2,000 or more chunks under 256 bytes, and
 * for unfiltered chunks that waste at least 4 MiB and three quarters of their space.
 *
 * Wrong:
 *     f.create_dataset("time", data=np.arange(20000.0), chunks=(1,), maxshape=(None,))
 * Right:
 *     f.create_dataset("time", data=np.arange(20000.0), chunks=(20000,), maxshape=(None,))
 */
#include "analyze/advice.h"

enum {
    MANY_CHUNKS = 2000,
    GOOD_CHUNK = 256 << 10,
    SMALLEST_GOOD_CHUNK = 4 << 10,
    WASTE_THAT_MATTERS = 4 << 20
};

/* Doubles the sides, the fastest first, until the chunk takes `bytes` or covers the dataset. */
static void grow(const struct report_pattern *pattern, extent_t *chunk, uint64_t bytes)
{
    for (unsigned i = pattern->rank; i-- > 0;)
        while (chunk[i] && chunk[i] < pattern->dimensions[i] &&
               saturating_product(shape_elements(pattern->rank, chunk),
                                  pattern->dataset->element_size) <= bytes / 2)
            chunk[i] = smaller(2 * chunk[i], pattern->dimensions[i]);
}

static void propose(struct finding *finding, const struct report_pattern *pattern,
                    const extent_t *chunk)
{
    finding_help(
        finding,
        "create it with chunks of %s (%s); h5repack -l %s:CHUNK=... changes an existing file",
        words_shape(pattern->rank, chunk).text,
        words_bytes(saturating_product(shape_elements(pattern->rank, chunk),
                                       pattern->dataset->element_size))
            .text,
        pattern->dataset->name);
}

void advise_on_tiny_chunks(struct report *report, const struct report_pattern *pattern)
{
    extent_t chunk[MAX_RANK];
    uint64_t chunks = 1, entry = 16 + 8 * (pattern->rank + UINT64_C(1)); /* in a version 1 B-tree */
    struct findings list = {0};

    for (unsigned i = 0; i < pattern->rank; i++)
        chunks = saturating_product(chunks, pattern->dimensions[i] / pattern->chunk[i] +
                                                (pattern->dimensions[i] % pattern->chunk[i] != 0));
    /* Counting starts once the dataset has half that many. */
    if (chunks < MANY_CHUNKS || pattern->counters[PATTERN_ITEMS] < MANY_CHUNKS / 2)
        return;
    struct finding *finding =
        finding_add(&list, CHECK_CHUNK_SHAPE, "the chunks of %s in %s are too small",
                    pattern->dataset->name, pattern->file);
    finding_note(finding,
                 "its shape of %s makes %" PRIu64 " chunks of %s, %" PRIu64
                 " bytes each; in the earliest file format each also takes %" PRIu64
                 " bytes or more in the index",
                 words_shape(pattern->rank, pattern->dimensions).text, chunks,
                 words_shape(pattern->rank, pattern->chunk).text, pattern->chunk_bytes, entry);
    finding_note(finding, "moving %s through them took %s",
                 words_bytes(pattern->counters[PATTERN_BYTES]).text,
                 words_duration(pattern->counters[PATTERN_NANOSECONDS]).text);
    grow(pattern, memcpy(chunk, pattern->chunk, pattern->rank * sizeof *chunk), 2 * GOOD_CHUNK - 1);
    propose(finding, pattern, chunk);
    pattern_advise(report, pattern, finding);
}

void advise_on_sparse_chunks(struct report *report, const struct report_pattern *pattern)
{
    extent_t chunk[MAX_RANK];
    uint64_t chunks = pattern->counters[PATTERN_ITEMS],
             stored = saturating_product(chunks, pattern->chunk_bytes);
    uint64_t data = smaller(pattern->dataset->bytes_written,
                            saturating_product(shape_elements(pattern->rank, pattern->dimensions),
                                               pattern->dataset->element_size));
    struct findings list = {0};

    if (data > stored / 4 || stored - data < WASTE_THAT_MATTERS)
        return;
    struct finding *finding =
        finding_add(&list, CHECK_CHUNK_SHAPE, "the chunks of %s in %s are mostly empty",
                    pattern->dataset->name, pattern->file);
    finding_note(finding,
                 "at least %" PRIu64
                 " chunk%s of %s take%s %s in the file, for %s of data (shape %s)",
                 chunks, plural(chunks), words_shape(pattern->rank, pattern->chunk).text,
                 chunks == 1 ? "s" : "", words_bytes(stored).text, words_bytes(data).text,
                 words_shape(pattern->rank, pattern->dimensions).text);
    for (unsigned i = 0; i < pattern->rank; i++)
        chunk[i] = larger(smaller(pattern->box[i], pattern->chunk[i]), 1);
    grow(pattern, chunk, 2 * SMALLEST_GOOD_CHUNK - 1);
    propose(finding, pattern, chunk);
    pattern_advise(report, pattern, finding);
}
