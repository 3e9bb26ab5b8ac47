/* call-failed: a call failed for a reason that no other check knows.
 *
 * HDF5's error stack starts with the most general message and ends with the cause. This note puts
 * the cause first, with the file, the object and the source line.
 *
 * Wrong:
 *     H5Dopen2(file, "a_group", H5P_DEFAULT);
 * Right:
 *     H5Gopen2(file, "a_group", H5P_DEFAULT);
 */
#include "checks/causes.h"

enum {
    CONSEQUENCES_SHOWN = 3
};

bool check_call_failed(const struct call *call, struct findings *out)
{
    const struct failure *failure = call->failure;
    struct text chain = {0};
    struct finding *finding =
        failure_finding(out, CHECK_CALL_FAILED, call, "%s", failure_cause(failure));

    for (size_t i = 1; i < failure->depth && i <= CONSEQUENCES_SHOWN; i++) {
        text_separate(&chain, "; ");
        text_add(&chain, failure->frames[i]);
    }
    if (chain.length)
        finding_note(finding, "which led to: %s", chain.data);
    text_free(&chain);
    return true;
}
