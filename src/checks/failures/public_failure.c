/* Explains a public call that failed before it reached the connector, as call-failed. */
#include "runtime/call_findings.h"

static bool explain_public(const struct call *call, struct findings *out)
{
    public_finding(out, CHECK_CALL_FAILED, "unexplained", call, "%s", failure_cause(call->failure));
    return true;
}

const struct checker public_failure_checker = {.explain_public = explain_public};
