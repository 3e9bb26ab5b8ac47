/* What the glob of a suppression can name: any part of a finding, in the ways that reports print
 * it and that programs spell it. */
#ifndef H5SAN_MODEL_SUPPRESSION_GLOB_H
#define H5SAN_MODEL_SUPPRESSION_GLOB_H

#include "model/finding.h"

bool glob_matches(const char *glob, const struct finding *finding);

/* Whether the glob matches the path or one of its tails. With a slash at its end, it names a
 * folder. */
bool glob_matches_path(const char *glob, const char *path);

#endif
