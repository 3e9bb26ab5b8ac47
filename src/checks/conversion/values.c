/* Watches the values of a read or write whose two types differ, and of any write if asked to.
 *
 * A write's buffer is scanned beforehand, since HDF5 may be allowed to convert it in place. A read
 * is watched through HDF5's conversion callback, so that nothing is read twice. */
#include "checks/conversion/clamp_counter.h"

#include "checks/conversion/collapse.h"
#include "checks/conversion/compound_member_unmatched.h"
#include "checks/conversion/lossy_conversion.h"
#include "checks/conversion/non_finite_value.h"
#include "runtime/call_names.h"
#include "runtime/session.h"

/* For a call that has something to report or to count. A callback can make another meanwhile. */
static struct value_watch {
    struct value_watch *outer;
    const struct call *call;
    struct findings scanned[LOSS_KINDS], others; /* they stand only if the call succeeds */
    struct clamp_counter counter;
} * innermost;

static struct value_watch *watch_for(const struct call *call)
{
    if (innermost && innermost->call == call)
        return innermost;
    struct value_watch *watch = allocation_noted(calloc(1, sizeof *watch));
    if (watch) {
        watch->outer = innermost;
        watch->call = call;
        innermost = watch;
    }
    return watch;
}

static bool types_may_lose(hid_t memory)
{
    H5T_class_t class = type_class(memory);

    return class != H5T_NO_CLASS && class != H5T_OPAQUE && class != H5T_REFERENCE;
}

/* Planning takes many queries, and programs use the same few pairs of types again and again. */
static struct known_pair {
    uint64_t key;
    struct conversion conversion;
} known_pairs[16];

static bool is_wanted(void)
{
    return (check_is_on(CHECK_LOSSY_CONVERSION) || check_is_on(CHECK_COMPOUND_MEMBER_UNMATCHED)) &&
           !session_is_closing();
}

/* `type` is the transfer's memory type, or one that equals it. */
static struct conversion *conversion_for(const struct transfer *transfer, hid_t type, bool afresh)
{
    uint64_t key = hash_mix(hash_mix(transfer->dataset->incarnation, transfer->direction),
                            (uint64_t)type + type_size(type) * UINT32_MAX);
    struct known_pair *pair = &known_pairs[key % LENGTH(known_pairs)];

    if (pair->key == key && !afresh)
        return &pair->conversion;
    conversion_free(&pair->conversion);
    pair->key = key;
    if (types_may_lose(type) && !dataset_has_type(transfer->handle->object, type))
        conversion_plan(&pair->conversion, type, dataset_type(transfer->handle->object),
                        transfer->direction == DIRECTION_WRITE);
    return &pair->conversion;
}

static bool has_losses(const struct losses *losses)
{
    return losses->kinds[LOSS_CLAMPED].count || losses->kinds[LOSS_ROUNDED].count ||
           losses->kinds[LOSS_CUT].count || losses->kinds[LOSS_UNNAMED].count;
}

static void note_losses(struct value_watch *watch, const struct converted *converted,
                        const struct conversion *conversion, const struct losses *losses)
{
    for (enum loss_kind kind = 0; kind < LOSS_KINDS; kind++)
        check_lossy_conversion(converted, kind, &losses->kinds[kind], &watch->scanned[kind]);
    check_compound_members(converted, conversion, &watch->others);
}

/* A write needs listening to only to learn whether the program's callback deals with its losses. */
static void count_if_needed(struct value_watch *watch, const struct watched *watched,
                            bool may_clamp, const struct losses *losses)
{
    if (!check_is_on(CHECK_LOSSY_CONVERSION) ||
        !(watch->counter.is_read ? may_clamp : has_losses(losses)))
        return;
    struct watched *added =
        array_add(&watch->counter.watched, &watch->counter.watched_count, sizeof *added);
    if (added)
        *added = *watched;
}

static void scan(struct losses *losses, const struct conversion *conversion,
                 const struct transfer *transfer)
{
    struct elements elements = elements_of(transfer);

    *losses = (struct losses){0};
    /* A transform changes the values between the buffer and the conversion. */
    if (conversion->hazard_count && check_is_on(CHECK_LOSSY_CONVERSION) &&
        !list_has_transform(transfer->call->transfer_list))
        losses_find(losses, conversion, &elements);
}

