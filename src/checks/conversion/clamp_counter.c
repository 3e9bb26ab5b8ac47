#include "checks/conversion/clamp_counter.h"

#include "runtime/forward.h"
#include "runtime/session.h"

#include <math.h>

/* HDF5 makes new ids for the items of each array, which are not worth remembering. */
enum {
    MOST_IDS = 4096
};

/* Two types that the callback has been given. */
struct type_pair {
    struct entry entry; /* under their fingerprints */
    struct number_type source, target;
    struct range range;
    struct sieve sieve;
    bool readable;
    bool has_edge; /* what HDF5 makes of a float that is one above an integer's limit is known */
    long double edge;
};

struct pair_of_ids {
    struct entry entry;
    struct type_pair *pair;
};

static struct entry *pairs, *pairs_by_id;

/* Stands in for the default transfer list, which cannot be changed. It keeps our callback. */
static hid_t own_list = H5I_INVALID_HID;
static struct clamp_counter *on_own_list;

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

static struct type_pair *pair_of_types(hid_t from, hid_t to)
{
    uint64_t source = type_fingerprint(from), target = type_fingerprint(to);
    struct type_pair *pair =
        source && target
            ? allocation_noted(table_get(&pairs, hash_mix(source, target), sizeof *pair))
            : NULL;

    if (pair && !pair->source.size) {
        pair->readable = number_layout_of(from, &pair->source) && range_of(to, &pair->range);
        if (!number_layout_of(to, &pair->target))
            pair->target.is_native = false;
        if (pair->readable)
            sieve_make(&pair->sieve, &pair->source, &pair->range);
        else
            pair->source.size = 1;
    }
    return pair;
}

/* The members of a compound can take turns with every value. */
static struct type_pair *pair_of(struct clamp_counter *counter, hid_t from, hid_t to)
{
    if (from == counter->from && to == counter->to)
        return counter->pair;
    if (table_count(pairs_by_id) >= MOST_IDS)
        table_free(&pairs_by_id, NULL);
    struct pair_of_ids *known =
        counter->from
            ? table_get(&pairs_by_id, hash_mix((uint64_t)from, (uint64_t)to), sizeof *known)
            : NULL;
    counter->pair = known && known->pair ? known->pair : pair_of_types(from, to);
    if (known)
        known->pair = counter->pair;
    counter->from = from;
    counter->to = to;
    counter->sieved = counter->pair && counter->pair->sieve.has_lanes ? from : 0;
    return counter->pair;
}

/* HDF5 clamps a float that is one above an integer's limit, such as 2^31, only if the list has a
 * callback. The program's list has none, so it gets what HDF5 makes of the value without one. */
static bool convert_as_unwatched(const struct clamp_counter *counter, const void *value,
                                 void *result)
{
    struct type_pair *pair = counter->pair;

    if (!pair->has_edge) {
        memcpy(&pair->edge, value, pair->source.size);
        pair->has_edge =
            h5()->Tconvert(counter->from, counter->to, 1, &pair->edge, NULL, H5P_DEFAULT) >= 0;
    }
    if (pair->has_edge)
        memcpy(result, &pair->edge, pair->target.size);
    return pair->has_edge;
}

/* `value` may be the same memory as `result`. */
static H5T_conv_ret_t count_clamp(struct clamp_counter *counter, const void *value, void *result)
{
    const struct type_pair *pair = counter->pair;

    guard_floats();
    long double before = number_read(&pair->source, value),
                after = range_convert(&pair->range, before);
    bool to_integer = !pair->range.digits;
    bool handled = !counter->theirs.function && pair->source.is_float && !pair->source.swapped &&
                   to_integer && pair->target.is_native && before == pair->range.highest + 1 &&
                   convert_as_unwatched(counter, value, result);

    /* HDF5 also calls infinity out of range, which a float keeps, and -0.5 for an unsigned. */
    if (before != after && !(to_integer && truncl(before) == after)) {
        /* To widen values in place, HDF5 starts at the end of its buffer. */
        struct loss *tally = tally_for(counter, counter->from);
        if (!tally->count++)
            *tally = (struct loss){1, .before = before,
                                   .after = handled ? number_read(&pair->target, result) : after,
                                   .is_example = pair->target.size > pair->source.size};
        counter->only_tally = counter->watched_count == 1 ? tally : NULL;
    }
    return handled ? H5T_CONV_HANDLED : H5T_CONV_UNHANDLED;
}

