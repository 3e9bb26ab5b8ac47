/* What the launchers of `mpirun h5san run` tell each other, through files in the record folder.
 * Outside an MPI launcher these do nothing. */
#ifndef H5SAN_CLI_PER_RANK_H
#define H5SAN_CLI_PER_RANK_H

#include "cli/run_state.h"

/* Tells the other launchers to end their commands, and asks whether one has said so. */
void per_rank_announce_hang(const struct run *run);
bool per_rank_hang_announced(const struct run *run);

/* After ending a hung command: waits for the others to end theirs, because the first launcher to
 * exit makes mpirun kill the rest. */
void per_rank_leave_together(struct run *run);

/* Does so once and keeps the verdict. Inside an MPI launcher, only one of the job's prints. */
void run_claim_report(struct run *run);

/* Inside an MPI launcher, after the command: whether this one should report, once it is time.
 * It calls `watch` now and then while it waits. */
bool run_await_turn(struct run *run, uint64_t (*watch)(struct run *));

#endif