ASIDE static void examine_transfer(const struct transfer *transfer)
{
    /* h5py makes a new memory type for each call, so the plan is kept under its twin's id. */
    hid_t twin = type_predefined_twin(transfer->memory_type);
    struct conversion *conversion =
        conversion_for(transfer, twin >= 0 ? twin : transfer->memory_type, false);
    void *object = transfer->handle->object;
    struct losses losses;

    if (!conversion->hazard_count && !conversion->can_clamp && !conversion->unmatched_count)
        return;
    scan(&losses, conversion, transfer);
    if (twin < 0 && (has_losses(&losses) || conversion->unmatched_count)) {
        /* The program may have changed the type behind its id since the plan was made. */
        conversion = conversion_for(transfer, transfer->memory_type, true);
        scan(&losses, conversion, transfer);
    }
    if (losses.kinds[LOSS_ROUNDED].count && !conversion->fill) {
        conversion->fill = dataset_fill_value(object, transfer->memory_type);
        if (conversion->fill)
            scan(&losses, conversion, transfer);
    }
    if (conversion->hazard_count)
        collapse_follow(transfer, conversion, has_losses(&losses));
    bool has_news = has_losses(&losses) || conversion->unmatched_count;
    struct value_watch *watch =
        has_news || transfer->direction == DIRECTION_READ ? watch_for(transfer->call) : NULL;
    if (!watch)
        return;
    if (has_news) {
        struct converted converted = converted_by(transfer);
        note_losses(watch, &converted, conversion, &losses);
    }
    watch->counter.is_read = transfer->direction == DIRECTION_READ;
    count_if_needed(watch, &(struct watched){object, transfer->memory_type, transfer->file.count},
                    conversion->can_clamp, &losses);
}

static bool wants_non_finite(const struct call *call)
{
    return RARELY(check_is_on(CHECK_NON_FINITE_VALUE)) && call_is(call, DOES_MODIFY) &&
           !session_is_closing();
}

ASIDE static void search_transfer(const struct transfer *transfer)
{
    struct converted converted = converted_by(transfer);
    struct elements elements = elements_of(transfer);

    if (watch_for(transfer->call))
        check_non_finite_value(&converted, &elements, transfer->handle->object, &innermost->others);
}

/* Equal numbers are quick to tell, and any other pair is looked up among the plans. */
static enum verdict before_transfer(struct transfer *transfer, struct findings *out)
{
    (void)out;
    if (!transfer->has_selections || transfer->verdict != VERDICT_FORWARD ||
        !transfer->file.count || !transfer->buffer || transfer->call->has_bad_buffer)
        return VERDICT_FORWARD;
    if (wants_non_finite(transfer->call))
        search_transfer(transfer);
    if (!is_wanted())
        return VERDICT_FORWARD;
    H5T_class_t class = type_class(transfer->memory_type);
    if (RARELY((class != H5T_INTEGER && class != H5T_FLOAT) ||
               !dataset_has_type(transfer->handle->object, transfer->memory_type)))
        examine_transfer(transfer);
    return VERDICT_FORWARD;
}

ASIDE static void with_attribute(struct value_watch *watch, struct call *call,
                                 void (*look)(struct value_watch *, const struct converted *))
{
    struct attribute_facts facts;
    struct text subject = {0};

    call_subject(&subject, call);
    if (attribute_look_up(call->at.object, &facts) && facts.space.count)
        look(watch,
             &(struct converted){call, call->handle, text_string(&subject),
                                 call_is(call, DOES_MODIFY) ? DIRECTION_WRITE : DIRECTION_READ,
                                 call->type_id, facts.type, facts.space.count, &facts.space});
    text_free(&subject);
}

/* By convention these hold a marker for missing data, and the data are rounded the same way. */
static bool names_fill_value(void *attribute)
{
    char name[16];

    attribute_name(attribute, name, sizeof name);
    return strcmp(name, "_FillValue") == 0 || strcmp(name, "missing_value") == 0;
}

static void search_attribute(struct value_watch *watch, const struct converted *converted)
{
    if (!names_fill_value(converted->call->at.object))
        check_non_finite_value(converted,
                               &(struct elements){converted->call->data, converted->count}, NULL,
                               &watch->others);
}

