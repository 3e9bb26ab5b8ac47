#include "checks/ids/tracking.h"

#include "checks/ids/kinds.h"
#include "hdf5/guard.h"
#include "process/python.h"
#include "runtime/call_names.h"
#include "runtime/session.h"

#include <pthread.h>

enum role {
    ROLE_NONE,
    ROLE_MAKES,
    ROLE_COMMITS,
    ROLE_CLOSES,
    ROLE_COUNTS /* returns the id's new number of references */
};

enum {
    ASYNC_WORDS = 3, /* the caller's file, function and line come first */
    FAILURES_KEPT = 16
};

static struct {
    uint8_t role, word; /* the latter holds the id */
    unsigned kinds;     /* that it returns; 0 until it has failed */
} roles[FUNCTION_COUNT];

/* What the connector saw, for the wrapper above it. Other threads may run in between. */
static _Thread_local struct {
    void *opened;
    struct site *failed_at;
    struct handle *handle; /* of that, if `releases` has not changed */
    uint64_t releases;
    char attribute[LONGEST_ATTRIBUTE];
    struct failed_maker {
        struct site *site;
        unsigned kinds;
    } failed[FAILURES_KEPT]; /* the latest first */
} own;
static uint64_t releases;

/* The latest close of an object whose id is not known. */
static struct id_story nameless;
static pthread_t nameless_thread;

static struct {
    const struct file *file;
    struct site *site;
} last_closed;

extern const struct checker id_tracking_checker;

/* 0 if the call that made it was not seen. */
static hid_t *id_of(const struct handle *handle)
{
    return object_state(&id_tracking_checker, handle);
}

static enum role role_of(enum function function)
{
    const char *name = functions[function].name;

    /* The connector sees the close that counts. */
    if (function == CALLED_H5Dclose || function == CALLED_H5Aclose || function == CALLED_H5Gclose)
        return ROLE_NONE;
    if (function == CALLED_H5Iinc_ref || function == CALLED_H5Idec_ref)
        return ROLE_COUNTS;
    if (functions[function].returns_id)
        return function == CALLED_H5Pget_driver ? ROLE_NONE : ROLE_MAKES;
    if (string_starts(name, "H5Tcommit") && function != CALLED_H5Tcommitted)
        return ROLE_COMMITS;
    if (function != CALLED_H5close && (string_ends(name, "close") || strstr(name, "close_")) &&
        (!string_starts(name, "H5P") || string_starts(name, "H5Pclose")))
        return ROLE_CLOSES;
    return ROLE_NONE;
}

static unsigned wants(enum function function)
{
    roles[function].role = role_of(function);
    roles[function].word = string_ends(functions[function].name, "_async") ? ASYNC_WORDS : 0;
    if (roles[function].role == ROLE_COMMITS)
        roles[function].word += function == CALLED_H5Tcommit_anon ? 1 : 2;
    return roles[function].role ? AFTER_CALL : 0;
}

ASIDE static void note_failed_maker(struct site *site, unsigned kinds)
{
    size_t i = 0;

    while (i < FAILURES_KEPT - 1 && own.failed[i].kinds != kinds)
        i++;
    memmove(own.failed + 1, own.failed, i * sizeof *own.failed);
    own.failed[0] = (struct failed_maker){site, kinds};
}

ASIDE static void note_failed_public(struct public_call *call)
{
    const char *name = functions[call->function].name;
    struct site *site = own.failed_at;
    unsigned *kinds = &roles[call->function].kinds;

    own.failed_at = NULL;
    *kinds = *kinds ? *kinds : kinds_returned(name);
    note_failed_maker(site && !string_compare(site->api, name) ? site : public_site(call), *kinds);
}

struct site *latest_failed_maker(unsigned kinds)
{
    for (size_t i = 0; i < FAILURES_KEPT; i++)
        if (!kinds || own.failed[i].kinds & kinds)
            return own.failed[i].site;
    return NULL;
}

const struct file *latest_closed_file(struct site **closed)
{
    *closed = last_closed.site;
    return last_closed.file;
}

/* Ties the id to the object that this very call opened. Returns the call's site if there is one. */
static struct site *tie(const struct public_call *call, hid_t id)
{
    if (!kind_is_in(id_kind(id), LOCATION_KINDS) || !own.opened)
        return NULL;
    struct handle *handle = own.releases == releases ? own.handle : handle_find(own.opened);
    own.opened = NULL;
    if (!handle || !handle->opened_at || handle->type != id_kind(id) ||
        string_compare(handle->opened_at->api, functions[call->function].name) != 0)
        return NULL;
    *id_of(handle) = id;
    return handle->opened_at;
}

static void set_references(struct id_story *story, uint32_t count)
{
    story->references = count;
    story->most_references = (uint32_t)larger(story->most_references, count);
}

static void note_made(struct public_call *call, hid_t id)
{
    struct site *site = tie(call, id);
    struct id_story *story = site ? NULL : history_find_current(id);
    bool is_named = site && id_kind(id) == H5I_ATTR;

    /* A query has told of it already, or a file's id was handed out again. */
    if (story && !story->closer) {
        set_references(story, story->references + (id_kind(id) == H5I_FILE));
        return;
    }
    /* h5py makes several ids for each operation, and Python's stacks are costly. */
    if (!site && id > 0 && (!python_is_present() || history_is_growing(id_kind(id))))
        site = public_site(call);
    story = history_begin(id, site);
    if (story && is_named)
        text_add(&story->attribute, own.attribute);
}

