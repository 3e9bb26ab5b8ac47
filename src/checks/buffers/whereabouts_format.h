/* The numbers in a record's `buffer` line, which docs/formats.md describes. */
#ifndef H5SAN_CHECKS_BUFFERS_WHEREABOUTS_FORMAT_H
#define H5SAN_CHECKS_BUFFERS_WHEREABOUTS_FORMAT_H

enum {
    MOST_BUFFER_FRAMES = 24,
    MOST_HOLDERS = 16,
    MOST_LEAVES = 128
};

/* `span`: the pointer, and the touched bytes from there. */
enum {
    SPAN_POINTER,
    SPAN_FIRST,
    SPAN_END,
    SPAN_ELEMENTS,
    SPAN_NUMBERS
};

/* Each `frameN`. The registers go by their DWARF numbers, and are 0 if a call may change them. */
enum {
    STACKED_ID,
    STACKED_TOP,
    STACKED_REGISTERS,
    STACKED_NUMBERS = STACKED_REGISTERS + 32 /* at most */
};

/* `leaves`: these for each number or string in the memory type. */
enum {
    LEAF_KIND,
    LEAF_OFFSET,
    LEAF_SIZE,
    LEAF_NUMBERS
};

enum leaf_kind {
    LEAF_INTEGER,
    LEAF_FLOAT,
    LEAF_FOREIGN_INTEGER, /* in another byte order than the machine's */
    LEAF_FOREIGN_FLOAT,
    LEAF_FIXED_STRING,
    LEAF_VARIABLE_STRING
};

#endif
