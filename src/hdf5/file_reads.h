/* The bytes that HDF5 last read from a file. Its errors say what it could not decode, but not where
 * that lies, and a chunk or a piece of metadata is decoded as soon as it has been read. */
#ifndef H5SAN_HDF5_FILE_READS_H
#define H5SAN_HDF5_FILE_READS_H

#include "process/slots.h"

struct file_read {
    uint64_t offset, size; /* the size is 0 if no read was seen */
    int descriptor;
};

/* The latest, and the one before it. They may be of an earlier call, and of any file. */
extern struct file_read latest_reads[2];

/* Sees the reads of the default driver, and of others that use pread. */
extern struct redirection file_reads;

#endif
