/* async-ran-inline: the program asks for asynchronous I/O and is not getting it.
 *
 * HDF5's native connector finishes an _async call before it returns, so nothing overlaps with
 * computation, and a failure is in the return value, not in the event set. Passing H5ES_NONE asks
 * for a synchronous call, and raises nothing.
 *
 * Wrong:
 *     H5Dwrite_async(x, type, memory, space, H5P_DEFAULT, values, events);    // no connector set
 * Right:
 *     HDF5_VOL_CONNECTOR="async under_vol=0;under_info={}" h5san run -- ./app
 */
#include "runtime/call_findings.h"

static void check_async_inline(const struct transfer *transfer, struct findings *out)
{
    if (transfer->path != PATH_ASYNC_INLINE || !transfer->call->request ||
        finding_repeats(out, transfer_cause(transfer, CHECK_ASYNC_RAN_INLINE)))
        return;
    struct finding *finding = transfer_finding(out, CHECK_ASYNC_RAN_INLINE, "inline", transfer,
                                               "on @ ran to its end before returning");
    finding_note(finding,
                 "the native connector has no asynchronous I/O, so nothing overlapped with "
                 "the program's own work");
    finding_fix(finding, FIX_STACK_ASYNC_CONNECTOR);
}

const struct checker async_ran_inline_checker = {.transfers = TRANSFER_ASYNCHRONOUS,
                                                 .after_transfer = check_async_inline};
