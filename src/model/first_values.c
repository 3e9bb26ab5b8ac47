#include "model/first_values.h"

#include "base/table.h"

#include <float.h>
#include <math.h>

enum {
    FIELD_BITS = 4,
    FIELD_MASK = (1 << FIELD_BITS) - 1,
    ONE_IN_EACH = 0x111111 /* of the fields for the kinds */
};

static size_t count_of(const uint64_t *values)
{
    return values[VALUES_FORM] & FIELD_MASK;
}

void first_values_add(uint64_t *values, const struct number_row *row)
{
    size_t before = count_of(values), after = smaller(before + row->count, PREVIEW_VALUES + 1);

    values[VALUES_FORM] += after - before;
    if (before >= PREVIEW_VALUES)
        return;
    size_t added = smaller(after, PREVIEW_VALUES) - before;
    uint64_t kinds = row->kind * (uint64_t)(ONE_IN_EACH >> FIELD_BITS * (PREVIEW_VALUES - added));
    values[VALUES_FORM] |= kinds << FIELD_BITS * (before + 1);
    number_bits(values + VALUES_FIRST + before, row, added);
}

size_t first_values_length(const uint64_t *values)
{
    return VALUES_FIRST + smaller(count_of(values), PREVIEW_VALUES);
}

void first_values_format(struct text *out, const uint64_t *values)
{
    size_t start = out->length;

    for (size_t i = 0; i < count_of(values); i++) {
        enum number_kind kind = values[VALUES_FORM] >> FIELD_BITS * (i + 1) & FIELD_MASK;
        text_add(out, i ? ", " : "");
        if (i == PREVIEW_VALUES || out->length - start > PREVIEW_LENGTH) {
            text_add(out, "...");
            return;
        }
        value_format(out, number_value(kind, values[VALUES_FIRST + i]), kind == NUMBER_FLOAT);
    }
}

void value_format(struct text *out, long double value, bool is_single)
{
    bool is_whole = value > -1e19L && value < 1e20L && value - __builtin_truncl(value) == 0;

    if (is_whole && !signbit(value) && value < 1e18L)
        text_number(out, (uint64_t)(int64_t)value);
    else if (is_whole)
        text_format(out, "%.0Lf", value);
    else
        text_format(out, "%.*Lg", is_single ? FLT_DIG + 1 : DBL_DIG + 1, value);
}
