#include "hdf5/file_search.h"

#include "base/system.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ORIGIN "${ORIGIN}"

static bool try_in(const char *folder, size_t length, const char *name,
                   const struct file_search *search, struct text *result)
{
    struct text path = {0}, absolute = {0};

    if (length >= strlen(ORIGIN) && string_starts(folder, ORIGIN)) {
        text_append(&path, search->referrer,
                    (size_t)(path_base(search->referrer) - search->referrer));
        folder += strlen(ORIGIN);
        length -= strlen(ORIGIN);
    }
    text_append(&path, folder, length);
    text_format(&path, "%s%s", path.length && !string_ends(path.data, "/") ? "/" : "", name);
    path_absolute(&absolute, text_string(&path));
    bool found = absolute.failed || access(text_string(&absolute), F_OK) == 0;
    if (found)
        text_clear(result);
    if (!strstr(text_string(result), text_string(&absolute))) {
        text_separate(result, ", ");
        text_add(result, text_string(&absolute));
    }
    text_free(&absolute);
    text_free(&path);
    return found;
}

static bool try_each(const char *folders, const char *name, const struct file_search *search,
                     struct text *result)
{
    for (size_t length; folders && *folders; folders += length + (folders[length] == ':')) {
        length = strcspn(folders, ":");
        if (length && try_in(folders, length, name, search, result))
            return true;
    }
    return false;
}

static bool try_beside(const char *file, const char *name, const struct file_search *search,
                       struct text *result)
{
    return file && try_in(file, (size_t)(path_base(file) - file), name, search, result);
}

bool file_search(const struct file_search *search, struct text *path)
{
    bool is_absolute = search->name[0] == '/';
    const char *name = is_absolute ? path_base(search->name) : search->name;

    char *target = realpath(search->referrer, NULL); /* if that is a symbolic link */
    bool found = (is_absolute && try_in("", 0, search->name, search, path)) ||
                 try_each(getenv(search->variable), name, search, path) ||
                 try_each(search->prefix, name, search, path) ||
                 try_beside(search->referrer, name, search, path) ||
                 try_in("", 0, name, search, path) || try_beside(target, name, search, path);

    free(target);
    return found;
}
