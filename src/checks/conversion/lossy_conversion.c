/* lossy-conversion: values really changed on their way between memory and the file.
 *
 * HDF5 converts without complaint: it clamps numbers that do not fit, cuts strings, rounds whole
 * numbers such as ids and timestamps that a narrower float cannot hold, and replaces a value that
 * has no name in an enumeration. Only selected values that change are counted, also in members,
 * arrays and sequences. Values that fit, dropped fractions and the rounding of measurements raise
 * nothing, nor do NaN and infinity in a float, a value that rounds to the dataset's fill value, or
 * values that the program's own conversion callback handles. On reads only clamping is looked for.
 * Writes with a data transform are not examined.
 *
 * A collapse is a warning: all non-zero values of a dataset, an attribute or a member become 0, or
 * they differ by more than 1 part in 1e10 and all become one value. A dataset is judged when its
 * file is closed, and one value that survives, from any write or rank, clears it.
 *
 * A read is watched through HDF5's conversion callback, so it misses what HDF5 does not pass on: a
 * change of both sign and byte order at one size, NaN read as an integer, and some overflows
 * between float16 and integers.
 *
 * Wrong:
 *     f.create_dataset("counts", (2,), "i2")[:] = np.array([7, 40000])
 * Right:
 *     f.create_dataset("counts", (2,), "i4")[:] = np.array([7, 40000])
 */
#include "checks/conversion/lossy_conversion.h"

#include "checks/conversion/collapse_format.h"
#include "hdf5/datatype.h"

#include <math.h>

static void describe_change(struct text *out, const struct loss *loss)
{
    const struct hazard *hazard = loss->hazard;
    const struct number_type wide = {sizeof(double)};

    if (hazard && hazard->is_string) {
        text_format(out, "\"%.*s\" (%zu bytes) became \"%.*s\" (%zu)",
                    (int)smaller(loss->length, LONGEST_QUOTE), loss->quote, loss->length,
                    (int)smaller(hazard->room, LONGEST_QUOTE), loss->quote, hazard->room);
        return;
    }
    number_format(out, hazard ? &hazard->from : &wide, loss->before);
    text_add(out, " became ");
    if (isnan(loss->after))
        text_add(out, "an arbitrary integer");
    else
        number_format(out, &wide, loss->after);
}

void describe_place(struct text *out, struct finding *finding, const struct converted *converted,
                    const struct loss *loss)
{
    const struct space *selection = converted->selection;
    extent_t index[MAX_DIMS];

    coordinates_at(selection->ndims, selection->dimensions,
                   selected_offset(selection, loss->position), index);
    text_format(out, " is at index %s",
                point_at(call_place(converted->call), selection->ndims, index).text);
    finding_numbers(finding, "index", index, selection->ndims);
    if (loss->hazard->member[0])
        text_format(out, ", member %s", loss->hazard->member);
}

static void note_first(struct finding *finding, const struct converted *converted,
                       const struct loss *loss)
{
    struct text first = {0};

    text_add(&first, loss->is_example ? "for example" : "the first");
    if (loss->hazard)
        describe_place(&first, finding, converted, loss);
    text_add(&first, ": ");
    describe_change(&first, loss);
    finding_note(finding, "%s", text_string(&first));
    if (loss->hazard)
        note_dimension_order(finding, call_place(converted->call));
    text_free(&first);
}

static void note_types(struct finding *finding, const struct converted *converted)
{
    struct text types = {0};

    text_add(&types, "memory holds ");
    datatype_describe(&types, converted->memory_type);
    text_add(&types, ", and the file ");
    datatype_describe(&types, converted->stored_type);
    finding_note(finding, "%s", text_string(&types));
    text_free(&types);
}

void check_lossy_conversion(const struct converted *converted, enum loss_kind kind,
                            const struct loss *loss, struct findings *out)
{
    static const struct {
        const char *variant, *headline, *fate;
    } words[LOSS_KINDS] = {
        {"clamped", "clamps values", "did not fit"},
        {"rounded", "changes whole numbers", "had more digits than the stored float keeps"},
        {"cut", "cuts strings", "had more bytes than the stored string holds"},
        {"unnamed", "replaces values", "had no name in the enumeration"}};
    bool writing = converted->direction == DIRECTION_WRITE;
    bool is_one_object = converted->memory_type >= 0;
    const char *file = converted->handle->file->file->name;

    struct finding *finding =
        finding_add(out, CHECK_LOSSY_CONVERSION, words[kind].variant, "%s %s %s %s in %s",
                    call_name(converted->call).text, words[kind].headline,
                    writing ? "written to" : "read from", converted->subject, file);
    finding_note(finding, "%" PRIu64 " value%s in %" PRIu64 " selected element%s %s", loss->count,
                 plural(loss->count), converted->count, plural(converted->count), words[kind].fate);
    note_first(finding, converted, loss);
    if (is_one_object)
        note_types(finding, converted);
    if (kind == LOSS_UNNAMED)
        finding_fix(finding, FIX_NAME_VALUE);
    else
        finding_fix(finding, writing ? FIX_STORE_WIDER_TYPE : FIX_READ_WIDER_TYPE);
    finding_number(finding, "changed", loss->count);
    finding_number(finding, "elements", converted->count);
    finding_about_call(finding, converted->call);
    finding_about(finding, file, is_one_object ? handle_name(converted->handle) : NULL);
    /* What is stored is lost for good; a read can be made again. */
    finding_rate(finding, writing && kind != LOSS_ROUNDED ? SEVERITY_ERROR : SEVERITY_WARNING);
}

void check_collapse(const struct converted *converted, const struct spread *spread,
                    struct findings *out)
{
    const struct hazard *hazard = spread->latest.hazard;
    const char *file = converted->handle->file->file->name;
    bool is_zeroed = spread->stored == 0;
    struct finding *finding = finding_add(
        out, CHECK_LOSSY_CONVERSION, is_zeroed ? VARIANT_ZEROED : VARIANT_MERGED,
        "%s turns all values written to %s%s%s%s in %s into %s", call_name(converted->call).text,
        hazard->member[0] ? "member " : "", hazard->member, hazard->member[0] ? " of " : "",
        converted->subject, file, is_zeroed ? "0" : "one value");
    struct text range = {0};

    number_format(&range, &hazard->from, spread->low);
    text_add(&range, " to ");
    number_format(&range, &hazard->from, spread->high);
    if (spread->low < spread->high)
        finding_note(finding, "up to this call, the non-zero values ranged from %s",
                     text_string(&range));
    text_free(&range);
    note_first(finding, converted, &spread->latest);
    note_types(finding, converted);
    finding_fix(finding, hazard->to.digits ? FIX_STORE_WIDER_TYPE : FIX_STORE_FLOATS);
    finding_about_call(finding, converted->call);
    finding_about(finding, file, handle_name(converted->handle));
    finding_rate(finding, SEVERITY_WARNING);
}
