#include "cli/default_plugins.h"

#include "base/plugin_path.h"

#include <glob.h>
#include <unistd.h>

/* Adds the bundle of the first netCDF4 in `place` below one of `folders`. False if there is none.
 */
static bool add_bundle(struct text *out, const char *folders, const char *place)
{
    char *copy = string_copy(folders);
    struct text pattern = {0};
    bool found = false;

    for (char *rest = copy, *folder; !found && (folder = strsep(&rest, ":"));) {
        glob_t matches = {0};
        text_clear(&pattern);
        for (const char *at = folder; *at; at++)
            text_format(&pattern, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
        text_format(&pattern, "/%s" NETCDF4_BUNDLE, place);
        found = *folder == '/' && glob(text_string(&pattern), 0, NULL, &matches) == 0;
        if (found) {
            *strrchr(matches.gl_pathv[0], '/') = '\0';
            text_format(out, ":%s", matches.gl_pathv[0]);
        }
        globfree(&matches);
    }
    text_free(&pattern);
    free(copy);
    return found;
}

static void add_search_path_of_netcdf(struct text *out)
{
    FILE *answer = popen("nc-config --plugin-searchpath 2>/dev/null", "r"); // NOLINT(cert-env33-c)
    char *line = NULL;
    size_t room = 0;

    if (answer && getline(&line, &room, answer) > 0)
        for (char *rest = line, *folder; (folder = strsep(&rest, ":;\n"));)
            if (*folder == '/' && access(folder, X_OK) == 0)
                text_format(out, ":%s", folder);
    free(line);
    if (answer)
        pclose(answer);
}

void default_plugin_folders(struct text *out)
{
    if (!add_bundle(out, getenv("PYTHONPATH"), "") &&
        !add_bundle(out, getenv("PATH"), "../lib/python3*/*-packages/"))
        add_bundle(out, getenv("HOME"), ".local/lib/python3*/site-packages/");
    add_search_path_of_netcdf(out);
}
