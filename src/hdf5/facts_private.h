/* The back end of facts.h that uses HDF5's internals. */
#ifndef H5SAN_HDF5_FACTS_PRIVATE_H
#define H5SAN_HDF5_FACTS_PRIVATE_H

#include "hdf5/facts.h"

/* Chooses the back end. There is no way back to the private one. */
void facts_choose(bool internals_wanted);

#endif
