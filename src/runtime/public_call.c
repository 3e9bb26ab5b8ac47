#include "runtime/public_call.h"

#include "process/call_path.h"

_Static_assert(FIRST_PUBLIC_HOOK + FUNCTION_COUNT <= FIRST_MPI_HOOK, "each function is a hook");

enum {
    RETURNS_STATUS,
    RETURNS_COUNT,
    RETURNS_NONZERO,
    RETURNS_ID
};

enum {
    MOST_WORDS = 12
};

const struct function_facts functions[] = {
#define FUNCTION(name, words, result, parameters)                                                  \
    {#name, parameters, RETURNS_##result == RETURNS_ID},
#include "runtime/functions.def"
};

bool public_argument(const struct public_call *call, size_t index, struct argument *argument)
{
    static const char *const kinds[] = {"id",   "int",   "unsigned", "size",  "flag",
                                        "text", "sizes", "pointer",  "token", "real"};
    const char *rest = functions[call->function].parameters;
    const uint64_t *word = call->words;

    for (const char *colon; (colon = strchr(rest, ':')); rest += *rest == ' ') {
        const char *name = rest, *kind = colon + 1;
        size_t length = (size_t)((rest = strchrnul(kind, ' ')) - kind);
        for (argument->kind = 0;
             *kinds[argument->kind] != *kind || strncmp(kinds[argument->kind], kind, length) != 0;)
            argument->kind++;
        if (!index--) {
            length = smaller((size_t)(colon - name), sizeof argument->name - 1);
            *(char *)mempcpy(argument->name, name, length) = '\0';
            argument->value = argument->kind == ARGUMENT_REAL       ? 0
                              : argument->kind == ARGUMENT_INT      ? (int32_t)*word
                              : argument->kind == ARGUMENT_UNSIGNED ? (int64_t)(uint32_t)*word
                              : argument->kind == ARGUMENT_FLAG     ? (uint8_t)*word
                                                                    : (int64_t)*word;
            return true;
        }
        word += (argument->kind != ARGUMENT_REAL) + (argument->kind == ARGUMENT_TOKEN);
    }
    return false;
}

/* Which bits of each word count. */
struct word_masks {
    size_t count;
    uint64_t masks[MOST_WORDS];
};

COLD static struct word_masks *masks_of(enum function function)
{
    static const uint64_t bits[] = {[ARGUMENT_ID] = UINT64_C(0xff) << 56,
                                    [ARGUMENT_INT] = UINT32_MAX,
                                    [ARGUMENT_UNSIGNED] = UINT32_MAX,
                                    [ARGUMENT_SIZE] = UINT64_MAX,
                                    [ARGUMENT_FLAG] = UINT8_MAX};
    static const uint64_t numbered[MOST_WORDS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    struct word_masks *made = allocation_noted(calloc(1, sizeof *made));
    struct argument argument;

    for (size_t i = 0;
         made && public_argument(&(struct public_call){function, numbered}, i, &argument); i++) {
        if (argument.kind < ARGUMENT_TEXT) {
            made->masks[argument.value] = bits[argument.kind];
            made->count = (size_t)argument.value + 1;
        }
    }
    return made;
}

uint64_t public_arguments_hash(const struct public_call *call)
{
    static struct word_masks *known[FUNCTION_COUNT];
    struct word_masks **own = &known[call->function];
    uint64_t hash = 0;

    if (RARELY(!*own) && !(*own = masks_of(call->function)))
        return 0;
    for (size_t i = 0; i < (*own)->count; i++)
        hash = hash_fold(hash, call->words[i] & (*own)->masks[i]);
    return hash;
}

struct site *public_site(struct public_call *call)
{
    if (!call->site)
        call->site =
            site_find_above(FIRST_PUBLIC_HOOK + call->function, functions[call->function].name);
    return call->site;
}
