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

static inline struct elements elements_of(const struct transfer *transfer)
{
    const struct space *memory = transfer_memory(transfer);

    return (struct elements){transfer->buffer, memory->count,
                             memory->kind == SELECTION_ALL ? NULL : memory};
}

#endif
