/* The connector's class: a copy of the native one with hooks in some of its slots. */
#ifndef H5SAN_HOOKS_VOL_CONNECTOR_H
#define H5SAN_HOOKS_VOL_CONNECTOR_H

#include "h5san.h"
#include "runtime/listener.h"

#define EXPORTED __attribute__((visibility("default")))

/* What the public functions need of whichever copy of h5san is registered, which may belong to
 * another install and another release. Members are only ever added at the end. */
struct services {
    size_t size;
    const void *(*configure)(const char *options); /* returns the connector info */
    int (*last_transfer)(hid_t dataset, h5san_transfer_t *transfer);
    herr_t (*totals)(hid_t dataset, h5san_totals_t *totals);
    int64_t (*finding_count)(const char *check, h5san_severity_t at_least);
    herr_t (*set_callback)(h5san_callback_t callback, void *context);

    /* For the Python module. */
    void (*set_queueing)(bool on); /* of earlier releases */
    const char *(*take_queued)(void);
    uint64_t (*mark)(void);
    int (*leaks)(uint64_t first_mark, uint64_t last_mark, bool report);
    void (*listen)(struct listener *listener);
};

/* For this instance, and for all in the process; see hooks/vol/instances.h. */
extern const struct services own_services, all_services;

/* What h5san_set_callback was given. */
extern struct callback {
    h5san_callback_t function;
    void *context;
} callback;

/* Asking a registered h5san for its current class gives the address of this. */
struct connector {
    H5VL_class_t class;
    const struct services *services;
};

/* The class for the HDF5 that `address` lies in: the real one, or one that only forwards.
 * NULL if there can be neither. Unless `quiet`, anything but the first is explained. */
const H5VL_class_t *connector_for(const void *address, bool quiet);

#endif
