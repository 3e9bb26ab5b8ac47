/* How checks plug in. The runtime knows none by name: it calls the functions at the end of this
 * header, and checks/dispatch.c passes each call on to the checkers in the families' tables.
 *
 * A check reads state and states facts. It does not print or lock, and it may call HDF5 freely
 * through h5(). */
#ifndef H5SAN_RUNTIME_CHECK_H
#define H5SAN_RUNTIME_CHECK_H

#include "runtime/public_call.h"

#include "hdf5/binding.h"
#include "model/finding.h"

struct call;
struct transfer;
struct site;

/* What becomes of a transfer. A later one outranks an earlier one. */
enum verdict {
    VERDICT_FORWARD,
    VERDICT_REFUSE,    /* HDF5 would carry it out, and do harm */
    VERDICT_HDF5_FAILS /* HDF5 fails it by itself, before its first MPI call */
};

/* Traits of a transfer, by which a checker can spare the others a call. */
enum {
    TRANSFER_WRITES = 1,
    TRANSFER_COLLECTIVE = 2, /* asked for */
    TRANSFER_ASYNCHRONOUS = 4,
    TRANSFER_FILTERED = 8,
    TRANSFER_VIRTUAL = 16,
    TRANSFER_SELECTS = 32 /* it `has_selections` */
};

enum {
    BEFORE_CALL = 1,
    AFTER_CALL = 2
};

/* Any member may be left out. The functions are in the order in which they run. The sink drops the
 * findings of a check that is off. */
struct checker {
    unsigned calls; /* `before` and `after` get only calls with one of these traits; see call.h */
    unsigned transfers; /* the two `_transfer` functions get only those with all of these traits */
    /* Zeroed bytes kept with each handle, and with each file until its last close. The functions of
     * these names in objects.h find them. */
    size_t object_state, file_state;

    /* For each dataset of a read or write. */
    enum verdict (*before_transfer)(struct transfer *, struct findings *);
    void (*before)(struct call *, struct findings *);
    /* The native connector runs here. */
    void (*after_transfer)(const struct transfer *, struct findings *); /* only if it succeeded */
    /* The call failed. The first checker that returns true has named the cause. */
    bool (*explain)(const struct call *, struct findings *);
    void (*after)(struct call *, struct findings *); /* also if it failed */

    /* Above the connector. `wants` is asked once for each function, and returns BEFORE_CALL and
     * AFTER_CALL. The next two run without HDF5's lock, so they must not call HDF5; they also get
     * the calls that other checkers want, and failed ones. */
    unsigned (*wants)(enum function);
    void (*before_public)(struct public_call *);
    void (*after_public)(struct public_call *);
    /* Like `explain`, for `call->called`, which failed without a failure in the connector. */
    bool (*explain_public)(const struct call *, struct findings *);

    void (*issued)(hid_t, H5I_type_t, struct site *); /* a query handed out this id */
    void (*release)(void *object_state);
    void (*shutdown)(struct findings *); /* HDF5 is about to close what was left open */
    void (*finish)(struct findings *);   /* the process exits; HDF5 must not be called */
    void (*forked)(void);                /* in the child */
    bool explains_at_shutdown;
};

/* Where a checker's part lies in the `state` of a handle or of an open file; for NULL, their size.
 */
size_t object_state_offset(const struct checker *checker);
size_t file_state_offset(const struct checker *checker);

/* `own_traits` are the call's, given apart since a hook may have them as a constant. */
enum verdict checks_before_transfer(struct transfer *transfer);
void checks_before(struct call *call, unsigned own_traits);
void checks_after_transfer(const struct transfer *transfer);
void checks_explain(const struct call *call, bool is_shutdown, struct findings *out);
void checks_after(struct call *call, unsigned own_traits);
unsigned checks_want(enum function function);
void checks_before_public(struct public_call *call);
void checks_after_public(struct public_call *call);
void checks_explain_public(const struct call *call, struct findings *out);
void checks_issued(hid_t id, H5I_type_t type, struct site *site);
void checks_release(void *state);
void checks_shutdown(struct findings *out);
void checks_finish(struct findings *out);
void checks_forked(void);

#endif
