#include "runtime/public_call.h"

#include "process/call_path.h"

_Static_assert(FIRST_PUBLIC_HOOK + FUNCTION_COUNT <= FIRST_MPI_HOOK, "each function is a hook");

enum {
    RETURNS_STATUS,
    RETURNS_COUNT,
    RETURNS_NONZERO,
    RETURNS_ID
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

struct site *public_site(struct public_call *call)
{
    if (!call->site)
        call->site =
            site_find_above(FIRST_PUBLIC_HOOK + call->function, functions[call->function].name);
    return call->site;
}
