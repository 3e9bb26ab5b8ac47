/* Tells a call that h5san refused from one that HDF5 failed, by the error stack. */
#ifndef VERDICT_H
#define VERDICT_H

#include "scenario.h"

struct verdict {
    const char *word; /* "done", "refused" or "failed" */
    char deepest[2048];
};

static inline herr_t keep_deepest(unsigned depth, const H5E_error2_t *frame, void *context)
{
    struct verdict *verdict = context;
    if (depth == 0)
        snprintf(verdict->deepest, sizeof verdict->deepest, "%s", frame->desc);
    return 0;
}

/* Call it before any other HDF5 function, since those clear the stack. */
static inline struct verdict judge(herr_t status)
{
    struct verdict verdict = {.word = "done"};
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_deepest, &verdict);
    for (char *end = verdict.deepest; (end = strchr(end, '\n'));)
        *end = ' ';
    if (status < 0)
        verdict.word = strstr(verdict.deepest, "h5san") ? "refused" : "failed";
    return verdict;
}

#endif
