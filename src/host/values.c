#include "host/values.h"

#include "base/table.h"
#include "host/datatype.h"

#include <float.h>
#include <math.h>

enum {
    PREVIEW_LENGTH = 60,
    DEEPEST = 16
};

struct walk {
    uint64_t hash;
    struct text *preview;
    bool cut;
    unsigned depth;
};

/* `count` values, each `stride` bytes after the one before. */
struct column {
    const char *first;
    size_t count, stride;
};

static bool read_float_layout(hid_t type, struct number_type *number)
{
    size_t sign_at, exponent_at, exponent_bits, mantissa_at, mantissa_bits, size = number->size;
    bool implied = h5.Tget_norm(type) == H5T_NORM_IMPLIED;

    if (h5.Tget_fields(type, &sign_at, &exponent_at, &exponent_bits, &mantissa_at, &mantissa_bits) <
        0)
        return false;
    number->offset = (unsigned)mantissa_at;
    number->digits = (unsigned)mantissa_bits + implied;
    number->sign_at = (unsigned)sign_at;
    number->exponent_at = (unsigned)exponent_at;
    number->exponent_bits = (unsigned)exponent_bits;
    number->bias = (int)h5.Tget_ebias(type);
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

bool number_layout_of(hid_t type, struct number_type *number)
{
    H5T_class_t class = h5.Tget_class(type);
    H5T_order_t here = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? H5T_ORDER_LE : H5T_ORDER_BE;

    if ((class != H5T_INTEGER && class != H5T_FLOAT && class != H5T_ENUM) ||
        h5.Tget_order(type) == H5T_ORDER_VAX)
        return false;
    size_t size = h5.Tget_size(type);
    *number = (struct number_type){size, class == H5T_FLOAT,
                                   class == H5T_FLOAT || h5.Tget_sign(type) == H5T_SGN_2,
                                   size > 1 && h5.Tget_order(type) != here};
    if (number->is_float)
        return read_float_layout(type, number);
    number->offset = (unsigned)h5.Tget_offset(type);
    number->digits = (unsigned)h5.Tget_precision(type);
    number->is_native = !number->swapped && number->digits == 8 * size && !(size & (size - 1));
    return size <= sizeof(uint64_t) && number->digits && number->offset < 8 * size;
}

bool number_type_of(hid_t type, struct number_type *number)
{
    return number_layout_of(type, number) && number->size <= sizeof(uint64_t) &&
           number->digits + number->exponent_bits == 8 * number->size;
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
    bool is_whole = value > -1e19L && value < 1e20L && value - __builtin_truncl(value) == 0;

    if (is_whole)
        text_format(out, "%.0Lf", value);
    else
        text_format(out, "%.*Lg", number->size <= sizeof(float) ? FLT_DIG + 1 : DBL_DIG + 1, value);
}

size_t string_length(const char *string, size_t size, H5T_str_t padding)
{
    if (padding != H5T_STR_SPACEPAD)
        return strnlen(string, size);
    while (size && string[size - 1] == ' ')
        size--;
    return size;
}

static bool has_room(struct walk *walk)
{
    if (!walk->preview || walk->cut)
        return false;
    text_separate(walk->preview, ", ");
    walk->cut = walk->preview->length > PREVIEW_LENGTH;
    if (walk->cut)
        text_add(walk->preview, "...");
    return !walk->cut;
}

static void walk_values(struct walk *walk, hid_t type, struct column column);

static void walk_numbers(struct walk *walk, const struct number_type *number, struct column column)
{
    for (size_t i = 0; i < column.count; i++) {
        long double value = number_read(number, column.first + i * column.stride);
        /* Two doubles hold any of these values, and have no padding. All NaNs count as one. */
        double parts[2] = {(double)value,
                           __builtin_isinf(value) ? 0 : (double)(value - (double)value)};
        walk->hash = __builtin_isnan(value) ? hash_mix(walk->hash, 1)
                                            : hash_bytes(walk->hash, parts, sizeof parts);
        if (has_room(walk))
            number_format(walk->preview, number, value);
    }
}

static void walk_strings(struct walk *walk, hid_t type, struct column column)
{
    bool variable = h5.Tis_variable_str(type) > 0;
    size_t size = h5.Tget_size(type);
    H5T_str_t padding = h5.Tget_strpad(type);

    for (size_t i = 0; i < column.count; i++) {
        const void *element = column.first + i * column.stride;
        const char *string = element;
        if (variable)
            memcpy(&string, element, sizeof string);
        string = string ? string : "";
        size_t length = variable ? strlen(string) : string_length(string, size, padding);
        walk->hash = hash_bytes(hash_mix(walk->hash, length), string, length);
        if (has_room(walk))
            text_format(walk->preview, "\"%.*s\"", (int)smaller(length, PREVIEW_LENGTH), string);
    }
}

static void walk_members(struct walk *walk, hid_t type, struct column column)
{
    for (int i = 0, members = h5.Tget_nmembers(type); i < members; i++) {
        hid_t member = h5.Tget_member_type(type, (unsigned)i);
        walk_values(walk, member,
                    (struct column){column.first + h5.Tget_member_offset(type, (unsigned)i),
                                    column.count, column.stride});
        h5.Tclose(member);
    }
}

static void walk_nested(struct walk *walk, hid_t type, bool is_sequence, struct column column)
{
    hid_t base = h5.Tget_super(type);
    size_t base_size = h5.Tget_size(base), size = h5.Tget_size(type);

    for (size_t i = 0; base_size && i < column.count; i++) {
        hvl_t inner = {size / base_size, (void *)(column.first + i * column.stride)};
        if (is_sequence)
            memcpy(&inner, inner.p, sizeof inner);
        if (inner.p)
            walk_values(walk, base, (struct column){inner.p, inner.len, base_size});
    }
    h5.Tclose(base);
}

/* References and opaque pointers are left out: their bytes may differ for equal values. */
static void walk_values(struct walk *walk, hid_t type, struct column column)
{
    H5T_class_t class = walk->depth++ < DEEPEST ? h5.Tget_class(type) : H5T_NO_CLASS;
    struct number_type number;

    if (number_layout_of(type, &number))
        walk_numbers(walk, &number, column);
    else if (class == H5T_STRING)
        walk_strings(walk, type, column);
    else if (class == H5T_COMPOUND)
        walk_members(walk, type, column);
    else if (class == H5T_ARRAY || class == H5T_VLEN || class == CLASS_COMPLEX)
        walk_nested(walk, type, class == H5T_VLEN, column);
    else if (class == H5T_BITFIELD)
        for (size_t i = 0, size = h5.Tget_size(type); i < column.count; i++)
            walk->hash = hash_bytes(walk->hash, column.first + i * column.stride, size);
    walk->depth--;
}

uint64_t values_digest(hid_t type, const void *values, size_t count, struct text *preview)
{
    struct walk walk = {.preview = preview};

    if (values)
        walk_values(&walk, type, (struct column){values, count, h5.Tget_size(type)});
    return walk.hash;
}
