#include "model/region_compare.h"

enum {
    MAX_STEPS = 1 << 14
};

/* Intersecting. What two spans share is a region of one dimension. */

static void share_at_one_stride(struct region *out, struct span a, struct span b, extent_t stride)
{
    if (b.start < a.start) {
        share_at_one_stride(out, b, a, stride);
        return;
    }
    /* Each block of b can meet two of a. */
    for (extent_t n = (b.start - a.start) / stride, end = smaller(n + 2, a.count); n < end; n++) {
        extent_t start = a.start + n * stride, first = larger(start, b.start),
                 past = smaller(start + a.block, b.start + b.block);
        if (first < past)
            region_add(out,
                       &(struct span){first, stride, smaller(a.count - n, b.count), past - first});
    }
}

static void share_with_block(struct region *out, struct span span, struct span block)
{
    extent_t stride = span.stride ? span.stride : span.block, past = block.start + block.block;
    extent_t first = block.start > span.start ? (block.start - span.start) / stride : 0;

    if (!span_within(&span, &block))
        return;
    extent_t last = smaller((past - 1 - span.start) / stride, span.count - 1);
    for (extent_t n = first; n <= last; n = n < last ? last : n + 1) {
        extent_t start = span.start + n * stride, low = larger(start, block.start),
                 high = smaller(start + span.block, past);
        if (low < high)
            region_add(out, &(struct span){low, 0, 1, high - low});
        if (n + 1 < last)
            region_add(out, &(struct span){start + stride, stride, last - n - 1, span.block});
    }
}

static extent_t common_divisor(extent_t a, extent_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* Every `step`th block, from number `first`. */
static struct span thinned(struct span span, extent_t first, extent_t step)
{
    return (struct span){span.start + first * span.stride, span.stride * step,
                         (span.count - first + step - 1) / step, span.block};
}

static void share(struct region *out, struct span a, struct span b)
{
    if (b.count < a.count) {
        share(out, b, a);
        return;
    }
    extent_t divisor = a.count > 1 ? common_divisor(a.stride, b.stride) : 0;
    uint64_t pairs =
        divisor ? saturating_product(a.stride / divisor, b.stride / divisor) : UINT64_MAX;
    if (smaller(pairs, a.count) > MAX_STEPS) {
        region_forget(out);
    } else if (a.count <= pairs) {
        for (extent_t n = 0; n < a.count; n++)
            share_with_block(out, b, (struct span){a.start + n * a.stride, 0, 1, a.block});
    } else {
        extent_t a_step = b.stride / divisor, b_step = a.stride / divisor;
        for (extent_t i = 0; i < a_step; i++)
            for (extent_t j = 0; j < b_step; j++)
                share_at_one_stride(out, thinned(a, i, a_step), thinned(b, j, b_step),
                                    a.stride * a_step);
    }
}

static void add_products(struct region *out, const struct region *sides, struct span *slab,
                         unsigned i)
{
    if (i == out->ndims) {
        region_add(out, slab);
        return;
    }
    for (size_t n = 0; !out->unknown && n < sides[i].count; n++) {
        slab[i] = sides[i].spans[n];
        add_products(out, sides, slab, i + 1);
    }
}

static void add_shared(struct region *out, const struct span *a, const struct span *b)
{
    struct region sides[MAX_DIMS];
    struct span slab[MAX_DIMS];
    bool is_empty = false, is_unknown = false;
    uint64_t products = 1;

    for (unsigned i = 0; i < out->ndims; i++)
        if (a[i].start > span_last(&b[i]) || b[i].start > span_last(&a[i]))
            return;
    for (unsigned i = 0; i < out->ndims; i++) {
        sides[i] = (struct region){.ndims = 1};
        share(&sides[i], a[i], b[i]);
        is_unknown |= sides[i].unknown;
        is_empty |= !sides[i].unknown && !sides[i].count;
        products = saturating_product(products, sides[i].count);
    }
    if (!is_empty && (is_unknown || products > MAX_STEPS))
        region_forget(out);
    else if (!is_empty)
        add_products(out, sides, slab, 0);
    for (unsigned i = 0; i < out->ndims; i++)
        region_free(&sides[i]);
}

struct region region_intersect(const struct region *a, const struct region *b)
{
    struct region out = {.ndims = a->ndims,
                         .unknown = a->unknown || b->unknown || a->ndims != b->ndims};

    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; !out.unknown && j < b->count; j++)
            add_shared(&out, region_slab(a, i), region_slab(b, j));
    return out;
}

void region_clip(struct region *region, const extent_t *dimensions)
{
    struct span box[MAX_DIMS];
    extent_t low[MAX_DIMS], high[MAX_DIMS];
    bool reaches_out = false, is_empty = false;

    if (!region_bounds(region, low, high))
        return;
    for (unsigned i = 0; i < region->ndims; i++) {
        box[i] = (struct span){0, 0, 1, smaller(dimensions[i], SPAN_FAR)};
        reaches_out |= high[i] >= dimensions[i];
        is_empty |= !dimensions[i];
    }
    if (!reaches_out)
        return;
    struct region kept = region_intersect(
        region, &(struct region){.spans = box, .count = !is_empty, .ndims = region->ndims});
    region_free(region);
    *region = kept;
}

