/* Watches the values of a read or write whose two types differ, and of any write if asked to.
 *
 * A write's buffer is scanned beforehand, since HDF5 may be allowed to convert it in place. A read
 * is watched through HDF5's conversion callback, so that nothing is read twice. */
#include "checks/conversion/watch.h"

#include "checks/conversion/collapse.h"
#include "checks/conversion/compound_member_unmatched.h"
#include "checks/conversion/lossy_conversion.h"
#include "checks/conversion/non_finite_value.h"
#include "checks/conversion/object_values.h"
#include "runtime/session.h"

static bool is_wanted(void)
{
    return (check_is_on(CHECK_LOSSY_CONVERSION) || check_is_on(CHECK_COMPOUND_MEMBER_UNMATCHED)) &&
           !session_is_closing();
}

static bool wants_non_finite(const struct call *call)
{
    return RARELY(check_is_on(CHECK_NON_FINITE_VALUE)) && call_is(call, DOES_MODIFY) &&
           !session_is_closing();
}

/* `losses` may be NULL. */
ASIDE static void note_news(struct converted *converted, const struct conversion *conversion,
                            const struct losses *losses)
{
    struct value_watch *watch = watch_for(converted->call);

    for (enum loss_kind kind = 0; watch && losses && kind < LOSS_KINDS; kind++)
        watch_loss(watch, converted, kind, &losses->kinds[kind]);
    struct findings *out = watch && conversion->unmatched_count
                               ? held_unless_repeated(&watch->others, converted, conversion->key)
                               : NULL;
    if (out)
        check_compound_members(converted, conversion, out);
}

/* A write needs listening to only to learn whether the program's callback deals with its losses. */
ASIDE static void count_clamps(const struct call *call, const struct watched *watched)
{
    bool is_read = !call_is(call, DOES_MODIFY);

    if (!check_is_on(CHECK_LOSSY_CONVERSION) || (!is_read && is_default_list(call->transfer_list)))
        return;
    struct value_watch *watch = watch_for(call);
    struct watched *added =
        watch ? array_add(&watch->counter.watched, &watch->counter.watched_count, sizeof *added)
              : NULL;
    if (added) {
        *added = *watched;
        watch->counter.is_read = is_read;
    }
}

static bool scan_transfer(struct losses *losses, const struct conversion *conversion,
                          const struct transfer *transfer)
{
    struct elements elements = elements_of(transfer);

    elements.fill = fill_if_known(transfer->handle, conversion);
    /* A transform changes the values between the buffer and the conversion. */
    if (!check_is_on(CHECK_LOSSY_CONVERSION) || list_has_transform(transfer->call->transfer_list) ||
        !losses_find(losses, conversion, &elements))
        return false;
    return !losses->kinds[LOSS_ROUNDED].count ||
           !(elements.fill = fill_fetch(transfer->handle, conversion, transfer->memory_type)) ||
           is_all_zeros(elements.fill, conversion->source_size) ||
           losses_find(losses, conversion, &elements);
}

ASIDE static void examine_transfer(const struct transfer *transfer)
{
    bool is_read = transfer->direction == DIRECTION_READ, has_losses = false;
    const struct conversion *conversion =
        plan_for(transfer->handle, transfer->memory_type, is_read ? PURPOSE_READ : PURPOSE_WRITE);
    struct losses losses;

    if (!conversion)
        return;
    if (conversion->hazard_count) {
        has_losses = scan_transfer(&losses, conversion, transfer);
        collapse_follow(transfer, conversion, has_losses);
    }
    if (has_losses || conversion->unmatched_count) {
        struct converted converted = converted_by(transfer);
        note_news(&converted, conversion, has_losses ? &losses : NULL);
    }
    if (is_read ? conversion->can_clamp : has_losses)
        count_clamps(transfer->call,
                     &(struct watched){transfer->handle->object, transfer->memory_type,
                                       transfer->file.count});
}

static void note_non_finite(struct converted converted, const struct loss *found)
{
    struct value_watch *watch = watch_for(converted.call);
    struct findings *out =
        watch ? held_unless_repeated(&watch->others, &converted, CHECK_NON_FINITE_VALUE) : NULL;

    if (out)
        check_non_finite_value(&converted, found, out);
}

ASIDE static void search_transfer(const struct transfer *transfer)
{
    const struct conversion *floats =
        plan_for(transfer->handle, transfer->memory_type, PURPOSE_FLOATS);
    struct elements elements = elements_of(transfer);
    struct loss found;

    if (!floats)
        return;
    elements.fill = fill_if_known(transfer->handle, floats);
    if (non_finite_find(&found, floats, &elements) &&
        (!(elements.fill = fill_fetch(transfer->handle, floats, transfer->memory_type)) ||
         non_finite_find(&found, floats, &elements)))
        note_non_finite(converted_by(transfer), &found);
}

