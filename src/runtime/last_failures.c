#include "runtime/last_failures.h"

#include "process/python.h"
#include "process/siblings.h"
#include "process/traceback.h"
#include "runtime/listener.h"

enum {
    FOLLOWED = 32 /* a library may probe many times while an exception unwinds */
};

static struct failed_call {
    const struct finding *note; /* NULL once it is void */
    position counters;
    enum standing standing;
    const struct site *site;
    bool in_library;          /* one other than h5py made the call */
    uint64_t place, sequence; /* the last is the finding's number in the process */
    struct text name;
    const struct file *file;
} followed[FOLLOWED], *latest = followed;

static struct {
    /* A bit for the line of each followed call. Another instance that has a failure sets all. */
    _Atomic uint64_t lines;
    bool has_last;
} all;

static uint64_t bit_for(uint64_t hash)
{
    return UINT64_C(1) << hash % 64;
}

static void set_standing(struct failed_call *failed, enum standing standing)
{
    record_count(failed->counters, SEEN_STANDING, failed->standing = standing);
    if (standing == STANDING_VOID)
        failed->note = NULL;
}

/* Libraries find out what a file holds by trying, where a user of h5py or of the C API is told. */
static bool is_probe(const struct call *call)
{
    return call->handle && !call_is(call, DOES_MODIFY | DOES_TRANSFER | DOES_CLOSE | DOES_FLUSH) &&
           !call->failure->is_damage;
}

/* Programs close whatever they may have opened, and ignore the result. */
static bool is_clean_up(const struct call *call)
{
    return call->called &&
           (string_ends(call_api(call), "close") || call->called->function == CALLED_H5Idec_ref);
}

bool last_failures_may_raise(const struct call *call)
{
    return !is_clean_up(call) && !(call->site->through_netcdf && is_probe(call));
}

static const char *name_of(const struct call *call)
{
    return call->attribute ? call->attribute : call->at.path;
}

void last_failures_begin(void)
{
    siblings->members[sibling_index].failed_lines = &all.lines;
    all.lines = sibling_index ? UINT64_MAX : 0;
}

static void alert_siblings(void)
{
    for (unsigned i = 0; i < siblings_count(); i++) {
        _Atomic uint64_t *lines = siblings->members[i].failed_lines;
        if (lines && i != sibling_index)
            *lines = UINT64_MAX;
    }
}

static struct failed_call *followed_for(const struct finding *note)
{
    if (latest->note == note)
        return latest;
    for (struct failed_call *failed = followed; failed < followed + FOLLOWED; failed++)
        if (failed->note == note)
            return latest = failed;
    return NULL;
}

static struct failed_call *oldest(void)
{
    struct failed_call *found = followed;

    for (struct failed_call *other = followed; other < followed + FOLLOWED; other++)
        if (other->sequence < found->sequence)
            found = other;
    return found;
}

ASIDE static struct failed_call *start_following(struct site *site, const struct finding *note,
                                                 position counters)
{
    struct failed_call *slot = followed_for(note);

    if (!site->failure_place)
        site->failure_place = python_failure_place(&site->in_python_library);
    if (!slot && (slot = oldest())->note)
        set_standing(slot, STANDING_VOID);
    *slot = (struct failed_call){note,
                                 counters,
                                 .standing = STANDING_VOID,
                                 .site = site,
                                 .place = site->failure_place,
                                 .in_library = site->through_netcdf || site->in_python_library,
                                 .name = slot->name};
    record_count(counters, SEEN_PLACE, slot->place);
    return latest = slot;
}

void last_failures_add(const struct call *call, const struct finding *note, position counters)
{
    struct failed_call *slot = latest;
    bool repeats = slot->note == note && slot->site == call->site && slot->counters == counters;

    if (listener->judges || (!repeats && is_clean_up(call)))
        return;
    if (!repeats)
        slot = start_following(call->site, note, counters);
    enum standing standing = slot->in_library && is_probe(call) ? STANDING_PASSED : STANDING_LAST;
    text_clear(&slot->name);
    if (name_of(call))
        text_add(&slot->name, name_of(call));
    slot->sequence = siblings->findings;
    slot->file = call->handle ? call->handle->file->file : NULL;
    if (slot->standing != standing)
        set_standing(slot, standing);
    all.lines |= bit_for(slot->site->line);
    all.has_last = true;
    alert_siblings();
}

