/* name-not-found: which part of a path, or which attribute, does not exist.
 *
 * It names the component, near matches, and for a dangling soft or external link, where the target
 * was sought. Programs often just try a name, so this is a note. In a file shared between ranks
 * h5san does not look around, since that could send MPI messages.
 *
 * Wrong:
 *     f["run/Fields/density"]
 * Right:
 *     f["run/fields/density"]
 */
#include "runtime/call_findings.h"

#include "hdf5/file_search.h"
#include "runtime/look_around.h"

static bool is_creating(const struct call *call)
{
    return call_is(call, DOES_CREATE) && !call_is(call, ON_ATTRIBUTE);
}

static void explain_absent(const struct call *call, const struct target *parent, const char *owner,
                           const char *name, bool attributes, bool is_source, struct findings *out)
{
    struct listing listing = {.wanted = name, .is_glance = call->is_likely_handled};
    struct finding *finding =
        failure_finding(out, CHECK_NAME_NOT_FOUND, attributes ? "no-attribute" : "no-member", call,
                        "%s has no %s %s", owner, attributes ? "attribute" : "member", name);
    struct text path = {0};

    text_format(&path, "%s%s%s", owner, string_ends(owner, "/") ? "" : "/", name);
    finding_follows(finding, attributes ? absence_key(call, owner, name)
                                        : absence_key(call, text_string(&path), NULL));
    text_free(&path);
    names_list(parent, attributes, &listing);
    if (is_creating(call) && !attributes && !is_source)
        finding_fix(finding, FIX_CREATE_GROUP);
    listing_note(finding, &listing, owner, attributes ? "attributes" : "members");
    listing_free(&listing);
}

static void explain_dangling(const struct call *call, const char *path,
                             const struct link_facts *link, struct findings *out)
{
    struct text places = {0};

    if (!link->file) {
        failure_finding(out, CHECK_NAME_NOT_FOUND, "soft-link", call,
                        "%s is a soft link to %s, which %s", path, link->target,
                        failure_mentions(call->failure, "too many links") ? "leads in a circle"
                                                                          : "does not exist");
        return;
    }
    bool found = file_search(
        &(struct file_search){link->file, "HDF5_EXT_PREFIX", NULL, handle_file_path(call->handle)},
        &places);
    struct finding *finding =
        failure_finding(out, CHECK_NAME_NOT_FOUND, "external-link", call,
                        "%s is an external link to %s in %s, and that %s", path, link->target,
                        link->file, found ? "cannot be reached" : "file is missing");
    if (found) {
        finding_note(finding, "%s exists, but HDF5 says: %s", text_string(&places),
                     call->failure->frames[0]);
    } else {
        finding_note(finding, "it was sought as %s, and under any prefix set for external links",
                     text_string(&places));
        finding_fix(finding, FIX_PROVIDE_EXTERNAL_FILE);
    }
    text_free(&places);
}

/* Looks at the component of `path` that starts at `name`. True if something is wrong with it.
 * `is_lost` says that nothing can be told of the components after it. */
static bool explain_component(const struct call *call, const struct target *start, char *path,
                              char *name, bool is_last, bool *is_lost, struct findings *out)
{
    struct handle *handle = handle_of(start->object, start->type);
    struct text shown = {0}, parent = {0};
    struct link_facts link;

    bool is_about_link = failure_mentions(call->failure, "link traversal failed");

    link_look_up(&(struct target){start->object, start->type, path}, !is_last || is_about_link,
                 &link);
    /* The program's access list may lead through a link where ours does not. */
    *is_lost = link.state == LINK_UNKNOWN || (link.state == LINK_DANGLING && !is_about_link);
    if (!handle || *is_lost ||
        (link.state == LINK_LEADS_SOMEWHERE && (is_last || link.object.type == H5O_TYPE_GROUP)))
        return false;
    text_append(&parent, path, (size_t)(name - path - (name > path + 1)));
    const char *parent_path = parent.length ? parent.data : NULL;
    handle_join(&shown, handle, link.state == LINK_ABSENT ? parent_path : path);
    if (link.state == LINK_ABSENT)
        explain_absent(call, &(struct target){start->object, start->type, parent_path},
                       text_string(&shown), name, false, start == &call->source, out);
    else if (link.state == LINK_DANGLING)
        explain_dangling(call, text_string(&shown), &link, out);
    else
        failure_finding(out, CHECK_NAME_NOT_FOUND, "not-a-group", call,
                        "%s is not a group, so it has no members", text_string(&shown));
    text_free(&parent);
    text_free(&shown);
    return true;
}

/* The last component of a name that is being created is not expected to exist. */
static bool explain_path(const struct call *call, const struct target *target, bool creating,
                         struct findings *out)
{
    char *path = target->object ? string_copy(target->path) : NULL;
    bool explained = false, is_lost = false;

    for (char *name = path; name && !explained && !is_lost && *(name += strspn(name, "/"));) {
        char *end = name + strcspn(name, "/"), after = *end;
        bool is_last = !end[strspn(end, "/")];
        *end = '\0';
        explained = !(is_last && creating) &&
                    explain_component(call, target, path, name, is_last, &is_lost, out);
        *end = after;
        name = end;
    }
    free(path);
    return explained;
}

static const char *absence(const struct failure *failure)
{
    static const char *const phrases[] = {"doesn't exist", "not found",     "can't locate",
                                          "not exist",     "external file", "too many links",
                                          "external link", "can't look up", NULL};

    /* HDF5 also calls a name "not found" when it cannot read the group. */
    return failure->is_damage ? NULL : failure_mentions_any(failure, phrases);
}

static bool check_name_found(const struct call *call, struct findings *out)
{
    const char *frame = absence(call->failure);
    struct text owner = {0};

    if (!frame || !call->handle || !(call->at.path || call->attribute || call->source.path))
        return false;
    if (!names_may_look(call))
        return failure_finding(out, CHECK_NAME_NOT_FOUND, "unexplained", call, "%s", frame);
    if (explain_path(call, &call->source, false, out) ||
        explain_path(call, &call->at, is_creating(call), out))
        return true;
    if (!call->attribute || call_is(call, DOES_CREATE) ||
        failure_mentions(call->failure, "traversal"))
        return false;
    handle_join(&owner, call->handle, call->at.path);
    explain_absent(call, &call->at, text_string(&owner), call->attribute, true, false, out);
    text_free(&owner);
    return true;
}

const struct checker name_not_found_checker = {.explain = check_name_found};
