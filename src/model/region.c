#include "model/region.h"

#include "base/table.h"

enum {
    RECENT_SLABS = 24, /* among which a stride is looked for */
    CHANCE_BLOCKS = 4, /* so few blocks may be evenly spaced by chance */
    MAX_STEPS = 1 << 14
};

/* No sum of two coordinates below this overflows. */
#define FAR (UINT64_C(1) << 62)

static struct span tidied(struct span span)
{
    if (span.count > 1 && span.stride > span.block)
        return span;
    return span_between(span.start, span_last(&span));
}

static bool span_is_sound(const struct span *span)
{
    return span->start < FAR && span->block < FAR && span->count < FAR &&
           (span->count == 1 || saturating_product(span->count - 1, span->stride) < FAR) &&
           span_last(span) < FAR;
}

static bool spans_equal(const struct span *a, const struct span *b)
{
    return a->start == b->start && a->block == b->block && a->count == b->count &&
           a->stride == b->stride;
}

/* May miss a case where the strides differ. */
static bool span_contains(const struct span *outer, const struct span *inner)
{
    if (inner->start < outer->start || span_last(inner) > span_last(outer))
        return false;
    if (outer->count == 1)
        return true;
    extent_t phase = (inner->start - outer->start) % outer->stride;
    return phase + inner->block <= outer->block && inner->stride % outer->stride == 0;
}

/* How many of its coordinates lie below `limit`. */
static uint64_t span_below(const struct span *span, extent_t limit)
{
    if (limit <= span->start)
        return 0;
    if (limit > span_last(span))
        return span->count * span->block;
    extent_t distance = limit - span->start;
    return span->count == 1 ? distance
                            : distance / span->stride * span->block +
                                  smaller(distance % span->stride, span->block);
}

static uint64_t span_within(const struct span *span, const struct span *range)
{
    return span_below(span, range->start + range->block) - span_below(span, range->start);
}

/* Whether the two are one span. Two single blocks with a gap between them are not. */
static bool span_join(const struct span *a, const struct span *b, struct span *joined)
{
    if (b->start < a->start)
        return span_join(b, a, joined);
    extent_t distance = b->start - a->start, stride = larger(a->stride, b->stride);
    if (a->stride && b->stride && a->stride != b->stride)
        return false;
    if (a->count == b->count && distance <= a->block) /* side by side */
        *joined = tidied(
            (struct span){a->start, stride, a->count, larger(a->block, distance + b->block)});
    else if (stride && a->block == b->block && distance % stride == 0 &&
             distance / stride <= a->count) /* one after the other */
        *joined = (struct span){a->start, stride, larger(a->count, distance / stride + b->count),
                                a->block};
    else if (a->count == b->count + 1 && distance <= a->block && distance + b->block >= stride)
        *joined = span_between(a->start, larger(span_last(a), span_last(b))); /* in its gaps */
    else
        return false;
    return true;
}

uint64_t slab_elements(unsigned ndims, const struct span *slab)
{
    uint64_t elements = 1;

    for (unsigned i = 0; i < ndims; i++)
        elements = saturating_product(elements, slab[i].count * slab[i].block);
    return elements;
}

static bool slab_contains(unsigned ndims, const struct span *outer, const struct span *inner)
{
    for (unsigned i = 0; i < ndims; i++)
        if (!span_contains(&outer[i], &inner[i]))
            return false;
    return true;
}

/* The one dimension in which they differ, or else `ndims`. */
static unsigned sole_difference(unsigned ndims, const struct span *a, const struct span *b)
{
    unsigned found = ndims;

    for (unsigned i = 0; i < ndims; i++) {
        if (spans_equal(&a[i], &b[i]))
            continue;
        if (found < ndims)
            return ndims;
        found = i;
    }
    return found;
}

void region_free(struct region *region)
{
    free(region->spans);
    *region = (struct region){.ndims = region->ndims};
}

void region_forget(struct region *region)
{
    region_free(region);
    region->unknown = true;
}

