#include "process/frame_rule.h"

#include "base/text.h"

#include <dwarf.h>
#include <string.h>

#ifdef HAS_FRAME_RULES
enum {
    TOGGLE_SIGNING = 0x2d, /* AArch64's; the walk strips any signature */
    BY_EXPRESSION = -1,
    LOST = 1, /* as a saved_base, which is never positive */
    LOW_BITS = 0x3f
};

struct bases {
    const char *text, *data, *function;
};

/* libgcc exports this, but declares it in no header. */
const unsigned char *
_Unwind_Find_FDE(const void *address, // NOLINT(*-reserved-identifier,cert-dcl*)
                 struct bases *bases);

struct row {
    int64_t top_register, top, saved_base, saved_return;
    bool is_outermost;
};

struct machine {
    const unsigned char *at, *end;
    const char *address;
    int64_t code_unit, data_unit;
    struct row row, initial, remembered[8];
    size_t depth;
};

static int64_t leb(struct machine *machine, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0, byte;

    do {
        byte = *machine->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
    } while ((shift += 7) < 63 && byte & 0x80);
    return (int64_t)(is_signed && byte & 0x40 ? value | UINT64_MAX << shift : value);
}

static uint32_t fixed(struct machine *machine, size_t size)
{
    uint32_t value = 0;

    memcpy(&value, machine->at, size);
    machine->at += size;
    return value;
}

/* Compilers write an expression for these registers only when they realign the stack. */
static bool is_from_base(struct machine *machine, bool is_followed, int64_t *offset)
{
    int64_t length = leb(machine, false);
    const unsigned char *end = machine->at + length;
    bool fits = length > 1 && *machine->at++ == DW_OP_breg0 + BASE_REGISTER;

    *offset = fits ? leb(machine, true) : 0;
    fits &= machine->at + is_followed == end && (!is_followed || *machine->at == DW_OP_deref);
    machine->at = end;
    return fits;
}

/* Obeys an instruction on where one register is saved. */
static bool save(struct machine *machine, unsigned code, int64_t which)
{
    int64_t place = LOST;

    if (code == DW_CFA_offset_extended || code == DW_CFA_offset_extended_sf)
        place = leb(machine, code == DW_CFA_offset_extended_sf) * machine->data_unit;
    else if (code == DW_CFA_restore_extended)
        place =
            which == RETURN_REGISTER ? machine->initial.saved_return : machine->initial.saved_base;
    else if (code == DW_CFA_same_value)
        place = 0;
    else if (code == DW_CFA_expression)
        place = is_from_base(machine, false, &place) && !place ? BY_EXPRESSION : LOST;
    else if (code == DW_CFA_register)
        leb(machine, false);
    else if (code != DW_CFA_undefined)
        return false;
    if (which == BASE_REGISTER)
        machine->row.saved_base = place;
    if (which == RETURN_REGISTER)
        machine->row.saved_return = place;
    machine->row.is_outermost |= which == RETURN_REGISTER && code == DW_CFA_undefined;
    return true;
}

/* False for an instruction that the walk cannot follow. */
static bool obey(struct machine *machine)
{
    unsigned code = *machine->at++;
    struct row *row = &machine->row;

    switch (code > LOW_BITS ? code & ~(unsigned)LOW_BITS : code) {
    case DW_CFA_nop:
    case TOGGLE_SIGNING:
        return true;
    case DW_CFA_advance_loc:
        machine->address += (code & LOW_BITS) * machine->code_unit;
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        machine->address += fixed(machine, 1U << (code - DW_CFA_advance_loc1)) * machine->code_unit;
        return true;
    case DW_CFA_offset:
        return save(machine, DW_CFA_offset_extended, code & LOW_BITS);
    case DW_CFA_restore:
        return save(machine, DW_CFA_restore_extended, code & LOW_BITS);
    case DW_CFA_remember_state:
        if (machine->depth == LENGTH(machine->remembered))
            return false;
        machine->remembered[machine->depth++] = *row;
        return true;
    case DW_CFA_restore_state:
        if (!machine->depth)
            return false;
        *row = machine->remembered[--machine->depth];
        return true;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_register:
        row->top_register = leb(machine, false);
        row->top = code == DW_CFA_def_cfa ? leb(machine, false) : row->top;
        return true;
    case DW_CFA_def_cfa_offset:
        row->top = leb(machine, false);
        return true;
    case DW_CFA_def_cfa_expression:
        row->top_register = BY_EXPRESSION;
        return is_from_base(machine, true, &row->top);
    case DW_CFA_GNU_args_size:
        return leb(machine, false) >= 0;
    default:
        return save(machine, code, leb(machine, false));
    }
}

