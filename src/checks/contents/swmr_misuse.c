/* swmr-misuse: something is created after SWMR writing began, or SWMR cannot start.
 *
 * With a single writer and multiple readers, HDF5 supports only writing to and extending datasets
 * that are already there. It does not refuse a new object, link or attribute, but a reader may then
 * miss it or fail. In a file that is created for SWMR, this counts from the first flush.
 *
 * SWMR also needs the file format of HDF5 1.10, and no attribute or committed datatype may be open
 * as it starts.
 *
 * Wrong:
 *     f = h5py.File("live.h5", "w", libver="latest")
 *     f.swmr_mode = True
 *     f.create_dataset("x", (0,), "f8", maxshape=(None,))
 * Right:
 *     f = h5py.File("live.h5", "w", libver="latest")
 *     f.create_dataset("x", (0,), "f8", maxshape=(None,))
 *     f.swmr_mode = True
 */
#include "runtime/call_findings.h"

/* Kept with an open file. */
struct swmr {
    struct site *began_at;
    bool awaits_flush;
};

extern const struct checker swmr_misuse_checker;

static struct swmr *swmr_of(const struct handle *handle)
{
    return file_state(&swmr_misuse_checker, handle->file);
}

COLD static void report_creation(const struct call *call, struct findings *out)
{
    const char *file = call_file(call);
    uint64_t cause =
        hash_mix(hash_mix(CHECK_SWMR_MISUSE, call->handle->file->entry.key), (uintptr_t)call->site);
    struct text object = {0}, subject = {0};

    call_object(&object, call);
    if (finding_repeats(out, cause)) {
        finding_repeats_on(cause, file, text_string(&object));
    } else {
        call_subject(&subject, call);
        struct finding *finding =
            finding_add(out, CHECK_SWMR_MISUSE, call->attribute ? "late-attribute" : "late-object",
                        "%s creates %s in %s after SWMR writing began", call_name(call).text,
                        text_string(&subject), file);
        finding_note(finding, "HDF5 does not support that: a reader may miss it, or fail");
        note_site(finding, "SWMR writing began at", swmr_of(call->handle)->began_at);
        finding_fix(finding, call->attribute ? FIX_ATTRIBUTE_BEFORE_SWMR : FIX_CREATE_BEFORE_SWMR);
        finding_about(finding, file, text_string(&object));
        finding_about_call(finding, call);
    }
    text_free(&subject);
    text_free(&object);
}

static void after(struct call *call, struct findings *out)
{
    struct handle *handle = call_is(call, OPENS_FILE) ? call->opened : call->handle;

    if (call->failed || !handle)
        return;
    struct swmr *swmr = swmr_of(handle);
    if (swmr->began_at) {
        /* An anonymous object is out of any reader's reach until it is linked. */
        if (call_is(call, DOES_CREATE) && call->handle && (call->at.path || call->attribute))
            report_creation(call, out);
    } else if (call_is(call, OPENS_FILE) && call->number & FILE_FLAG_SWMR_WRITE) {
        swmr->awaits_flush = call_is(call, DOES_CREATE);
        swmr->began_at = swmr->awaits_flush ? NULL : call->site;
    } else if (call->operation == OPERATION_FILE_START_SWMR ||
               (swmr->awaits_flush && call_is(call, DOES_FLUSH))) {
        swmr->began_at = call->site;
    }
}

static bool explain(const struct call *call, struct findings *out)
{
    static const struct {
        const char *phrase, *variant, *cause;
        enum fix fix;
    } causes[] = {
        {"superblock version - should be at least 3", "old-format",
         "the file was created in a format that is too old for SWMR", FIX_CREATE_FOR_SWMR},
        {"superblock version for SWMR", "old-format",
         "the file was created in a format that is too old for SWMR", FIX_CREATE_FOR_SWMR},
        {"version does not support SWMR", "old-bound",
         "the file was opened with a lower format bound that is too old for SWMR",
         FIX_CREATE_FOR_SWMR},
        {"named datatypes and/or attributes opened", "still-open",
         "SWMR writing cannot start while an attribute or a committed datatype is open",
         FIX_CLOSE_BEFORE_SWMR},
        {"already in SWMR writing mode", "started-twice", "SWMR writing has already begun",
         FIX_NONE}};

    if (call->operation != OPERATION_FILE_START_SWMR && !call_is(call, OPENS_FILE))
        return false;
    for (size_t i = 0; i < LENGTH(causes); i++) {
        if (!failure_mentions(call->failure, causes[i].phrase))
            continue;
        struct finding *finding =
            failure_finding(out, CHECK_SWMR_MISUSE, causes[i].variant, call, "%s", causes[i].cause);
        finding_fix(finding, causes[i].fix);
        if (call->handle && swmr_of(call->handle)->began_at)
            note_site(finding, "it began at", swmr_of(call->handle)->began_at);
        else if (call->handle)
            note_site(finding, "the file was opened at", call->handle->file->opened_at);
        return true;
    }
    return false;
}

const struct checker swmr_misuse_checker = {OPENS_FILE | DOES_CREATE | DOES_FLUSH,
                                            .file_state = sizeof(struct swmr), .explain = explain,
                                            .after = after};
