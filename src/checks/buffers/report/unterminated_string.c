/* unterminated-string: a text is longer than the null-terminated string type that it is written as.
 *
 * HDF5 stores as many bytes as the type has, so the text is cut and has no terminator. A reader
 * that trusts the type then runs past its buffer. Many programs leave out only the terminator, on
 * purpose, and that is not reported. The check speaks when the program's own C or C++ writes a
 * single string whose text goes on, in a variable, a heap block or a literal. It needs -g.
 *
 * Wrong:
 *     H5Tset_size(type, 10);
 *     H5Awrite(attribute, type, "unsigned:block");
 * Right:
 *     H5Tset_size(type, strlen(text) + 1);
 *     H5Awrite(attribute, type, text);
 */
#include "checks/buffers/report/buffer_use.h"
#include "model/language.h"

#include <inttypes.h>

/* Whether that many characters and a terminator belong to one text. */
static bool is_one_text(const struct buffer_use *use, uint64_t length)
{
    bool has_object = false, is_inside = false;

    for (const struct claim *claim = use->claims; claim < use->claims + use->claim_count; claim++) {
        Dwarf_Die type = claim->type;
        has_object |= claim->size != 0;
        if (!claim->variable)
            continue;
        struct part part = declared_part(&type, claim->offset);
        if (part.kind != PART_CHARACTER || ((claim->size || part.room) && length >= part.room))
            return false;
        is_inside |= claim->size && claim->is_certain;
    }
    return has_object ? is_inside
                      : field_number(use->fields, "constant") || field_number(use->fields, "block");
}

void judge_terminator(const struct buffer_use *use, struct findings *out)
{
    uint64_t length = field_number(use->fields, "text");
    struct language language = length ? language_of(use->place) : (struct language){0};

    if (!length || !use->place->file || speaks(language, IN_FORTRAN) ||
        speaks(language, IN_HIGH_LEVEL) || !is_one_text(use, length))
        return;
    struct finding *finding =
        finding_add(out, CHECK_UNTERMINATED_STRING, "cut",
                    "%s stores a text of %" PRIu64 " bytes in a null-terminated type of %" PRIu64
                    ", so it is cut and has no terminator",
                    use->call, length, use->element_size);
    finding_number(finding, "length", length);
    finding_number(finding, "size", use->element_size);
    finding_fix(finding, FIX_SIZE_STRING_TYPE);
}