static bool run_to(struct machine *machine, const char *return_address)
{
    while (machine->at < machine->end && machine->address < return_address)
        if (!obey(machine))
            return false;
    return true;
}

/* Returns the entry's second word. */
static uint32_t enter(struct machine *machine, const unsigned char *entry)
{
    machine->at = entry;
    uint32_t length = fixed(machine, sizeof length);
    machine->end = machine->at + length;
    return fixed(machine, sizeof length);
}

static size_t pointer_size(unsigned encoding)
{
    unsigned format = encoding & ~(unsigned)DW_EH_PE_signed & 0xf;

    return format == DW_EH_PE_udata4 ? 4 : format == DW_EH_PE_udata2 ? 2 : sizeof(void *);
}

/* Reads the head of the entry that functions share. Returns the size of their addresses, or 0 for
 * a signal's frame and whatever else is unusual. */
static size_t read_common_entry(struct machine *machine, const unsigned char *entry)
{
    enter(machine, entry);
    const char *letters = (const char *)++machine->at;
    size_t size = sizeof(void *);

    if (*letters != 'z' || letters[1 + strspn(letters + 1, "PLRBG")])
        return 0;
    machine->at += strlen(letters) + 1;
    machine->code_unit = leb(machine, false);
    machine->data_unit = leb(machine, true);
    if (leb(machine, false) != RETURN_REGISTER)
        return 0;
    leb(machine, false); /* the length of what the letters stand for */
    /* AArch64's last two, for the signing key and for tagged stacks, stand for no bytes. */
    while (*++letters && strchr("PLR", *letters)) {
        size_t encoded = pointer_size(*machine->at++);
        machine->at += *letters == 'P' ? encoded : 0;
        size = *letters == 'R' ? encoded : size;
    }
    return size;
}

/* On x86-64 the walk takes for granted that the call has pushed the return address. */
static bool is_followable(int64_t saved_return)
{
#ifdef __x86_64__
    return saved_return == -(int64_t)sizeof(void *);
#else
    return saved_return <= -(int64_t)sizeof(void *);
#endif
}

static struct frame_rule rule_of(const struct row *row)
{
    struct frame_rule rule = {FRAME_UNKNOWN, (int32_t)row->top, (int32_t)row->saved_base,
                              (int32_t)row->saved_return};
    bool is_plain = row->saved_base != LOST && row->saved_base != BY_EXPRESSION;

    if (row->is_outermost)
        rule.kind = FRAME_OUTERMOST;
    else if (!is_followable(row->saved_return))
        rule.kind = FRAME_UNKNOWN;
    else if (row->top_register == BY_EXPRESSION && row->saved_base == BY_EXPRESSION)
        rule.kind = FRAME_REALIGNED;
    else if (is_plain && rule.top > 0 &&
             (row->top_register == STACK_REGISTER || row->top_register == BASE_REGISTER))
        rule.kind = row->top_register == STACK_REGISTER ? FRAME_FIXED : FRAME_BASED;
    return rule;
}

struct frame_rule frame_rule_at(const char *return_address)
{
    struct bases bases;
    const unsigned char *entry = _Unwind_Find_FDE(return_address - 1, &bases);
    struct machine machine = {0};

    if (!entry)
        return (struct frame_rule){FRAME_UNKNOWN};
    machine.address = bases.function;
    size_t size = read_common_entry(&machine, entry + sizeof(uint32_t) - enter(&machine, entry));
    if (!size || !run_to(&machine, return_address))
        return (struct frame_rule){FRAME_UNKNOWN};
    machine.initial = machine.row;
    enter(&machine, entry);
    machine.at += 2 * size;
    int64_t extra = leb(&machine, false);
    machine.at += extra;
    return run_to(&machine, return_address) ? rule_of(&machine.row)
                                            : (struct frame_rule){FRAME_UNKNOWN};
}
#endif
