/* The process's file descriptors. Looking at them needs no free one. */
#ifndef H5SAN_PROCESS_DESCRIPTORS_H
#define H5SAN_PROCESS_DESCRIPTORS_H

#include "base/text.h"

#include <sys/types.h>

enum {
    MOST_DESCRIPTORS = 1 << 16
};

struct descriptor_set {
    int end, count;
    uint64_t bits[MOST_DESCRIPTORS / 64];
};

/* Stops at the first long gap, since new descriptors get the lowest free numbers. */
void descriptors_list(struct descriptor_set *set);

/* The lowest descriptor in the set from `first` on, or its `end`. */
int descriptor_next(const struct descriptor_set *set, int first);

static inline bool descriptor_in(const struct descriptor_set *set, int descriptor)
{
    return descriptor < set->end && set->bits[descriptor / 64] >> descriptor % 64 & 1;
}

/* The soft limit. */
int descriptor_limit(void);

/* The limit, if none is free. */
int descriptor_lowest_free(void);

struct descriptor_identity {
    int descriptor;
    dev_t device;
    ino_t inode;
};

bool descriptor_identify(int descriptor, struct descriptor_identity *identity);
bool descriptor_is_still(const struct descriptor_identity *identity);

/* Appends the path, or "socket" and the like. */
void descriptor_target(struct text *out, int descriptor);

/* Whether the process has more than one thread. */
bool descriptors_are_shared(void);

#endif
