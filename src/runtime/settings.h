/* Puts options into effect. H5SAN_OPTIONS goes on top of a connector string, which may be NULL. The
 * first two functions need h5san's lock. */
#ifndef H5SAN_RUNTIME_SETTINGS_H
#define H5SAN_RUNTIME_SETTINGS_H

#include "runtime/objects.h"

/* For the whole process. Says what is wrong with them, once. */
void settings_apply(const char *string);

/* What files opened with that string get. The result lasts for ever, and is the connector's info.
 */
const struct file_options *file_options_for(const char *string);

/* `info` if it came from file_options_for, else NULL. */
const struct file_options *file_options_in(const void *info);

#endif
