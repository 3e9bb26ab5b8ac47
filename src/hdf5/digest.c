#include "hdf5/digest.h"

#include "base/table.h"
#include "hdf5/datatype.h"
#include "hdf5/numbers.h"

enum {
    PREVIEW_LENGTH = 60,
    PREVIEW_VALUES = 6, /* each can cost half as much as the write of an attribute */
    DEEPEST = 16
};

struct walk {
    uint64_t hash;
    struct text *preview;
    bool cut;
    unsigned depth, shown;
};

/* `count` values, each `stride` bytes after the one before. */
struct column {
    const char *first;
    size_t count, stride;
};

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
    walk->cut = walk->preview->length > PREVIEW_LENGTH || walk->shown++ == PREVIEW_VALUES;
    if (walk->cut)
        text_add(walk->preview, "...");
    return !walk->cut;
}

static void walk_values(struct walk *walk, hid_t type, struct column column);

/* All NaNs count as one. */
static inline uint64_t hash_double(uint64_t hash, double value)
{
    uint64_t bits = 1;

    if (!__builtin_isnan(value))
        memcpy(&bits, &value, sizeof bits);
    return hash_fold(hash, bits);
}

/* Two doubles hold any of these values, and have no padding. */
static uint64_t hash_number(uint64_t hash, long double value)
{
    double near = (double)value, rest = __builtin_isfinite(near) ? (double)(value - near) : 0;

    return hash_double(rest ? hash_double(hash + 1, rest) : hash, near);
}

#define HASH_EACH(type, is_double)                                                                 \
    for (const char *at = column.first; column.count--; at += column.stride) {                     \
        type value;                                                                                \
        memcpy(&value, at, sizeof value);                                                          \
        hash = (is_double) ? hash_double(hash, (double)value) : hash_number(hash, value);          \
    }

/* The usual types go without long doubles, to the same result. */
static uint64_t hash_numbers(uint64_t hash, const struct number_type *number, struct column column)
{
    bool is_float = number->is_native && number->is_float;
    bool is_int = number->is_native && !number->is_float && number->is_signed;

    if (is_float && number->size == sizeof(double))
        HASH_EACH(double, true)
    else if (is_float && number->size == sizeof(float))
        HASH_EACH(float, true)
    else if (is_int && number->size == sizeof(int32_t))
        HASH_EACH(int32_t, true)
    else if (is_int && number->size == sizeof(int64_t))
        HASH_EACH(int64_t, value == (int32_t)value)
    else
        for (size_t i = 0; i < column.count; i++)
            hash = hash_number(hash, number_read(number, column.first + i * column.stride));
    return hash;
}

static void walk_numbers(struct walk *walk, const struct number_type *number, struct column column)
{
    walk->hash = hash_numbers(walk->hash, number, column);
    for (size_t i = 0; i < column.count && has_room(walk); i++)
        number_format(walk->preview, number, number_read(number, column.first + i * column.stride));
}

static void walk_strings(struct walk *walk, hid_t type, struct column column)
{
    bool variable = h5()->Tis_variable_str(type) > 0;
    size_t size = h5()->Tget_size(type);
    H5T_str_t padding = h5()->Tget_strpad(type);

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
    for (int i = 0, members = h5()->Tget_nmembers(type); i < members; i++) {
        hid_t member = h5()->Tget_member_type(type, (unsigned)i);
        walk_values(walk, member,
                    (struct column){column.first + h5()->Tget_member_offset(type, (unsigned)i),
                                    column.count, column.stride});
        h5()->Tclose(member);
    }
}

static void walk_nested(struct walk *walk, hid_t type, bool is_sequence, struct column column)
{
    hid_t base = h5()->Tget_super(type);
    size_t base_size = h5()->Tget_size(base), size = h5()->Tget_size(type);

    for (size_t i = 0; base_size && i < column.count; i++) {
        hvl_t inner = {size / base_size, (void *)(column.first + i * column.stride)};
        if (is_sequence)
            memcpy(&inner, inner.p, sizeof inner);
        if (inner.p)
            walk_values(walk, base, (struct column){inner.p, inner.len, base_size});
    }
    h5()->Tclose(base);
}

/* References and opaque pointers are left out: their bytes may differ for equal values. */
static void walk_others(struct walk *walk, hid_t type, struct column column)
{
    H5T_class_t class = walk->depth++ < DEEPEST ? h5()->Tget_class(type) : H5T_NO_CLASS;

    if (class == H5T_STRING)
        walk_strings(walk, type, column);
    else if (class == H5T_COMPOUND)
        walk_members(walk, type, column);
    else if (class == H5T_ARRAY || class == H5T_VLEN || class == CLASS_COMPLEX)
        walk_nested(walk, type, class == H5T_VLEN, column);
    else if (class == H5T_BITFIELD)
        for (size_t i = 0, size = h5()->Tget_size(type); i < column.count; i++)
            walk->hash = hash_bytes(walk->hash, column.first + i * column.stride, size);
    walk->depth--;
}

static void walk_values(struct walk *walk, hid_t type, struct column column)
{
    struct number_type number;

    if (number_layout_of(type, &number))
        walk_numbers(walk, &number, column);
    else
        walk_others(walk, type, column);
}

uint64_t values_digest(hid_t type, const void *values, size_t count, struct text *preview)
{
    struct walk walk = {.preview = preview};

    if (values)
        walk_values(&walk, type, (struct column){values, count, type_size(type)});
    return walk.hash;
}
