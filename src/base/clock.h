/* Time in nanoseconds. */
#ifndef H5SAN_BASE_CLOCK_H
#define H5SAN_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define SECOND UINT64_C(1000000000)
#define MILLISECOND UINT64_C(1000000)

static inline uint64_t nanoseconds_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static inline struct timespec timespec_of(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)};
}

static inline double seconds_of(uint64_t nanoseconds)
{
    return (double)nanoseconds / (double)SECOND;
}

/* For durations. */
static inline uint64_t clock_steady(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return nanoseconds_of(now);
}

/* clock_wall to a few milliseconds, at a fraction of its cost. */
static inline uint64_t clock_wall_coarse(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return nanoseconds_of(now);
}

/* Since 1970, for what another process or node will read. */
static inline uint64_t clock_wall(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds_of(now);
}

#endif
