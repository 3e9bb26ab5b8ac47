#include "checks/conversion/clamp_counter.h"

#include "runtime/forward.h"
#include "runtime/session.h"

#include <math.h>

/* Stands in for the default transfer list, which cannot be changed. */
static hid_t own_list = H5I_INVALID_HID;

/* HDF5 does not tell the callback which dataset of a _multi call it is converting. */
static struct loss *tally_for(struct clamp_counter *counter, hid_t from)
{
    if (counter->watched_count == 1)
        return &counter->watched->clamped;
    struct loss *by_type = NULL;
    for (struct watched *watched = counter->watched;
         watched < counter->watched + counter->watched_count; watched++) {
        int evidence = dataset_is_converting(watched->object, from);
        if (evidence == 2)
            return &watched->clamped;
        if (evidence)
            by_type = by_type ? &counter->unplaced : &watched->clamped;
    }
    return by_type ? by_type : &counter->unplaced;
}

static bool read_pair(struct type_pair *pair, hid_t from, hid_t to)
{

    if (from != pair->from || to != pair->to) {
        *pair = (struct type_pair){from, to};
        pair->readable = number_layout_of(from, &pair->source) && range_of(to, &pair->range);
        if (!number_layout_of(to, &pair->target))
            pair->target.is_native = false;
    }
    return pair->readable;
}

/* HDF5 clamps a float that is one above an integer's limit, such as 2^31, only if the list has a
 * callback. The program's list has none, so it gets what HDF5 makes of the value without one. */
static bool convert_as_unwatched(const struct type_pair *pair, const void *value, void *result)
{
    long double copy;

    memcpy(&copy, value, pair->source.size);
    bool done = h5()->Tconvert(pair->from, pair->to, 1, &copy, NULL, H5P_DEFAULT) >= 0;
    if (done)
        memcpy(result, &copy, pair->target.size);
    return done;
}

/* `value` may be the same memory as `result`. */
static H5T_conv_ret_t count_clamp(struct clamp_counter *counter, const void *value, void *result)
{
    const struct type_pair *pair = &counter->pair;
    long double before = number_read(&pair->source, value),
                after = range_convert(&pair->range, before);
    bool to_integer = !pair->range.digits;
    bool handled = !counter->their_callback && pair->source.is_float && !pair->source.swapped &&
                   to_integer && pair->target.is_native && before == pair->range.highest + 1 &&
                   convert_as_unwatched(pair, value, result);

    /* HDF5 also calls infinity out of range, which a float keeps, and -0.5 for an unsigned. */
    if (before != after && !(to_integer && truncl(before) == after)) {
        /* To widen values in place, HDF5 starts at the end of its buffer. */
        struct loss *tally = tally_for(counter, pair->from);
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
    struct clamp_counter *counter = data;
    H5T_conv_ret_t answer =
        counter->their_callback
            ? counter->their_callback(kind, from, to, value, result, counter->their_data)
            : H5T_CONV_UNHANDLED;

    if (answer == H5T_CONV_HANDLED)
        *(kind == H5T_CONV_EXCEPT_PRECISION ? &counter->they_round : &counter->they_clamp) = true;
    if (answer != H5T_CONV_UNHANDLED || kind == H5T_CONV_EXCEPT_PRECISION ||
        kind == H5T_CONV_EXCEPT_NAN || kind == H5T_CONV_EXCEPT_TRUNCATE || !session_enter())
        return answer;
    guard_floats();
    if (read_pair(&counter->pair, from, to))
        answer = count_clamp(counter, value, result);
    session_leave();
    return answer;
}

hid_t clamp_counter_attach(struct clamp_counter *counter, hid_t transfer_list)
{
    bool is_default = is_default_list(transfer_list);

    if (is_default && own_list < 0)
        own_list = h5()->Pcreate(*binding.P_CLS_DATASET_XFER_ID_g);
    counter->list = is_default ? own_list : transfer_list;
    /* Ours is there already if this call comes from a filter or a callback of a watched one. */
    counter->is_attached = h5()->Pget_type_conv_cb(counter->list, &counter->their_callback,
                                                   &counter->their_data) >= 0 &&
                           counter->their_callback != on_exception &&
                           (counter->their_callback || counter->is_read) &&
                           h5()->Pset_type_conv_cb(counter->list, on_exception, counter) >= 0;
    return counter->is_attached ? counter->list : transfer_list;
}

void clamp_counter_detach(const struct clamp_counter *counter)
{
    h5()->Pset_type_conv_cb(counter->list, counter->their_callback, counter->their_data);
}

bool clamp_counter_saw_clamps(const struct clamp_counter *counter)
{
    for (size_t i = 0; i < counter->watched_count; i++)
        if (counter->watched[i].clamped.count)
            return true;
    return counter->unplaced.count;
}

void clamp_counter_forget(void)
{
    own_list = H5I_INVALID_HID;
}
