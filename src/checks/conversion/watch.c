#include "checks/conversion/watch.h"

#include "checks/conversion/lossy_conversion.h"
#include "checks/conversion/object_values.h"
#include "runtime/session.h"

struct value_watch *innermost_watch;

/* Does for the calls that are not made from a callback. */
static struct value_watch outermost;

struct value_watch *watch_for(const struct call *call)
{
    if (innermost_watch && innermost_watch->call == call)
        return innermost_watch;
    struct value_watch *watch =
        innermost_watch ? allocation_noted(malloc(sizeof *watch)) : &outermost;
    if (watch) {
        *watch = (struct value_watch){innermost_watch, call};
        innermost_watch = watch;
    }
    return watch;
}

/* The description lasts until the next. */
static bool describe_attribute(struct converted *converted)
{
    static struct attribute_facts facts;
    static struct text subject;

    text_clear(&subject);
    call_subject(&subject, converted->call);
    if (!attribute_look_up(converted->call->at.object, &facts))
        return false;
    converted->subject = text_string(&subject);
    converted->stored_type = facts.type;
    converted->selection = &facts.space;
    converted->count = facts.space.count;
    return true;
}

struct findings *held_unless_repeated(struct held *held, struct converted *converted, uint64_t what)
{
    const struct call *call = converted->call;
    bool is_attribute = call_is(call, ON_ATTRIBUTE);
    uint64_t subject =
        is_attribute ? attribute_subject_key(call) : hash_string(0, converted->subject);
    uint64_t cause = hash_mix(hash_mix(hash_mix(what, subject), (uintptr_t)call->site),
                              converted->handle->file->file->entry.key + call->operation);
    uint64_t *repeat = finding_only_counts(cause)
                           ? array_add(&held->repeats, &held->repeat_count, sizeof cause)
                           : NULL;

    if (repeat)
        *repeat = cause;
    if (repeat || (is_attribute && !describe_attribute(converted)))
        return NULL;
    held->findings.next_cause = cause;
    return &held->findings;
}

void watch_loss(struct value_watch *watch, struct converted *converted, enum loss_kind kind,
                const struct loss *loss)
{
    struct findings *out = loss->count
                               ? held_unless_repeated(&watch->scanned[kind], converted,
                                                      hash_mix(CHECK_LOSSY_CONVERSION, kind))
                               : NULL;

    if (out)
        check_lossy_conversion(converted, kind, loss, out);
}

static void report_dataset_clamps(struct value_watch *watch, struct call *call)
{
    struct converted converted = {call, .direction = watch->counter.is_read ? DIRECTION_READ
                                                                            : DIRECTION_WRITE};
    struct text names = {0};
    uint64_t in_all = 0;

    for (size_t i = 0; i < watch->counter.watched_count; i++) {
        const struct watched *watched = &watch->counter.watched[i];
        converted.handle = handle_of(watched->object, H5I_DATASET);
        if (!converted.handle)
            continue;
        const char *name = handle_name(converted.handle);
        converted.subject = name ? name : "(unnamed)";
        converted.memory_type = watched->memory_type;
        converted.stored_type = dataset_type(watched->object);
        converted.count = watched->count;
        watch_loss(watch, &converted, LOSS_CLAMPED, &watched->clamped);
        if (!watch->counter.unplaced.count)
            continue;
        text_separate(&names, " or ");
        text_add(&names, converted.subject);
        in_all += watched->count;
    }
    converted.subject = text_string(&names);
    converted.count = in_all;
    converted.memory_type = H5I_INVALID_HID;
    if (converted.handle)
        watch_loss(watch, &converted, LOSS_CLAMPED, &watch->counter.unplaced);
    text_free(&names);
}

static void drop(struct held *held)
{
    findings_free(&held->findings);
    held->repeat_count = 0;
    free(held->repeats);
    held->repeats = NULL;
}

/* Where the program's callback handles values, only those that it left to HDF5 are lost. */
static void detach(struct value_watch *watch, struct call *call)
{
    bool reports = !call->failed && call->handle &&
                   (watch->counter.is_read || watch->counter.they_clamp) &&
                   clamp_counter_saw_clamps(&watch->counter);

    if (watch->counter.they_clamp) {
        drop(&watch->scanned[LOSS_CLAMPED]);
        drop(&watch->scanned[LOSS_UNNAMED]);
    }
    if (watch->counter.they_round)
        drop(&watch->scanned[LOSS_ROUNDED]);
    clamp_counter_detach(&watch->counter);
    if (reports && call->at.type != H5I_ATTR)
        report_dataset_clamps(watch, call);
    if (reports && call->at.type == H5I_ATTR) {
        struct converted converted = converted_in_attribute(call);
        watch_loss(watch, &converted, LOSS_CLAMPED, &watch->counter.watched->clamped);
    }
}

static void hand_over(struct call *call, struct held *held)
{
    if (!held->repeats && !held->findings.first && !held->findings.incomplete)
        return;
    if (!call->failed) {
        for (size_t i = 0; held->repeats && i < held->repeat_count; i++)
            finding_repeats(&(struct findings){0}, held->repeats[i]);
        findings_move(&call->findings, &held->findings);
    }
    drop(held);
}

void watch_conclude(struct call *call)
{
    struct value_watch *watch = innermost_watch;

    if (watch->counter.is_attached)
        detach(watch, call);
    for (enum loss_kind kind = 0; kind < LOSS_KINDS; kind++)
        hand_over(call, &watch->scanned[kind]);
    hand_over(call, &watch->others);
    free(watch->counter.watched);
    innermost_watch = watch->outer;
    if (watch != &outermost)
        free(watch);
}
