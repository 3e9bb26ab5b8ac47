#include "hdf5/datatype.h"

#include "base/table.h"
#include "base/words.h"

#include <string.h>

enum {
    DEEPEST = 8,
    LONGEST = 2000
};

static void describe(struct text *out, hid_t type, unsigned depth);

static void describe_and_close(struct text *out, hid_t type, unsigned depth)
{
    describe(out, type, depth + 1);
    h5()->Tclose(type);
}

static void describe_number(struct text *out, hid_t type, const char *kind)
{
    size_t size = h5()->Tget_size(type);
    bool big_endian = size > 1 && h5()->Tget_order(type) == H5T_ORDER_BE;

    text_format(out, "%s%zu%s", kind, 8 * size, big_endian ? " big-endian" : "");
}

/* The size alone would suggest IEEE's range. */
static void note_unusual_exponent(struct text *out, hid_t type)
{
    size_t size = h5()->Tget_size(type), bias = h5()->Tget_ebias(type);

    if (size <= sizeof(double) && bias != (size == 2 ? 15 : size == 4 ? 127 : 1023))
        text_format(out, " with exponent bias %zu", bias);
}

static bool is_float_member(hid_t type, unsigned index, const char *const names[])
{
    char *name = h5()->Tget_member_name(type, index);
    hid_t member = h5()->Tget_member_type(type, index);
    bool named = false;

    for (; name && *names; names++)
        named |= strcmp(name, *names) == 0;
    named &= h5()->Tget_class(member) == H5T_FLOAT &&
             2 * h5()->Tget_size(member) == h5()->Tget_size(type);
    h5()->Tclose(member);
    h5()->free_memory(name);
    return named;
}

/* Before HDF5 2.0, h5py, deal.II and others store complex numbers as such pairs. */
static bool is_complex_pair(hid_t type)
{
    return h5()->Tget_nmembers(type) == 2 &&
           is_float_member(type, 0, (const char *const[]){"r", "re", "real", NULL}) &&
           is_float_member(type, 1, (const char *const[]){"i", "im", "imag", NULL});
}

static void describe_compound(struct text *out, hid_t type, unsigned depth)
{
    int members = h5()->Tget_nmembers(type), shown = 0;

    text_add(out, "compound {");
    for (; shown < members && out->length < LONGEST; shown++) {
        char *name = h5()->Tget_member_name(type, (unsigned)shown);
        text_format(out, "%s%s: ", shown ? ", " : "", name ? name : "?");
        h5()->free_memory(name);
        describe_and_close(out, h5()->Tget_member_type(type, (unsigned)shown), depth);
    }
    if (shown < members)
        text_format(out, " and %d more", members - shown);
    text_add(out, "}");
}

static void describe_array(struct text *out, hid_t type, unsigned depth)
{
    hsize_t dimensions[MAX_DIMS];
    int ndims = h5()->Tget_array_dims2(type, dimensions);

    text_format(out, "array %s of ", words_shape(ndims > 0 ? (unsigned)ndims : 0, dimensions).text);
    describe_and_close(out, h5()->Tget_super(type), depth);
}

static void describe(struct text *out, hid_t type, unsigned depth)
{
    H5T_class_t class = depth < DEEPEST ? h5()->Tget_class(type) : H5T_NO_CLASS;

    if (class == CLASS_COMPLEX || (class == H5T_COMPOUND && is_complex_pair(type))) {
        text_format(out, "complex%zu", 8 * h5()->Tget_size(type));
        return;
    }
    switch (class) {
    case H5T_INTEGER:
        describe_number(out, type, h5()->Tget_sign(type) == H5T_SGN_NONE ? "uint" : "int");
        break;
    case H5T_FLOAT:
        describe_number(out, type, "float");
        note_unusual_exponent(out, type);
        break;
    case H5T_BITFIELD:
        describe_number(out, type, "bitfield");
        break;
    case H5T_STRING:
        if (h5()->Tis_variable_str(type) > 0)
            text_add(out, "variable-length string");
        else
            text_format(out, "fixed %zu-byte string", h5()->Tget_size(type));
        break;
    case H5T_COMPOUND:
        describe_compound(out, type, depth);
        break;
    case H5T_ARRAY:
        describe_array(out, type, depth);
        break;
    case H5T_ENUM:
    case H5T_VLEN:
        text_add(out, class == H5T_ENUM ? "enum of " : "variable-length sequence of ");
        describe_and_close(out, h5()->Tget_super(type), depth);
        break;
    case H5T_OPAQUE:
        text_format(out, "opaque %zu-byte value", h5()->Tget_size(type));
        break;
    default:
        text_add(out, class == H5T_REFERENCE ? "reference" : "...");
    }
}

void datatype_describe(struct text *out, hid_t type)
{
    describe(out, type, 0);
}

uint64_t datatype_hash(hid_t type)
{
    size_t size = 0;
    void *bytes = h5()->Tencode(type, NULL, &size) >= 0 ? calloc(1, size) : NULL;
    uint64_t hash = bytes && h5()->Tencode(type, bytes, &size) >= 0 ? hash_quickly(0, bytes, size)
                                                                    : (uint64_t)type;

    free(bytes);
    return hash;
}

const char *filter_name(H5Z_filter_t filter)
{
    static const struct {
        H5Z_filter_t number;
        const char *name;
    } known[] = {
        {1, "gzip"},           {2, "shuffle"},
        {3, "fletcher32"},     {4, "szip"},
        {5, "nbit"},           {6, "scaleoffset"},
        {305, "lzo"},          {307, "bzip2"},
        {32000, "lzf"},        {32001, "blosc"},
        {32003, "snappy"},     {32004, "lz4"},
        {32008, "bitshuffle"}, {32013, "zfp"},
        {32014, "fpzip"},      {32015, "zstd"},
        {32017, "sz"},         {32018, "fcidecomp"},
        {32019, "jpeg"},       {32020, "vbz"},
        {32022, "bitgroom"},   {32023, "granular-bitround"},
        {32024, "sz3"},        {32026, "blosc2"},
        {32028, "sperr"},
    };

    for (size_t i = 0; i < LENGTH(known); i++)
        if (known[i].number == filter)
            return known[i].name;
    return NULL;
}

void filters_describe(struct text *out, hid_t dcpl)
{
    int count = h5()->Pget_nfilters(dcpl);

    for (int i = 0; i < count; i++) {
        /* Asking for the name or the configuration would load the filter's plugin. */
        H5Z_filter_t filter =
            h5()->Pget_filter2(dcpl, (unsigned)i, NULL, NULL, NULL, 0, NULL, NULL);
        if (filter_name(filter))
            text_format(out, "%s%s", i ? "," : "", filter_name(filter));
        else
            text_format(out, "%sfilter %d", i ? "," : "", filter);
    }
}
