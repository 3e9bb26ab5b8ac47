#include "host/failure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ERRNO_MARK "errno = "

static herr_t read_frame(unsigned number, const H5E_error2_t *frame, void *context)
{
    struct failure *failure = context;
    const char *description = frame->desc ? frame->desc : "";
    const char *quoted = strstr(description, ERRNO_MARK);

    (void)number;
    if (quoted && !failure->system_error)
        failure->system_error = (int)strtol(quoted + strlen(ERRNO_MARK), NULL, 10);
    if (failure->depth < FAILURE_FRAMES)
        snprintf(failure->frames[failure->depth++], FAILURE_TEXT, "%s", description);
    return 0;
}

void failure_read(struct failure *failure)
{
    failure->depth = 0;
    failure->system_error = 0;
    h5.Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, read_frame, failure);
}

const char *failure_mentions(const struct failure *failure, const char *phrase)
{
    for (size_t i = 0; i < failure->depth; i++)
        if (strcasestr(failure->frames[i], phrase))
            return failure->frames[i];
    return NULL;
}