static void name_story(struct id_story *story, const struct file *file, const char *name)
{
    story->file = file;
    text_clear(&story->name);
    if (name)
        text_add(&story->name, name);
}

ASIDE static struct id_story *adopt(const struct public_call *call, hid_t id)
{
    struct id_story *story = history_begin(id, NULL);

    if (story && nameless.file && id_kind(nameless.id) == id_kind(id) &&
        pthread_equal(nameless_thread, pthread_self()) &&
        !string_compare(nameless.closed->api, functions[call->function].name)) {
        story->made = nameless.made;
        name_story(story, nameless.file, nameless.name.length ? nameless.name.data : NULL);
        nameless.file = NULL;
    }
    return story;
}

static void note_references(struct public_call *call, hid_t id, bool is_close)
{
    struct id_story *story = history_find_current(id);

    if (!story && !(story = adopt(call, id)))
        return;
    /* The connector has seen this close. */
    if (story->closer && story->file)
        return;
    set_references(story,
                   is_close ? story->references - (story->references > 0) : (uint32_t)call->result);
    if (!story->references)
        history_end(story, CLOSER_CALL, python_is_present() ? NULL : public_site(call));
}

static void after_public(struct public_call *call)
{
    enum role role = roles[call->function].role;

    if (!role || session_is_shutting_down())
        return;
    if (role == ROLE_MAKES) {
        if (call->result < 0)
            note_failed_public(call);
        else
            note_made(call, call->result);
    } else if ((int)call->result >= 0) {
        hid_t id = (hid_t)call->words[roles[call->function].word];
        if (role == ROLE_COMMITS)
            tie(call, id);
        else
            note_references(call, id, role == ROLE_CLOSES);
    }
}

static void issued(hid_t id, H5I_type_t type, struct site *site)
{
    (void)type;
    history_prune();
    history_begin(id, site);
}

/* The object's name can only be read before it is closed, and the close may yet fail. */
static void before(struct call *call, struct findings *out)
{
    const struct handle *handle = call->handle;

    (void)out;
    if (!is_intercepting || !handle || !call_is(call, DOES_CLOSE))
        return;
    struct id_story *story = history_find(*id_of(handle));
    const char *name = handle->type == H5I_FILE ? NULL : object_name(call->at.object, handle->type);
    if (!story) {
        story = &nameless;
        nameless.id = (hid_t)handle->type << 56;
        nameless.made = handle->opened_at;
        nameless.closed = call->site;
        nameless_thread = pthread_self();
    }
    name_story(story, handle->file->file, name ? name : handle->label);
}

static void note_closed(const struct call *call)
{
    struct id_story *story = history_find(*id_of(call->handle));

    if (story && !story->closer)
        history_end(story, CLOSER_CALL, call->site);
    if (call->handle->type == H5I_FILE) {
        last_closed.file = call->handle->file->file;
        last_closed.site = call->site;
    }
}

static void after(struct call *call, struct findings *out)
{
    (void)out;
    if (!is_intercepting)
        return;
    if (call->opened) {
        own.opened = call->opened->object;
        own.handle = call->opened;
        own.releases = releases - handle_is_spare(call->opened);
        if (call_is(call, ON_ATTRIBUTE))
            memccpy(own.attribute, call->attribute ? call->attribute : "", 0,
                    LONGEST_ATTRIBUTE - 1);
    } else if (call->failed) {
        own.failed_at = call->site;
        /* The call that loads h5san has no wrapper. */
        if (call_is(call, OPENS_FILE))
            note_failed_maker(call->site, KIND(FILE));
    } else if (call->handle && call_is(call, DOES_CLOSE) && !session_is_closing()) {
        note_closed(call);
        history_prune();
    }
}

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    (void)transfer, (void)out;
    history_prune();
}

static void release(void *state)
{
    (void)state;
    releases++;
}

static herr_t tie_unseen(hid_t id, void *unused)
{
    struct handle *handle = history_find_current(id) ? NULL : handle_find(h5()->VLobject(id));

    (void)unused;
    if (handle && history_begin(id, handle->opened_at))
        *id_of(handle) = id;
    return 0;
}

static void at_shutdown(struct findings *out)
{
    static const H5I_type_t in_files[] = {H5I_FILE, H5I_GROUP, H5I_DATASET, H5I_ATTR};
    struct site *site;
    enum closer closer = shutdown_cause(&site);

    (void)out;
    for (size_t i = 0; is_intercepting && handles_first() && i < LENGTH(in_files); i++)
        h5()->Iiterate(in_files[i], tie_unseen, NULL);
    history_shut_down(closer, site);
}

const struct checker id_tracking_checker = {DOES_CREATE | DOES_OPEN | DOES_CLOSE,
                                            .object_state = sizeof(hid_t),
                                            .before = before,
                                            .after_transfer = after_transfer,
                                            .after = after,
                                            .wants = wants,
                                            .after_public = after_public,
                                            .issued = issued,
                                            .release = release,
                                            .shutdown = at_shutdown};
