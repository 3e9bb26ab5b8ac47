/* Follows the program's calls, above the connector and in it, and keeps id_history.h up to date. */
#ifndef H5SAN_CHECKS_IDS_TRACKING_H
#define H5SAN_CHECKS_IDS_TRACKING_H

#include "checks/ids/id_history.h"

/* This thread's latest failed call that was to return an id of one of these kinds, or NULL. */
struct site *latest_failed_maker(unsigned kinds);

/* The file that was closed last, or NULL, and where. */
const struct file *latest_closed_file(struct site **closed);

#endif
