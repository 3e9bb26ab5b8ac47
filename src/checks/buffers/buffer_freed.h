#ifndef H5SAN_CHECKS_BUFFERS_BUFFER_FREED_H
#define H5SAN_CHECKS_BUFFERS_BUFFER_FREED_H

#include "checks/buffers/buffer_findings.h"

void report_freed_buffer(const struct buffer *buffer, const struct heap_block *block,
                         struct findings *out);

#endif
