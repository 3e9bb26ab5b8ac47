/* The datatypes of a sequence, and values for them. No floating-point operation touches a NaN
 * here, since that would quieten a signalling one. */
#include "sequence.h"

enum {
    NUMBER_TYPES = 9,
    VARIABLE_STRING_TYPE = 11,
    LARGE_NUMBER = 70000
};

static struct type types[] = {
    {"i8", 1, INTEGER, .narrow = true},
    {"i16be", 2, INTEGER, .narrow = true, .big_endian = true},
    {"i16", 2, INTEGER, .narrow = true},
    {"i32", 4, INTEGER, .narrow = false},
    {"i64be", 8, INTEGER, .big_endian = true},
    {"f32", 4, FLOAT, .narrow = false},
    {"f32be", 4, FLOAT, .big_endian = true},
    {"f64", 8, FLOAT, .narrow = false},
    {"f64be", 8, FLOAT, .big_endian = true},
    {"char[4]", 4, FIXED_STRING, .narrow = true},
    {"char[12]", 12, FIXED_STRING, .narrow = false},
    [VARIABLE_STRING_TYPE] = {"char*", sizeof(char *), VARIABLE_STRING, .narrow = false},
    {"{i16,f32be}", 6, COMPOUND, .narrow = true, .members = {&types[2], &types[6]}},
    {"{i32,f64}", 12, COMPOUND, .members = {&types[3], &types[7]}},
};

static hid_t create_type(const struct type *type)
{
    hid_t id;

    if (type->kind == COMPOUND) {
        id = H5Tcreate(H5T_COMPOUND, type->size);
        H5Tinsert(id, "count", 0, type->members[0]->id);
        H5Tinsert(id, "mean", type->members[0]->size, type->members[1]->id);
    } else if (type->kind == FIXED_STRING || type->kind == VARIABLE_STRING) {
        id = H5Tcopy(H5T_C_S1);
        H5Tset_size(id, type->kind == FIXED_STRING ? type->size : H5T_VARIABLE);
    } else {
        hid_t real = type->size == 4 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
        id = H5Tcopy(type->kind == FLOAT ? real : H5T_STD_I8LE);
        H5Tset_precision(id, 8 * type->size);
        H5Tset_order(id, type->big_endian ? H5T_ORDER_BE : H5T_ORDER_LE);
    }
    return id;
}

void types_start(void)
{
    for (size_t i = 0; i < LENGTH(types); i++) {
        types[i].id = create_type(&types[i]);
        REQUIRE(H5Tget_size(types[i].id) == types[i].size);
    }
}

const struct type *any_type(void)
{
    return ONE_IN(10) ? &types[VARIABLE_STRING_TYPE] : &PICK(types);
}

const struct type *any_number_type(void)
{
    return &types[below(NUMBER_TYPES)];
}

static bool convertible(const struct type *a, const struct type *b)
{
    return a->kind == b->kind || (a->kind <= FLOAT && b->kind <= FLOAT);
}

const struct type *type_like(const struct type *stored)
{
    /* Often the previous one again, so that what h5san has cached for it is used. */
    static const struct type *type = types;

    if (ONE_IN(4))
        return stored;
    if (ONE_IN(4))
        type = any_type();
    while (!convertible(type, stored))
        type = any_type();
    return type;
}

const struct type *type_of(hid_t id)
{
    const struct type *type = types;

    while (H5Tis_variable_str(id) > 0 ? type->kind != VARIABLE_STRING : H5Tequal(id, type->id) <= 0)
        REQUIRE(++type < types + LENGTH(types));
    H5Tclose(id);
    return type;
}

static uint64_t number_bits(const struct type *type, enum values values)
{
    static const uint64_t nans[2][2] = {{0x7fc00000, 0x7fa00000},
                                        {0x7ff8000000000000, 0x7ff4000000000000}};
    unsigned number = below(100) + (values == LARGE ? LARGE_NUMBER : 0);
    union {
        float value;
        uint32_t bits;
    } single = {(float)number};
    union {
        double value;
        uint64_t bits;
    } twice = {number};

    if (type->kind == INTEGER)
        return number;
    if (values == NANS && !ONE_IN(4))
        return PICK(nans[type->size == 8]);
    return type->size == 4 ? single.bits : twice.bits;
}

static void make_value(const struct type *type, enum values values, unsigned char *out)
{
    static const char *const words[] = {"", "a", "bc", "def"};

    if (type->kind == COMPOUND) {
        make_value(type->members[0], values, out);
        make_value(type->members[1], values, out + type->members[0]->size);
    } else if (type->kind == VARIABLE_STRING) {
        memcpy(out, &PICK(words), type->size);
    } else if (type->kind == FIXED_STRING) {
        strncpy((char *)out, values == LARGE ? "long text" : PICK(words), type->size);
    } else {
        uint64_t bits = number_bits(type, values);
        for (size_t i = 0; i < type->size; i++, bits >>= 8)
            out[type->big_endian ? type->size - 1 - i : i] = (unsigned char)bits;
    }
}

enum values make_values(const struct type *type, void *buffer, size_t count)
{
    enum values values = below(3);

    if (values == LARGE ? type->narrow : type->kind != FLOAT && type->kind != COMPOUND)
        values = SMALL;
    for (size_t i = 0; i < count; i++)
        make_value(type, values, (unsigned char *)buffer + i * type->size);
    return values;
}

void trace_values(const struct type *type, const void *buffer, size_t count)
{
    if (type->kind != VARIABLE_STRING) {
        trace_bytes(buffer, count * type->size);
        return;
    }
    printf("\tdata=");
    for (char *const *text = buffer; count--; text++)
        printf("%s,", *text ? *text : "(null)");
}

enum expectation loss_in_write(const struct type *memory, const struct type *stored,
                               enum values values)
{
    if (!convertible(memory, stored))
        return NEVER;
    if (values == LARGE && stored->narrow)
        return SURELY;
    return values == NANS && stored->kind == INTEGER ? MAYBE : NEVER;
}

enum expectation loss_in_read(const struct type *memory, const struct type *stored)
{
    /* An integer may hold whatever a NaN became. */
    bool may_clamp = memory->kind == INTEGER ? stored->kind == FLOAT || memory->size < stored->size
                                             : memory->narrow && !stored->narrow;

    return may_clamp ? MAYBE : NEVER;
}

/* For big-endian types HDF5 converts bit by bit. */
bool compares_floats(const struct type *from, const struct type *to)
{
    return from != to && from->kind == FLOAT && !from->big_endian && !to->big_endian;
}
