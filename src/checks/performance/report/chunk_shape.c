/* chunk-shape: chunks do not fit the reads, are too small, or are mostly empty.
 *
 * A read loads each chunk that it touches as a whole. It is raised when 4 or more reads load four
 * times what the program uses, 16 MiB and twice the dataset or more, in 1% of the run, and a larger
 * cache is no good cure: it would have to be huge, or each read opens the dataset anew.
 *
 * Each chunk also costs an index entry and a call to the file driver, and takes its full size in
 * the file however little of it is written. It is raised for 5,000 or more chunks under 256 bytes,
 * and for unfiltered chunks that waste at least 4 MiB and three quarters of their space.
 *
 * Wrong:
 *     f.create_dataset("images", data=images, compression="gzip")    # read as f["images"][i]
 *     f.create_dataset("time", data=np.arange(20000.0), chunks=(1,), maxshape=(None,))
 * Right:
 *     f.create_dataset("images", data=images, compression="gzip", chunks=(1, 64, 64, 3))
 *     f.create_dataset("time", data=np.arange(20000.0), chunks=(8192,), maxshape=(None,))
 */
#include "checks/performance/report/chunk_shape.h"

enum {
    MANY_CHUNKS = 5000,
    MANY_IN_ONE_CALL = 16,
    GOOD_CHUNK = 64 << 10,
    GOOD_SPARSE_CHUNK = 4 << 10,
    MOST_CHUNKS = 1 << 20,
    SMALLEST_DEFAULT_CACHE = 1 << 20,
    WASTE_THAT_MATTERS = 4 << 20
};

uint64_t bytes_in(const struct report_pattern *pattern, const extent_t *shape)
{
    return saturating_product(shape_elements(pattern->ndims, shape),
                              pattern->dataset->form->element_size);
}

/* Doubles the sides, the fastest first, up to `bounds` and while the chunk stays within `bytes`. */
static void grow(const struct report_pattern *pattern, extent_t *chunk, const extent_t *bounds,
                 uint64_t bytes)
{
    for (unsigned i = pattern->ndims; i-- > 0;)
        while (chunk[i] < bounds[i] && bytes_in(pattern, chunk) <= bytes / 2)
            chunk[i] = smaller(2 * chunk[i], bounds[i]);
}

/* A chunk that reaches past an access is used again by the next, so those of one access must fit
 * the cache together. */
static void grow_past_access(const struct report_pattern *pattern, extent_t *chunk, uint64_t bytes)
{
    uint64_t together = larger(chunks_covering(pattern, pattern->box, chunk), 1);

    grow(pattern, chunk, pattern->dimensions,
         smaller(bytes, SMALLEST_DEFAULT_CACHE / 2 / together));
}

void chunk_for_reads(const struct report_pattern *pattern, extent_t *chunk)
{
    uint64_t least =
        larger(GOOD_SPARSE_CHUNK, bytes_in(pattern, pattern->dimensions) / MOST_CHUNKS);

    for (unsigned i = 0; i < pattern->ndims; i++)
        chunk[i] = larger(smaller(pattern->box[i], pattern->dimensions[i]), 1);
    for (unsigned i = 0; i < pattern->ndims; i++)
        while (chunk[i] > 1 && bytes_in(pattern, chunk) > SMALLEST_DEFAULT_CACHE)
            chunk[i] -= chunk[i] / 2;
    if (bytes_in(pattern, chunk) < least)
        grow(pattern, chunk, pattern->dimensions, 2 * least - 1);
}

static struct text joined(const extent_t *sides, unsigned ndims, const char *separator)
{
    struct text text = {0};

    for (unsigned i = 0; i < ndims; i++) {
        text_separate(&text, separator);
        text_number(&text, sides[i]);
    }
    return text;
}

void propose_chunk_for_reads(struct finding *finding, enum fix_joint joint,
                             const struct report_pattern *pattern, const extent_t *chunk)
{
    struct text sides = joined(chunk, pattern->ndims, "x"),
                list = joined(chunk, pattern->ndims, ", ");
    struct text layout = {0}, tuple = {0};

    text_format(&layout, "%s:CHUNK=%s", pattern->dataset->name, text_string(&sides));
    text_format(&tuple, "(%s%s)", text_string(&list), pattern->ndims == 1 ? "," : "");
    finding_join_fix(finding, joint, FIX_RECHUNK_FOR_READS,
                     shape_at(pattern->location, pattern->ndims, chunk).text,
                     words_bytes(bytes_in(pattern, chunk)).text, text_string(&layout),
                     text_string(&tuple), NULL);
    finding_numbers(finding, "proposed_chunk", chunk, pattern->ndims);
    text_free(&tuple);
    text_free(&layout);
    text_free(&list);
    text_free(&sides);
}

