#include "model/unwritten.h"

#include "base/table.h"
#include "model/dimensions.h"
#include "model/region_compare.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SLABS_NAMED = 3
};

static void span_words(struct text *out, const struct location *place, const struct span *span)
{
    text_format(out, "%" PRId64, index_at(place, span->start));
    if (span_last(span) > span->start)
        text_format(out, "..%" PRId64, index_at(place, span_last(span)));
    if (span->count > 1)
        text_format(out, " step %" PRIu64, span->stride);
    if (span->count > 1 && span->block > 1)
        text_format(out, " block %" PRIu64, span->block);
}

void region_words(struct text *out, const struct location *place, const struct region *region)
{
    size_t named = smaller(region->count, SLABS_NAMED);
    bool is_reversed = has_fortran_order(place);

    for (size_t n = 0; n < named; n++) {
        text_add(out, !n ? "[" : n + 1 == region->count ? " and [" : ", [");
        for (unsigned i = 0; i < region->ndims; i++) {
            text_add(out, i ? ", " : "");
            span_words(out, place,
                       region_slab(region, n) + (is_reversed ? region->ndims - 1 - i : i));
        }
        text_add(out, "]");
    }
    if (named < region->count)
        text_format(out, " and %zu more", region->count - named);
}

void finding_boxes(struct finding *finding, const char *name, const struct region *region)
{
    extent_t corners[MAX_DIMS]; /* a record keeps no more under one name */
    size_t count = smaller(region->count, LENGTH(corners) / region->ndims) * region->ndims;
    char key[32];

    for (int is_high = 0; is_high < 2; is_high++) {
        for (size_t i = 0; i < count; i++)
            corners[i] = is_high ? span_last(&region->spans[i]) : region->spans[i].start;
        snprintf(key, sizeof key, "%s_%s", name, is_high ? "high" : "low");
        finding_numbers(finding, key, corners, count);
    }
}

struct finding *unwritten_read_finding(struct findings *out, const struct unwritten_read *read)
{
    struct finding *finding = finding_add(
        out, CHECK_UNWRITTEN_READ, read->never_filled ? "garbage" : "zeros",
        "%s takes elements of %s in %s that nobody wrote", read->call, read->object, read->file);
    uint64_t elements = region_elements(read->missing);
    struct text where = {0};

    if (elements)
        text_format(&where, "%" PRIu64 " element%s, at ", elements, plural(elements));
    region_words(&where, read->place, read->missing);
    finding_note(finding, "never written: %s of %s", text_string(&where),
                 shape_at(read->place, read->missing->ndims, read->shape).text);
    finding_note(finding, read->lacks_storage
                              ? "the file has no storage for them"
                              : "this job created the dataset, and had written nothing there");
    finding_note(finding, read->never_filled
                              ? "the dataset's fill time is \"never\", so the read gives whatever "
                                "the file or the buffer held"
                              : "the dataset has no fill value of its own, so they read as zeros");
    note_dimension_order(finding, read->place);
    finding_numbers(finding, "shape", read->shape, read->missing->ndims);
    finding_boxes(finding, "holes", read->missing);
    finding_fix(finding, FIX_READ_WRITTEN);
    finding_fix_or(finding, read->never_filled ? FIX_ALLOW_FILL : FIX_MARK_UNWRITTEN);
    finding_about(finding, read->file, read->object);
    finding_locate(finding, read->place);
    text_free(&where);
    return finding;
}
