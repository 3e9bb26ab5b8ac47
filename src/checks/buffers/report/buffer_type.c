/* buffer-type: the memory type does not describe the variable that is passed as the buffer.
 *
 * HDF5 takes the memory type's word for what the buffer holds, so the call succeeds and the values
 * are junk. The memory type describes the program's variable, never the file: HDF5 converts between
 * the two. The check finds another kind or width of number, a foreign byte order, row pointers
 * passed as a matrix, characters passed as a variable-length string, and a compound type whose size
 * or offsets are not the structure's. It needs a program compiled with -g. Bytes, void pointers,
 * unions and a difference in sign alone are not reported.
 *
 * Wrong:
 *     double values[100];
 *     H5Dwrite(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
 * Right:
 *     double values[100];
 *     H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
 */
#include "checks/buffers/report/buffer_use.h"

#include <inttypes.h>

enum fault {
    FAULT_NONE,
    FAULT_NUMBER,
    FAULT_ORDER,
    FAULT_POINTERS,
    FAULT_CHARACTERS,
    FAULT_LAYOUT,
    FAULT_SIZE
};

struct mismatch {
    enum fault fault;
    const struct claim *claim;
    size_t leaf;
    struct part part;
};

static enum fault compare_with_pointer(const uint64_t *leaf, struct part *part)
{
    if (!part->has_target || part->is_descriptor)
        return FAULT_NONE;
    struct part target = declared_part(&part->target, 0);
    /* An address may be stored on purpose, as an integer. */
    if (leaf[LEAF_KIND] == LEAF_INTEGER && leaf[LEAF_SIZE] == part->size &&
        (target.kind != PART_INTEGER || target.size != part->size))
        return FAULT_NONE;
    return leaf[LEAF_KIND] == LEAF_VARIABLE_STRING ? FAULT_NONE : FAULT_POINTERS;
}

static enum fault compare(const struct buffer_use *use, const struct claim *claim,
                          const uint64_t *leaf, struct part *part)
{
    uint64_t kind = leaf[LEAF_KIND];
    bool is_float = kind == LEAF_FLOAT || kind == LEAF_FOREIGN_FLOAT;

    /* Characters may be room for pointers, unless their contents or their declaration say no. */
    if (part->kind == PART_CHARACTER && kind == LEAF_VARIABLE_STRING)
        return field_number(use->fields, "no_pointer") || (part->member && part->room) ||
                       (claim->size && field_number(use->fields, "reads") &&
                        use->span[SPAN_ELEMENTS] == 1 && claim->size != leaf[LEAF_SIZE])
                   ? FAULT_CHARACTERS
                   : FAULT_NONE;
    if (part->kind == PART_ANYTHING || part->kind == PART_CHARACTER)
        return FAULT_NONE;
    if (part->kind == PART_PADDING || part->inside)
        return kind == LEAF_FIXED_STRING && !part->member ? FAULT_NONE : FAULT_LAYOUT;
    if (part->kind == PART_POINTER)
        return compare_with_pointer(leaf, part);
    if (kind == LEAF_FIXED_STRING || kind == LEAF_VARIABLE_STRING)
        return FAULT_NONE;
    if (is_float != (part->kind == PART_FLOAT) || part->size != leaf[LEAF_SIZE])
        return FAULT_NUMBER;
    return kind == LEAF_FOREIGN_FLOAT || kind == LEAF_FOREIGN_INTEGER ? FAULT_ORDER : FAULT_NONE;
}

/* A compound type of the wrong size shows in where its second element lies. */
static struct mismatch first_mismatch(const struct buffer_use *use, const struct claim *claim,
                                      const uint64_t *leaves, size_t count, bool is_compound)
{
    uint64_t length = use->span[SPAN_END] - use->span[SPAN_FIRST];
    bool has_second = is_compound && use->span[SPAN_ELEMENTS] > 1 &&
                      length / use->element_size == use->span[SPAN_ELEMENTS];
    Dwarf_Die type = claim->type;

    for (uint64_t element = 0; element <= has_second; element++) {
        for (size_t i = 0; i < count; i++) {
            const uint64_t *leaf = leaves + i * LEAF_NUMBERS;
            uint64_t offset = claim->offset + use->span[SPAN_FIRST] + element * use->element_size +
                              leaf[LEAF_OFFSET];
            struct part part = declared_part(&type, offset);
            /* Past a variable lies another, and past a header its data. */
            if (offset >= declared_size(&type) &&
                (claim->size || (!element && declared_part(&type, 0).member &&
                                 declared_size(&type) != use->element_size)))
                continue;
            enum fault fault = compare(use, claim, leaf, &part);
            if (fault)
                return (struct mismatch){element ? FAULT_SIZE : fault, claim, i, part};
        }
    }
    return (struct mismatch){FAULT_NONE};
}