static void append(struct region *region, const struct span *slab)
{
    size_t size = region->ndims * sizeof *slab;

    if (region->count == region->room) {
        uint16_t room = region->room ? 2 * region->room : 1;
        bool may_grow = !region->unknown && size && room <= MAX_SLABS;
        struct span *spans = may_grow ? realloc(region->spans, room * size) : NULL;
        if (!spans) {
            if (may_grow)
                memory_ran_out = true;
            region_forget(region);
            return;
        }
        region->spans = spans;
        region->room = room;
    }
    memcpy(region_slab(region, region->count++), slab, size);
}

static void drop(struct region *region, size_t index)
{
    memmove(region_slab(region, index), region_slab(region, index + 1),
            (--region->count - index) * region->ndims * sizeof(struct span));
}

/* Takes a short stride apart if a block beside one of its own shows that it was none. */
static bool break_stride(struct region *region, size_t index, unsigned along,
                         const struct span *added)
{
    struct span slab[MAX_DIMS], old = region_slab(region, index)[along];

    if (added->count > 1 || old.count == 1 || old.count > CHANCE_BLOCKS ||
        region->count + old.count > MAX_SLABS ||
        !span_within(&old, &(struct span){added->start - !!added->start, 0, 1,
                                          added->block + 1 + !!added->start}))
        return false;
    memcpy(slab, region_slab(region, index), region->ndims * sizeof *slab);
    drop(region, index);
    for (extent_t n = 0; n < old.count; n++) {
        slab[along] = (struct span){old.start + n * old.stride, 0, 1, old.block};
        append(region, slab);
    }
    return true;
}

/* Whether a gap parts the block from each of a stride's blocks, and from one more at each end. */
static inline bool is_far_from(const struct span *span, const struct span *block)
{
    extent_t start = block->start + span->stride;

    if (start + block->block < span->start)
        return true;
    if (start < span->start)
        return false;
    extent_t phase = (start - span->start) % span->stride;
    return block->start > span_last(span) + span->stride ||
           (phase > span->block && phase + block->block < span->stride);
}

/* Whether the two can neither merge nor hold one another. */
static inline bool are_far(const struct span *a, const struct span *b)
{
    if (!a->stride && !b->stride)
        return b->start + b->block - a->start > a->block + b->block;
    if (!a->stride || !b->stride)
        return a->stride ? is_far_from(a, b) : is_far_from(b, a);
    const struct span *dense = a->stride <= b->stride ? a : b, *thin = dense == a ? b : a;
    extent_t stride = dense->stride,
             phase = (thin->start + stride - dense->start % stride) % stride;
    return thin->stride % stride || (phase > dense->block && phase + thin->block < stride);
}

/* Of the first `count` slabs, leaves out the last ones that their first dimension keeps from
 * merging with `slab`. */
static size_t without_far_ones(const struct region *region, size_t count, const struct span *slab)
{
    if (!count || !region->ndims)
        return count;
    const struct span *span = region_slab(region, count), own = *slab;
    while (count && are_far(span -= region->ndims, &own))
        count--;
    return count;
}

/* Moves into `slab` all that merges with it. False if the region holds it already. */
static bool absorb(struct region *region, struct span *slab)
{
    unsigned ndims = region->ndims;

    for (size_t i = region->count; (i = without_far_ones(region, i, slab)) > 0;) {
        const struct span *other = region_slab(region, --i);
        unsigned along = sole_difference(ndims, other, slab);
        struct span joined;
        if (slab_contains(ndims, other, slab))
            return false;
        if (slab_contains(ndims, slab, other)) {
            drop(region, i);
        } else if (along < ndims && span_join(&other[along], &slab[along], &joined)) {
            slab[along] = joined;
            drop(region, i);
            i = region->count;
        } else if (along < ndims && break_stride(region, i, along, &slab[along])) {
            i = region->count;
        }
    }
    return true;
}

/* A hash that takes equal steps where the slabs' corners do. */
static uint64_t corner_hash(unsigned ndims, const struct span *slab)
{
    uint64_t sum = 0;

    for (unsigned i = 0; i < ndims; i++)
        sum += slab[i].start;
    return sum * 0x9e3779b97f4a7c15U;
}

