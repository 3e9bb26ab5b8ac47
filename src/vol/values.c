#include "vol/values.h"

#include "host/guard.h"
#include "state/attributes.h"
#include "vol/session.h"

#include <math.h>

/* Planning takes many queries, and programs use the same few pairs of types again and again. */
static struct known_pair {
    uint64_t key;
    struct conversion conversion;
} known_pairs[16];

/* Stands in for the default transfer list, which cannot be changed. */
static hid_t own_list = H5I_INVALID_HID;

static bool is_wanted(void)
{
    return (check_is_on(CHECK_LOSSY_CONVERSION) || check_is_on(CHECK_COMPOUND_MEMBER_UNMATCHED)) &&
           !session_is_closing();
}

static const struct conversion *conversion_for(const struct transfer *transfer)
{
    uint64_t key = hash_mix(transfer->dataset->incarnation + transfer->direction,
                            (uint64_t)transfer->memory_type +
                                peek_type_size(transfer->memory_type) * UINT32_MAX);
    struct known_pair *pair = &known_pairs[key % LENGTH(known_pairs)];
    struct guard guard;

    if (pair->key == key)
        return &pair->conversion;
    conversion_free(&pair->conversion);
    pair->key = key;
    if (peek_types_may_differ(transfer->memory_type, peek_stored(transfer->handle->object)->type)) {
        guard_enter(&guard);
        conversion_plan(&pair->conversion, transfer->memory_type,
                        dataset_type(transfer->handle->object),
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

static struct converted describe_transfer(const struct transfer *transfer)
{
    return (struct converted){
        transfer->call,      transfer->handle,      transfer_object(transfer),
        transfer->direction, transfer->memory_type, dataset_type(transfer->handle->object),
        &transfer->file};
}

void values_prepare(struct value_watch *watch, const struct transfer *transfer)
{
    const struct conversion *conversion =
        transfer->file.count && is_wanted() ? conversion_for(transfer) : NULL;
    const struct space *memory = transfer->memory_is_file ? &transfer->file : &transfer->memory;
    struct guard guard;
    void *transform = NULL;

    if (!conversion ||
        !(conversion->hazard_count || conversion->can_clamp || conversion->unmatched_count))
        return;
    struct losses losses = {0};
    struct converted converted = describe_transfer(transfer);
    /* A transform changes the values between the buffer and the conversion. */
    peek_property(transfer->transfer_list, "data_transform", &transform);
    bool scans = conversion->hazard_count && !transform,
         is_scattered = memory->kind != SELECTION_ALL;
    if (scans && !is_scattered)
        losses_find(&losses, conversion, transfer->buffer, memory->count, NULL);
    if ((scans && is_scattered) || has_losses(&losses) || conversion->unmatched_count) {
        guard_enter(&guard);
        if (scans && is_scattered)
            losses_find(&losses, conversion, transfer->buffer, memory->count, memory);
        check_lossy_conversion(&converted, &losses, &watch->pending);
        check_compound_members(&converted, conversion, &watch->pending);
        guard_leave(&guard);
    }
    watch->may_clamp_read |= transfer->direction == DIRECTION_READ && conversion->can_clamp;
    watch->clamps_write |= losses.kinds[LOSS_CLAMPED].count > 0;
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
                                 call->type_id, facts.type, &facts.space});
    attribute_release(&facts);
    guard_leave(&guard);
    text_free(&subject);
}

static void examine_attribute(struct value_watch *watch, const struct converted *converted)
{
    struct conversion conversion;
    struct losses losses = {0};

    conversion_plan(&conversion, converted->memory_type, converted->stored_type,
                    converted->direction == DIRECTION_WRITE);
    losses_find(&losses, &conversion, converted->call->data, converted->selection->count, NULL);
    check_lossy_conversion(converted, &losses, &watch->pending);
    check_compound_members(converted, &conversion, &watch->pending);
    watch->may_clamp_read = converted->direction == DIRECTION_READ && conversion.can_clamp;
    conversion_free(&conversion);
}

void values_prepare_attribute(struct value_watch *watch, struct call *call)
{
    if (call->handle && call->data && is_wanted() &&
        peek_types_may_differ(call->type_id, peek_attribute_type(call->at.object)))
        with_attribute(watch, call, examine_attribute);
}

/* HDF5 calls infinity out of range for a narrower float, but keeps it. */
static void count_clamp(struct value_watch *watch, hid_t from, hid_t to, const void *value)
{
    static struct {
        hid_t from, to;
        struct number_type number;
        struct range range;
        bool readable;
    } last;
    struct guard guard;

    if (from != last.from || to != last.to || !watch->clamped.count) {
        guard_enter(&guard);
        last.readable =
            number_type_of(last.from = from, &last.number) && range_of(last.to = to, &last.range);
        guard_leave(&guard);
    }
    long double before = last.readable ? number_read(&last.number, value) : 0,
                after = range_convert(&last.range, before);
    bool only_drops_fraction = !last.range.digits && truncl(before) == after;
    if (last.readable && before != after && !only_drops_fraction && !watch->clamped.count++)
        watch->clamped = (struct loss){1, .before = before, .after = after};
}

static H5T_conv_ret_t on_exception(H5T_conv_except_t kind, hid_t from, hid_t to, void *value,
                                   void *result, void *data)
{
    struct value_watch *watch = data;
    H5T_conv_ret_t answer = watch->their_callback ? watch->their_callback(kind, from, to, value,
                                                                          result, watch->their_data)
                                                  : H5T_CONV_UNHANDLED;

    if (kind == H5T_CONV_EXCEPT_PRECISION || kind == H5T_CONV_EXCEPT_TRUNCATE ||
        kind == H5T_CONV_EXCEPT_NAN)
        return answer;
    watch->they_handled |= answer == H5T_CONV_HANDLED;
    if (answer == H5T_CONV_UNHANDLED)
        count_clamp(watch, from, to, value);
    return answer;
}

hid_t values_attach(struct value_watch *watch, hid_t transfer_list)
{
    bool is_default = transfer_list == *h5.P_LST_DATASET_XFER_ID_g || transfer_list == H5P_DEFAULT;
    struct guard guard;

    if (!watch->may_clamp_read && !watch->clamps_write)
        return transfer_list;
    guard_enter(&guard);
    if (is_default && own_list < 0)
        own_list = h5.Pcreate(*h5.P_CLS_DATASET_XFER_ID_g);
    watch->list = is_default ? own_list : transfer_list;
    /* A write needs listening to only to learn whether the program's callback deals with it. */
    watch->is_attached =
        h5.Pget_type_conv_cb(watch->list, &watch->their_callback, &watch->their_data) >= 0 &&
        (watch->their_callback || watch->may_clamp_read) &&
        h5.Pset_type_conv_cb(watch->list, on_exception, watch) >= 0;
    guard_leave(&guard);
    return watch->is_attached ? watch->list : transfer_list;
}

static void report_clamps(struct value_watch *watch, const struct converted *converted)
{
    check_lossy_conversion(converted, &(struct losses){.kinds[LOSS_CLAMPED] = watch->clamped},
                           &watch->pending);
}

static void detach(struct value_watch *watch, struct call *call, const struct transfer *transfer)
{
    bool clamped_read =
        !call->failed && watch->clamped.count && !call_is(call, DOES_MODIFY) && call->handle;
    struct guard guard;

    guard_enter(&guard);
    h5.Pset_type_conv_cb(watch->list, watch->their_callback, watch->their_data);
    if (clamped_read && transfer) {
        struct converted converted = describe_transfer(transfer);
        report_clamps(watch, &converted);
    }
    guard_leave(&guard);
    if (clamped_read && call->at.type == H5I_ATTR)
        with_attribute(watch, call, report_clamps);
}

void values_conclude(struct value_watch *watch, struct call *call, const struct transfer *transfer)
{
    if (watch->is_attached)
        detach(watch, call, transfer);
    if (call->failed || (watch->they_handled && !watch->clamped.count))
        findings_free(&watch->pending);
    findings_move(&call->findings, &watch->pending);
}

void values_forget(void)
{
    own_list = H5I_INVALID_HID;
    for (size_t i = 0; i < LENGTH(known_pairs); i++)
        known_pairs[i].key = 0;
}
