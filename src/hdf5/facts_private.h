/* Whether facts.h is answered from HDF5's internals, by the folder `private`. */
#ifndef H5SAN_HDF5_FACTS_PRIVATE_H
#define H5SAN_HDF5_FACTS_PRIVATE_H

#include "hdf5/facts.h"

/* Chooses the back end. There is no way back to the private one. */
void facts_choose(bool internals_wanted);

/* Goes over to the public one. The two strings end the sentence in `why_public`. */
COLD void facts_give_up(const char *why, const char *symbol);

/* The program is about to run, and may change what its ids stand for. */
void facts_expire(void);

/* HDF5 has started, perhaps anew, so an id may mean something else. */
void facts_forget(void);

#endif
