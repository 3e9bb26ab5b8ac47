/* The bytes that HDF5 last read from a file. Its errors say what it could not decode, but not where
 * that lies, and a chunk or a piece of metadata is decoded as soon as it has been read. */
#ifndef H5SAN_HDF5_FILE_READS_H
#define H5SAN_HDF5_FILE_READS_H

#include "process/slots.h"

enum {
    READ_THROUGH_MPI = -1 /* for a descriptor; the size counts bytes only if it is one piece */
};

struct file_read {
    uint64_t offset, size; /* the size is 0 if no read was seen */
    int descriptor;
};

/* The latest, and the one before it. They may be of an earlier call, and of any file. */
extern struct file_read latest_reads[2];

/* Sees the reads of drivers that use pread, as the default one does, and MPI-IO's independent ones.
 */
extern struct redirection file_reads;

#endif
