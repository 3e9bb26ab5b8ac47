/* Explains, as call-failed, a datatype whose description does not fit in an object's header. */
#include "runtime/call_findings.h"

enum {
    LARGEST_MESSAGE = 65535,
    MEMBER_DIMENSIONS = 28 /* bytes that only the earliest format spends on each member */
};

static bool check_datatype_size(const struct call *call, struct findings *out)
{
    size_t size = 0;

    if (!call_is(call, DOES_CREATE) || call->type_id <= 0 ||
        !failure_mentions(call->failure, "message is too large") ||
        h5()->Tencode(call->type_id, NULL, &size) < 0 || size <= LARGEST_MESSAGE)
        return false;
    int members = h5()->Tget_nmembers(call->type_id);
    struct finding *finding =
        members > 0
            ? failure_finding(out, CHECK_CALL_FAILED, "datatype-too-large", call,
                              "its datatype of %d members is too large for an object header",
                              members)
            : failure_finding(out, CHECK_CALL_FAILED, "datatype-too-large", call,
                              "its datatype is too large for an object header");
    finding_note(finding,
                 "the description of the type, with the name of each member, takes up to %zu "
                 "bytes, and must stay under 65536 however few values there are",
                 size);
    finding_fix(finding, FIX_SPLIT_DATATYPE);
    if (type_class(call->type_id) == H5T_COMPOUND &&
        h5()->Tdetect_class(call->type_id, H5T_ARRAY) == 0 &&
        size <= LARGEST_MESSAGE + (size_t)members * MEMBER_DIMENSIONS)
        finding_fix_or(finding, FIX_NEWER_FORMAT);
    finding_number(finding, "bytes", size);
    if (out->failure_shown)
        finding_rate(finding, SEVERITY_ERROR);
    return true;
}

const struct checker datatype_too_large_checker = {.explain = check_datatype_size};
