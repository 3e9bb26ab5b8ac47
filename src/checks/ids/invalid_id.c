/* invalid-id: a call fails because an id is closed, of the wrong kind, or was never valid.
 *
 * h5san says what the id was, where it was made, and what closed it: its own close, its file's,
 * H5close or MPI_Finalize. It remembers about the last 1,000 closed ids of each kind. A call that
 * is passed the failed result of an earlier one is a note under that failure. A failure that the
 * program has silenced, as h5py does, is a note too.
 *
 * Wrong:
 *     H5Dclose(x);
 *     H5Dwrite(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
 * Right:
 *     H5Dwrite(x, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
 *     H5Dclose(x);
 */
#include "runtime/call_findings.h"

#include "checks/ids/kinds.h"
#include "checks/ids/tracking.h"
#include "hdf5/guard.h"
#include "runtime/excused_leaks.h"
#include "runtime/session.h"

#include <unistd.h>

/* One id that a failed call was passed. */
struct suspect {
    const struct call *call;
    const char *parameter;
    hid_t id;
    unsigned taken; /* the kinds that would do */
};

enum {
    LAST_SPACE_CONSTANT = 2 /* H5S_ALL, H5S_BLOCK and H5S_PLIST */
};

static bool speaks_at(const struct suspect *suspect, enum dialect dialect)
{
    return speaks(language_of(call_place(suspect->call)), dialect);
}

static bool is_close(const struct suspect *suspect)
{
    const char *api = call_api(suspect->call);

    return (strstr(api, "close") && !strstr(api, "et_")) || !strcmp(api, "H5Idec_ref");
}

/* "<API> failed: <parameter> is <what>". */
static struct finding *report(struct findings *out, const struct suspect *suspect,
                              const char *variant, const char *what)
{
    const char *subject = speaks_at(suspect, IN_HIGH_LEVEL) ? "its id" : suspect->parameter;

    return suspect->call->called ? public_finding(out, CHECK_INVALID_ID, variant, suspect->call,
                                                  "%s is %s", subject, what)
                                 : failure_finding(out, CHECK_INVALID_ID, variant, suspect->call,
                                                   "%s is %s", subject, what);
}

/* Adds "<before> by <function> at <file:line>". */
static void note_call(struct finding *finding, const char *before, struct site *site)
{
    struct text words = {0};

    if (!site || !site_location(site))
        return;
    text_add(&words, before);
    if (site->api && !speaks(language_of(site_location(site)), IN_HIGH_LEVEL))
        text_format(&words, " by %s", call_name_at(site_location(site), site->api).text);
    text_add(&words, " at");
    note_site(finding, text_string(&words), site);
    text_free(&words);
}

static void note_origin(struct finding *finding, const struct id_story *story)
{
    if (!story)
        return;
    note_call(finding, "it was made", story->made);
    if (story->earlier_shutdown) {
        note_call(finding, "or it is an older id of the same number, closed with all of HDF5",
                  story->earlier_shutdown);
        leaks_drop_held();
    }
}

static void describe(struct text *out, H5I_type_t kind, const struct id_story *story)
{
    struct kind_words words = kind_words(kind);

    if (!story || !story->file)
        text_format(out, "%s %s", words.article, words.noun);
    else if (kind == H5I_FILE)
        text_format(out, "the file %s", story->file->name);
    else if (story->attribute.length)
        text_format(out, "the attribute %s%s%s in %s", story->attribute.data,
                    story->name.length ? " of " : "", text_string(&story->name), story->file->name);
    else if (story->name.length && kind != H5I_ATTR)
        text_format(out, "the %s %s in %s", words.noun, story->name.data, story->file->name);
    else
        text_format(out, "%s %s in %s", words.article, words.noun, story->file->name);
}

static bool went_with_file(const struct id_story *story)
{
    return id_kind(story->id) != H5I_FILE && story->file && story->closed && story->closed->api &&
           string_starts(story->closed->api, "H5Fclose");
}

static const struct ending {
    const char *variant, *words, *note;
    enum fix fix;
} used = {"closed", "was closed", NULL, FIX_CLOSE_AFTER_USE},
  twice = {"closed-twice", "was already closed", NULL, FIX_CLOSE_ONCE},
  with_file = {"closed-with-file", "was closed with its file",
               "the file's close degree is H5F_CLOSE_STRONG, which closes all that is open in it",
               FIX_CLOSE_FILE_LAST},
  shutdowns[] = {
      [CLOSER_H5CLOSE] = {"closed-by-h5close", "H5close closed",
                          "H5close closes every id in the process", FIX_SHUT_DOWN_LAST},
      [CLOSER_MPI_FINALIZE] = {"closed-by-mpi-finalize", "MPI_Finalize closed",
                               "MPI_Finalize shuts HDF5 down, which closes every id in the process",
                               FIX_FINALIZE_LAST},
      [CLOSER_EXIT] = {"closed-at-exit", "HDF5's exit handler closed", NULL,
                       FIX_CLOSE_BEFORE_EXIT}};

