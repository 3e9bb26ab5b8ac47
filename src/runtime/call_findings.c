#include "runtime/call_findings.h"

#include <errno.h>

struct call_name call_name(const struct call *call)
{
    return call_name_at(call_place(call), call_api(call));
}

struct long_words space_shape_at(const struct location *place, const struct space *space)
{
    return space->ndims ? shape_at(place, space->ndims, space->dimensions) : space_shape(space);
}

struct finding *transfer_finding(struct findings *out, enum check check, const char *variant,
                                 const struct transfer *transfer, const char *what)
{
    int before = (int)strcspn(what, "@");
    struct finding *finding = finding_add(
        out, check, variant, "%s %.*s%s in %s%s", call_name(transfer->call).text, before, what,
        transfer_object(transfer), transfer_file(transfer), what + before + 1);

    finding_about(finding, transfer_file(transfer), transfer_object(transfer));
    finding_locate(finding, call_place(transfer->call));
    return finding;
}

uint64_t transfer_cause(const struct transfer *transfer, enum check check)
{
    return hash_mix(hash_mix(check, transfer->dataset->id), (uintptr_t)transfer->call->site);
}

uint64_t file_state_key(const char *state, const struct call *call)
{
    return hash_string(hash_string(0, state),
                       call->handle ? handle_file_path(call->handle) : call_file(call));
}

uint64_t absence_key(const struct call *call, const char *object, const char *attribute)
{
    return hash_string(hash_string(file_state_key("absent", call), object), attribute);
}

static hid_t spoiled[16];

void spoil(struct findings *out, hid_t id)
{
    static size_t next;

    if (!out->first || !out->failure_shown)
        return;
    spoiled[next++ % LENGTH(spoiled)] = id;
    finding_leaves(out->first, hash_mix(hash_string(0, "spoiled"), (uint64_t)id));
}

void spoiled_follow(struct finding *finding, hid_t id)
{
    for (size_t i = 0; id > 0 && i < LENGTH(spoiled); i++)
        if (spoiled[i] == id)
            finding_follows(finding, hash_mix(hash_string(0, "spoiled"), (uint64_t)id));
}

static void note_high_level(struct finding *finding, const struct call *call)
{
    if (call->site && call->site->high_level_api)
        finding_note(finding, "%s made this call",
                     call_name_at(call_place(call), call->site->high_level_api).text);
}

/* What a call failed to create is then missing, unless it failed because that was there. */
static void link_absence(struct finding *finding, const struct call *call)
{
    uint64_t absence = absence_key(call, finding->object, finding->attribute);

    if (call_is(call, DOES_CREATE) && finding->check != CHECK_NAME_EXISTS)
        finding_leaves(finding, absence);
    else if (finding->check == CHECK_NAME_NOT_FOUND ||
             (finding->check == CHECK_FILE_OPEN_FAILED && call->failure &&
              call->failure->system_error == ENOENT))
        finding_follows(finding, absence);
}

struct finding *failure_finding(struct findings *out, enum check check, const char *variant,
                                const struct call *call, const char *format, ...)
{
    struct text subject = {0}, cause = {0}, object = {0};
    const char *file = call_file(call);
    va_list arguments;

    va_start(arguments, format);
    text_vformat(&cause, format, arguments);
    va_end(arguments);
    if (call->at.type != H5I_FILE || call->at.path || call->attribute) {
        call_subject(&subject, call);
        call_object(&object, call);
    }
    struct finding *finding = finding_add(
        out, check, variant, "%s failed on %s%s%s: %s", call_name(call).text, text_string(&subject),
        subject.length ? " in " : "", file ? file : "a file", text_string(&cause));
    finding_about(finding, file, object.length ? object.data : NULL);
    finding_about_call(finding, call);
    if (finding && file)
        link_absence(finding, call);
    note_high_level(finding, call);
    if (!out->failure_shown)
        finding_rate(finding, SEVERITY_NOTE);
    text_free(&object);
    text_free(&cause);
    text_free(&subject);
    return finding;
}

struct finding *public_finding(struct findings *out, enum check check, const char *variant,
                               const struct call *call, const char *format, ...)
{
    struct text cause = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vformat(&cause, format, arguments);
    va_end(arguments);
    struct finding *finding = finding_add(out, check, variant, "%s failed: %s",
                                          call_name(call).text, text_string(&cause));
    finding_locate(finding, call_place(call));
    note_high_level(finding, call);
    if (!out->failure_shown)
        finding_rate(finding, SEVERITY_NOTE);
    text_free(&cause);
    return finding;
}

void note_site(struct finding *finding, const char *before, struct site *site)
{
    struct text place = {0};

    if (!site)
        return;
    site_format(&place, site);
    finding_note(finding, "%s %s", before, text_string(&place));
    text_free(&place);
}

void finding_about_call(struct finding *finding, const struct call *call)
{
    char name[LONGEST_ATTRIBUTE];

    finding_about_attribute(finding, call_attribute_name(call, name));
}
