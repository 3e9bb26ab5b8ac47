/* What the checks on a buffer's memory share. */
#ifndef H5SAN_CHECKS_BUFFERS_BUFFER_FINDINGS_H
#define H5SAN_CHECKS_BUFFERS_BUFFER_FINDINGS_H

#include "checks/buffers/buffer.h"
#include "process/heap.h"
#include "runtime/call_findings.h"

/* Counts a repeat and returns true, if the same call has had this finding with these `details`. */
bool buffer_finding_repeats(const struct buffer *buffer, enum check check, uint64_t details,
                            struct findings *out);

/* Appends "H5Dwrite on /x in a.h5". */
void buffer_call_words(struct text *out, const struct buffer *buffer);

/* Sets the finding's subjects and place, and notes where `block` (may be NULL) comes from. */
void buffer_finding_complete(struct finding *finding, const struct buffer *buffer,
                             const struct heap_block *block);

#endif
