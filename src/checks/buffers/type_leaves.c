#include "checks/buffers/type_leaves.h"

#include "hdf5/guard.h"

#include <string.h>

enum {
    DEEPEST = 8
};

static void add(struct type_leaves *leaves, hid_t type, uint64_t offset, const char *name,
                unsigned depth);

static void add_leaf(struct type_leaves *leaves, enum leaf_kind kind, uint64_t offset, size_t size,
                     const char *name)
{
    uint64_t *leaf = leaves->numbers + leaves->count++ * LEAF_NUMBERS;

    leaf[LEAF_KIND] = kind;
    leaf[LEAF_OFFSET] = offset;
    leaf[LEAF_SIZE] = size;
    text_format(&leaves->names, "%.*s\n", (int)strcspn(name, "\n"), name);
}

static void add_and_close(struct type_leaves *leaves, hid_t type, uint64_t offset, const char *name,
                          unsigned depth)
{
    add(leaves, type, offset, name, depth + 1);
    h5()->Tclose(type);
}

static bool is_foreign(hid_t type)
{
    return h5()->Tget_order(type) ==
           (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? H5T_ORDER_BE : H5T_ORDER_LE);
}

static void add(struct type_leaves *leaves, hid_t type, uint64_t offset, const char *name,
                unsigned depth)
{
    if (depth == DEEPEST || leaves->count == MOST_LEAVES)
        return;
    H5T_class_t class = h5()->Tget_class(type);
    size_t size = h5()->Tget_size(type);

    if (class == H5T_INTEGER && (size == 2 || size == 4 || size == 8)) {
        add_leaf(leaves, is_foreign(type) ? LEAF_FOREIGN_INTEGER : LEAF_INTEGER, offset, size,
                 name);
    } else if (class == H5T_FLOAT && (size == 4 || size == 8 || size == 16)) {
        add_leaf(leaves, is_foreign(type) ? LEAF_FOREIGN_FLOAT : LEAF_FLOAT, offset, size, name);
    } else if (class == H5T_STRING) {
        add_leaf(leaves,
                 h5()->Tis_variable_str(type) > 0 ? LEAF_VARIABLE_STRING : LEAF_FIXED_STRING,
                 offset, size, name);
    } else if (class == H5T_ARRAY || class == H5T_ENUM || class == CLASS_COMPLEX) {
        add_and_close(leaves, h5()->Tget_super(type), offset, name, depth);
    } else if (class == H5T_COMPOUND) {
        int members = h5()->Tget_nmembers(type);
        for (int i = 0; i < members && leaves->count < MOST_LEAVES; i++) {
            char *member = h5()->Tget_member_name(type, (unsigned)i);
            add_and_close(leaves, h5()->Tget_member_type(type, (unsigned)i),
                          offset + h5()->Tget_member_offset(type, (unsigned)i),
                          member ? member : "?", depth);
            h5()->free_memory(member);
        }
    }
}

void type_leaves_find(struct type_leaves *leaves, hid_t type)
{
    leaves->count = 0;
    if (type >= 0)
        add(leaves, type, 0, "", 0);
}
