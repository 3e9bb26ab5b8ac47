/* What the fuzz targets share. */
#ifndef H5SAN_TEST_FUZZ_H
#define H5SAN_TEST_FUZZ_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#undef NDEBUG

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whether a terminal would take none of it for a command. */
static inline int is_printable(const char *string)
{
    for (; *string; string++)
        if ((unsigned char)*string < ' ' && *string != '\n')
            return 0;
    return 1;
}

#endif
