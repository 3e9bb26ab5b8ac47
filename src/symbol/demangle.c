#include "symbol/demangle.h"

#include "base/system.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static char *shorten(const char *name)
{
    struct text out = {0};
    unsigned depth = 0;

    for (const char *at = name; *at; at++) {
        if (!depth && string_starts(at, "operator") && (at == name || strchr(": ", at[-1]))) {
            text_append(&out, at,
                        strlen("operator") + 1 + strcspn(at + strlen("operator") + 1, "( "));
            break;
        }
        if (!depth && string_starts(at, "(anonymous namespace)::"))
            at += strlen("(anonymous namespace):");
        else if (strchr("<([", *at))
            depth++;
        else if (depth && strchr(">)]", *at))
            depth--;
        else if (!depth && *at == ' ' && (at[1] == '[' || string_starts(at, " const")))
            at += at[1] == '[' ? 0 : strlen("const");
        else if (!depth && *at == ' ' && at[1] != '&')
            text_clear(&out); /* that was the result's type */
        else if (!depth && !strchr(" &", *at))
            text_append(&out, at, 1);
    }
    return text_take(&out);
}

char *demangle(const char *symbol)
{
    static char *(*cxa_demangle)(const char *, char *, size_t *, int *);

    if (!symbol || !string_starts(symbol, "_Z"))
        return NULL;
    void *library = cxa_demangle ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
    if (library)
        address_load(library, "__cxa_demangle", &cxa_demangle);
    char *whole = cxa_demangle ? cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    char *name = whole ? shorten(whole) : NULL;
    free(whole);
    return name;
}
