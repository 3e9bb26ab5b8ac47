/* Watches the values of a read or write whose two types differ.
 *
 * A write's buffer is scanned beforehand, since HDF5 may be allowed to convert it in place. A read
 * is watched through HDF5's conversion callback, so that nothing is read twice. */
#ifndef H5SAN_VOL_VALUES_H
#define H5SAN_VOL_VALUES_H

#include "checks/losses.h"

/* A dataset or attribute whose conversion may clamp, and what the callback saw of it. */
struct heard {
    void *object;
    hid_t memory_type;
    uint64_t count; /* selected elements */
    struct loss clamped;
};

/* The two types that the callback was last given. */
struct type_pair {
    hid_t from, to;
    struct number_type source, target;
    struct range range;
    bool readable;
};

/* Zeroed before use. The caller holds h5san's lock for each function. */
struct value_watch {
    struct findings scanned[LOSS_KINDS], unmatched; /* they stand only if the call succeeds */
    struct heard *heard;
    size_t heard_count;
    struct loss unplaced; /* clamps of a _multi call that could be any dataset's */
    struct type_pair pair;
    bool is_read, is_attached;
    hid_t list; /* that has our callback */
    H5T_conv_except_func_t their_callback;
    void *their_data;
    bool they_clamp, they_round; /* the program's callback handled such a value */
};

/* Before the call, for each dataset whose selections are right, or for the attribute. */
void values_prepare(struct value_watch *watch, const struct transfer *transfer);
void values_prepare_attribute(struct value_watch *watch, struct call *call);

/* Returns the transfer list to forward with. */
hid_t values_attach(struct value_watch *watch, hid_t transfer_list);

/* After the call; it frees what the watch holds. */
void values_conclude(struct value_watch *watch, struct call *call);

/* HDF5 is shutting down, and its ids will be used again. */
void values_forget(void);

#endif
