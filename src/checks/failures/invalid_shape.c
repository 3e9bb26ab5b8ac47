/* invalid-shape: a dataset's shape, chunks or new extent break one of HDF5's rules.
 *
 * Chunks need the dataset's rank and may not exceed a fixed dimension. Only chunked datasets can
 * grow or have filters, and only up to the maximum that they were created with. Compact data must
 * fit in 64 KiB.
 *
 * Wrong:
 *     H5Pset_chunk(dcpl, 2, (hsize_t[]){16, 64});    // for a fixed 100 x 50 dataset
 * Right:
 *     H5Pset_chunk(dcpl, 2, (hsize_t[]){16, 50});
 */
#include "runtime/call_findings.h"

enum {
    LARGEST_COMPACT = 65520
};

struct shape {
    struct space space;
    extent_t limits[MAX_DIMS], chunk[MAX_DIMS];
    uint64_t element_size;
};

static void explain_chunks(const struct call *call, struct shape *shape, struct findings *out)
{
    const struct space *space = &shape->space;
    int ndims = h5()->Pget_chunk(call->creation, MAX_DIMS, shape->chunk);

    if (ndims != (int)space->ndims) {
        finding_fix(failure_finding(out, CHECK_INVALID_SHAPE, "chunk-ndims", call,
                                    "the chunks have rank %d, but the dataset (%s) has rank %u",
                                    ndims, space_shape_at(call_place(call), space).text,
                                    space->ndims),
                    space->ndims ? FIX_MATCH_CHUNK_NDIMS : FIX_SCALAR_WITHOUT_CHUNKS);
        return;
    }
    for (unsigned i = 0; i < space->ndims; i++) {
        if (!space->dimensions[i] || shape->chunk[i] <= shape->limits[i])
            continue;
        struct finding *finding = failure_finding(
            out, CHECK_INVALID_SHAPE, "chunk-exceeds-shape", call,
            "in dimension %u the chunk (%" PRIu64 ") exceeds the fixed size (%" PRIu64 ")",
            dimension_at(call_place(call), space->ndims, i), shape->chunk[i], shape->limits[i]);
        finding_note(finding, "the chunks are %s, and the dataset is at most %s",
                     shape_at(call_place(call), space->ndims, shape->chunk).text,
                     shape_at(call_place(call), space->ndims, shape->limits).text);
        finding_fix(finding, FIX_LIMIT_CHUNK, words_number(shape->limits[i]).text);
        finding_numbers(finding, "chunk", shape->chunk, space->ndims);
        return;
    }
    uint64_t bytes =
        saturating_product(shape_elements(space->ndims, shape->chunk), shape->element_size);
    if (bytes > UINT32_MAX && failure_mentions(call->failure, "4GB"))
        finding_fix(failure_finding(out, CHECK_INVALID_SHAPE, "chunk-too-large", call,
                                    "a chunk of %s takes %" PRIu64
                                    " bytes, and the limit%s is 4294967295 (4 GiB)",
                                    shape_at(call_place(call), space->ndims, shape->chunk).text,
                                    bytes, binding.major < 2 ? "" : " of this file's format"),
                    binding.major < 2 ? FIX_SMALLER_CHUNKS : FIX_SMALLER_CHUNKS_OR_FORMAT);
}

