/* A sequence is a run of random HDF5 calls, valid and not, that depends on its seed alone. It
 * prints a trace of all that a program can observe, which test_sequences.py compares between runs.
 * Include this first. */
#ifndef SEQUENCE_H
#define SEQUENCE_H

#define _GNU_SOURCE
#include "../programs/scenario.h"

#include <stdbool.h>

/* main.c: chance. */

unsigned below(unsigned limit);
#define ONE_IN(n) (below(n) == 0)
#define PICK(array) ((array)[below(LENGTH(array))])

/* trace.c: one line for each call, with tab-separated `key=value` fields. */

/* Makes and traces a call. The other arguments describe it, as for printf. */
#define CALL(call, ...) (call_begin(#call, __VA_ARGS__), call_end(call))

enum expectation {
    NEVER,
    MAYBE,
    SURELY
};

extern bool under_h5san;
extern bool trapping; /* whether invalid operations, overflow and division by zero trap in calls */

/* `library` is the libh5san.so that HDF5 has loaded, or NULL in a native run. */
void trace_start(const char *library);
void call_begin(const char *call, const char *format, ...) __attribute__((format(printf, 2, 3)));
int64_t call_end(int64_t result);
/* These add to the latest call's line. */
void trace_bytes(const void *bytes, size_t size);
void expect_loss(enum expectation loss);
/* Natively an overrun destroys data, so it is made only under h5san, which must refuse it. */
#define OVERRUN(call, ...) (call_begin(#call, __VA_ARGS__), overrun_end(under_h5san ? (call) : -1))
void overrun_end(herr_t status);
/* A transfer list whose allocator is traced, and whose blocks `free` does not accept. */
hid_t own_allocator(void);

/* values.c: datatypes, and values whose fate in a conversion is known. */

enum {
    LARGEST_ELEMENT = 16
};

enum values {
    SMALL, /* fit every type of their family */
    LARGE, /* fit every type that is not narrow */
    NANS   /* quiet and signalling in floats, small elsewhere */
};

struct type {
    const char *name;
    unsigned size;
    enum {
        INTEGER,
        FLOAT,
        FIXED_STRING,
        VARIABLE_STRING,
        COMPOUND
    } kind;
    bool narrow, big_endian;
    const struct type *members[2];
    hid_t id;
};

void types_start(void);
const struct type *any_type(void);
const struct type *any_number_type(void);
/* One that HDF5 can convert to and from `stored`. */
const struct type *type_like(const struct type *stored);
/* Closes `id`. */
const struct type *type_of(hid_t id);
enum values make_values(const struct type *type, void *buffer, size_t count);
void trace_values(const struct type *type, const void *buffer, size_t count);
enum expectation loss_in_write(const struct type *memory, const struct type *stored, enum values);
enum expectation loss_in_read(const struct type *memory, const struct type *stored);
/* Whether HDF5's own conversion would trap on a NaN. */
bool compares_floats(const struct type *from, const struct type *to);

/* files.c: the open ids, and the calls on files, groups and links. */

enum {
    MAX_NDIMS = 3
};

/* Holds an open id, or 0. */
struct slot {
    const char *name;
    hid_t id;
};

struct slot *any_dataset_slot(void);
/* These give NULL if nothing of the kind is open. */
struct slot *any_dataset(void);
struct slot *any_file(void);
struct slot *any_location(void);
/* Whether a slot holds an id of the same dataset. */
bool is_held(hid_t dataset);
const char *any_path(void);
/* More likely to exist: mostly the one that the latest dataset was created at. */
const char *used_path(void);
void note_used_path(const char *path);
const char *any_file_name(void);
/* Closes what the slot held, unless `id` is a failure. */
void keep(struct slot *slot, hid_t id);
void close_files(void);
void close_all(void);

/* The steps of a sequence. */

void step_create_file(void), step_open_file(void), step_reopen_file(void), step_rename_file(void),
    step_change_folder(void), step_flush(void), step_mount(void), step_group(void), step_link(void),
    step_move(void), step_delete(void), step_copy(void), step_close(void), step_ask(void);
/* datasets.c */
void step_create_dataset(void), step_replace_dataset(void), step_create_source(void),
    step_create_virtual(void), step_open_dataset(void), step_set_extent(void), step_attribute(void);
/* transfers.c */
void step_transfer(void), step_transfer_multi(void), step_direct_chunk(void);

#endif