/* Subtracting. A box is cut in two until one slab covers it or none meets it. */

struct search {
    const struct region *region;
    const struct span *wanted;
    struct region *missing; /* or NULL */
    uint64_t elements, steps;
    struct span box[MAX_DIMS];
    uint16_t order[MAX_SLABS]; /* of the slabs; those that meet the box come first */
};

static uint64_t elements_in_box(const struct search *search, const struct span *slab)
{
    uint64_t elements = 1;

    for (unsigned i = 0; elements && i < search->region->ndims; i++)
        elements = saturating_product(elements, span_within(&slab[i], &search->box[i]));
    return elements;
}

/* The first dimension in which the slab leaves some of what is wanted in the box, or `ndims`. */
static unsigned uncovered_side(const struct search *search, const struct span *slab)
{
    unsigned i = 0;

    while (i < search->region->ndims && (span_contains(&slab[i], &search->box[i]) ||
                                         span_contains(&slab[i], &search->wanted[i])))
        i++;
    return i;
}

/* An edge of one of the span's blocks, inside a range that the span meets but does not cover. */
static extent_t cut_point(const struct span *span, const struct span *range)
{
    extent_t last = span_last(range);

    if (span->start > range->start)
        return span->start;
    if (span_last(span) < last)
        return span_last(span) + 1;
    extent_t middle = range->start + range->block / 2,
             start = middle - (middle - span->start) % span->stride;
    if (start > range->start)
        return start;
    return start + span->block > range->start ? start + span->block : start + span->stride;
}

static void search_box(struct search *search, size_t candidates)
{
    uint64_t elements = elements_in_box(search, search->wanted);
    size_t meeting = 0;

    if (!elements || ++search->steps > MAX_STEPS)
        return;
    for (size_t n = 0; n < candidates; n++) {
        uint16_t index = search->order[n];
        const struct span *slab = region_slab(search->region, index);
        if (!elements_in_box(search, slab))
            continue;
        if (uncovered_side(search, slab) == search->region->ndims)
            return;
        search->order[n] = search->order[meeting];
        search->order[meeting++] = index;
    }
    if (!meeting) {
        search->elements = saturating_sum(search->elements, elements);
        if (search->missing)
            add_shared(search->missing, search->wanted, search->box);
        return;
    }
    const struct span *slab = region_slab(search->region, search->order[meeting / 2]);
    unsigned along = uncovered_side(search, slab);
    struct span whole = search->box[along];
    extent_t cut = cut_point(&slab[along], &whole);
    search->box[along] = span_between(whole.start, cut - 1);
    search_box(search, meeting);
    search->box[along] = span_between(cut, span_last(&whole));
    search_box(search, meeting);
    search->box[along] = whole;
}

/* Whether one stride keeps the two apart, which no cut would show quickly. */
static bool slabs_interleave(unsigned ndims, const struct span *a, const struct span *b)
{
    for (unsigned i = 0; i < ndims; i++) {
        extent_t stride = a[i].stride;
        if (!stride || stride != b[i].stride)
            continue;
        extent_t phase = (b[i].start % stride + stride - a[i].start % stride) % stride;
        if (phase >= a[i].block && phase + b[i].block <= stride)
            return true;
    }
    return false;
}

static bool find_missing(const struct region *region, const struct span *wanted,
                         struct region *missing, uint64_t *elements)
{
    struct search search;
    size_t candidates = 0;

    search.region = region;
    search.wanted = wanted;
    search.missing = missing;
    search.elements = search.steps = 0;
    for (unsigned i = 0; i < region->ndims; i++)
        search.box[i] = span_between(wanted[i].start, span_last(&wanted[i]));
    for (uint16_t n = 0; n < region->count; n++)
        if (!slabs_interleave(region->ndims, region_slab(region, n), wanted))
            search.order[candidates++] = n;
    search_box(&search, candidates);
    *elements = search.elements;
    return search.steps <= MAX_STEPS;
}

struct region region_missing(const struct region *region, const struct span *wanted,
                             uint64_t *elements)
{
    struct region missing = {.ndims = region->ndims};

    if (region->unknown || !find_missing(region, wanted, &missing, elements) || missing.unknown) {
        region_forget(&missing);
        *elements = 0;
    }
    return missing;
}

struct region region_without(const struct region *wanted, const struct region *known)
{
    struct region rest = {.ndims = wanted->ndims, .unknown = wanted->unknown};

    for (size_t i = 0; !rest.unknown && i < wanted->count; i++) {
        uint64_t elements;
        struct region missing = region_missing(known, region_slab(wanted, i), &elements);
        if (!i) {
            rest = missing;
            continue;
        }
        region_add_all(&rest, &missing);
        region_free(&missing);
    }
    return rest;
}

uint64_t region_elements(const struct region *region)
{
    struct region earlier = *region;
    uint64_t sum = 0, elements;

    for (earlier.count = 0; earlier.count < region->count; earlier.count++) {
        if (!find_missing(&earlier, region_slab(region, earlier.count), NULL, &elements))
            return 0;
        sum = saturating_sum(sum, elements);
    }
    return sum;
}
