#include "checks/conversion/range.h"

#include "base/table.h"

#include <float.h>
#include <math.h>

bool range_of(hid_t type, struct range *range)
{
    H5T_class_t class = h5()->Tget_class(type);
    size_t at, exponent_bits, mantissa_bits;

    if (class == H5T_INTEGER || class == H5T_ENUM) {
        bool is_signed = h5()->Tget_sign(type) == H5T_SGN_2;
        long double span = ldexpl(1, (int)smaller(h5()->Tget_precision(type), 128) - is_signed);
        *range = (struct range){is_signed ? -span : 0, span - 1, 0, 1};
        return true;
    }
    if (class != H5T_FLOAT ||
        h5()->Tget_fields(type, &at, &at, &exponent_bits, &at, &mantissa_bits) < 0 ||
        exponent_bits > 15)
        return false;
    range->digits = (int)mantissa_bits + (h5()->Tget_norm(type) == H5T_NORM_IMPLIED);
    range->highest = ldexpl(2 - ldexpl(1, 1 - (int)smaller((uint64_t)range->digits, LDBL_MANT_DIG)),
                            (1 << exponent_bits) - 2 - (int)h5()->Tget_ebias(type));
    range->lowest = -range->highest;
    range->least = ldexpl(1, 1 - (int)h5()->Tget_ebias(type) - range->digits);
    return true;
}

long double range_convert(const struct range *range, long double value)
{
    int exponent;

    if (!range->digits)
        return isnan(value) ? value : truncl(fminl(fmaxl(value, range->lowest), range->highest));
    if (fabsl(value) > range->highest)
        return copysignl(INFINITY, value);
    if (range->digits == FLT_MANT_DIG && fabsl(value) >= FLT_MIN && fabsl(value) <= FLT_MAX)
        return (float)value;
    if (range->digits == DBL_MANT_DIG && fabsl(value) >= DBL_MIN && fabsl(value) <= DBL_MAX)
        return (double)value;
    long double mantissa = frexpl(value, &exponent);
    return ldexpl(nearbyintl(ldexpl(mantissa, range->digits)), exponent - range->digits);
}
