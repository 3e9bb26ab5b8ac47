/* What `h5san run` finds in its record folder. */
#ifndef H5SAN_CLI_RUN_FOLDER_H
#define H5SAN_CLI_RUN_FOLDER_H

#include "cli/run_state.h"

/* Returns 0, or the errno that keeps a file from being made there. */
int try_writing(const char *folder);

/* Opens the hidden file ".KIND-JOB", through which the launchers of `mpirun h5san run` talk. */
int open_marker(const struct run *run, const char *kind, int flags);
struct text marker_path(const struct run *run, const char *kind); /* the caller frees it */
void marker_set_time(int descriptor, uint64_t time);

/* Both act only on a folder that `run` named itself. The first makes git ignore it, and the second
 * removes it if it holds nothing else. */
void run_folder_hide(const struct run *run);
void run_folder_discard(const struct run *run);

/* Free the report whatever the result. */
bool run_find_records(const struct run *run, struct report *report);

/* When an earlier job of the same name was reported in this folder, or 0. Launchers reuse ids. */
uint64_t per_rank_earlier_report(const struct run *run);

#endif
