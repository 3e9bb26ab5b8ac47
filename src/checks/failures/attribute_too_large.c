/* attribute-too-large: an attribute does not fit in its object's header.
 *
 * In the earliest file format an attribute, with its name and type, must stay under 64 KiB. The
 * format of HDF5 1.8 and later stores larger ones separately.
 *
 * Wrong:
 *     h5py.File("model.h5", "w", libver="earliest").attrs["weights"] = np.zeros(9000)
 * Right:
 *     h5py.File("model.h5", "w")["weights"] = np.zeros(9000)
 */
#include "runtime/call_findings.h"

static bool check_attribute_size(const struct call *call, struct findings *out)
{
    struct space space;

    if (call->operation != OPERATION_ATTRIBUTE_CREATE ||
        !failure_mentions(call->failure, "too large") ||
        !space_read(&space, space_of_id(call->space_id)))
        return false;
    /* A variable-length value takes a 16-byte heap address in the header. */
    size_t size = h5()->Tis_variable_str(call->type_id) > 0 ? 16 : h5()->Tget_size(call->type_id);
    struct finding *finding =
        failure_finding(out, CHECK_ATTRIBUTE_TOO_LARGE, "too-large", call,
                        "it needs %" PRIu64 " bytes, and this file format allows under 65536",
                        saturating_product(space_elements(&space), size));
    finding_note(finding,
                 "it is %s, of %zu bytes each; its name and type count towards the limit too",
                 space_shape_at(call_place(call), &space).text, size);
    note_dimension_order(finding, call_place(call));
    finding_fix(finding, FIX_STORE_AS_DATASET);
    finding_numbers(finding, "shape", space.dimensions, space.ndims);
    finding_number(finding, "element_size", size);
    return true;
}

const struct checker attribute_too_large_checker = {.explain = check_attribute_size};
