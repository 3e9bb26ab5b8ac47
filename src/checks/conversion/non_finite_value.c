/* non-finite-value: a NaN or an infinity is written.
 *
 * A computation that has blown up goes on writing, and the first such value shows where it began.
 * Many programs mark missing data this way, so the check runs only with `enable=non-finite-value`.
 * It looks at the selected floats of datasets and attributes, also in members, arrays and
 * sequences, but not at direct chunks. The dataset's fill value raises nothing, nor do attributes
 * named `_FillValue` or `missing_value`.
 *
 * Wrong:
 *     f["ratio"] = counts / totals
 * Right:
 *     f.create_dataset("ratio", data=counts / totals, fillvalue=np.nan)  # if 0/0 means "missing"
 */
#include "checks/conversion/non_finite_value.h"

#include "checks/conversion/blocks.h"
#include "checks/conversion/lossy_conversion.h"

#include <math.h>

static void search_each(struct loss *found, const struct hazard *hazard, const struct strip *strip)
{
    guard_floats();
    long double fill = strip->fill ? number_read(&hazard->from, strip->fill) : 0;

    for (size_t i = 0; i < strip->count; i++) {
        long double value = number_read(&hazard->from, strip->first + i * strip->stride);
        if (!isfinite(value) && value != fill && !(isnan(value) && isnan(fill)))
            loss_add(found, (struct loss){1, strip_position(strip, i), hazard, value});
    }
}

static void search_blocks(struct loss *found, const struct hazard *hazard,
                          const struct strip *strip)
{
    const struct number_type *from = &hazard->from;
    struct window kinds[NON_FINITE_WINDOWS], all = sieve_non_finite(from, kinds);

    for (size_t i = 0; strip->fill && i < LENGTH(kinds); i++)
        if (window_holds(&kinds[i], lane_read(strip->fill, from->size, from->swapped)))
            kinds[i].count = 0;
    for (struct block block = {0}; block_next(&block, strip, from);) {
        size_t count = block_count(&block, &all, 1) ? block_count(&block, kinds, LENGTH(kinds)) : 0;
        if (!count || !loss_may_start(found, strip_position(strip, block.start))) {
            found->count += count;
            continue;
        }
        size_t index = block_find_within(&block, kinds, LENGTH(kinds));
        guard_floats();
        loss_add(found, (struct loss){count, strip_position(strip, index), hazard,
                                      number_read(from, strip->first + index * strip->stride)});
    }
}

static bool search_strip(void *found, const struct hazard *hazard, const struct strip *strip)
{
    (hazard->sieve.has_lanes ? search_blocks : search_each)(found, hazard, strip);
    return true;
}

bool non_finite_find(struct loss *found, const struct conversion *floats,
                     const struct elements *elements)
{
    found->count = 0;
    each_strip(floats, elements, search_strip, found);
    return found->count;
}

void check_non_finite_value(const struct converted *converted, const struct loss *found,
                            struct findings *out)
{
    const char *file = converted->handle->file->file->name;
    struct finding *finding =
        finding_add(out, CHECK_NON_FINITE_VALUE, "written", "%s writes NaN or infinity to %s in %s",
                    call_name(converted->call).text, converted->subject, file);
    struct text place = {0};

    describe_place(&place, finding, converted, found);
    finding_note(finding, "%" PRIu64 " value%s in %" PRIu64 " selected element%s %s not finite",
                 found->count, plural(found->count), converted->count, plural(converted->count),
                 found->count == 1 ? "is" : "are");
    finding_note(finding, "the first%s: %s", text_string(&place),
                 isnan(found->before) ? "NaN"
                 : found->before < 0  ? "-infinity"
                                      : "infinity");
    note_dimension_order(finding, call_place(converted->call));
    finding_fix(finding, FIX_TRACE_NON_FINITE);
    finding_number(finding, "non_finite", found->count);
    finding_number(finding, "elements", converted->count);
    finding_about_call(finding, converted->call);
    finding_about(finding, file, handle_name(converted->handle));
    text_free(&place);
}