static void examine_attribute(struct value_watch *watch, const struct converted *converted)
{
    struct conversion conversion;
    struct losses losses = {0};

    conversion_plan(&conversion, converted->memory_type, converted->stored_type,
                    converted->direction == DIRECTION_WRITE);
    losses_find(&losses, &conversion, &(struct elements){converted->call->data, converted->count});
    if (!has_losses(&losses))
        collapse_judge_attribute(converted, &conversion, &watch->others);
    if (losses.kinds[LOSS_ROUNDED].count && names_fill_value(converted->call->at.object))
        losses.kinds[LOSS_ROUNDED].count = 0;
    note_losses(watch, converted, &conversion, &losses);
    watch->counter.is_read = converted->direction == DIRECTION_READ;
    count_if_needed(watch, &(struct watched){converted->call->at.object}, conversion.can_clamp,
                    &losses);
    conversion_free(&conversion);
}

static void before(struct call *call, struct findings *out)
{
    (void)out;
    bool has_values =
        call_is(call, ON_ATTRIBUTE) && call->handle && call->data && !call->has_bad_buffer;
    if (has_values && wants_non_finite(call) && watch_for(call))
        with_attribute(innermost, call, search_attribute);
    if (has_values && is_wanted() && types_may_lose(call->type_id) &&
        !attribute_has_type(call->at.object, call->type_id) && watch_for(call))
        with_attribute(innermost, call, examine_attribute);
    if (RARELY(innermost) && innermost->call == call && innermost->counter.watched_count) {
        call->transfer_list = clamp_counter_attach(&innermost->counter, call->transfer_list);
        call->needs_own_context |= innermost->counter.is_attached;
    }
}

static void report_attribute_clamps(struct value_watch *watch, const struct converted *converted)
{
    check_lossy_conversion(converted, LOSS_CLAMPED, &watch->counter.watched->clamped,
                           &watch->scanned[LOSS_CLAMPED]);
}

static void report_dataset_clamps(struct value_watch *watch, struct call *call)
{
    struct findings *out = &watch->scanned[LOSS_CLAMPED];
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
        check_lossy_conversion(&converted, LOSS_CLAMPED, &watched->clamped, out);
        text_separate(&names, " or ");
        text_add(&names, converted.subject);
        in_all += watched->count;
    }
    converted.subject = text_string(&names);
    converted.count = in_all;
    converted.memory_type = H5I_INVALID_HID;
    if (converted.handle)
        check_lossy_conversion(&converted, LOSS_CLAMPED, &watch->counter.unplaced, out);
    text_free(&names);
}

/* Where the program's callback handles values, only those that it left to HDF5 are lost. */
static void detach(struct value_watch *watch, struct call *call)
{
    bool reports = !call->failed && call->handle &&
                   (watch->counter.is_read || watch->counter.they_clamp) &&
                   clamp_counter_saw_clamps(&watch->counter);

    if (watch->counter.they_clamp) {
        findings_free(&watch->scanned[LOSS_CLAMPED]);
        findings_free(&watch->scanned[LOSS_UNNAMED]);
    }
    if (watch->counter.they_round)
        findings_free(&watch->scanned[LOSS_ROUNDED]);
    clamp_counter_detach(&watch->counter);
    if (reports && call->at.type != H5I_ATTR)
        report_dataset_clamps(watch, call);
    if (reports && call->at.type == H5I_ATTR)
        with_attribute(watch, call, report_attribute_clamps);
}

static void hand_over(struct call *call, struct findings *findings)
{
    if (call->failed)
        findings_free(findings);
    else if (findings->first || findings->incomplete)
        findings_move(&call->findings, findings);
}

ASIDE static void conclude(struct value_watch *watch, struct call *call)
{
    if (watch->counter.is_attached)
        detach(watch, call);
    for (enum loss_kind kind = 0; kind < LOSS_KINDS; kind++)
        hand_over(call, &watch->scanned[kind]);
    hand_over(call, &watch->others);
    free(watch->counter.watched);
    innermost = watch->outer;
    free(watch);
}

static void after(struct call *call, struct findings *out)
{
    (void)out;
    if (RARELY(innermost) && innermost->call == call)
        conclude(innermost, call);
}

/* HDF5's ids will be used again. */
static void forget(struct findings *out)
{
    (void)out;
    clamp_counter_forget();
    for (size_t i = 0; i < LENGTH(known_pairs); i++)
        known_pairs[i].key = 0;
}

const struct checker values_checker = {DOES_TRANSFER, .before_transfer = before_transfer,
                                       .before = before, .after = after, .shutdown = forget};
