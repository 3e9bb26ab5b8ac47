/* used-after-fork: a child process changes a file through its parent's handle.
 *
 * After a fork each process has its own copy of the file's structure and of the place where the
 * file ends, so they write over each other and the last to close wins. Reading is fine, and so is a
 * child whose parent has gone, as with a daemon.
 *
 * Wrong:
 *     f = h5py.File("out.h5", "w")
 *     def store(i):
 *         f.create_dataset(str(i), data=work(i))
 *     multiprocessing.get_context("fork").Pool().map(store, range(8))
 * Right:
 *     for i, result in enumerate(multiprocessing.Pool().map(work, range(8))):
 *         f.create_dataset(str(i), data=result)
 */
#include "runtime/call_findings.h"

#include "base/system.h"

#include <unistd.h>

COLD static void check_fork(const struct call *call, struct findings *out)
{
    /* The file last found harmless, so that a daemon's writes do not each pay for the look. */
    static uint64_t harmless;
    const struct open_file *file = call->handle->file;
    uint64_t file_here = hash_mix(hash_mix(0, file->entry.key), (uint64_t)file->opener);
    struct process_facts opener;

    if (file_here == harmless ||
        finding_repeats(
            out, hash_mix(hash_mix(CHECK_USED_AFTER_FORK, file->entry.key), (uintptr_t)call->site)))
        return;
    /* A file that exists only in memory is the child's own copy. */
    if (access(handle_file_path(call->handle), F_OK) == 0 &&
        process_look_up(file->opener, &opener)) {
        struct finding *finding =
            finding_add(out, CHECK_USED_AFTER_FORK, "changed-in-child",
                        "%s changes %s in a forked child, through a handle of its parent's",
                        call_name(call).text, file->file->name);
        finding_note(finding, "each process has its own copy of the file's structure, so their "
                              "changes overwrite each other");
        note_site(finding, "the parent opened the file at", file->opened_at);
        finding_fix(finding, FIX_ONE_WRITER);
        finding_about(finding, file->file->name, NULL);
    } else {
        harmless = file_here;
    }
}

static void before(struct call *call, struct findings *out)
{
    if (call->handle && is_inherited(call->handle->file->generation) &&
        call->handle->file->writable)
        check_fork(call, out);
}

const struct checker used_after_fork_checker = {DOES_MODIFY, .before = before};