static void explain_unchunked(const struct call *call, const struct shape *shape,
                              H5D_layout_t layout, struct findings *out)
{
    const struct space *space = &shape->space;
    uint64_t bytes = saturating_product(space_elements(space), shape->element_size);

    for (unsigned i = 0; i < space->ndims && !out->first; i++)
        if (shape->limits[i] > space->dimensions[i] &&
            failure_mentions(call->failure, "extendible"))
            finding_fix(failure_finding(out, CHECK_INVALID_SHAPE, "growth-without-chunks", call,
                                        "dimension %u may grow from %" PRIu64
                                        " to %s, which only a chunked dataset can",
                                        dimension_at(call_place(call), space->ndims, i),
                                        space->dimensions[i],
                                        shape_at(call_place(call), 1, &shape->limits[i]).text),
                        FIX_SET_CHUNKS);
    if (out->first)
        return;
    if (h5()->Pget_nfilters(call->creation) > 0)
        finding_fix(failure_finding(out, CHECK_INVALID_SHAPE, "filters-without-chunks", call,
                                    "it has filters, which only a chunked dataset can"),
                    FIX_SET_CHUNKS);
    else if (layout == H5D_COMPACT && failure_mentions(call->failure, "size"))
        finding_fix(
            failure_finding(out, CHECK_INVALID_SHAPE, "compact-too-large", call,
                            "its %" PRIu64
                            " bytes (shape %s) exceed the compact layout's limit of about %d",
                            bytes, space_shape_at(call_place(call), space).text, LARGEST_COMPACT),
            FIX_USE_CONTIGUOUS);
    else if (bytes > INT64_MAX)
        finding_fix(failure_finding(out, CHECK_INVALID_SHAPE, "size-overflows", call,
                                    "the size of shape %s overflows 64 bits",
                                    space_shape_at(call_place(call), space).text),
                    FIX_CHECK_DIMENSIONS);
}

static void explain_creation(const struct call *call, struct findings *out)
{
    struct shape shape = {.element_size = h5()->Tget_size(call->type_id)};
    H5D_layout_t layout = h5()->Pget_layout(call->creation);

    if (!space_read(&shape.space, space_of_id(call->space_id)))
        return;
    space_limits(&shape.space, shape.limits);
    if (layout == H5D_CHUNKED)
        explain_chunks(call, &shape, out);
    else if (layout != H5D_VIRTUAL)
        explain_unchunked(call, &shape, layout, out);
    spoiled_follow(out->first, call->creation);
    finding_numbers(out->first, "shape", shape.space.dimensions, shape.space.ndims);
    finding_numbers(out->first, "limits", shape.limits, shape.space.ndims);
}

static void explain_resize(const struct call *call, struct findings *out)
{
    const extent_t *wanted = call->data;
    struct shape shape;

    if (!space_read(&shape.space, dataset_space(call->at.object)))
        return;
    space_limits(&shape.space, shape.limits);
    unsigned i = 0, ndims = shape.space.ndims;
    while (i < ndims && wanted[i] <= shape.limits[i])
        i++;
    struct finding *finding = NULL;
    if (i < ndims)
        finding = failure_finding(
            out, CHECK_INVALID_SHAPE, "past-maximum", call,
            "dimension %u cannot grow to %" PRIu64 ", since its maximum is %" PRIu64,
            dimension_at(call_place(call), ndims, i), wanted[i], shape.limits[i]);
    else if (failure_mentions(call->failure, " storage") &&
             failure_mentions(call->failure, "dataset has"))
        finding = failure_finding(out, CHECK_INVALID_SHAPE, "resize-without-chunks", call,
                                  "only a chunked dataset can change its shape");
    finding_note(finding, "it is %s and at most %s; the call asked for %s",
                 space_shape_at(call_place(call), &shape.space).text,
                 shape_at(call_place(call), ndims, shape.limits).text,
                 shape_at(call_place(call), ndims, wanted).text);
    finding_fix(finding, FIX_MAKE_EXTENDIBLE);
    finding_numbers(finding, "shape", wanted, ndims);
    finding_numbers(finding, "limits", shape.limits, ndims);
}

static bool check_shape(const struct call *call, struct findings *out)
{
    if (call->operation == OPERATION_DATASET_CREATE)
        explain_creation(call, out);
    else if (call->operation == OPERATION_DATASET_RESIZE)
        explain_resize(call, out);
    note_dimension_order(out->first, call_place(call));
    return out->first != NULL;
}

const struct checker invalid_shape_checker = {.explain = check_shape};
