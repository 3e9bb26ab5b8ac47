/* The part of file-damaged that finds the chunk which a filter has rejected. */
#ifndef H5SAN_CHECKS_CONTENTS_DAMAGED_CHUNK_H
#define H5SAN_CHECKS_CONTENTS_DAMAGED_CHUNK_H

#include "runtime/call.h"

/* `has_written` says whether filtered data has been written since the file was opened. */
void report_damaged_chunk(struct findings *out, const struct call *call, bool has_written);

#endif
