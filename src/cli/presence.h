/* Which launchers of `mpirun h5san run` are still at work. */
#ifndef H5SAN_CLI_PRESENCE_H
#define H5SAN_CLI_PRESENCE_H

#include "cli/run_state.h"

/* Counts this launcher in. Other nodes forget it unless this is called every few seconds. */
void presence_show(const struct run *run);

void presence_end(void);

/* Also ends this launcher's own. */
bool others_are_present(const struct run *run);

#endif
