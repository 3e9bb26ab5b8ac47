#include "model/region.h"

enum {
    RECENT_SLABS = 24, /* among which a stride is looked for */
    CHANCE_BLOCKS = 4  /* so few blocks may be evenly spaced by chance */
};

static struct span tidied(struct span span)
{
    if (span.count > 1 && span.stride > span.block)
        return span;
    return span_between(span.start, span_last(&span));
}

static bool span_is_sound(const struct span *span)
{
    return span->start < SPAN_FAR && span->block < SPAN_FAR && span->count < SPAN_FAR &&
           (span->count == 1 || saturating_product(span->count - 1, span->stride) < SPAN_FAR) &&
           span_last(span) < SPAN_FAR;
}

static bool spans_equal(const struct span *a, const struct span *b)
{
    return a->start == b->start && a->block == b->block && a->count == b->count &&
           a->stride == b->stride;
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
        if (along || low[i] < slab[i].start || low[i] > end || high[i] >= SPAN_FAR)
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
