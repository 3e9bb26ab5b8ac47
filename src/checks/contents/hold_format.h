/* The counters of a record's `hold` line: one time that a process had a file open for writing. */
#ifndef H5SAN_CHECKS_CONTENTS_HOLD_FORMAT_H
#define H5SAN_CHECKS_CONTENTS_HOLD_FORMAT_H

enum {
    HOLD_DEVICE,
    HOLD_INODE,
    HOLD_OPENED, /* on the node's steady clock; 0 while the line is being rewritten */
    HOLD_CLOSED, /* 0 while it is open */
    HOLD_COUNTERS
};

#endif