/* True if the value's bits settle the matter. That takes neither the lock nor arithmetic. */
static inline bool count_by_bits(struct clamp_counter *counter, const void *value)
{
    const struct type_pair *pair = counter->pair;
    const struct window *clamped = pair->sieve.clamped;
    uint64_t bits = lane_read(value, pair->source.size, pair->source.swapped);

    if (!window_holds(&clamped[0], bits) && !window_holds(&clamped[1], bits))
        return true;
    if (!counter->only_tally || (bits == clamped->first && pair->source.is_float))
        return false;
    counter->only_tally->count++;
    return true;
}

ASIDE static H5T_conv_ret_t examine(struct clamp_counter *counter, hid_t from, hid_t to,
                                    const void *value, void *result)
{
    H5T_conv_ret_t answer = H5T_CONV_UNHANDLED;

    if (!session_enter())
        return answer;
    const struct type_pair *pair = pair_of(counter, from, to);
    if (pair && pair->readable && !(counter->sieved && count_by_bits(counter, value)))
        answer = count_clamp(counter, value, result);
    session_leave();
    return answer;
}

static inline bool may_be_clamp(H5T_conv_except_t kind)
{
    return kind != H5T_CONV_EXCEPT_TRUNCATE && kind != H5T_CONV_EXCEPT_PRECISION &&
           kind != H5T_CONV_EXCEPT_NAN;
}

ASIDE static H5T_conv_ret_t on_clamp(H5T_conv_except_t kind, hid_t from, hid_t to, void *value,
                                     void *result, void *data)
{
    struct clamp_counter *counter = data ? data : on_own_list;

    if (!counter || !may_be_clamp(kind) ||
        (from == counter->sieved && to == counter->to && count_by_bits(counter, value)))
        return H5T_CONV_UNHANDLED;
    return examine(counter, from, to, value, result);
}

/* HDF5 calls this for every fraction that it drops. */
static H5T_conv_ret_t on_exception(H5T_conv_except_t kind, hid_t from, hid_t to, void *value,
                                   void *result, void *data)
{
    return kind == H5T_CONV_EXCEPT_TRUNCATE ? H5T_CONV_UNHANDLED
                                            : on_clamp(kind, from, to, value, result, data);
}

static H5T_conv_ret_t after_their_callback(H5T_conv_except_t kind, hid_t from, hid_t to,
                                           void *value, void *result, void *data)
{
    struct clamp_counter *counter = data;
    H5T_conv_ret_t answer =
        counter->theirs.function(kind, from, to, value, result, counter->theirs.data);

    if (answer == H5T_CONV_HANDLED)
        *(kind == H5T_CONV_EXCEPT_PRECISION ? &counter->they_round : &counter->they_clamp) = true;
    return answer == H5T_CONV_UNHANDLED ? on_exception(kind, from, to, value, result, data)
                                        : answer;
}

static bool attach_to_own_list(struct clamp_counter *counter)
{
    if (own_list < 0) {
        own_list = h5()->Pcreate(*binding.P_CLS_DATASET_XFER_ID_g);
        list_set_callback(own_list, &(struct conversion_callback){on_exception});
    }
    if (own_list < 0 || on_own_list)
        return false;
    counter->list = own_list;
    on_own_list = counter;
    return true;
}

static bool attach_to_list(struct clamp_counter *counter, hid_t list)
{
    struct conversion_callback *theirs = &counter->theirs;

    counter->list = list;
    return list_callback(list, theirs) && theirs->function != on_exception &&
           theirs->function != after_their_callback && (theirs->function || counter->is_read) &&
           list_set_callback(list,
                             &(struct conversion_callback){
                                 theirs->function ? after_their_callback : on_exception, counter});
}

/* Ours is there already if this call comes from a filter or a callback of a watched one. */
void clamp_counter_attach(struct clamp_counter *counter, struct call *call)
{
    bool is_default = is_default_list(call->transfer_list);

    counter->is_attached =
        is_default ? attach_to_own_list(counter) : attach_to_list(counter, call->transfer_list);
    /* With any list but the default, HDF5 looks up a dozen properties by name. A connector above
     * may go on to make other transfers in this context. */
    if (!counter->is_attached ||
        (is_default && call->site && !call->site->stacked && context_take_callback(own_list)))
        return;
    call->transfer_list = counter->list;
    call->needs_own_context = true;
}

void clamp_counter_detach(const struct clamp_counter *counter)
{
    if (counter == on_own_list)
        on_own_list = NULL;
    else
        list_set_callback(counter->list, &counter->theirs);
    /* A program can change a type behind its id. */
    if (pairs_by_id)
        table_free(&pairs_by_id, NULL);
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