static void report_closed(struct findings *out, const struct suspect *suspect,
                          const struct id_story *story)
{
    const struct ending *ending = story->closer > CLOSER_CALL ? &shutdowns[story->closer]
                                  : went_with_file(story)     ? &with_file
                                  : is_close(suspect)         ? &twice
                                                              : &used;
    struct text what = {0};

    describe(&what, id_kind(suspect->id), story);
    text_format(&what, "%s %s", story->file ? ", which" : " that", ending->words);
    struct finding *finding = report(out, suspect, ending->variant, text_string(&what));
    if (story->file)
        finding_about(finding, story->file->name, story->name.length ? story->name.data : NULL);
    if (story->file && story->attribute.length)
        finding_about_attribute(finding, story->attribute.data);
    note_origin(finding, story);
    if (story->closer == CLOSER_MPI_FINALIZE)
        note_site(finding, "it was closed by MPI_Finalize at", story->closed);
    else if (story->closer != CLOSER_EXIT)
        note_call(finding, "it was closed", story->closed);
    if (!story->closer)
        finding_note(finding, "h5san did not see the close, as happens with a call through a "
                              "function's address");
    if (story->most_references > 1 && story->closer == CLOSER_CALL && ending != &with_file)
        finding_note(finding, "it had %" PRIu32 " references, and that close took the last",
                     story->most_references);
    if (ending->note)
        finding_note(finding, "%s", ending->note);
    finding_fix(finding, ending->fix);
    /* One early close is one problem, however many calls fail for it. */
    if (story->closed)
        finding_shares(
            finding, hash_mix(hash_string((uint64_t)getpid(), "closed"), (uintptr_t)story->closed));
    if (story->closer > CLOSER_CALL) {
        leaks_drop_held();
        leaks_excuse(story->made);
    }
    text_free(&what);
}

static void report_failed_result(struct findings *out, const struct suspect *suspect,
                                 struct site *maker)
{
    struct finding *finding =
        report(out, suspect, "failed-result", "-1, the result of a call that failed");

    note_call(finding, "it was likely returned", maker);
    finding_rate(finding, SEVERITY_NOTE);
    finding_fix(finding, FIX_TEST_RESULT);
    finding_shares(finding, maker->failure_leaves);
}

/* h5py sets the ids of a file's objects to 0 as it closes the file. */
static void report_closed_in_python(struct findings *out, const struct suspect *suspect)
{
    struct site *closed;
    const struct file *file = latest_closed_file(&closed);
    struct finding *finding = report(out, suspect, "closed-in-python",
                                     "0, which h5py gives an object once it or its file is closed");

    if (file) {
        finding_note(finding, "its file is likely the one closed last, %s", file->name);
        note_site(finding, "that was closed at", closed);
        finding_about(finding, file->name, NULL);
    }
    finding_fix(finding, FIX_CLOSE_FILE_LAST);
}

static void report_never_valid(struct findings *out, const struct suspect *suspect)
{
    struct text what = {0};

    if (suspect->id == H5I_INVALID_HID)
        text_add(&what, "-1 (H5I_INVALID_HID), which is no id");
    else if (!suspect->id)
        text_add(&what, "0, which HDF5 never returns as an id");
    else
        text_add(&what, "a number that HDF5 never returned as an id");
    struct finding *finding = report(out, suspect, "never-valid", text_string(&what));
    if (suspect->id != H5I_INVALID_HID && suspect->id)
        finding_note(finding, "its value is %" PRId64 "%s", (int64_t)suspect->id,
                     suspect->id == (int32_t)suspect->id
                         ? "; an id has 64 bits, and loses its kind in a 32-bit integer"
                         : "");
    if (!suspect->id && suspect->taken == KIND(DATATYPE) && speaks_at(suspect, IN_FORTRAN))
        finding_note(finding,
                     "constants such as H5T_NATIVE_INTEGER are 0 until h5open_f is called");
    finding_fix(finding, FIX_SET_ID_FIRST);
    text_free(&what);
}

static void report_forgotten(struct findings *out, const struct suspect *suspect)
{
    struct text what = {0};

    describe(&what, id_kind(suspect->id), NULL);
    text_add(&what, "'s id that is not open");
    struct finding *finding = report(out, suspect, "not-open", text_string(&what));
    finding_note(finding, "it was closed long ago or out of h5san's sight, or was never an id");
    finding_fix(finding, is_close(suspect) ? FIX_CLOSE_ONCE : FIX_CLOSE_AFTER_USE);
    text_free(&what);
}

/* Whether HDF5 complains of an id, and not of something that it looked at first. */
static bool blames_an_id(const struct suspect *suspect)
{
    static const char *const phrases[] = {
        "not a",        "identifier",   " ID", "invalid location", "invalid object",
        "invalid type", "invalid data", "_id", "property list",    NULL};

    return failure_mentions_any(suspect->call->failure, phrases);
}

