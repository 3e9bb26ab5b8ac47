/* Judges how much of a file no object uses. */
#ifndef H5SAN_CHECKS_PERFORMANCE_WASTED_SPACE_H
#define H5SAN_CHECKS_PERFORMANCE_WASTED_SPACE_H

#include "model/finding.h"

enum {
    WASTED_SPACE_THAT_MATTERS = 4 << 20 /* bytes */
};

/* `used` is the most that the file's objects can take of its `size`. Returns any finding. */
struct finding *check_wasted_space(const char *file, uint64_t size, uint64_t used,
                                   struct findings *out);

#endif
