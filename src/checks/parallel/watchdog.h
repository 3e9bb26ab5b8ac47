/* See watchdog.c. */
#ifndef H5SAN_CHECKS_PARALLEL_WATCHDOG_H
#define H5SAN_CHECKS_PARALLEL_WATCHDOG_H

/* Keeps the thread running from now on. Needs the lock, and releases it meanwhile. */
void watchdog_keep_running(void);

#endif
