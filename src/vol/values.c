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

static const struct conversion *conversion_for(const struct transfer *transfer, bool afresh)
{
    uint64_t key = hash_mix(hash_mix(transfer->dataset->incarnation, transfer->direction),
                            (uint64_t)transfer->memory_type +
                                peek_type_size(transfer->memory_type) * UINT32_MAX);
    struct known_pair *pair = &known_pairs[key % LENGTH(known_pairs)];
    struct guard guard;

    if (pair->key == key && !afresh)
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

static void note_losses(struct value_watch *watch, const struct converted *converted,
                        const struct conversion *conversion, const struct losses *losses)
{
    for (enum loss_kind kind = 0; kind < LOSS_KINDS; kind++)
        check_lossy_conversion(converted, kind, &losses->kinds[kind], &watch->scanned[kind]);
    check_compound_members(converted, conversion, &watch->unmatched);
}

/* A write needs listening to only to learn whether the program's callback deals with its losses. */
static void listen_if_needed(struct value_watch *watch, const struct heard *heard, bool may_clamp,
                             const struct losses *losses)
{
    if (!check_is_on(CHECK_LOSSY_CONVERSION) || !(watch->is_read ? may_clamp : has_losses(losses)))
        return;
    struct heard *added = array_add(&watch->heard, &watch->heard_count, sizeof *added);
    if (added)
        *added = *heard;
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
        losses_find(losses, conversion, transfer->buffer, memory->count, NULL);
        return;
    }
    guard_enter(&guard);
    losses_find(losses, conversion, transfer->buffer, memory->count, memory);
    guard_leave(&guard);
}

