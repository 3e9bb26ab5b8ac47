/* What the glob of a suppression can name: any part of a finding, in the ways that reports print
 * it and that programs spell it. */
#ifndef H5SAN_MODEL_SUPPRESSION_GLOB_H
#define H5SAN_MODEL_SUPPRESSION_GLOB_H

#include "model/finding.h"

bool glob_matches(const char *glob, const struct finding *finding);

#endif
