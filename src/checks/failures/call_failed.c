/* call-failed: a call failed for a reason that no other check knows.
 *
 * HDF5's error stack starts with the most general message and ends with the cause. This note puts
 * the cause first, with the file, the object and the source line. A failed write, flush or close
 * leaves data out of the file, so it is an error unless the program has silenced HDF5's errors.
 *
 * So is a call on a dataspace, a datatype or a property list with an argument that h5san can name
 * as the fault. Any other call that HDF5 rejects before it reaches a file is a warning that lists
 * the arguments. Both are notes for a query, and if errors are silenced.
 *
 * Wrong:
 *     H5Dopen2(file, "a_group", H5P_DEFAULT);
 * Right:
 *     H5Gopen2(file, "a_group", H5P_DEFAULT);
 */
#include "runtime/call_findings.h"

enum {
    CONSEQUENCES_SHOWN = 3
};

static bool loses_data(const struct call *call)
{
    return (call_is(call, DOES_TRANSFER) && call_is(call, DOES_MODIFY)) ||
           (call_is(call, DOES_CLOSE | DOES_FLUSH) && call->handle && call->handle->file->writable);
}

static bool check_call_failed(const struct call *call, struct findings *out)
{
    const struct failure *failure = call->failure;
    struct text chain = {0};
    struct finding *finding =
        failure_finding(out, CHECK_CALL_FAILED, "unexplained", call, "%s", failure_cause(failure));

    for (size_t i = 1; i < failure->depth && i <= CONSEQUENCES_SHOWN; i++) {
        text_separate(&chain, "; ");
        text_add(&chain, failure->frames[i]);
    }
    if (chain.length)
        finding_note(finding, "which led to: %s", chain.data);
    if (failure->is_damage && !failure->system_error && !call_is(call, DOES_CLOSE))
        finding_note(finding,
                     "HDF5 could not load some of the file's metadata, so it may be damaged");
    if (out->failure_shown && loses_data(call))
        finding_rate(finding, SEVERITY_ERROR);
    if (call_is(call, DOES_CREATE))
        spoiled_follow(finding, call->type_id);
    text_free(&chain);
    return true;
}

const struct checker call_failed_checker = {.explain = check_call_failed};