bool last_failures_may_be_cause(const struct finding *note)
{
    const struct failed_call *failed = followed_for(note);

    return failed && (failed->standing == STANDING_LAST || failed->place);
}

void last_failures_replace(const struct finding *old, const struct finding *note, position counters)
{
    struct failed_call *failed = followed_for(old), *earlier = followed_for(note);

    if (!failed)
        return;
    if (earlier)
        set_standing(earlier, STANDING_VOID);
    record_count(failed->counters, SEEN_STANDING, STANDING_VOID);
    failed->note = note;
    failed->counters = counters;
    record_count(counters, SEEN_SEQUENCE, failed->sequence);
    record_count(counters, SEEN_PLACE, failed->place);
    set_standing(failed, failed->standing);
}

/* Whether the call has made or removed what the failure was about, or a group on its path. */
static bool outdates(const struct call *call, const struct failed_call *failed)
{
    const char *name = name_of(call) ? path_base(name_of(call)) : "";
    size_t length = strlen(name);

    if (!length || !failed->name.length ||
        failed->file != (call->handle ? call->handle->file->file : NULL))
        return false;
    for (const char *at = failed->name.data; (at = strstr(at, name)); at++)
        if ((at == failed->name.data || at[-1] == '/') && (!at[length] || at[length] == '/'))
            return true;
    return false;
}

ASIDE static void follow(const struct call *call, bool is_work, bool changes_name)
{
    uint64_t lines = !is_work && all.lines == UINT64_MAX ? UINT64_MAX : 0;

    if (is_work)
        siblings->worked_after = siblings->findings;
    all.has_last &= !is_work;
    for (struct failed_call *failed = followed; failed < followed + FOLLOWED; failed++) {
        if (!failed->note)
            continue;
        if ((is_work && failed->in_library && failed->site->line == call->site->line) ||
            (changes_name && outdates(call, failed)))
            set_standing(failed, STANDING_VOID);
        else if (is_work && failed->standing == STANDING_LAST)
            set_standing(failed, STANDING_PASSED);
        lines |= failed->note ? bit_for(failed->site->line) : 0;
    }
    all.lines = lines;
}

void last_failures_follow(const struct call *call)
{
    if (!RARELY(atomic_load_explicit(&all.lines, memory_order_relaxed) |
                atomic_load_explicit(&listener->explanations, memory_order_relaxed)))
        return;
    /* Closing, flushing, asking and deleting are how a program cleans up after a failure. */
    bool is_work = call_is(call, DOES_CREATE | DOES_OPEN | DOES_TRANSFER);
    bool changes_name = call_is(call, DOES_CREATE | DOES_UNLINK) || !call->at.object ||
                        call->operation == OPERATION_ATTRIBUTE_DELETE;

    if (is_work)
        listener_withdraw();
    if (all.lines &&
        (changes_name || (is_work && (all.has_last || all.lines & bit_for(call->site->line)))))
        follow(call, is_work, changes_name);
}

const struct finding *last_failures_conclude(void)
{
    const struct failed_call *cause = NULL;

    if (fatal_traceback.count) {
        line_numbers(record_line("traceback"), "places", fatal_traceback.places,
                     fatal_traceback.count);
        record_commit_urgent(0);
    }
    /* The program may have gone on in another HDF5. */
    for (struct failed_call *failed = followed; failed < followed + FOLLOWED; failed++)
        if (failed->note && failed->standing == STANDING_LAST &&
            failed->sequence <= siblings->worked_after)
            set_standing(failed, STANDING_PASSED);
    for (const struct failed_call *failed = followed; failed < followed + FOLLOWED; failed++)
        if (failed->note && (!cause || failed->sequence > cause->sequence) &&
            may_be_cause(failed->standing, failed->place, &fatal_traceback))
            cause = failed;
    return cause && !fatal_is_explained ? cause->note : NULL;
}

void last_failures_disown(void)
{
    for (size_t i = 0; i < FOLLOWED; i++)
        text_free(&followed[i].name);
    memset(followed, 0, sizeof followed);
    all.lines = 0;
    all.has_last = false;
}
