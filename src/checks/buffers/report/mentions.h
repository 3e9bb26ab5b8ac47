/* Whether the source text names a variable. Debug information cannot tell a pointer that was freed
 * from a new one of the same value, nor a variable from a temporary that has its slot until then.
 */
#ifndef H5SAN_CHECKS_BUFFERS_REPORT_MENTIONS_H
#define H5SAN_CHECKS_BUFFERS_REPORT_MENTIONS_H

#include "base/table.h"
#include "model/location.h"

/* In the statement at `call`, or, unless `after` is 0, anywhere between that line and it. True if
 * the file cannot be read. `sources` keeps the files, until sources_free. */
bool is_mentioned(struct entry **sources, const struct location *call, unsigned after,
                  const char *name);

void sources_free(struct entry **sources);

#endif
