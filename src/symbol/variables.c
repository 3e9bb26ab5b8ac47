#include "symbol/variables.h"

#include "base/table.h"
#include "symbol/declared_type.h"
#include "symbol/symbol.h"

enum {
    DEEPEST = 64
};

struct known {
    struct entry entry;
    struct variables variables;
};

static struct entry *known_variables;

static bool is_function(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
}

static bool describe(Dwarf_Die *die, Dwarf_Addr address, struct variable *variable)
{
    Dwarf_Attribute where;
    int tag = dw.dwarf_tag(die);

    *variable = (struct variable){.is_parameter = tag == DW_TAG_formal_parameter};
    if ((tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) ||
        !dw.dwarf_attr(die, DW_AT_location, &where) ||
        dw.dwarf_getlocation_addr(&where, address, &variable->where, &variable->steps, 1) != 1 ||
        !variable->steps || !declared_type_of(die, &variable->type) ||
        !(variable->name = dw.dwarf_diename(die)))
        return false;
    dw.dwarf_decl_line(die, (int *)&variable->line);
    Dwarf_Op *first = variable->where;
    Dwarf_Attribute indexed;
    if (first->atom == DW_OP_addr)
        variable->address = first->number;
    else if (first->atom == DW_OP_addrx && dw.dwarf_getlocation_attr(&where, first, &indexed) == 0)
        dw.dwarf_formaddr(&indexed, &variable->address);
    if (variable->address && variable->steps == 2 && first[1].atom == DW_OP_plus_uconst)
        variable->address += first[1].number;
    else if (variable->steps > 1)
        variable->address = 0;
    return true;
}

static void keep(struct variables *all, const struct variable *variable)
{
    struct variable *kept = array_add(&all->items, &all->count, sizeof *kept);

    if (kept)
        *kept = *variable;
}

/* Returns the frame of the function that `scope` belongs to. Inlined ones come before it. */
static const struct location *gather(struct variables *all, Dwarf_Die *scope, Dwarf_Addr address,
                                     const struct location *frame, bool in_scope, unsigned depth)
{
    Dwarf_Die die;
    struct variable variable;

    if (depth == DEEPEST || dw.dwarf_child(scope, &die) != 0)
        return frame;
    do {
        int tag = dw.dwarf_tag(&die);
        if (tag != DW_TAG_lexical_block && tag != DW_TAG_inlined_subroutine)
            continue;
        bool holds = in_scope && dw.dwarf_haspc(&die, address) > 0;
        const struct location *inner = gather(all, &die, address, frame, holds, depth + 1);
        if (holds)
            frame = is_function(tag) && inner->inlined_into ? inner->inlined_into : inner;
    } while (dw.dwarf_siblingof(&die, &die) == 0);
    dw.dwarf_child(scope, &die);
    do {
        if (describe(&die, address, &variable) && !variable.address) {
            variable.frame = frame;
            variable.in_scope = in_scope;
            keep(all, &variable);
        }
    } while (dw.dwarf_siblingof(&die, &die) == 0);
    return frame;
}

const struct variables *variables_of_frame(const struct location *frame)
{
    static const struct variables none;
    struct known *known = table_find(known_variables, (uintptr_t)frame);
    Dwarf_Die function;
    Dwarf_Addr address;
    Dwarf_Attribute base;
    Dwarf_Op *steps;
    size_t count;

    if (known || !(known = table_add(&known_variables, (uintptr_t)frame, sizeof *known)))
        return known ? &known->variables : &none;
    if (!symbol_function(frame, &function, &address))
        return &known->variables;
    if (dw.dwarf_attr(&function, DW_AT_frame_base, &base) &&
        dw.dwarf_getlocation_addr(&base, address, &steps, &count, 1) == 1 && count == 1)
        known->variables.base = *steps;
    gather(&known->variables, &function, address, frame, true, 0);
    return &known->variables;
}

