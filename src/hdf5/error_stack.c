#include "hdf5/error_stack.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ERRNO_MARK "errno = "

/* HDF5 quotes the program's names, which may hold any words. An apostrophe is no quotation mark. */
static const char *find_unquoted(const char *text, const char *phrase)
{
    size_t length = strlen(phrase);
    bool quoted = false;

    for (const char *at = strcasestr(text, phrase) ? text : ""; *at; at++) {
        if (*at == '\'')
            quoted = quoted ? !strchr(" ,)", at[1]) : at == text || at[-1] == ' ';
        else if (!quoted && strncasecmp(at, phrase, length) == 0)
            return at;
    }
    return NULL;
}

/* What is said about a long name comes after it, so it is the middle that goes. */
static void keep_description(char *kept, const char *description)
{
    size_t length = strlen(description);
    int half = FAILURE_TEXT / 2 - 2;

    if (length < FAILURE_TEXT)
        memcpy(kept, description, length + 1);
    else
        snprintf(kept, FAILURE_TEXT, "%.*s...%s", half, description, description + length - half);
}

static herr_t read_frame(unsigned number, const H5E_error2_t *frame, void *context)
{
    struct failure *failure = context;
    const char *description = frame->desc ? frame->desc : "";
    const char *mark = find_unquoted(description, ERRNO_MARK);

    (void)number;
    failure->is_damage |= frame->maj_num == *binding.E_CACHE_g;
    failure->is_bad_chunk |= strcmp(description, "filter returned failure during read") == 0;
    if (mark && !failure->system_error)
        failure->system_error = (int)strtol(mark + strlen(ERRNO_MARK), NULL, 10);
    if (failure->depth < FAILURE_FRAMES)
        keep_description(failure->frames[failure->depth++], description);
    return 0;
}

void failure_read(struct failure *failure)
{
    failure->depth = 0;
    failure->system_error = 0;
    failure->is_damage = failure->is_bad_chunk = false;
    memcpy(failure->reads, latest_reads, sizeof latest_reads);
    if (guard_error_stack() >= 0)
        h5()->Ewalk2(guard_error_stack(), H5E_WALK_UPWARD, read_frame, failure);
}

const char *failure_mentions(const struct failure *failure, const char *phrase)
{
    for (size_t i = 0; i < failure->depth; i++)
        if (find_unquoted(failure->frames[i], phrase))
            return failure->frames[i];
    return NULL;
}

const char *failure_mentions_any(const struct failure *failure, const char *const phrases[])
{
    const char *frame = NULL;

    for (; !frame && *phrases; phrases++)
        frame = failure_mentions(failure, *phrases);
    return frame;
}

const char *failure_cause(const struct failure *failure)
{
    return failure->depth ? failure->frames[0] : "HDF5 gives no reason";
}
