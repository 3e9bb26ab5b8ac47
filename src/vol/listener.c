#include "vol/listener.h"

#include "host/guard.h"
#include "vol/forward.h"

#include <math.h>

/* Stands in for the default transfer list, which cannot be changed. */
static hid_t own_list = H5I_INVALID_HID;

/* HDF5 does not tell the callback which dataset of a _multi call it is converting. It sets a tag
 * while it works on one, unless it reads them all at once. A plain number then still comes with the
 * dataset's type object, though datasets that were just created may share theirs. */
static struct loss *tally_for(struct listener *listener, hid_t from)
{
    if (listener->heard_count == 1)
        return &listener->heard->clamped;
    const void *type = peek_id(from, H5I_DATATYPE);
    haddr_t tag = h5.CX_get_tag ? h5.CX_get_tag() : HADDR_UNDEF;
    struct loss *by_type = NULL;
    for (struct heard *heard = listener->heard; heard < listener->heard + listener->heard_count;
         heard++) {
        if (peek_dataset_address(heard->object) == tag)
            return &heard->clamped;
        if (peek_stored(heard->object)->type == type)
            by_type = by_type ? &listener->unplaced : &heard->clamped;
    }
    return by_type ? by_type : &listener->unplaced;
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
static H5T_conv_ret_t count_clamp(struct listener *listener, const void *value, void *result)
{
    const struct type_pair *pair = &listener->pair;
    long double before = number_read(&pair->source, value),
                after = range_convert(&pair->range, before);
    bool to_integer = !pair->range.digits;
    bool handled = !listener->their_callback && pair->source.is_float && !pair->source.swapped &&
                   to_integer && pair->target.is_native && before == pair->range.highest + 1 &&
                   convert_as_unwatched(pair, value, result);

    /* HDF5 also calls infinity out of range, which a float keeps, and -0.5 for an unsigned. */
    if (before != after && !(to_integer && truncl(before) == after)) {
        /* To widen values in place, HDF5 starts at the end of its buffer. */
        struct loss *tally = tally_for(listener, pair->from);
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
    struct listener *listener = data;
    H5T_conv_ret_t answer =
        listener->their_callback
            ? listener->their_callback(kind, from, to, value, result, listener->their_data)
            : H5T_CONV_UNHANDLED;

    if (answer == H5T_CONV_HANDLED)
        *(kind == H5T_CONV_EXCEPT_PRECISION ? &listener->they_round : &listener->they_clamp) = true;
    if (answer != H5T_CONV_UNHANDLED || kind == H5T_CONV_EXCEPT_PRECISION ||
        kind == H5T_CONV_EXCEPT_NAN || kind == H5T_CONV_EXCEPT_TRUNCATE ||
        !read_pair(&listener->pair, from, to))
        return answer;
    fenv_t floats;
    feholdexcept(&floats);
    answer = count_clamp(listener, value, result);
    fesetenv(&floats);
    return answer;
}

ASIDE static hid_t attach(struct listener *listener, hid_t transfer_list)
{
    bool is_default = is_default_list(transfer_list);
    struct guard guard;

    guard_enter(&guard);
    if (is_default && own_list < 0)
        own_list = h5.Pcreate(*h5.P_CLS_DATASET_XFER_ID_g);
    listener->list = is_default ? own_list : transfer_list;
    /* Ours is there already if this call comes from a filter or a callback of a watched one. */
    listener->is_attached = h5.Pget_type_conv_cb(listener->list, &listener->their_callback,
                                                 &listener->their_data) >= 0 &&
                            listener->their_callback != on_exception &&
                            (listener->their_callback || listener->is_read) &&
                            h5.Pset_type_conv_cb(listener->list, on_exception, listener) >= 0;
    guard_leave(&guard);
    return listener->is_attached ? listener->list : transfer_list;
}

hid_t listener_attach(struct listener *listener, hid_t transfer_list)
{
    return RARELY(listener->heard_count) ? attach(listener, transfer_list) : transfer_list;
}

void listener_detach(const struct listener *listener)
{
    h5.Pset_type_conv_cb(listener->list, listener->their_callback, listener->their_data);
}

bool listener_heard_clamps(const struct listener *listener)
{
    for (size_t i = 0; i < listener->heard_count; i++)
        if (listener->heard[i].clamped.count)
            return true;
    return listener->unplaced.count;
}

void listener_forget(void)
{
    own_list = H5I_INVALID_HID;
}
