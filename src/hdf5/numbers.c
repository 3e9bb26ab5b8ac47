#include "hdf5/numbers.h"

#include "base/table.h"
#include "model/first_values.h"

#include <float.h>
#include <math.h>

static bool read_float_layout(hid_t type, struct number_type *number)
{
    size_t sign_at, exponent_at, exponent_bits, mantissa_at, mantissa_bits, size = number->size;
    bool implied = h5()->Tget_norm(type) == H5T_NORM_IMPLIED;

    if (h5()->Tget_fields(type, &sign_at, &exponent_at, &exponent_bits, &mantissa_at,
                          &mantissa_bits) < 0)
        return false;
    number->offset = (unsigned)mantissa_at;
    number->digits = (unsigned)mantissa_bits + implied;
    number->sign_at = (unsigned)sign_at;
    number->exponent_at = (unsigned)exponent_at;
    number->exponent_bits = (unsigned)exponent_bits;
    number->bias = (int)h5()->Tget_ebias(type);
    number->is_native = !number->swapped && !mantissa_at &&
                        sign_at == mantissa_bits + exponent_bits &&
                        ((size == sizeof(float) && number->digits == FLT_MANT_DIG &&
                          number->bias == FLT_MAX_EXP - 1) ||
                         (size == sizeof(double) && number->digits == DBL_MANT_DIG &&
                          number->bias == DBL_MAX_EXP - 1) ||
                         (size == sizeof(long double) && number->digits == LDBL_MANT_DIG &&
                          number->bias == LDBL_MAX_EXP - 1));
    return number->is_native || (implied && size <= sizeof(uint64_t) && exponent_bits <= 15);
}

ASIDE static bool read_layout(hid_t type, struct number_type *number)
{
    H5T_class_t class = h5()->Tget_class(type);
    H5T_order_t here = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? H5T_ORDER_LE : H5T_ORDER_BE;

    if (h5()->Tget_order(type) == H5T_ORDER_VAX)
        return false;
    size_t size = h5()->Tget_size(type);
    *number = (struct number_type){size, class == H5T_FLOAT,
                                   class == H5T_FLOAT || h5()->Tget_sign(type) == H5T_SGN_2,
                                   size > 1 && h5()->Tget_order(type) != here};
    if (number->is_float)
        return read_float_layout(type, number);
    number->offset = (unsigned)h5()->Tget_offset(type);
    number->digits = (unsigned)h5()->Tget_precision(type);
    number->is_native = !number->swapped && number->digits == 8 * size && !(size & (size - 1));
    return size <= sizeof(uint64_t) && number->digits && number->offset < 8 * size;
}

static enum number_kind kind_of(const struct number_type *number)
{
    if (!number->is_native || number->size > sizeof(uint64_t))
        return NUMBER_OTHER;
    if (number->is_float)
        return number->size == sizeof(float) ? NUMBER_FLOAT : NUMBER_DOUBLE;
    return (number->is_signed ? NUMBER_INT8 : NUMBER_UINT8) + __builtin_ctzll(number->size);
}

/* Asking takes a dozen calls of HDF5's. */
const struct number_type *number_layout(hid_t type)
{
    static struct layout {
        uint64_t fingerprint;
        struct number_type number;
    } known[32];
    H5T_class_t class = type_class(type);
    struct number_type number;

    if (class != H5T_INTEGER && class != H5T_FLOAT && class != H5T_ENUM)
        return NULL;
    uint64_t fingerprint = class == H5T_ENUM ? 0 : type_fingerprint(type);
    struct layout *layout = &known[fingerprint % LENGTH(known)];
    if (RARELY(!fingerprint || layout->fingerprint != fingerprint)) {
        if (!read_layout(type, &number))
            return NULL;
        number.kind = kind_of(&number);
        *layout = (struct layout){fingerprint, number};
    }
    return &layout->number;
}

bool number_layout_of(hid_t type, struct number_type *number)
{
    const struct number_type *layout = number_layout(type);

    guard_floats();
    if (layout)
        *number = *layout;
    return layout;
}

bool number_type_of(hid_t type, struct number_type *number)
{
    return number_layout_of(type, number) && number->size <= sizeof(uint64_t) &&
           number->digits + number->exponent_bits == 8 * number->size;
}

size_t type_plain_size(hid_t type)
{
    H5T_class_t class = type_class(type);
    size_t size =
        class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM ? type_size(type) : 0;

    return size <= sizeof(uint64_t) ? size : 0;
}

static uint64_t bit_field(uint64_t bits, unsigned at, unsigned count)
{
    return bits >> at & (count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX);
}

static long double decode_float(const struct number_type *number, uint64_t bits)
{
    unsigned stored = number->digits - 1;
    uint64_t mantissa = bit_field(bits, number->offset, stored),
             exponent = bit_field(bits, number->exponent_at, number->exponent_bits);
    long double size;

    if (exponent == bit_field(UINT64_MAX, 0, number->exponent_bits))
        size = mantissa ? NAN : INFINITY;
    else
        size = ldexpl((long double)(mantissa | (uint64_t)(exponent != 0) << stored),
                      (int)larger(exponent, 1) - number->bias - (int)stored);
    return bit_field(bits, number->sign_at, 1) ? -size : size;
}

long double number_read(const struct number_type *number, const void *value)
{
    bool is_big = (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) != number->swapped;
    uint64_t bits = 0;

    if (number->is_float && number->is_native) {
        union {
            float f32;
            double f64;
            long double wide;
        } as;
        memcpy(&as, value, number->size);
        return number->size == sizeof as.f32   ? as.f32
               : number->size == sizeof as.f64 ? as.f64
                                               : as.wide;
    }
    for (size_t i = 0; i < number->size; i++)
        bits = bits << 8 | ((const unsigned char *)value)[is_big ? i : number->size - 1 - i];
    if (number->is_float)
        return decode_float(number, bits);
    bits = bit_field(bits, number->offset, number->digits);
    uint64_t sign = number->is_signed ? UINT64_C(1) << (number->digits - 1) : 0;
    return (long double)(bits & ~sign) - (long double)(bits & sign);
}

void number_format(struct text *out, const struct number_type *number, long double value)
{
    value_format(out, value, number->size <= sizeof(float));
}