static void propose(struct finding *finding, const struct report_pattern *pattern,
                    const extent_t *chunk)
{
    struct text sides = joined(chunk, pattern->ndims, "x");

    finding_fix(finding, FIX_RECHUNK, shape_at(pattern->location, pattern->ndims, chunk).text,
                words_bytes(bytes_in(pattern, chunk)).text, pattern->dataset->name,
                text_string(&sides));
    note_dimension_order(finding, pattern->location);
    finding_numbers(finding, "proposed_chunk", chunk, pattern->ndims);
    text_free(&sides);
}

void advise_on_tiny_chunks(struct report *report, const struct report_pattern *pattern)
{
    extent_t chunk[MAX_DIMS];
    uint64_t entry = 16 + 8 * (pattern->ndims + UINT64_C(1)); /* in a version 1 B-tree */
    uint64_t chunks = chunks_covering(pattern, pattern->dimensions, pattern->chunk);
    uint64_t used = pattern->counters[PATTERN_ITEMS];
    /* Small chunks suit a dataset that is used only here and there, a few chunks at a time. */
    bool is_dense = used >= chunks / 4;
    struct findings list = {0};

    /* Counting starts only once the dataset has grown to some size. */
    if (chunks < MANY_CHUNKS || used < MANY_CHUNKS / 2 ||
        (!is_dense && used / MANY_IN_ONE_CALL < pattern->counters[PATTERN_CALLS]))
        return;
    memcpy(chunk, pattern->chunk, pattern->ndims * sizeof *chunk);
    grow(pattern, chunk, pattern->box, GOOD_CHUNK);
    if (is_dense)
        grow_past_access(pattern, chunk, GOOD_CHUNK);
    grow(pattern, chunk, pattern->dimensions, 2 * TINY_CHUNK - 1);
    struct finding *finding =
        finding_add(&list, CHECK_CHUNK_SHAPE, "tiny", "the chunks of %s in %s are too small",
                    pattern->dataset->name, pattern->file);
    finding_note(finding,
                 "its shape of %s makes %" PRIu64 " chunks of %s, %" PRIu64
                 " bytes each; in the earliest file format each also takes %" PRIu64
                 " bytes or more in the index",
                 shape_at(pattern->location, pattern->ndims, pattern->dimensions).text, chunks,
                 shape_at(pattern->location, pattern->ndims, pattern->chunk).text,
                 pattern->chunk_bytes, entry);
    finding_note(finding, "moving %s through them took %s",
                 words_bytes(pattern->counters[PATTERN_BYTES]).text,
                 words_duration(pattern->counters[PATTERN_NANOSECONDS]).text);
    propose(finding, pattern, chunk);
    pattern_advise(report, pattern, finding);
}

void advise_on_sparse_chunks(struct report *report, const struct report_pattern *pattern)
{
    extent_t chunk[MAX_DIMS];
    uint64_t chunks = pattern->counters[PATTERN_ITEMS],
             stored = saturating_product(chunks, pattern->chunk_bytes);
    /* Of a file that was only inspected, any element may have been written. */
    uint64_t data = smaller(report->inspected ? UINT64_MAX : pattern->dataset->bytes_written,
                            bytes_in(pattern, pattern->dimensions));
    struct findings list = {0};

    if (data > stored / 4 || stored - data < WASTE_THAT_MATTERS)
        return;
    struct finding *finding =
        finding_add(&list, CHECK_CHUNK_SHAPE, "sparse", "the chunks of %s in %s are mostly empty",
                    pattern->dataset->name, pattern->file);
    finding_note(
        finding,
        "at least %" PRIu64 " chunk%s of %s take%s %s in the file, for %s of data (shape %s)",
        chunks, plural(chunks), shape_at(pattern->location, pattern->ndims, pattern->chunk).text,
        chunks == 1 ? "s" : "", words_bytes(stored).text, words_bytes(data).text,
        shape_at(pattern->location, pattern->ndims, pattern->dimensions).text);
    for (unsigned i = 0; i < pattern->ndims; i++)
        chunk[i] = larger(smaller(pattern->box[i], pattern->chunk[i]), 1);
    grow(pattern, chunk, pattern->dimensions, 2 * GOOD_SPARSE_CHUNK - 1);
    propose(finding, pattern, chunk);
    pattern_advise(report, pattern, finding);
}
