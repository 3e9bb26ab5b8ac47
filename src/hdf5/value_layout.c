#include "hdf5/value_layout.h"

#include "base/table.h"
#include "hdf5/datatype.h"

enum {
    DEEPEST = 16
};

struct known_layout {
    struct entry entry;
    struct value_layout layout;
};

static struct entry *layouts;

static void describe(struct value_layout *layout, hid_t type, unsigned depth);

/* Closes the type. */
static void add_part(struct value_layout *layout, hid_t type, size_t offset, const char *name,
                     unsigned depth)
{
    struct value_layout *part = array_add(&layout->parts, &layout->part_count, sizeof *part);

    if (part) {
        describe(part, type, depth + 1);
        part->offset = offset;
        part->name = hash_string(0, name);
        layout->needs_words |= part->needs_words;
    }
    h5()->Tclose(type);
}

static void describe(struct value_layout *layout, hid_t type, unsigned depth)
{
    const struct number_type *number = number_layout(type);
    H5T_class_t class = number || depth == DEEPEST ? H5T_NO_CLASS : h5()->Tget_class(type);

    layout->size = type_size(type);
    if (number) {
        layout->form = VALUE_NUMBER;
        layout->number = *number;
        layout->needs_words = !number->kind;
    } else if (class == H5T_STRING) {
        layout->form = h5()->Tis_variable_str(type) > 0 ? VALUE_STRING_POINTER : VALUE_STRING;
        layout->padding = h5()->Tget_strpad(type);
        layout->needs_words = true;
    } else if (class == H5T_COMPOUND) {
        layout->form = VALUE_COMPOUND;
        for (int i = 0, members = h5()->Tget_nmembers(type); i < members; i++) {
            char *name = h5()->Tget_member_name(type, (unsigned)i);
            add_part(layout, h5()->Tget_member_type(type, (unsigned)i),
                     h5()->Tget_member_offset(type, (unsigned)i), name, depth);
            h5()->free_memory(name);
        }
    } else if (class == H5T_ARRAY || class == H5T_VLEN || class == CLASS_COMPLEX) {
        add_part(layout, h5()->Tget_super(type), 0, NULL, depth);
        if (layout->part_count && layout->parts->size)
            layout->form = class == H5T_VLEN ? VALUE_SEQUENCE : VALUE_ARRAY;
    } else if (class == H5T_BITFIELD) {
        layout->form = VALUE_BITS;
    }
}

static void forget(struct value_layout *layout)
{
    for (size_t i = 0; i < layout->part_count; i++)
        forget(&layout->parts[i]);
    free(layout->parts);
    *layout = (struct value_layout){0};
}

ASIDE static const struct value_layout *learn(hid_t type, uint64_t fingerprint)
{
    static struct value_layout passing;
    struct known_layout *known =
        fingerprint ? table_add(&layouts, fingerprint, sizeof *known) : NULL;
    struct value_layout *layout = known ? &known->layout : &passing;

    forget(layout);
    describe(layout, type, 0);
    layout->lasts = known;
    return layout;
}

const struct value_layout *value_layout_of(hid_t type)
{
    uint64_t fingerprint = type_fingerprint(type);
    const struct known_layout *known = table_find(layouts, fingerprint);

    return known ? &known->layout : learn(type, fingerprint);
}
