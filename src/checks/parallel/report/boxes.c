#include "checks/parallel/report/boxes.h"

#include "base/table.h"

bool box_is_valid(unsigned ndims, const uint64_t *box)
{
    const uint64_t limit = INT64_MAX;

    for (const uint64_t *side = box; side < box + (size_t)ndims * BOX_NUMBERS;
         side += BOX_NUMBERS) {
        uint64_t reach = saturating_product(side[BOX_COUNT] - 1, side[BOX_STRIDE]);
        if (!side[BOX_COUNT] || !side[BOX_BLOCK] ||
            (side[BOX_COUNT] > 1 && side[BOX_STRIDE] < side[BOX_BLOCK]))
            return false;
        if (reach > limit || side[BOX_START] > limit - reach ||
            side[BOX_BLOCK] > limit - reach - side[BOX_START])
            return false;
    }
    return true;
}

/* The side's first coordinate at or after `from`; UINT64_MAX if it has none. */
static uint64_t next_in(const uint64_t *side, uint64_t from)
{
    if (from <= side[BOX_START])
        return side[BOX_START];
    uint64_t past = from - side[BOX_START],
             stride = side[BOX_COUNT] > 1 ? side[BOX_STRIDE] : side[BOX_BLOCK];
    uint64_t block = past / stride;
    if (block < side[BOX_COUNT] && past % stride < side[BOX_BLOCK])
        return from;
    return block + 1 < side[BOX_COUNT] ? side[BOX_START] + (block + 1) * stride : UINT64_MAX;
}

static uint64_t common_period(const uint64_t *a, const uint64_t *b)
{
    uint64_t x = a[BOX_STRIDE], y = b[BOX_STRIDE];

    if (a[BOX_COUNT] == 1 || b[BOX_COUNT] == 1)
        return UINT64_MAX;
    while (y) {
        uint64_t rest = x % y;
        x = y;
        y = rest;
    }
    return saturating_product(a[BOX_STRIDE] / x, b[BOX_STRIDE]);
}

/* Each side leaps to its next coordinate after the other's. The pattern repeats after one period.
 */
bool sides_meet(const uint64_t *a, const uint64_t *b, extent_t from, extent_t *coordinate,
                uint64_t *budget)
{
    uint64_t first = larger(from, larger(a[BOX_START], b[BOX_START])), period = common_period(a, b);

    for (uint64_t at = first; *budget && at != UINT64_MAX && at - first <= period; --*budget) {
        *coordinate = next_in(a, at);
        at = *coordinate == UINT64_MAX ? UINT64_MAX : next_in(b, *coordinate);
        if (at == *coordinate)
            return at != UINT64_MAX;
    }
    return false;
}

bool boxes_meet(unsigned ndims, const uint64_t *a, const uint64_t *b, extent_t *element,
                uint64_t *budget)
{
    for (size_t i = 0; i < ndims; i++)
        if (!sides_meet(a + i * BOX_NUMBERS, b + i * BOX_NUMBERS, 0, &element[i], budget))
            return false;
    return true;
}

uint64_t box_common_period(const uint64_t *boxes, size_t count, unsigned ndims, unsigned dimension)
{
    uint64_t period = 0;

    for (size_t i = 0; ndims && i < count; i++) {
        const uint64_t *side = boxes + (i * ndims + dimension) * BOX_NUMBERS;
        if (side[BOX_COUNT] > 1 && period && side[BOX_STRIDE] != period)
            return 0;
        period = side[BOX_COUNT] > 1 ? side[BOX_STRIDE] : period;
    }
    for (size_t i = 0; period && i < count; i++) {
        const uint64_t *side = boxes + (i * ndims + dimension) * BOX_NUMBERS;
        if (side[BOX_START] % period + side[BOX_BLOCK] > period)
            return 0;
    }
    return period;
}

void box_span(const uint64_t *side, uint64_t period, uint64_t *low, uint64_t *high)
{
    *low = period ? side[BOX_START] % period : side[BOX_START];
    *high = *low + (period ? 0 : (side[BOX_COUNT] - 1) * side[BOX_STRIDE]) + side[BOX_BLOCK] - 1;
}
