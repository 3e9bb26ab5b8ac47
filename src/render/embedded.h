/* Texts that the build takes from other files: each check's manual, which is the leading comment
 * of its source file, and the files in page/. */
#ifndef H5SAN_RENDER_EMBEDDED_H
#define H5SAN_RENDER_EMBEDDED_H

#include "model/catalogue.h"

struct embedded {
    const char *name; /* of the file */
    const unsigned char *text;
};

/* A NULL name ends it. */
extern const struct embedded embedded_files[];

#endif
