/* Spares a program that tries name after name the diagnosis of each.
 *
 * Once a line has handled several failures of one kind, its further ones are only counted, and the
 * latest is kept. That one is explained after all when the last chance comes, as its file is closed
 * or HDF5 shuts down, if it may yet be why the program ends badly. The caller holds h5san's lock.
 */
#ifndef H5SAN_RUNTIME_PUT_OFF_H
#define H5SAN_RUNTIME_PUT_OFF_H

#include "runtime/call.h"

/* Counts the failed call in `found` and returns true, or leaves it to be explained now. */
bool put_off(const struct call *call, struct findings *found);

/* Takes note of how a call that was not put off has been explained. */
void put_off_learn(const struct call *call, const struct findings *found);

/* Before the handle is closed. */
void put_off_closing(struct handle *handle);

/* HDF5 is about to shut down. */
void put_off_conclude(void);

#endif
