#include "hdf5/error_stack.h"

#include "base/table.h"
#include "process/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ERRNO_MARK "errno = "
#define CASE_BIT ('a' - 'A')

/* HDF5 quotes the program's names, which may hold any words. An apostrophe is no quotation mark. */
static const char *find_unquoted(const char *text, const char *phrase)
{
    size_t length = strlen(phrase);
    bool quoted = false;

    for (const char *at = strcasestr(text, phrase) ? text : ""; *at; at++) {
        if (*at == '\'')
            quoted = quoted ? !strchr(" ,)", at[1]) : at == text || at[-1] == ' ';
        else if (!quoted && (*at | CASE_BIT) == (*phrase | CASE_BIT) &&
                 strncasecmp(at, phrase, length) == 0)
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
    const char *mark = strchr(description, '=') ? find_unquoted(description, ERRNO_MARK) : NULL;

    (void)number;
    failure->route = hash_fold(failure->route + frame->line, (uint64_t)frame->min_num);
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
    const void *handler;

    failure->depth = failure->route = 0;
    failure->system_error = 0;
    failure->is_damage = failure->is_bad_chunk = false;
    memcpy(failure->reads, latest_reads, sizeof latest_reads);
    if (guard_error_stack() == H5E_DEFAULT && errors_walk(read_frame, failure, &handler)) {
        failure->is_printed = handler && host_contains(handler);
        return;
    }
    failure->is_printed = guard_hdf5_prints();
    if (guard_error_stack() >= 0)
        binding.Ewalk2(guard_error_stack(), H5E_WALK_UPWARD, read_frame, failure);
}

void failure_copy(struct failure *to, const struct failure *from)
{
    memcpy(&to->depth, &from->depth, sizeof *to - offsetof(struct failure, depth));
    for (size_t i = 0; i < from->depth; i++)
        memcpy(to->frames[i], from->frames[i], strlen(from->frames[i]) + 1);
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
