/* What an MPI launcher tells a process through its environment. */
#ifndef H5SAN_MODEL_LAUNCHER_H
#define H5SAN_MODEL_LAUNCHER_H

#include "model/ranks.h"

/* NO_RANK and 0 without a launcher. */
int launcher_rank(void);
int launcher_size(void);
int launcher_local_rank(void); /* on its node */

/* Names this launch of an MPI job, the same on all of its ranks; 0 if the launcher does not say. */
uint64_t launcher_job(void);

#endif