/* 0 if that is not known. */
static uint64_t evaluate(const Dwarf_Op *step, const struct activation *activation)
{
    unsigned whole = step->atom - (unsigned)DW_OP_reg0, based = step->atom - (unsigned)DW_OP_breg0;

    if (step->atom == DW_OP_call_frame_cfa)
        return activation->top;
    if (whole < REGISTER_COUNT)
        return activation->registers[whole];
    return based < REGISTER_COUNT && activation->registers[based]
               ? activation->registers[based] + step->number
               : 0;
}

enum whereabouts_kind variable_locate(const struct variables *all, const struct variable *variable,
                                      const struct activation *activation, uint64_t *number)
{
    const Dwarf_Op *first = variable->where;
    bool is_relative = first->atom == DW_OP_fbreg;
    unsigned next = variable->steps > 1 ? first[1].atom : 0;

    if (!(*number = evaluate(is_relative ? &all->base : first, activation)))
        return IS_UNKNOWN;
    *number += is_relative ? first->number : 0;
    /* The first word of a structure in pieces, such as a vector's pointer to its elements. */
    if (next == DW_OP_piece && first[1].number == sizeof(uint64_t) && first->atom >= DW_OP_reg0 &&
        first->atom <= DW_OP_reg31)
        return HAS_VALUE;
    if (variable->steps == 1)
        return first->atom >= DW_OP_reg0 && first->atom <= DW_OP_reg31 ? HAS_VALUE : LIES_AT;
    if (variable->steps == 2 && next == DW_OP_stack_value)
        return HAS_VALUE;
    return variable->steps == 2 && next == DW_OP_deref ? LIES_BEHIND : IS_UNKNOWN;
}

static void gather_static(struct variables *all, Dwarf_Die *parent, Dwarf_Addr bias, unsigned depth)
{
    Dwarf_Die die;
    struct variable variable;

    if (depth == DEEPEST || dw.dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dw.dwarf_tag(&die);
        if (tag == DW_TAG_variable && describe(&die, 0, &variable) && variable.address) {
            variable.address += bias;
            variable.in_scope = true;
            keep(all, &variable);
        } else if (is_function(tag) || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
                   tag == DW_TAG_module || tag == DW_TAG_common_block) {
            gather_static(all, &die, bias, depth + 1);
        }
    } while (dw.dwarf_siblingof(&die, &die) == 0);
}

static int by_address(const void *a, const void *b)
{
    return compare_numbers(((const struct variable *)a)->address,
                           ((const struct variable *)b)->address);
}

static const struct variables *variables_of_module(Dwfl_Module *module)
{
    struct known *known = table_find(known_variables, (uintptr_t)module);
    Dwarf_Addr bias;

    if (known || !(known = table_add(&known_variables, (uintptr_t)module, sizeof *known)))
        return known ? &known->variables : NULL;
    for (Dwarf_Die *unit = NULL; (unit = dw.dwfl_module_nextcu(module, unit, &bias));)
        gather_static(&known->variables, unit, bias, 0);
    array_sort(known->variables.items, known->variables.count, sizeof(struct variable), by_address);
    return &known->variables;
}

static size_t count_before(const struct variables *all, uint64_t address)
{
    size_t low = 0;

    for (size_t high = all->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (all->items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool static_object_at(const char *path, const char *build, uint64_t offset,
                      struct static_object *object)
{
    Dwfl_Module *module = symbol_module(path, build);
    GElf_Off inside;
    GElf_Sym symbol;
    const char *name =
        module ? dw.dwfl_module_addrinfo(module, offset, &inside, &symbol, NULL, NULL, NULL) : NULL;

    if (!name || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || inside >= symbol.st_size)
        return false;
    *object = (struct static_object){name, offset - inside, symbol.st_size};
    const struct variables *all = variables_of_module(module);
    if (all && all->count) {
        size_t first = count_before(all, object->start);
        object->variables = all->items + first;
        object->count = count_before(all, object->start + object->size) - first;
    }
    return true;
}

static void release(void *known)
{
    free(((struct known *)known)->variables.items);
}

void variables_release(void)
{
    table_free(&known_variables, release);
}
