/* A program whose close failed for a bad id did not forget to close. That HDF5 was shut down under
 * it shows only later, so the leaks of an early shutdown wait for the next one, or for the exit. */
#ifndef H5SAN_RUNTIME_EXCUSED_LEAKS_H
#define H5SAN_RUNTIME_EXCUSED_LEAKS_H

#include "model/finding.h"
#include "process/site.h"

/* At a shutdown: takes its `leaks`, and moves those that need not wait to `out`. */
void leaks_hold(struct findings *leaks, struct findings *out);
void leaks_release(struct findings *out);
void leaks_drop_held(void);

/* For what was opened there, from now on. */
void leaks_excuse(const struct site *opened);
bool leaks_are_excused(const struct site *opened);

#endif