static bool check_invalid(struct findings *out, const struct suspect *suspect)
{
    const struct id_story *story = history_find(suspect->id);
    struct site *maker =
        suspect->id == H5I_INVALID_HID ? latest_failed_maker(suspect->taken) : NULL;
    H5I_type_t kind = id_kind(suspect->id);

    if (suspect->id >= 0 &&
        suspect->id <= (suspect->taken == KIND(DATASPACE)) * LAST_SPACE_CONSTANT &&
        takes_zero(call_api(suspect->call), suspect->taken))
        return false;
    if ((kind > 0 && h5()->Iget_type(suspect->id) == kind) || (!story && !blames_an_id(suspect)))
        return false;
    if (story)
        report_closed(out, suspect, story);
    else if (maker)
        report_failed_result(out, suspect, maker);
    else if (!suspect->id && speaks_at(suspect, IN_H5PY))
        report_closed_in_python(out, suspect);
    else if (kind > 0 && kind < H5I_NTYPES && !((uint64_t)suspect->id << 8 >> 48))
        report_forgotten(out, suspect);
    else
        report_never_valid(out, suspect);
    return true;
}

static bool check_kind(struct findings *out, const struct suspect *suspect)
{
    H5I_type_t kind = id_kind(suspect->id);
    const struct id_story *story = history_find_current(suspect->id);
    struct text what = {0};

    if (kind <= 0 || !suspect->taken || kind_is_in(kind, suspect->taken) || !blames_an_id(suspect))
        return false;
    struct handle *handle = kind_is_in(kind, KIND(FILE) | KIND(GROUP) | KIND(DATASET))
                                ? handle_find(h5()->VLobject(suspect->id))
                                : NULL;
    struct id_story named = {.file = handle ? handle->file->file : NULL};
    if (handle)
        text_add(&named.name, handle_name(handle));
    describe(&what, kind, &named);
    text_format(&what, ", but %s is needed", kinds_phrase(suspect->taken));
    struct finding *finding = report(out, suspect, "wrong-kind", text_string(&what));
    struct site *made = handle ? handle->opened_at : story ? story->made : NULL;
    if (story)
        note_origin(finding, story);
    else
        note_call(finding, "it was made", made);
    if (is_close(suspect))
        finding_fix(finding, FIX_USE_OWN_CLOSE, kind_words(kind).closer);
    else
        finding_fix(finding, FIX_PASS_RIGHT_KIND, kinds_phrase(suspect->taken));
    if (is_close(suspect) && out->failure_shown)
        leaks_excuse(made);
    text_free(&named.name);
    text_free(&what);
    return true;
}

static bool check_id(struct findings *out, const struct suspect *suspect)
{
    return is_intercepting && check_is_on(CHECK_INVALID_ID) &&
           (check_invalid(out, suspect) || check_kind(out, suspect));
}

static bool explain_public(const struct call *call, struct findings *out)
{
    const char *function = functions[call->called->function].name;
    struct argument argument;

    for (size_t i = 0; public_argument(call->called, i, &argument); i++)
        if (argument.kind == ARGUMENT_ID &&
            check_id(out, &(struct suspect){call, argument.name, argument.value,
                                            kinds_taken(function, argument.name)}))
            return true;
    return false;
}

/* HDF5 leaves these ids for the connector to look at. */
static bool explain(const struct call *call, struct findings *out)
{
    const struct transfer *transfer = call->transfer;
    bool has_spaces = transfer && !transfer->chunk;
    bool is_new = call->operation == OPERATION_DATASET_CREATE ||
                  call->operation == OPERATION_ATTRIBUTE_CREATE;
    bool has_type = is_new || call->operation == OPERATION_TYPE_COMMIT ||
                    (call_is(call, ON_ATTRIBUTE) && call_is(call, DOES_TRANSFER));
    const struct {
        bool is_passed;
        struct suspect suspect;
    } ids[] = {
        {has_type, {call, "type_id", call->type_id, KIND(DATATYPE)}},
        {is_new, {call, "space_id", call->space_id, KIND(DATASPACE)}},
        {has_spaces, {call, "mem_type_id", call->type_id, KIND(DATATYPE)}},
        {has_spaces, {call, "mem_space_id", has_spaces ? transfer->memory_id : 0, KIND(DATASPACE)}},
        {has_spaces, {call, "file_space_id", has_spaces ? transfer->file_id : 0, KIND(DATASPACE)}},
        {true, {call, "the creation list", call->creation, LIST_KINDS}},
        {true, {call, "the access list", call->access, LIST_KINDS}},
        {true, {call, "lcpl_id", call->link_creation, LIST_KINDS}}};

    for (size_t i = 0; i < LENGTH(ids); i++)
        if (ids[i].is_passed && check_id(out, &ids[i].suspect))
            return true;
    return false;
}

const struct checker invalid_id_checker = {.explain = explain,
                                           .explain_public = explain_public,
                                           .finish = leaks_release,
                                           .forked = leaks_drop_held};
