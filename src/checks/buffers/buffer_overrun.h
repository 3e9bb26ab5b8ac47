#ifndef H5SAN_CHECKS_BUFFERS_BUFFER_OVERRUN_H
#define H5SAN_CHECKS_BUFFERS_BUFFER_OVERRUN_H

#include "checks/buffers/buffer.h"

/* The kernel has failed the call with EFAULT. */
void report_bad_address(const struct buffer *buffer, struct findings *out);

#endif
