/* The chunk cache to propose for a pattern of PATTERN_RELOADS. */
#ifndef H5SAN_CHECKS_PERFORMANCE_REPORT_CHUNK_CACHE_THRASH_H
#define H5SAN_CHECKS_PERFORMANCE_REPORT_CHUNK_CACHE_THRASH_H

#include "checks/performance/report/advice.h"

/* For any pattern whose items are chunks. */
static inline uint64_t bytes_loaded(const struct report_pattern *pattern)
{
    return saturating_product(pattern->counters[PATTERN_ITEMS], pattern->chunk_bytes);
}

/* Only the time tells of chunks that were never written, or that another handle kept cached. */
static inline bool loads_took_time(const struct report_pattern *pattern, uint64_t fastest)
{
    return pattern->counters[PATTERN_NANOSECONDS] >= bytes_loaded(pattern) / fastest;
}

/* In bytes; 0 if the present one will do. */
uint64_t cache_needed(const struct report *report, const struct report_pattern *pattern);

/* For pattern_advise. It proposes that cache. */
struct finding *small_cache_finding(const struct report_pattern *pattern);

#endif
