/* h5san: register the connector in code and ask what it saw.
 *
 * Link with -lh5san and a shared HDF5. Every function may be called from any thread that may call
 * HDF5. None of them touches HDF5's error stack. When the program also runs under `h5san run` or
 * HDF5_VOL_CONNECTOR, they answer for the connector that is already in the process.
 *
 * The structures here never change; later releases add functions instead. */
#ifndef H5SAN_H
#define H5SAN_H

#include <hdf5.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define H5SAN_NAME "h5san"
/* From the range that HDF5 leaves to unregistered connectors; `under_vol=` takes this number. */
#define H5SAN_VALUE 453
#define H5SAN_CAUSE_SIZE 384

typedef enum h5san_direction {
    H5SAN_READ,
    H5SAN_WRITE
} h5san_direction_t;

typedef enum h5san_path {
    H5SAN_SYNC,
    H5SAN_ASYNC_INLINE, /* an _async call that ran to its end before it returned */
    H5SAN_BACKGROUND    /* carried out later for an asynchronous connector above */
} h5san_path_t;

typedef enum h5san_severity {
    H5SAN_NOTE,
    H5SAN_ADVICE,
    H5SAN_WARNING,
    H5SAN_ERROR
} h5san_severity_t;

/* How transfers ran under MPI-IO: HDF5's values, and its enumerators' names joined by ", ".
 * Without MPI-IO, or with query_io_mode=0, io_mode is -1 and the strings are empty. */
typedef struct h5san_mode {
    int io_mode; /* an H5D_mpio_actual_io_mode_t */
    uint32_t local_cause;
    uint32_t global_cause;
    char io_mode_name[H5SAN_CAUSE_SIZE];
    char local_cause_name[H5SAN_CAUSE_SIZE]; /* "H5D_MPIO_COLLECTIVE" when the cause is 0 */
    char global_cause_name[H5SAN_CAUSE_SIZE];
} h5san_mode_t;

typedef struct h5san_transfer {
    h5san_direction_t direction;
    h5san_path_t path;
    int failed;
    uint64_t bytes; /* selected elements times the size of the dataset's type; 0 if it failed */
    double seconds;
    h5san_mode_t mode;
} h5san_transfer_t;

/* Sums over every handle that this process has had to a dataset under the same name. */
typedef struct h5san_totals {
    uint64_t reads, writes;
    uint64_t bytes_read, bytes_written;
    double read_seconds, write_seconds;
    uint64_t collective; /* transfers that ran collectively, in whole or in part */
    uint64_t failed;
    h5san_mode_t mode; /* the bitwise or of every transfer's mode and causes */
} h5san_totals_t;

/* Valid only during the callback. Strings that are not known are NULL, and line is then 0. */
typedef struct h5san_finding {
    const char *check;
    h5san_severity_t severity;
    const char *message;
    const char *const *notes;
    size_t note_count;
    const char *help;
    const char *file;
    const char *object;
    const char *source_file;
    unsigned line;
    const char *function;
} h5san_finding_t;

/* Runs inside the HDF5 call that caused the finding, on its thread. It must return, and must not
 * close HDF5 objects that it did not open. It is not called for findings of its own calls. */
typedef void (*h5san_callback_t)(const h5san_finding_t *finding, void *context);

/* This library's release, as in "1.2.3". */
const char *h5san_version(void);

/* Registers the connector and returns a new reference to its id, which H5VLclose releases;
 * H5I_INVALID_HID, after a message on stderr, if the process has no shared HDF5 that fits. */
hid_t h5san_register(void);

/* Makes files opened with `fapl` go through h5san. `options` may be NULL. A wrong option gets a
 * message and is skipped. Negative if `fapl` is no file access list or registration fails. */
herr_t h5san_set_fapl(hid_t fapl, const char *options);

/* 1 and the dataset's last read or write; 0 if there has been none; negative if `dataset` is not
 * a dataset in a file that goes through h5san. */
int h5san_last_transfer(hid_t dataset, h5san_transfer_t *transfer);

/* Negative if `dataset` is not a dataset in a file that goes through h5san. */
herr_t h5san_totals(hid_t dataset, h5san_totals_t *totals);

/* How often this process has had a finding of `check` (NULL: of any) at or above `at_least`.
 * Suppressed findings are left out. -1 if there is no such check. */
int64_t h5san_finding_count(const char *check, h5san_severity_t at_least);

/* Calls `callback` for each finding from now on that is not suppressed. NULL removes it. */
herr_t h5san_set_callback(h5san_callback_t callback, void *context);

#ifdef __cplusplus
}
#endif

#endif