static void note_member(struct finding *finding, const struct buffer_use *use,
                        struct mismatch *mismatch, const uint64_t *leaf)
{
    const char *name = field_string(use->fields, "names");
    struct part *part = &mismatch->part;
    struct text there = {0};

    for (size_t i = 0; name && i < mismatch->leaf; i++)
        name = strchr(name, '\n') ? strchr(name, '\n') + 1 : NULL;
    if (part->kind == PART_PADDING) {
        text_add(&there, "padding");
    } else {
        text_add(&there, part->inside ? "the middle of " : "");
        declared_name(&there, &part->type);
        text_format(&there, "%s%s", part->member ? " " : "", part->member ? part->member : "");
    }
    if (name)
        finding_note(finding,
                     "the type's member %.*s has %" PRIu64 " bytes at offset %" PRIu64
                     ", where the buffer has %s",
                     (int)strcspn(name, "\n"), name, leaf[LEAF_SIZE], leaf[LEAF_OFFSET],
                     text_string(&there));
    text_free(&there);
}

static void explain(struct finding *finding, const struct buffer_use *use,
                    struct mismatch *mismatch, const uint64_t *leaf, bool is_compound)
{
    Dwarf_Die type = mismatch->claim->type, element = declared_element(&type);

    if (mismatch->fault == FAULT_SIZE)
        finding_note(finding,
                     "the compound type has %" PRIu64
                     " bytes, and the buffer's elements have %" PRIu64,
                     use->element_size, declared_size(&element));
    else if (is_compound)
        note_member(finding, use, mismatch, leaf);
    if (mismatch->fault == FAULT_ORDER) {
        finding_note(finding,
                     "that is not this machine's byte order, so each value's bytes are reversed");
        finding_fix(finding, FIX_USE_NATIVE_TYPE);
    } else if (is_compound) {
        finding_fix(finding, FIX_MATCH_STRUCTURE);
    } else if (mismatch->fault == FAULT_POINTERS) {
        finding_note(finding,
                     "HDF5 does not follow pointers: it takes the addresses for the values");
        finding_fix(finding, FIX_PASS_ONE_BLOCK);
    } else if (mismatch->fault == FAULT_CHARACTERS) {
        finding_fix(finding, FIX_PASS_STRING_POINTER);
    } else {
        finding_fix(finding, FIX_NARROW_MEMORY_TYPE);
    }
}

void judge_type(const struct buffer_use *use, struct findings *out)
{
    static const char *const variants[] = {
        [FAULT_NUMBER] = "number",     [FAULT_ORDER] = "byte-order",
        [FAULT_POINTERS] = "pointers", [FAULT_CHARACTERS] = "characters",
        [FAULT_LAYOUT] = "layout",     [FAULT_SIZE] = "size"};
    uint64_t leaves[MOST_LEAVES * LEAF_NUMBERS];
    size_t count = field_numbers(use->fields, "leaves", leaves, LENGTH(leaves)) / LEAF_NUMBERS;
    const char *type = field_string(use->fields, "type"),
               *names = field_string(use->fields, "names");
    bool is_compound = names && names[0] != '\n';
    struct mismatch shown = {FAULT_NONE};
    struct text declared = {0};

    for (size_t i = 0; type && i < use->claim_count; i++) {
        if (!use->claims[i].variable)
            continue;
        struct mismatch mismatch = first_mismatch(use, &use->claims[i], leaves, count, is_compound);
        if (!mismatch.fault)
            return;
        if (use->claims[i].is_certain && !(shown.fault && shown.claim->size))
            shown = mismatch;
    }
    if (!shown.fault && type && field_number(use->fields, "no_pointer") &&
        field_number(use->fields, "constant"))
        finding_fix(finding_add(out, CHECK_BUFFER_TYPE, variants[FAULT_CHARACTERS],
                                "%s has the memory type %s, but the buffer holds characters",
                                use->call, type),
                    FIX_PASS_STRING_POINTER);
    if (!shown.fault)
        return;
    Dwarf_Die claimed = shown.claim->type;
    const char *member = shown.claim->member;
    declared_name(&declared, !is_compound && shown.part.member && shown.claim->size
                                 ? &shown.part.type
                                 : &claimed);
    explain(finding_add(out, CHECK_BUFFER_TYPE, variants[shown.fault],
                        "%s has the memory type %s, but %s%s%s holds %s", use->call, type,
                        member ? member : "", member ? " in " : "", shown.claim->name,
                        text_string(&declared)),
            use, &shown, leaves + shown.leaf * LEAF_NUMBERS, is_compound);
    text_free(&declared);
}
