#include "symbol/declared_type.h"

#include <string.h>

enum {
    DEEPEST = 32
};

bool declared_type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    return dw.dwarf_formref_die(dw.dwarf_attr_integrate(die, DW_AT_type, &(Dwarf_Attribute){0}),
                                type);
}

static bool has(Dwarf_Die *die, unsigned name)
{
    return dw.dwarf_attr(die, name, &(Dwarf_Attribute){0});
}

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
    return dw.dwarf_formudata(dw.dwarf_attr(die, name, &(Dwarf_Attribute){0}), number) == 0;
}

/* Without typedefs and qualifiers; 0 for void. */
static int peel(Dwarf_Die *type)
{
    return dw.dwarf_peel_type(type, type) == 0 ? dw.dwarf_tag(type) : 0;
}

uint64_t declared_size(Dwarf_Die *type)
{
    Dwarf_Die plain = *type;
    Dwarf_Word size;

    return peel(&plain) && !has(&plain, DW_AT_data_location) &&
                   dw.dwarf_aggregate_size(&plain, &size) == 0
               ? size
               : 0;
}

Dwarf_Die declared_element(Dwarf_Die *type)
{
    Dwarf_Die element = *type, plain = *type;

    for (unsigned depth = 0;
         depth < DEEPEST && peel(&plain) == DW_TAG_array_type && declared_type_of(&plain, &plain);
         depth++)
        element = plain;
    return element;
}

static void describe_number(struct part *part)
{
    Dwarf_Word encoding = 0;

    number_of(&part->type, DW_AT_encoding, &encoding);
    if (encoding == DW_ATE_complex_float && part->size > 1)
        part->inside %= part->size /= 2;
    if (encoding == DW_ATE_float || encoding == DW_ATE_complex_float)
        part->kind = PART_FLOAT;
    else if (string_compare(dw.dwarf_diename(&part->type), "char") == 0)
        part->kind = PART_CHARACTER;
    else if (part->size > 1 && (encoding == DW_ATE_signed || encoding == DW_ATE_unsigned ||
                                encoding == DW_ATE_boolean))
        part->kind = PART_INTEGER;
}

/* The size of one row of an array of that size. */
static uint64_t declared_row(Dwarf_Die *array, uint64_t size)
{
    Dwarf_Die range, next;
    Dwarf_Word count;

    for (int lacks = dw.dwarf_child(array, &range); !lacks && !dw.dwarf_siblingof(&range, &next);
         range = next) {
        if (!number_of(&range, DW_AT_count, &count))
            count = number_of(&range, DW_AT_upper_bound, &count) ? count + 1 : 0;
        size = count ? size / count : 0;
    }
    return size;
}

static struct part part_at(Dwarf_Die type, uint64_t offset, unsigned depth);

static struct part member_at(Dwarf_Die *structure, uint64_t offset, unsigned depth)
{
    Dwarf_Die member, type;

    if (dw.dwarf_child(structure, &member) != 0)
        return (struct part){PART_PADDING};
    do {
        int tag = dw.dwarf_tag(&member);
        Dwarf_Word start;
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || has(&member, DW_AT_declaration))
            continue;
        if (has(&member, DW_AT_bit_size) || !declared_type_of(&member, &type) ||
            !number_of(&member, DW_AT_data_member_location, &start))
            return (struct part){PART_ANYTHING};
        uint64_t size = declared_size(&type);
        if (offset < start || (size && offset - start >= size))
            continue;
        struct part part = part_at(type, offset - start, depth + 1);
        part.member = part.member ? part.member : dw.dwarf_diename(&member);
        if (part.kind != PART_PADDING)
            return part;
    } while (dw.dwarf_siblingof(&member, &member) == 0);
    return (struct part){PART_PADDING};
}

static struct part part_at(Dwarf_Die type, uint64_t offset, unsigned depth)
{
    int tag = depth < DEEPEST ? peel(&type) : 0;
    struct part part = {PART_ANYTHING, tag ? declared_size(&type) : 0, offset, .type = type};
    Dwarf_Die element;

    if (tag == DW_TAG_array_type && has(&type, DW_AT_data_location)) {
        part.kind = offset < sizeof(uint64_t) ? PART_POINTER : PART_PADDING;
        part.size = sizeof(uint64_t);
        part.is_descriptor = part.has_target = declared_type_of(&type, &part.target);
    } else if (tag == DW_TAG_array_type && declared_type_of(&type, &element) &&
               declared_size(&element)) {
        uint64_t size = declared_row(&type, part.size), each = declared_size(&element);
        part = part_at(element, each ? offset % each : 0, depth + 1);
        if (!part.member && !part.room && size)
            part.room = size - offset % size;
    } else if ((tag == DW_TAG_structure_type || tag == DW_TAG_class_type) && part.size) {
        return member_at(&type, offset, depth);
    } else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
               tag == DW_TAG_rvalue_reference_type) {
        part.kind = PART_POINTER;
        part.has_target =
            declared_type_of(&type, &part.target) && (element = part.target, peel(&element));
    } else if (tag == DW_TAG_enumeration_type && part.size > 1) {
        part.kind = PART_INTEGER;
    } else if (tag == DW_TAG_base_type) {
        describe_number(&part);
    }
    return part;
}

struct part declared_part(Dwarf_Die *type, uint64_t offset)
{
    uint64_t size = declared_size(type);

    return part_at(*type, size ? offset % size : offset, 0);
}

void declared_name(struct text *out, Dwarf_Die *type)
{
    Dwarf_Die die = *type;
    const char *name = NULL;
    int stars = 0, tag = 0;

    for (unsigned depth = 0; depth < DEEPEST; depth++) {
        tag = dw.dwarf_tag(&die);
        stars += tag == DW_TAG_pointer_type;
        if (tag != DW_TAG_array_type && (name = dw.dwarf_diename(&die)))
            break;
        if (!declared_type_of(&die, &die)) {
            name = tag == DW_TAG_structure_type || tag == DW_TAG_class_type ? "{...}" : "void";
            break;
        }
    }
    text_format(out, "%s%s%s%.*s", tag == DW_TAG_structure_type ? "struct " : "", name ? name : "?",
                stars ? " " : "", stars, "********");
}