void values_prepare(struct value_watch *watch, const struct transfer *transfer)
{
    const struct conversion *conversion =
        transfer->file.count && is_wanted() ? conversion_for(transfer, false) : NULL;
    void *object = transfer->handle->object;
    struct losses losses;
    struct guard guard;

    if (!conversion ||
        !(conversion->hazard_count || conversion->can_clamp || conversion->unmatched_count))
        return;
    scan(&losses, conversion, transfer);
    if (has_losses(&losses) || conversion->unmatched_count) {
        /* The program may have changed the type behind its id since the plan was made. */
        conversion = conversion_for(transfer, true);
        scan(&losses, conversion, transfer);
        guard_enter(&guard);
        note_losses(watch,
                    &(struct converted){transfer->call, transfer->handle, transfer_object(transfer),
                                        transfer->direction, transfer->memory_type,
                                        dataset_type(object), transfer->file.count,
                                        &transfer->file},
                    conversion, &losses);
        guard_leave(&guard);
    }
    watch->is_read = transfer->direction == DIRECTION_READ;
    listen_if_needed(watch, &(struct heard){object, transfer->memory_type, transfer->file.count},
                     conversion->can_clamp, &losses);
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

static void examine_attribute(struct value_watch *watch, const struct converted *converted)
{
    struct conversion conversion;
    struct losses losses = {0};

    conversion_plan(&conversion, converted->memory_type, converted->stored_type,
                    converted->direction == DIRECTION_WRITE);
    losses_find(&losses, &conversion, converted->call->data, converted->count, NULL);
    note_losses(watch, converted, &conversion, &losses);
    watch->is_read = converted->direction == DIRECTION_READ;
    listen_if_needed(watch, &(struct heard){converted->call->at.object}, conversion.can_clamp,
                     &losses);
    conversion_free(&conversion);
}

void values_prepare_attribute(struct value_watch *watch, struct call *call)
{
    if (call->handle && call->data && is_wanted() &&
        peek_types_may_differ(call->type_id, peek_attribute_type(call->at.object)))
        with_attribute(watch, call, examine_attribute);
}

/* HDF5 does not tell the callback which dataset of a _multi call it is converting. It sets a tag
 * while it works on one, unless it reads them all at once. A plain number then still comes with the
 * dataset's type object, though datasets that were just created may share theirs. */
static struct loss *tally_for(struct value_watch *watch, hid_t from)
{
    if (watch->heard_count == 1)
        return &watch->heard->clamped;
    const void *type = peek_id(from, H5I_DATATYPE);
    haddr_t tag = h5.CX_get_tag ? h5.CX_get_tag() : HADDR_UNDEF;
    struct loss *by_type = NULL;
    for (struct heard *heard = watch->heard; heard < watch->heard + watch->heard_count; heard++) {
        if (peek_dataset_address(heard->object) == tag)
            return &heard->clamped;
        if (peek_stored(heard->object)->type == type)
            by_type = by_type ? &watch->unplaced : &heard->clamped;
    }
    return by_type ? by_type : &watch->unplaced;
}

static bool read_pair(struct type_pair *pair, hid_t from, hid_t to)
{
    struct guard guard;

    if (from != pair->from || to != pair->to) {
        *pair = (struct type_pair){from, to};
        guard_enter(&guard);
        pair->readable = number_layout_of(from, &pair->source) && range_of(to, &pair->range);
        if (!number_layout_of(to, &pair->target))
            pair->target.is_native = false;
        guard_leave(&guard);
    }
    return pair->readable;
}

/* HDF5 clamps a float that is one above an integer's limit, such as 2^31, only if the list has a
 * callback. The program's list has none, so it gets what HDF5 makes of the value without one. */
static bool convert_as_unwatched(const struct type_pair *pair, const void *value, void *result)
{
    long double copy;
    struct guard guard;

    memcpy(&copy, value, pair->source.size);
    guard_enter(&guard);
    bool done = h5.Tconvert(pair->from, pair->to, 1, &copy, NULL, H5P_DEFAULT) >= 0;
    guard_leave(&guard);
    if (done)
        memcpy(result, &copy, pair->target.size);
    return done;
}

/* `value` may be the same memory as `result`. */
static H5T_conv_ret_t count_clamp(struct value_watch *watch, const void *value, void *result)
{
    const struct type_pair *pair = &watch->pair;
    long double before = number_read(&pair->source, value),
                after = range_convert(&pair->range, before);
    bool to_integer = !pair->range.digits;
    bool handled = !watch->their_callback && pair->source.is_float && !pair->source.swapped &&
                   to_integer && pair->target.is_native && before == pair->range.highest + 1 &&
                   convert_as_unwatched(pair, value, result);

    /* HDF5 also calls infinity out of range, which a float keeps, and -0.5 for an unsigned. */
    if (before != after && !(to_integer && truncl(before) == after)) {
        /* To widen values in place, HDF5 starts at the end of its buffer. */
        struct loss *tally = tally_for(watch, pair->from);
        if (!tally->count++)
            *tally = (struct loss){1, .before = before,
                                   .after = handled ? number_read(&pair->target, result) : after,
                                   .is_example = pair->target.size > pair->source.size};
    }
    return handled ? H5T_CONV_HANDLED : H5T_CONV_UNHANDLED;
}

static H5T_conv_ret_t on_exception(H5T_conv_except_t kind, hid_t from, hid_t to, void *value,
                                   void *result, void *data)
{
    struct value_watch *watch = data;
    H5T_conv_ret_t answer = watch->their_callback ? watch->their_callback(kind, from, to, value,
                                                                          result, watch->their_data)
                                                  : H5T_CONV_UNHANDLED;

    if (answer == H5T_CONV_HANDLED)
        *(kind == H5T_CONV_EXCEPT_PRECISION ? &watch->they_round : &watch->they_clamp) = true;
    if (answer != H5T_CONV_UNHANDLED || kind == H5T_CONV_EXCEPT_PRECISION ||
        kind == H5T_CONV_EXCEPT_NAN || kind == H5T_CONV_EXCEPT_TRUNCATE ||
        !read_pair(&watch->pair, from, to))
        return answer;
    return count_clamp(watch, value, result);
}

hid_t values_attach(struct value_watch *watch, hid_t transfer_list)
{
    bool is_default = transfer_list == *h5.P_LST_DATASET_XFER_ID_g || transfer_list == H5P_DEFAULT;
    struct guard guard;

    if (!watch->heard_count)
        return transfer_list;
    guard_enter(&guard);
    if (is_default && own_list < 0)
        own_list = h5.Pcreate(*h5.P_CLS_DATASET_XFER_ID_g);
    watch->list = is_default ? own_list : transfer_list;
    /* Ours is there already if this call comes from a filter or a callback of a watched one. */
    watch->is_attached =
        h5.Pget_type_conv_cb(watch->list, &watch->their_callback, &watch->their_data) >= 0 &&
        watch->their_callback != on_exception && (watch->their_callback || watch->is_read) &&
        h5.Pset_type_conv_cb(watch->list, on_exception, watch) >= 0;
    guard_leave(&guard);
    return watch->is_attached ? watch->list : transfer_list;
}

static void report_attribute_clamps(struct value_watch *watch, const struct converted *converted)
{
    check_lossy_conversion(converted, LOSS_CLAMPED, &watch->heard->clamped,
                           &watch->scanned[LOSS_CLAMPED]);
}

static void report_dataset_clamps(struct value_watch *watch, struct call *call)
{
    struct findings *out = &watch->scanned[LOSS_CLAMPED];
    struct converted converted = {call,
                                  .direction = watch->is_read ? DIRECTION_READ : DIRECTION_WRITE};
    struct text names = {0};
    uint64_t in_all = 0;

    for (struct heard *heard = watch->heard; heard < watch->heard + watch->heard_count; heard++) {
        converted.handle = handle_of(heard->object, H5I_DATASET, NULL);
        if (!converted.handle)
            continue;
        const char *name = handle_name(converted.handle);
        converted.subject = name ? name : "(unnamed)";
        converted.memory_type = heard->memory_type;
        converted.stored_type = dataset_type(heard->object);
        converted.count = heard->count;
        check_lossy_conversion(&converted, LOSS_CLAMPED, &heard->clamped, out);
        text_separate(&names, " or ");
        text_add(&names, converted.subject);
        in_all += heard->count;
    }
    converted.subject = text_string(&names);
    converted.count = in_all;
    converted.memory_type = H5I_INVALID_HID;
    if (converted.handle)
        check_lossy_conversion(&converted, LOSS_CLAMPED, &watch->unplaced, out);
    text_free(&names);
}

static bool heard_clamps(const struct value_watch *watch)
{
    for (size_t i = 0; i < watch->heard_count; i++)
        if (watch->heard[i].clamped.count)
            return true;
    return watch->unplaced.count;
}

/* Where the program's callback handles values, only those that it left to HDF5 are lost. */
static void detach(struct value_watch *watch, struct call *call)
{
    bool reports = !call->failed && call->handle && (watch->is_read || watch->they_clamp) &&
                   heard_clamps(watch);
    struct guard guard;

    if (watch->they_clamp)
        findings_free(&watch->scanned[LOSS_CLAMPED]);
    if (watch->they_round)
        findings_free(&watch->scanned[LOSS_ROUNDED]);
    guard_enter(&guard);
    h5.Pset_type_conv_cb(watch->list, watch->their_callback, watch->their_data);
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

void values_conclude(struct value_watch *watch, struct call *call)
{

    if (watch->is_attached)
        detach(watch, call);
    for (enum loss_kind kind = 0; kind < LOSS_KINDS; kind++)
        hand_over(call, &watch->scanned[kind]);
    hand_over(call, &watch->unmatched);
    free(watch->heard);
}

void values_forget(void)
{
    own_list = H5I_INVALID_HID;
    for (size_t i = 0; i < LENGTH(known_pairs); i++)
        known_pairs[i].key = 0;
}
