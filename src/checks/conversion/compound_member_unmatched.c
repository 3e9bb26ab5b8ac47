/* compound-member-unmatched: a member of the memory type has no namesake in the stored type.
 *
 * HDF5 pairs members by exact name. A read leaves an unmatched one as it was, and a write drops its
 * values, both without an error. Using only some of the stored members is fine.
 *
 * Wrong:
 *     H5Tinsert(type, "Mass", HOFFSET(struct particle, mass), H5T_NATIVE_DOUBLE);
 * Right:
 *     H5Tinsert(type, "mass", HOFFSET(struct particle, mass), H5T_NATIVE_DOUBLE);
 */
#include "checks/conversion/compound_member_unmatched.h"

#include "hdf5/datatype.h"

void check_compound_members(const struct converted *converted, const struct conversion *conversion,
                            struct findings *out)
{
    struct text stored = {0};
    const char *file = converted->handle->file->file->name;

    struct finding *finding =
        finding_add(out, CHECK_COMPOUND_MEMBER_UNMATCHED, "no-such-member",
                    "%s finds no match in %s in %s for member%s %s",
                    call_name(converted->call).text, converted->subject, file,
                    plural(conversion->unmatched_count), text_string(&conversion->unmatched));
    finding_note(finding, converted->direction == DIRECTION_READ
                              ? "the read leaves that part of the buffer as it was"
                              : "the write drops those values");
    datatype_describe(&stored, converted->stored_type);
    finding_note(finding, "the stored type is %s", text_string(&stored));
    if (conversion->near.length)
        finding_fix(finding, FIX_DID_YOU_MEAN, conversion->near.data);
    else
        finding_fix(finding, FIX_USE_STORED_MEMBERS);
    finding_about(finding, file, handle_name(converted->handle));
    finding_number(finding, "members", conversion->unmatched_count);
    finding_about_call(finding, converted->call);
    text_free(&stored);
}
