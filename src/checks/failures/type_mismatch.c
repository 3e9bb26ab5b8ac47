/* type-mismatch: HDF5 cannot convert between the memory type and the stored type.
 *
 * It converts numbers to numbers and compounds by member name, but not, for example, between fixed
 * and variable-length strings, or between strings and numbers. The finding gives both types.
 *
 * Wrong:
 *     H5Tset_size(type, H5T_VARIABLE);    // the dataset holds fixed 8-byte strings
 *     H5Dread(names, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers);
 * Right:
 *     hid_t type = H5Dget_type(names);
 *     H5Dread(names, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, characters);
 */
#include "runtime/call_findings.h"

#include "hdf5/datatype.h"
#include "runtime/call_names.h"

static void explain(const struct call *call, hid_t stored, struct findings *out)
{
    struct text memory = {0}, file = {0};
    bool strings =
        h5()->Tget_class(stored) == H5T_STRING && h5()->Tget_class(call->type_id) == H5T_STRING;

    datatype_describe(&memory, call->type_id);
    datatype_describe(&file, stored);
    struct finding *finding = failure_finding(out, CHECK_TYPE_MISMATCH, "no-conversion", call,
                                              "HDF5 cannot convert between the two types");
    finding_note(finding, "the stored type is %s", text_string(&file));
    finding_note(finding, "the memory type is %s", text_string(&memory));
    if (strings && h5()->Tget_cset(stored) != h5()->Tget_cset(call->type_id))
        finding_note(finding, "one is ASCII and the other UTF-8; the character sets must agree");
    if (strings && h5()->Tis_variable_str(stored) != h5()->Tis_variable_str(call->type_id))
        finding_note(finding, "HDF5 does not convert between fixed and variable-length strings");
    finding_fix(finding, call->at.type == H5I_ATTR ? FIX_USE_ATTRIBUTE_TYPE : FIX_USE_DATASET_TYPE);
    text_free(&file);
    text_free(&memory);
}

static bool check_types(const struct call *call, struct findings *out)
{
    struct attribute_facts attribute;

    if (!id_is(call->type_id, H5I_DATATYPE) || call_is(call, DOES_CREATE) ||
        !(failure_mentions(call->failure, "conversion path") ||
          failure_mentions(call->failure, "unable to convert between")))
        return false;
    if (call->at.type == H5I_DATASET) {
        explain(call, dataset_type(call->at.object), out);
        return true;
    }
    if (attribute_look_up(call->at.object, &attribute))
        explain(call, attribute.type, out);
    return out->first != NULL;
}

const struct checker type_mismatch_checker = {.explain = check_types};
