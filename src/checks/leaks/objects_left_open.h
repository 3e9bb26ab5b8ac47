/* The object-leak check for one stretch of a program, such as a test, where even one object counts.
 */
#ifndef H5SAN_CHECKS_LEAKS_OBJECTS_LEFT_OPEN_H
#define H5SAN_CHECKS_LEAKS_OBJECTS_LEFT_OPEN_H

#include "model/finding.h"

/* For the objects whose serial numbers lie after the first mark, up to the last. */
void check_objects_left_open(uint64_t first_mark, uint64_t last_mark, struct findings *out);

#endif
