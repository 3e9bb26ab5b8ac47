/* Preloaded, it stops the clock that HDF5 stamps objects with, so that files can be compared. */
#include <stddef.h>
#include <sys/time.h>
#include <time.h>

enum {
    MOMENT = 1000000000
};

time_t time(time_t *now)
{
    if (now)
        *now = MOMENT;
    return MOMENT;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
    (void)zone;
    *now = (struct timeval){.tv_sec = MOMENT};
    return 0;
}
