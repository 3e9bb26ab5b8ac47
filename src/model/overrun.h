/* Words a buffer-overrun from plain numbers, in the process or in the report. */
#ifndef H5SAN_MODEL_OVERRUN_H
#define H5SAN_MODEL_OVERRUN_H

#include "model/finding.h"

/* What decides how far a call reaches into its buffer. */
enum reach {
    REACH_MEMORY_SPACE,   /* the memory dataspace, or the count of the file selection */
    REACH_FILE_SELECTION, /* the file selection, because the memory dataspace is H5S_ALL */
    REACH_WHOLE,          /* the extent of the dataset or attribute */
    REACH_CHUNK
};

struct overrun {
    const char *call;   /* "H5Dwrite on /x in a.h5" */
    const char *object; /* "a heap block", "the array values" */
    uint64_t size;      /* of the object, in bytes */
    uint64_t offset;    /* of the pointer in the object */
    uint64_t end;       /* of the touched bytes, from the pointer */
    uint64_t elements, element_size;
    enum reach reach;
    bool is_read; /* HDF5 writes to the buffer */
};

/* Adds the finding with both sizes, the likely cause and a fix. The caller sets its subjects. */
struct finding *overrun_finding(struct findings *out, const char *variant,
                                const struct overrun *overrun);

#endif
