/* What reads, writes and direct chunk I/O share. */
#ifndef H5SAN_RUNTIME_TRANSFER_H
#define H5SAN_RUNTIME_TRANSFER_H

#include "checks/bounds/bounds.h"

/* Fills in everything but the selections. False if the dataset cannot be checked. */
bool transfer_start(struct transfer *transfer, struct call *call, void *dataset,
                    enum direction direction);

/* Appends the explanation that a refused call leaves on the error stack. */
void refusal_explain(struct text *reason, const struct findings *findings);

/* Puts it there, frees it, and returns failure. */
herr_t refusal_raise(struct text *reason);

void hook_chunks(H5VL_class_t *class);

#endif
