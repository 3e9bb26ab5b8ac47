/* What the cases of the sweep share. sweep.py says how they are measured. */
#ifndef SWEEP_H
#define SWEEP_H

#include <hdf5.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define PLAIN H5P_DEFAULT
#define DOUBLE H5T_NATIVE_DOUBLE
#define MUST(call) must((call), #call)
#define MUST_FAIL(call) must((call) < 0 ? 0 : -1, "the failure of " #call)

struct sweep_case {
    const char *name, *unit; /* the second says what `size` counts */
    hsize_t usual;           /* the first of the three sizes */
    void (*set_up)(void);
    void (*step)(void);
    unsigned steps;
    enum {
        SHRINKS = 1, /* a step grows with the size, so there are fewer of them */
        SILENT = 2,  /* HDF5 does not print its errors */
        FAULTY = 4   /* the program is wrong, so only growth counts */
    } traits;
};

/* Each ends with a case that has no name. */
extern const struct sweep_case file_cases[], name_cases[], attribute_cases[], id_cases[],
    transfer_cases[], layout_cases[], type_cases[], failure_cases[], shared_cases[],
    rewrite_cases[], message_cases[];

/* The case under way: its size, its number of steps in all, and what its set-up has made. */
extern hsize_t size, total_steps;
extern hsize_t number; /* of the step, counting on through both rounds */
extern hsize_t rank;   /* 0 without MPI */
extern hid_t file, group, dataset, type, file_space, memory_space, scalar;
extern hid_t *ids;     /* room for `size` */
extern double *values; /* room for MOST_VALUES */

enum {
    MOST_VALUES = 1 << 19
};

int64_t must(int64_t result, const char *call);

/* The id is closed when the case ends. */
hid_t keep(hid_t id);

/* "<stem>_000000000042", which lasts until the next but one call. */
const char *numbered(const char *stem, hsize_t index);

hid_t new_file(const char *name);
hid_t new_file_with(const char *name, hid_t access); /* closes the list */
hid_t line_space(hsize_t length);

/* One-dimensional, and unlimited if it has chunks. */
hid_t new_dataset(hid_t parent, const char *name, hid_t stored, hsize_t length, hsize_t chunk);
void select_range(hid_t space, hsize_t start, hsize_t count);

/* Set-ups. Each sets `file`. The second adds `group` with `size` members, which are links to one
 * dataset. The third gives `group` that many attributes. Both are called sample_<number>. */
void empty_file(void);
void members(void);
void attributes(void);

/* For all ranks. The second is a set-up. */
hid_t shared_file(const char *name);
void empty_shared(void);

#endif
