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

#include "checks/conversion/lossy_conversion.h"

#include <math.h>

static bool is_plainly_finite(const struct number_type *type, const char *value)
{
    double wide;
    float narrow;

    if (type->is_native && type->size == sizeof wide) {
        memcpy(&wide, value, sizeof wide);
        return isfinite(wide);
    }
    if (type->is_native && type->size == sizeof narrow) {
        memcpy(&narrow, value, sizeof narrow);
        return isfinite(narrow);
    }
    return false;
}

static bool search_strip(void *context, const struct hazard *hazard, struct strip strip)
{
    long double fill = strip.fill ? number_read(&hazard->from, strip.fill) : 0;

    for (size_t i = 0; i < strip.count; i++) {
        const char *at = strip.first + i * strip.stride;
        if (is_plainly_finite(&hazard->from, at))
            continue;
        long double value = number_read(&hazard->from, at);
        if (!isfinite(value) && value != fill && !(isnan(value) && isnan(fill)))
            loss_add(context, (struct loss){0, strip_position(&strip, i), hazard, at, value});
    }
    return true;
}

static void report(const struct converted *converted, const struct loss *found,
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

void check_non_finite_value(const struct converted *converted, const struct elements *elements,
                            void *dataset, struct findings *out)
{
    struct conversion floats;
    struct loss found = {0};

    conversion_list_floats(&floats, converted->memory_type, converted->stored_type);
    each_strip(&floats, elements, search_strip, &found);
    if (found.count && dataset &&
        (floats.fill = dataset_fill_value(dataset, converted->memory_type))) {
        found.count = 0;
        each_strip(&floats, elements, search_strip, &found);
    }
    if (found.count)
        report(converted, &found, out);
    conversion_free(&floats);
}
