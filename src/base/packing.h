/* Values in few bytes, for what is kept in memory by the million. Each function moves `at` on. */
#ifndef H5SAN_BASE_PACKING_H
#define H5SAN_BASE_PACKING_H

#include <stdint.h>
#include <string.h>

enum {
    LONGEST_PACKED = 10 /* bytes of one number */
};

/* Seven bits to a byte, the lowest first. */
static inline void pack_number(unsigned char **at, uint64_t number)
{
    unsigned char *to = *at;

    for (; number > 127; number >>= 7)
        *to++ = (unsigned char)(number | 128);
    *to = (unsigned char)number;
    *at = to + 1;
}

static inline uint64_t unpack_number(const unsigned char **at)
{
    uint64_t number = 0;

    for (unsigned shift = 0;; shift += 7) {
        unsigned char byte = *(*at)++;
        number |= (uint64_t)(byte & 127) << shift;
        if (byte <= 127)
            return number;
    }
}

/* For hashes and pointers, which would not get shorter. */
static inline void pack_bytes(unsigned char **at, const void *bytes, size_t size)
{
    memcpy(*at, bytes, size);
    *at += size;
}

static inline void unpack_bytes(const unsigned char **at, void *bytes, size_t size)
{
    memcpy(bytes, *at, size);
    *at += size;
}

#endif
