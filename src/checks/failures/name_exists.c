/* name-exists: something is being created under a name that is taken.
 *
 * HDF5 never replaces an object. The finding says what is there, and where this run created it.
 * Programs often just try a name, so this is a note.
 *
 * Wrong:
 *     for step in range(2):
 *         f.create_dataset("out/step", data=values)
 * Right:
 *     for step in range(2):
 *         f.create_dataset(f"out/step{step}", data=values)
 */
#include "checks/failures/causes.h"

#include "checks/leaks/origins.h"
#include "runtime/look_around.h"

/* A move or copy onto a dangling link fails as HDF5 tries to follow that link. */
static bool lands_on_dangling_link(const struct call *call)
{
    struct link_facts link;

    if (!call_is(call, DOES_CREATE) || call_is(call, ON_ATTRIBUTE) || !call->at.path ||
        !failure_mentions(call->failure, "link traversal failed") || !names_may_look(call))
        return false;
    link_look_up(&call->at, true, &link);
    return link.state == LINK_DANGLING;
}

bool check_name_exists(const struct call *call, struct findings *out)
{
    struct text what = {0};
    bool on_attribute = call_is(call, ON_ATTRIBUTE);

    /* An iteration fails with the errors of whatever its callback did. */
    if (!call->handle || !call_is(call, DOES_MODIFY))
        return false;
    if (!failure_mentions(call->failure, "already exists") &&
        !failure_mentions(call->failure, "already in use") && !lands_on_dangling_link(call))
        return false;
    if (!on_attribute && call->at.path && names_may_look(call))
        name_describe(&what, &call->at);
    struct finding *finding =
        call->operation == OPERATION_ATTRIBUTE_RENAME
            ? failure_finding(out, CHECK_NAME_EXISTS, call, "there already is an attribute %s",
                              call->text)
            : failure_finding(out, CHECK_NAME_EXISTS, call, "it already exists%s%s",
                              what.length ? ", as " : "", text_string(&what));
    if (call_is(call, DOES_CREATE))
        note_site(finding, "this run created it at", origin_of_creation(call));
    finding_help(finding, "open it, choose another name, or delete it first with %s",
                 on_attribute ? "H5Adelete" : "H5Ldelete");
    text_free(&what);
    return true;
}
