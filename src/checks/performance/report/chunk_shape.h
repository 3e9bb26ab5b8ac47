/* The chunk shape to propose for a pattern of reads. */
#ifndef H5SAN_CHECKS_PERFORMANCE_REPORT_CHUNK_SHAPE_H
#define H5SAN_CHECKS_PERFORMANCE_REPORT_CHUNK_SHAPE_H

#include "checks/performance/report/advice.h"

/* The size of that much of the pattern's dataset. */
uint64_t bytes_in(const struct report_pattern *pattern, const extent_t *shape);

/* The shape of one read, split to fit the default cache or grown to keep the index small. */
void chunk_for_reads(const struct report_pattern *pattern, extent_t *chunk);

void propose_chunk_for_reads(struct finding *finding, enum fix_joint joint,
                             const struct report_pattern *pattern, const extent_t *chunk);

#endif
