#include "checks/conversion/values.h"

#include "hdf5/guard.h"
#include "runtime/attributes.h"
#include "runtime/session.h"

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
                            (uint64_t)type + peek_type_size(type) * UINT32_MAX);
    struct known_pair *pair = &known_pairs[key % LENGTH(known_pairs)];
    struct guard guard;

    if (pair->key == key && !afresh)
        return &pair->conversion;
    conversion_free(&pair->conversion);
    pair->key = key;
    if (peek_types_may_differ(type, peek_stored(transfer->handle->object)->type)) {
        guard_enter(&guard);
        conversion_plan(&pair->conversion, type, dataset_type(transfer->handle->object),
                        transfer->direction == DIRECTION_WRITE);
        guard_leave(&guard);
    }
    return &pair->conversion;
}

static bool has_losses(const struct losses *losses)
{
    return losses->kinds[LOSS_CLAMPED].count || losses->kinds[LOSS_ROUNDED].count ||
           losses->kinds[LOSS_CUT].count;
}

static void note_losses(struct value_watch *watch, const struct converted *converted,
                        const struct conversion *conversion, const struct losses *losses)
{
    for (enum loss_kind kind = 0; kind < LOSS_KINDS; kind++)
        check_lossy_conversion(converted, kind, &losses->kinds[kind], &watch->scanned[kind]);
    check_compound_members(converted, conversion, &watch->unmatched);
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
    const struct space *memory = transfer->memory_is_file ? &transfer->file : &transfer->memory;
    struct guard guard;
    void *transform = NULL;

    *losses = (struct losses){0};
    if (!conversion->hazard_count || !check_is_on(CHECK_LOSSY_CONVERSION))
        return;
    /* A transform changes the values between the buffer and the conversion. */
    peek_property(transfer->transfer_list, "data_transform", &transform);
    if (transform)
        return;
    if (memory->kind == SELECTION_ALL) {
        fenv_t floats;
        feholdexcept(&floats);
        losses_find(losses, conversion, transfer->buffer, memory->count, NULL);
        fesetenv(&floats);
        return;
    }
    guard_enter(&guard);
    losses_find(losses, conversion, transfer->buffer, memory->count, memory);
    guard_leave(&guard);
}

ASIDE static void examine_transfer(struct value_watch *watch, const struct transfer *transfer)
{
    /* h5py makes a new memory type for each call, so the plan is kept under its twin's id. */
    hid_t twin = peek_predefined_twin(transfer->memory_type);
    struct conversion *conversion =
        conversion_for(transfer, twin >= 0 ? twin : transfer->memory_type, false);
    void *object = transfer->handle->object;
    struct losses losses;
    struct guard guard;

    if (!conversion->hazard_count && !conversion->can_clamp && !conversion->unmatched_count)
        return;

    watch->is_used = true;
    scan(&losses, conversion, transfer);
    if (twin < 0 && (has_losses(&losses) || conversion->unmatched_count)) {
        /* The program may have changed the type behind its id since the plan was made. */
        conversion = conversion_for(transfer, transfer->memory_type, true);
        scan(&losses, conversion, transfer);
    }
    if (losses.kinds[LOSS_ROUNDED].count && !conversion->fill) {
        guard_enter(&guard);
        conversion->fill = dataset_fill_value(object, transfer->memory_type);
        guard_leave(&guard);
        if (conversion->fill)
            scan(&losses, conversion, transfer);
    }
    if (has_losses(&losses) || conversion->unmatched_count) {
        guard_enter(&guard);
        note_losses(watch,
                    &(struct converted){transfer->call, transfer->handle, transfer_object(transfer),
                                        transfer->direction, transfer->memory_type,
                                        dataset_type(object), transfer->file.count,
                                        &transfer->file},
                    conversion, &losses);
        guard_leave(&guard);
    }
    watch->counter.is_read = transfer->direction == DIRECTION_READ;
    count_if_needed(watch, &(struct watched){object, transfer->memory_type, transfer->file.count},
                    conversion->can_clamp, &losses);
}

void values_prepare(struct value_watch *watch, const struct transfer *transfer)
{
    const void *stored = peek_stored(transfer->handle->object)->type;

    if (transfer->file.count && is_wanted() &&
        RARELY(!peek_is_same_number(transfer->memory_type, stored)))
        examine_transfer(watch, transfer);
}

static void with_attribute(struct value_watch *watch, struct call *call,
                           void (*look)(struct value_watch *, const struct converted *))
{
    struct attribute_facts facts;
    struct text subject = {0};
    struct guard guard;

    guard_enter(&guard);
    call_subject(&subject, call);
    if (attribute_look_up(call->at.object, &facts) && facts.space.count)
        look(watch,
             &(struct converted){call, call->handle, text_string(&subject),
                                 call_is(call, DOES_MODIFY) ? DIRECTION_WRITE : DIRECTION_READ,
                                 call->type_id, facts.type, facts.space.count, &facts.space});
    attribute_release(&facts);
    guard_leave(&guard);
    text_free(&subject);
}

/* By convention these hold a marker for missing data, and the data are rounded the same way. */
static bool names_fill_value(void *attribute)
{
    char name[16];

    attribute_name(attribute, name, sizeof name);
    return strcmp(name, "_FillValue") == 0 || strcmp(name, "missing_value") == 0;
}

static void examine_attribute(struct value_watch *watch, const struct converted *converted)
{
    struct conversion conversion;
    struct losses losses = {0};

    watch->is_used = true;
    conversion_plan(&conversion, converted->memory_type, converted->stored_type,
                    converted->direction == DIRECTION_WRITE);
    losses_find(&losses, &conversion, converted->call->data, converted->count, NULL);
    if (losses.kinds[LOSS_ROUNDED].count && names_fill_value(converted->call->at.object))
        losses.kinds[LOSS_ROUNDED].count = 0;
    note_losses(watch, converted, &conversion, &losses);
    watch->counter.is_read = converted->direction == DIRECTION_READ;
    count_if_needed(watch, &(struct watched){converted->call->at.object}, conversion.can_clamp,
                    &losses);
    conversion_free(&conversion);
}

void values_prepare_attribute(struct value_watch *watch, struct call *call)
{
    if (call->handle && call->data && is_wanted() &&
        peek_types_may_differ(call->type_id, peek_attribute_type(call->at.object)))
        with_attribute(watch, call, examine_attribute);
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
        converted.handle = handle_of(watched->object, H5I_DATASET, NULL);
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
    struct guard guard;

    if (watch->counter.they_clamp)
        findings_free(&watch->scanned[LOSS_CLAMPED]);
    if (watch->counter.they_round)
        findings_free(&watch->scanned[LOSS_ROUNDED]);
    guard_enter(&guard);
    clamp_counter_detach(&watch->counter);
    if (reports && call->at.type != H5I_ATTR)
        report_dataset_clamps(watch, call);
    guard_leave(&guard);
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
    hand_over(call, &watch->unmatched);
    free(watch->counter.watched);
}

void values_conclude(struct value_watch *watch, struct call *call)
{
    if (RARELY(watch->is_used))
        conclude(watch, call);
}

void values_forget(void)
{
    clamp_counter_forget();
    for (size_t i = 0; i < LENGTH(known_pairs); i++)
        known_pairs[i].key = 0;
}
