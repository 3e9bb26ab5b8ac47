#include "hdf5/error_stack.h"

#include "base/table.h"
#include "process/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ERRNO_MARK "errno = "

/* HDF5 quotes the program's names, which may hold any words. An apostrophe is no quotation mark. */
static const char *find_unquoted(const char *text, const char *phrase,
                                 char *(*search)(const char *, const char *))
{
    const char *quote = text;
    bool quoted = false;

    for (const char *at = text; (at = search(at, phrase)); at++) {
        for (; *(quote = strchrnul(quote, '\'')) && quote < at; quote++)
            quoted = quoted ? !strchr(" ,)", quote[1]) : quote == text || quote[-1] == ' ';
        if (!quoted)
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

static uint64_t route_through(uint64_t route, const H5E_error2_t *frame)
{
    return hash_fold(route + frame->line, (uint64_t)frame->min_num);
}

static herr_t read_frame(unsigned number, const H5E_error2_t *frame, void *context)
{
    struct failure *failure = context;
    const char *description = frame->desc ? frame->desc : "";
    const char *mark =
        strchr(description, '=') ? find_unquoted(description, ERRNO_MARK, strstr) : NULL;

    (void)number;
    failure->route = route_through(failure->route, frame);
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

static herr_t sign_frame(unsigned number, const H5E_error2_t *frame, void *context)
{
    struct failure_signature *signature = context;

    signature->route = route_through(signature->route, frame);
    if (!number && frame->desc)
        signature->words = hash_quickly(0, frame->desc, strlen(frame->desc));
    return 0;
}

struct failure_signature failure_sign(void)
{
    const void *handler = NULL;
    struct failure_signature signature = {0};

    errors_walk(sign_frame, &signature, &handler);
    signature.is_printed = handler && host_contains(handler);
    return signature;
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
        if (find_unquoted(failure->frames[i], phrase, strcasestr))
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