/* Equal numbers are quick to tell, and any other pair is looked up among the plans. */
static enum verdict before_transfer(struct transfer *transfer, struct findings *out)
{
    (void)out;
    if (transfer->verdict != VERDICT_FORWARD || !transfer->file.count || !transfer->buffer ||
        transfer->call->has_bad_buffer)
        return VERDICT_FORWARD;
    if (wants_non_finite(transfer->call))
        search_transfer(transfer);
    if (!is_wanted())
        return VERDICT_FORWARD;
    H5T_class_t class = type_class(transfer->memory_type);
    if (RARELY((class != H5T_INTEGER && class != H5T_FLOAT) ||
               !handle_has_type(transfer->handle, transfer->memory_type)))
        examine_transfer(transfer);
    return VERDICT_FORWARD;
}

static struct elements elements_in_attribute(const struct call *call)
{
    return (struct elements){call->data, attribute_elements(call->handle)};
}

ASIDE static void search_attribute(const struct call *call)
{
    const struct conversion *floats = plan_for(call->handle, call->type_id, PURPOSE_FLOATS);
    struct loss found;

    if (!floats)
        return;
    struct elements elements = elements_in_attribute(call);
    if (non_finite_find(&found, floats, &elements) && !attribute_marks_missing(call))
        note_non_finite(converted_in_attribute(call), &found);
}

/* An attribute is written whole, so one write decides. */
ASIDE static void judge_spreads(const struct call *call, const struct conversion *conversion,
                                const struct elements *elements)
{
    struct converted converted = converted_in_attribute(call);
    struct spreads spreads;

    if (!spreads_start(&spreads, conversion))
        return;
    spreads_add(&spreads, conversion, elements);
    for (size_t i = 0; i < spreads.count; i++) {
        const struct spread *spread = &spreads.items[i];
        struct value_watch *watch = spread_has_collapsed(spread) ? watch_for(call) : NULL;
        struct findings *out =
            watch ? held_unless_repeated(
                        &watch->others, &converted,
                        hash_string(spread->stored == 0, conversion->hazards[i].member))
                  : NULL;
        if (out)
            check_collapse(&converted, spread, out);
    }
    free(spreads.items);
}

static void examine_attribute(const struct call *call, const struct conversion *conversion)
{
    struct elements elements = elements_in_attribute(call);
    struct losses losses;

    if (!elements.count)
        return;
    bool has_losses = conversion->hazard_count && losses_find(&losses, conversion, &elements);
    if (!has_losses && spreads_may_collapse(conversion, &elements))
        judge_spreads(call, conversion, &elements);
    /* The data are rounded in the same way as their marker. */
    if (has_losses && losses.kinds[LOSS_ROUNDED].count && attribute_marks_missing(call))
        losses.kinds[LOSS_ROUNDED].count = 0;
    if (has_losses || conversion->unmatched_count) {
        struct converted converted = converted_in_attribute(call);
        note_news(&converted, conversion, has_losses ? &losses : NULL);
    }
    if (call_is(call, DOES_MODIFY) ? has_losses : conversion->can_clamp)
        count_clamps(call, &(struct watched){call->at.object});
}

/* Most attributes are used once, and then a comparison is cheaper than a plan. */
static bool needs_look(const struct call *call)
{
    struct values_state *state = values_state(call->handle);

    return state->values || (state->uses++ > 1 && !call->handle->own_type) ||
           !handle_has_type(call->handle, call->type_id);
}

STRAIGHT ASIDE static void before_attribute(const struct call *call)
{
    enum purpose purpose = call_is(call, DOES_MODIFY) ? PURPOSE_WRITE : PURPOSE_READ;

    if (call->operation == OPERATION_ATTRIBUTE_RENAME)
        attribute_names_doubt();
    if (!call_is(call, DOES_TRANSFER) || !call->handle || !call->data || call->has_bad_buffer)
        return;
    if (wants_non_finite(call))
        search_attribute(call);
    const struct conversion *conversion =
        is_wanted() && needs_look(call) ? plan_for(call->handle, call->type_id, purpose) : NULL;
    if (conversion)
        examine_attribute(call, conversion);
}

static bool is_plain_again(const struct call *call)
{
    return call_is(call, DOES_TRANSFER) && call->handle &&
           call->handle->own_type == call->type_id && !wants_non_finite(call);
}

static bool is_watched(const struct call *call)
{
    return RARELY(innermost_watch) && innermost_watch->call == call;
}

static void before(struct call *call, struct findings *out)
{
    (void)out;
    if (call_is(call, ON_ATTRIBUTE) && !is_plain_again(call))
        before_attribute(call);
    if (is_watched(call) && innermost_watch->counter.watched_count)
        clamp_counter_attach(&innermost_watch->counter, call);
}

static void after(struct call *call, struct findings *out)
{
    (void)out;
    if (is_watched(call))
        watch_conclude(call);
}

static void forget(struct findings *out)
{
    (void)out;
    clamp_counter_forget();
}

const struct checker values_checker = {DOES_TRANSFER | ON_ATTRIBUTE,
                                       TRANSFER_SELECTS,
                                       .object_state = sizeof(struct values_state),
                                       .before_transfer = before_transfer,
                                       .before = before,
                                       .after = after,
                                       .release = object_values_release,
                                       .shutdown = forget};
