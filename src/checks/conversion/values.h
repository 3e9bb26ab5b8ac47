/* Watches the values of a read or write whose two types differ.
 *
 * A write's buffer is scanned beforehand, since HDF5 may be allowed to convert it in place. A read
 * is watched through HDF5's conversion callback, so that nothing is read twice. */
#ifndef H5SAN_CHECKS_CONVERSION_VALUES_H
#define H5SAN_CHECKS_CONVERSION_VALUES_H

#include "checks/conversion/clamp_counter.h"

/* Zeroed before use. The caller holds h5san's lock for each function. */
struct value_watch {
    bool is_used;                                   /* something below is set */
    struct findings scanned[LOSS_KINDS], unmatched; /* they stand only if the call succeeds */
    struct clamp_counter counter;                   /* for the hook to attach */
};

/* Before the call, for each dataset whose selections are right, or for the attribute. */
void values_prepare(struct value_watch *watch, const struct transfer *transfer);
void values_prepare_attribute(struct value_watch *watch, struct call *call);

/* After the call; it frees what the watch holds. */
void values_conclude(struct value_watch *watch, struct call *call);

/* HDF5 is shutting down, and its ids will be used again. */
void values_forget(void);

#endif
