#include "model/suppression_glob.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool matches(const char *glob, const char *string)
{
    return string && (strcmp(glob, string) == 0 || fnmatch(glob, string, 0) == 0);
}

/* A glob that ends in a slash names a folder or a group, with all that is in it. */
static bool matches_from(const char *glob, const char *path)
{
    if (!string_ends(glob, "/") || !glob[1])
        return matches(glob, path);
    char *parent = strndup(glob, strlen(glob) - 1);
    bool found = parent && fnmatch(parent, path, FNM_LEADING_DIR) == 0;

    free(parent);
    return found || matches(glob, path);
}

/* The "./" stays before a star, which would otherwise match names in any other place too. */
static const char *without_dot(const char *glob)
{
    return string_starts(glob, "./") && glob[2] != '*' ? glob + 2 : glob;
}

/* A path also matches by any of its tails, so solver.c and src/solver.c both do. */
bool glob_matches_path(const char *glob, const char *path)
{
    for (; path; path = strchr(path, '/') ? strchr(path, '/') + 1 : NULL)
        if (matches_from(without_dot(glob), path))
            return true;
    return false;
}

/* HDF5 takes frames/raw and ./frames/raw for /frames/raw. */
static bool matches_object(const char *glob, const char *object)
{
    return object && (matches_from(glob, object) || (object[0] == '/' && object[1] &&
                                                     matches_from(without_dot(glob), object + 1)));
}

static bool matches_function(const char *glob, const char *function)
{
    char *bare = string_ends(glob, "()") ? strndup(glob, strlen(glob) - strlen("()")) : NULL;
    bool found = matches(glob, function) || (bare && matches(bare, function));

    free(bare);
    return found;
}

/* 88, 80-90 or 8?; then perhaps a compiler's column, and " in save". */
static bool matches_line(const char *glob, const struct location *location)
{
    const char *function = strstr(glob, " in ");
    char number[sizeof "4294967295"], *end;

    if (function && !matches_function(function + strlen(" in "), location->function) &&
        !matches_function(function + strlen(" in "), location->qualified))
        return false;
    if (!isdigit((unsigned char)*glob) && !strchr("*?[", *glob))
        return false;
    unsigned long first = strtoul(glob, &end, 10);
    if (*end == '-')
        return first <= location->line && location->line <= strtoul(end + 1, NULL, 10);
    char *lines = strndup(glob, strcspn(glob, ": "));
    snprintf(number, sizeof number, "%u", location->line);
    bool found = lines && matches(lines, number);
    free(lines);
    return found;
}

/* out.h5:/frames/raw and solver.c:88. Names may hold colons too, so each one is tried. */
static bool matches_pair(const char *glob, const struct finding *finding,
                         const struct location *location)
{
    char *left = strchr(glob, ':') ? string_copy(glob) : NULL;
    bool found = false;

    for (char *colon = left; !found && colon && (colon = strchr(colon, ':')); *colon++ = ':') {
        char *right = colon + 1 + strspn(colon + 1, " ");
        *colon = '\0';
        found =
            (glob_matches_path(left, finding->file) && matches_object(right, finding->object)) ||
            (glob_matches_path(left, location->file) && matches_line(right, location));
    }
    free(left);
    return found;
}

/* Code without lines is printed as solver+0x1a2b, or save (solver+0x1a2b). */
static bool matches_address(const char *glob, const struct location *location)
{
    struct location bare = {.module = location->module, .offset = location->offset};
    struct text place = {0};

    if (!strstr(glob, "+0x"))
        return false;
    bare.function = strchr(glob, '(') ? location->function : NULL;
    location_format(&place, &bare);
    bool found = matches(glob, place.data);
    text_clear(&place);
    bare.qualified = bare.function ? location->qualified : NULL;
    location_format(&place, &bare);
    found |= matches(glob, place.data);
    text_free(&place);
    return found;
}

static bool matches_frame(const char *glob, const struct finding *finding,
                          const struct location *frame)
{
    return matches_function(glob, frame->function) || matches_function(glob, frame->qualified) ||
           glob_matches_path(glob, frame->file) || glob_matches_path(glob, frame->module) ||
           matches_pair(glob, finding, frame) || matches_address(glob, frame);
}

bool glob_matches(const char *glob, const struct finding *finding)
{
    const struct location *own = location_or_nowhere(finding->location);
    const struct location *call_site = call_site_of(finding->location);

    return strcmp(glob, "*") == 0 || matches_object(glob, finding->object) ||
           glob_matches_path(glob, finding->file) || matches_frame(glob, finding, own) ||
           ((call_site->file != own->file || call_site->offset != own->offset) &&
            matches_frame(glob, finding, call_site));
}
