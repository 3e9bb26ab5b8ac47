/* Finds the variables that lie at a recorded address, or point to it. */
#include "checks/buffers/report/buffer_use.h"
#include "checks/buffers/report/mentions.h"

#include <stdio.h>

struct search {
    struct buffer_use *use;
    uint64_t address, holders[MOST_HOLDERS];
    size_t holder_count;
    struct entry **sources;
};

static void add(const struct search *search, struct claim claim)
{
    if (search->use->claim_count < MOST_CLAIMS)
        search->use->claims[search->use->claim_count++] = claim;
}

static bool is_named_in_a_call(const struct search *search, const char *name)
{
    for (struct stack_walk walk = {search->use->place}; stack_next(&walk);)
        if (!walk.frame->is_library && walk.frame->file &&
            is_mentioned(search->sources, walk.frame, 0, name))
            return true;
    return false;
}

static bool is_passed(const struct search *search, const struct variable *variable)
{
    return variable->frame ? is_mentioned(search->sources, variable->frame, 0, variable->name)
                           : is_named_in_a_call(search, variable->name);
}

/* A container's own pointer, which the program gets from a function such as data(). */
static bool is_private(const char *member)
{
    return member[0] == '_' || string_ends(member, "_") || string_starts(member, "m_");
}

/* The word at that offset of the variable is the address. */
static void add_pointer(const struct search *search, const struct variable *variable,
                        uint64_t offset)
{
    Dwarf_Die type = variable->type;
    struct part part = declared_part(&type, offset);

    if (part.kind != PART_POINTER || part.inside || !part.has_target || !variable->in_scope)
        return;
    const char *member = part.member && !is_private(part.member) ? part.member : NULL;
    /* A Fortran dummy argument is a reference to the descriptor, which is then not the buffer. */
    if (!declared_part(&part.target, 0).is_descriptor)
        add(search, (struct claim){variable, variable->name, part.target, .member = member,
                                   .is_certain = is_passed(search, variable) &&
                                                 (!member || is_named_in_a_call(search, member))});
}

static void add_pointers_in(const struct search *search, const struct variable *variable,
                            uint64_t start)
{
    Dwarf_Die type = variable->type;

    for (size_t i = 0; i < search->holder_count; i++)
        if (search->holders[i] >= start &&
            search->holders[i] - start < larger(declared_size(&type), 1))
            add_pointer(search, variable, search->holders[i] - start);
}

static bool holds(const struct search *search, uint64_t slot)
{
    for (size_t i = 0; i < search->holder_count; i++)
        if (search->holders[i] == slot)
            return true;
    return false;
}

static void add_local(const struct search *search, const struct variable *variable,
                      enum whereabouts_kind kind, uint64_t number)
{
    Dwarf_Die type = variable->type;
    uint64_t size = declared_size(&type), offset = search->address - number;
    const uint64_t *span = search->use->span;
    bool is_callers = variable->is_parameter && variable->where->atom != DW_OP_fbreg;

    if (kind == HAS_VALUE && !offset)
        add_pointer(search, variable, 0);
    if (kind == LIES_AT)
        add_pointers_in(search, variable, number);
    /* A Fortran dummy argument or an array of variable length: its type is known, its size not. */
    if ((kind == LIES_BEHIND && holds(search, number)) ||
        (kind == LIES_AT && !offset && (!size || is_callers))) {
        if (variable->in_scope && !declared_part(&type, 0).is_descriptor)
            add(search, (struct claim){variable, variable->name, type,
                                       .is_certain = is_passed(search, variable)});
        return;
    }
    if (kind != LIES_AT || offset >= size || is_callers)
        return;
    /* An optimiser merges the calls of two branches, so the other's array may be the one meant. */
    if (variable->in_scope || (!offset && size == span[SPAN_END]))
        add(search,
            (struct claim){variable, variable->name, type, offset, number, size,
                           variable->in_scope && is_mentioned(search->sources, variable->frame,
                                                              variable->line, variable->name)});
}

static void search_frames(const struct search *search)
{
    uint64_t numbers[STACKED_NUMBERS], number;
    char key[16];

    for (unsigned i = 0; i < MOST_BUFFER_FRAMES; i++) {
        snprintf(key, sizeof key, "frame%u", i);
        if (!field_numbers(search->use->fields, key, numbers, STACKED_NUMBERS))
            break;
        const struct location *frame =
            reader_defined(search->use->reader, numbers[STACKED_ID])->location;
        const struct variables *all = frame ? variables_of_frame(frame) : NULL;
        struct activation activation = {numbers[STACKED_TOP], numbers + STACKED_REGISTERS};
        for (size_t j = 0; all && j < all->count; j++) {
            enum whereabouts_kind kind = variable_locate(all, &all->items[j], &activation, &number);
            if (kind != IS_UNKNOWN)
                add_local(search, &all->items[j], kind, number);
        }
    }
}

static bool object_at(const struct search *search, uint64_t address, struct static_object *object,
                      uint64_t *bias)
{
    const struct fields *fields = search->use->fields;
    uint64_t mapped[3];

    field_numbers(fields, "mapped", mapped, LENGTH(mapped));
    *bias = mapped[0];
    return address >= mapped[1] && address < mapped[2] &&
           static_object_at(field_string(fields, "module"), field_string(fields, "build"),
                            address - *bias, object);
}

static void search_module(const struct search *search)
{
    struct static_object object;
    uint64_t bias;
    size_t before = search->use->claim_count;

    if (object_at(search, search->address, &object, &bias)) {
        struct claim claim = {NULL, object.symbol, .start = object.start + bias,
                              .size = object.size, .is_certain = true};
        for (size_t i = 0; i < object.count; i++) {
            claim.variable = &object.variables[i];
            claim.type = claim.variable->type;
            claim.offset = search->address - bias - claim.variable->address;
            claim.name = claim.variable->name;
            if (claim.offset < declared_size(&claim.type))
                add(search, claim);
        }
        claim.variable = NULL;
        claim.name = object.symbol;
        if (search->use->claim_count == before)
            add(search, claim);
    }
    for (size_t i = 0; i < search->holder_count; i++)
        if (object_at(search, search->holders[i], &object, &bias))
            for (size_t j = 0; j < object.count; j++)
                add_pointers_in(search, &object.variables[j], object.variables[j].address + bias);
}

void find_claims(struct buffer_use *use, uint64_t address, struct entry **sources)
{
    struct search search = {use, address, .sources = sources};
    uint64_t span[SPAN_NUMBERS];

    field_numbers(use->fields, "span", span, SPAN_NUMBERS);
    if (address == span[SPAN_POINTER])
        search.holder_count = field_numbers(use->fields, "holders", search.holders, MOST_HOLDERS);
    use->claim_count = 0;
    search_module(&search);
    search_frames(&search);
}
