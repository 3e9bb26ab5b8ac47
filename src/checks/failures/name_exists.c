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
#include "runtime/call_findings.h"

#include "runtime/look_around.h"

/* The lines that made the most recent objects. */
static struct creation {
    uint64_t key;
    struct site *site;
} creations[4096];

static uint64_t creation_key(const struct call *call)
{
    static struct text path;

    text_clear(&path);
    handle_join(&path, call->handle, call->at.path);
    if (call->attribute)
        text_append(&path, call->attribute, strlen(call->attribute) + 1);
    return hash_quickly(call->handle->file->file->entry.key + path.length, text_string(&path),
                        path.length);
}

static void note_creation(struct call *call, struct findings *out)
{
    (void)out;
    if (call->failed || !call->handle || !(call->at.path || call->attribute))
        return;
    uint64_t key = creation_key(call);
    creations[key % LENGTH(creations)] = (struct creation){key, call->site};
}

static struct site *origin_of_creation(const struct call *call)
{
    uint64_t key = creation_key(call);

    return creations[key % LENGTH(creations)].key == key ? creations[key % LENGTH(creations)].site
                                                         : NULL;
}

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

static bool check_name_exists(const struct call *call, struct findings *out)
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
        name_describe(&what, &call->at, call_place(call));
    struct finding *finding =
        call->operation == OPERATION_ATTRIBUTE_RENAME
            ? failure_finding(out, CHECK_NAME_EXISTS, "attribute-exists", call,
                              "there already is an attribute %s", call->text)
            : failure_finding(out, CHECK_NAME_EXISTS, "object-exists", call,
                              "it already exists%s%s", what.length ? ", as " : "",
                              text_string(&what));
    if (strstr(text_string(&what), ", shape "))
        note_dimension_order(finding, call_place(call));
    if (call_is(call, DOES_CREATE))
        note_site(finding, "this run created it at", origin_of_creation(call));
    finding_fix(finding, on_attribute ? FIX_DELETE_ATTRIBUTE : FIX_DELETE_LINK);
    text_free(&what);
    return true;
}

const struct checker name_exists_checker = {DOES_CREATE, .explain = check_name_exists,
                                            .after = note_creation};
