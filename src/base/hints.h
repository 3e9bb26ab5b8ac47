/* Hints that lay the path of an ordinary transfer out in a straight line.
 *
 * Between two transfers, a program such as Python pushes h5san out of the processor's caches and
 * branch predictor. A hook then costs by the lines of code that it touches and the jumps that it
 * takes, more than by its instructions. */
#ifndef H5SAN_BASE_HINTS_H
#define H5SAN_BASE_HINTS_H

/* A function that runs once, or on a fault. It and the code that leads to it are kept apart. */
#define COLD __attribute__((cold, noinline))

/* A function that only some programs need, but those often. */
#define ASIDE __attribute__((noinline))

/* A function that takes in all that it calls, except for those two kinds. */
#define STRAIGHT __attribute__((flatten))

#define RARELY(condition) __builtin_expect(!!(condition), 0)

#endif
