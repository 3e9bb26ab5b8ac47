/* read-only-file: the program changes a file that it opened for reading.
 *
 * The finding says where the file was opened. That may be far from the failing call, or be an
 * earlier open of the same file that is still in use.
 *
 * Wrong:
 *     h5py.File("out.h5", "r")["x"][0] = 7
 * Right:
 *     h5py.File("out.h5", "r+")["x"][0] = 7
 */
#include "runtime/call_findings.h"

static bool check_read_only(const struct call *call, struct findings *out)
{
    const struct open_file *file = call->handle ? call->handle->file : NULL;

    if (!file || file->writable ||
        !(call_is(call, DOES_MODIFY) || failure_mentions(call->failure, "write intent")))
        return false;
    struct finding *finding =
        failure_finding(out, CHECK_READ_ONLY_FILE, "read-only", call, "the file is open read-only");
    note_site(finding, "it was opened for reading only at", file->opened_at);
    finding_fix(finding, FIX_OPEN_FOR_WRITING);
    finding_shares(finding, hash_mix(file_state_key("read-only", call),
                                     stack_hash(site_location(file->opened_at))));
    return true;
}

const struct checker read_only_file_checker = {.explain = check_read_only};
