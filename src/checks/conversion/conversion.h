/* What values.c tells the checks about a conversion. */
#ifndef H5SAN_CHECKS_CONVERSION_CONVERSION_H
#define H5SAN_CHECKS_CONVERSION_CONVERSION_H

#include "checks/conversion/scan.h"
#include "runtime/call_findings.h"

/* One successful read or write of a dataset or an attribute that converted its values. */
struct converted {
    const struct call *call;
    struct handle *handle;
    const char *subject; /* "/x", or "attribute units of /x" */
    enum direction direction;
    hid_t memory_type, stored_type; /* the first is invalid if the subject is one of several */
    uint64_t count;                 /* selected elements */
    const struct space *selection;  /* in the dataset or attribute; needed for a scanned buffer */
};

static inline struct converted converted_by(const struct transfer *transfer)
{
    return (struct converted){
        transfer->call,       transfer->handle,      transfer_object(transfer),
        transfer->direction,  transfer->memory_type, dataset_type(transfer->handle->object),
        transfer->file.count, &transfer->file};
}

/* Without the rest, which takes long to find: see held_unless_repeated. */
static inline struct converted converted_in_attribute(const struct call *call)
{
    return (struct converted){call, call->handle, NULL,
                              call_is(call, DOES_MODIFY) ? DIRECTION_WRITE : DIRECTION_READ,
                              call->type_id};
}

static inline bool is_all_zeros(const char *bytes, size_t count)
{
    return !*bytes && memcmp(bytes, bytes + 1, count - 1) == 0;
}

static inline struct elements elements_of(const struct transfer *transfer)
{
    const struct space *memory = transfer_memory(transfer);

    return (struct elements){transfer->buffer, memory->count,
                             memory->kind == SELECTION_ALL ? NULL : memory};
}

#endif