/* Makes one slab of `slab` and two recent ones that lead up to it in equal steps. */
static bool begin_stride(struct region *region, struct span *slab)
{
    unsigned ndims = region->ndims;
    size_t oldest = region->count - smaller(region->count, RECENT_SLABS);
    uint64_t corners[RECENT_SLABS], own = corner_hash(ndims, slab);
    bool has_corner[256] = {0};

    for (size_t i = oldest; i < region->count; i++)
        has_corner[(corners[i - oldest] = corner_hash(ndims, region_slab(region, i))) >> 56] = true;
    for (size_t second = region->count; second-- > oldest;) {
        if (!has_corner[(2 * corners[second - oldest] - own) >> 56])
            continue;
        const struct span *middle = region_slab(region, second);
        unsigned along = sole_difference(ndims, middle, slab);
        if (along == ndims || slab[along].count > 1 || middle[along].count > 1 ||
            slab[along].block != middle[along].block)
            continue;
        struct span wanted = middle[along];
        wanted.start += wanted.start - slab[along].start;
        for (size_t first = second; first-- > oldest;) {
            const struct span *other = region_slab(region, first);
            if (!spans_equal(&other[along], &wanted) ||
                sole_difference(ndims, other, slab) != along)
                continue;
            extent_t start = smaller(wanted.start, slab[along].start);
            slab[along] =
                tidied((struct span){start, middle[along].start - start, 3, wanted.block});
            drop(region, second);
            drop(region, first);
            return true;
        }
    }
    return false;
}

void region_add(struct region *region, const struct span *given)
{
    struct span slab[MAX_DIMS];

    for (unsigned i = 0; i < region->ndims; i++)
        if (!given[i].count || !given[i].block)
            return;
    for (unsigned i = 0; i < region->ndims; i++) {
        if (!span_is_sound(&given[i]))
            region_forget(region);
        slab[i] = tidied(given[i]);
    }
    while (!region->unknown && absorb(region, slab)) {
        if (!begin_stride(region, slab)) {
            append(region, slab);
            break;
        }
    }
}

/* Lengthens a region's only slab, if the box comes right after it. */
static bool lengthen(struct region *region, const extent_t *low, const extent_t *high)
{
    struct span *slab = region->spans, *along = NULL;

    for (unsigned i = 0; i < region->ndims; i++) {
        extent_t end = slab[i].start + slab[i].block;
        if (slab[i].count > 1)
            return false;
        if (low[i] == slab[i].start && high[i] + 1 == end)
            continue;
        if (along || low[i] < slab[i].start || low[i] > end || high[i] >= FAR)
            return false;
        along = &slab[i];
    }
    if (along)
        along->block = larger(along->block, high[along - slab] + 1 - along->start);
    return true;
}

static ASIDE void add_box(struct region *region, const extent_t *low, const extent_t *high)
{
    struct span slab[MAX_DIMS];

    for (unsigned i = 0; i < region->ndims; i++)
        slab[i] = span_between(low[i], high[i]);
    region_add(region, slab);
}

void region_add_box(struct region *region, const extent_t *low, const extent_t *high)
{
    if (!region->unknown && (region->count != 1 || !lengthen(region, low, high)))
        add_box(region, low, high);
}

void region_add_all(struct region *region, const struct region *other)
{
    if (other->unknown || other->ndims != region->ndims)
        region_forget(region);
    for (size_t i = 0; !region->unknown && i < other->count; i++)
        region_add(region, region_slab(other, i));
}

bool region_holds_box(const struct region *region, const extent_t *low, const extent_t *high)
{
    struct span box[MAX_DIMS];

    for (unsigned i = 0; i < region->ndims; i++)
        box[i] = span_between(low[i], high[i]);
    for (size_t n = region->count; (n = without_far_ones(region, n, box)) > 0;)
        if (slab_contains(region->ndims, region_slab(region, --n), box))
            return true;
    return false;
}

bool region_bounds(const struct region *region, extent_t *low, extent_t *high)
{
    for (size_t n = 0; n < region->count; n++) {
        const struct span *slab = region_slab(region, n);
        for (unsigned i = 0; i < region->ndims; i++) {
            low[i] = n ? smaller(low[i], slab[i].start) : slab[i].start;
            high[i] = larger(n ? high[i] : 0, span_last(&slab[i]));
        }
    }
    return region->count;
}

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
        box[i] = (struct span){0, 0, 1, smaller(dimensions[i], FAR)};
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
