#include "hdf5/digest.h"

#include "base/table.h"
#include "model/first_values.h"

/* The first values go to one of the two, or to neither. */
struct walk {
    uint64_t hash;
    enum number_kind as;
    struct text *preview;
    uint64_t *first;
    unsigned shown;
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
    if (!walk->preview)
        return false;
    text_separate(walk->preview, ", ");
    if (walk->preview->length <= PREVIEW_LENGTH && walk->shown++ < PREVIEW_VALUES)
        return true;
    text_add(walk->preview, "...");
    walk->preview = NULL;
    return false;
}

ASIDE static void show_numbers(struct walk *walk, const struct number_type *number,
                               struct column column)
{
    guard_floats();
    for (size_t i = 0; i < column.count && has_room(walk); i++)
        number_format(walk->preview, number, number_read(number, column.first + i * column.stride));
}

static long double read_odd(const void *type, const void *number)
{
    return number_read(type, number);
}

static void walk_numbers(struct walk *walk, const struct number_type *number, struct column column)
{
    struct number_row row = {number->kind,  column.first, column.count,
                             column.stride, read_odd,     number};

    if (number->kind != walk->as)
        guard_floats();
    walk->hash = number_hash(walk->hash, &row, walk->as);
    if (walk->first)
        first_values_add(walk->first, &row);
    else if (walk->preview)
        show_numbers(walk, number, column);
}

static void walk_string(struct walk *walk, const struct value_layout *layout, const char *element)
{
    const char *string = element;

    if (layout->form == VALUE_STRING_POINTER)
        memcpy(&string, element, sizeof string);
    string = string ? string : "";
    size_t length = layout->form == VALUE_STRING_POINTER
                        ? strlen(string)
                        : string_length(string, layout->size, layout->padding);
    walk->hash = hash_quickly(hash_mix(walk->hash, length), string, length);
    char *at = has_room(walk) ? text_room(walk->preview, PREVIEW_LENGTH + 2) : NULL;
    if (!at)
        return;
    *at++ = '"';
    at = mempcpy(at, string, strnlen(string, smaller(length, PREVIEW_LENGTH)));
    *at++ = '"';
    text_end_at(walk->preview, at);
}

static void walk_values(struct walk *walk, const struct value_layout *layout, struct column column);

static void walk_element(struct walk *walk, const struct value_layout *layout, const char *element)
{
    const struct value_layout *item = layout->parts;
    hvl_t sequence;

    if (layout->form == VALUE_BITS) {
        walk->hash = hash_bytes(walk->hash, element, layout->size);
    } else if (layout->form == VALUE_ARRAY) {
        walk_values(walk, item, (struct column){element, layout->size / item->size, item->size});
    } else if (layout->form == VALUE_SEQUENCE) {
        memcpy(&sequence, element, sizeof sequence);
        walk_values(walk, item,
                    (struct column){sequence.p, sequence.p ? sequence.len : 0, item->size});
    } else {
        walk_string(walk, layout, element);
    }
}

/* HDF5 matches members by name, and may put those of a type in another order. */
static void walk_members(struct walk *walk, const struct value_layout *layout, struct column column)
{
    const struct value_layout *members = layout->parts;
    uint64_t before = walk->hash, sum = 0;

    for (size_t i = 0; i < layout->part_count && column.count; i++, sum += walk->hash) {
        struct column member = {column.first + members[i].offset, column.count, column.stride};
        walk->hash = members[i].name;
        if (members[i].form == VALUE_NUMBER)
            walk_numbers(walk, &members[i].number, member);
        else
            walk_values(walk, &members[i], member);
    }
    walk->hash = hash_fold(before, sum);
}

STRAIGHT ASIDE static void walk_values(struct walk *walk, const struct value_layout *layout,
                                       struct column column)
{
    if (layout->form == VALUE_NUMBER)
        walk_numbers(walk, &layout->number, column);
    else if (layout->form == VALUE_COMPOUND)
        walk_members(walk, layout, column);
    else if (layout->form != VALUE_UNREAD)
        for (size_t i = 0; i < column.count; i++)
            walk_element(walk, layout, column.first + i * column.stride);
}

uint64_t values_digest(hid_t type, const void *values, size_t count, struct text *preview)
{
    return values_digest_as(value_layout_of(type), NUMBER_OTHER, values, count, preview, NULL);
}

STRAIGHT uint64_t values_digest_as(const struct value_layout *layout, enum number_kind stored,
                                   const void *values, size_t count, struct text *preview,
                                   uint64_t *first)
{
    struct walk walk = {0, stored ? stored : NUMBER_DOUBLE, preview,
                        layout->needs_words ? NULL : first};

    if (values && layout->form == VALUE_NUMBER)
        walk_numbers(&walk, &layout->number, (struct column){values, count, layout->size});
    else if (values)
        walk_values(&walk, layout, (struct column){values, count, layout->size});
    return walk.hash;
}
