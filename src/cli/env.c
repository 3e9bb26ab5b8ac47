#include "cli/env.h"

#include "base/plugin_path.h"
#include "cli/default_plugins.h"
#include "cli/flags.h"
#include "cli/say.h"

#include <ctype.h>
#include <limits.h>
#include <unistd.h>

/* include/h5san.h has these too, but needs HDF5's headers. */
#define CONNECTOR_NAME "h5san"
#define BENEATH "under_vol=453"
#define OVER_NATIVE "under_vol=0"

void install_path(struct text *out, const char *part)
{
    char path[PATH_MAX] = "";

    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        refuse("cannot tell where h5san is installed: /proc is not mounted");
    for (int level = 0; level < 2 && strrchr(path, '/'); level++)
        *strrchr(path, '/') = '\0';
    text_format(out, "%s/%s", path, part);
}

static const char *users_connector(void)
{
    const char *value = getenv("HDF5_VOL_CONNECTOR");

    return value ? value + strspn(value, " \t") : "";
}

static bool names(const char *selection, const char *connector)
{
    return strcspn(selection, " \t\r\n") == strlen(connector) &&
           string_starts(selection, connector);
}

/* The last place where `setting` stands, and is not the start of a longer number. */
static const char *find_innermost(const char *selection, const char *setting)
{
    const char *innermost = NULL;

    for (const char *at = selection; (at = strstr(at, setting)); at++)
        if (!isalnum((unsigned char)at[strlen(setting)]))
            innermost = at;
    return innermost;
}

bool connector_selection(struct text *out)
{
    const char *theirs = users_connector(), *innermost = find_innermost(theirs, OVER_NATIVE);

    if (!*theirs || names(theirs, "native")) {
        text_add(out, CONNECTOR_NAME);
    } else if (names(theirs, CONNECTOR_NAME) || find_innermost(theirs, BENEATH)) {
        text_add(out, theirs);
    } else if (innermost) {
        text_format(out, "%.*s" BENEATH "%s", (int)(innermost - theirs), theirs,
                    innermost + strlen(OVER_NATIVE));
    } else {
        text_format(out,
                    "HDF5_VOL_CONNECTOR is already '%s', and h5san cannot go beneath it: the "
                    "string has no " OVER_NATIVE
                    ", so that connector does not say that it forwards to the native one. Unset "
                    "the variable, or add " OVER_NATIVE ";under_info={} if it does",
                    theirs);
        return false;
    }
    return true;
}

bool plugins_are_off(void)
{
    return string_compare(getenv("HDF5_PLUGIN_PRELOAD"), "::") == 0;
}

void plugin_path(struct text *out, bool with_defaults)
{
    const char *now = getenv(PLUGIN_VARIABLE);
    char *theirs = string_copy(now);
    struct text defaults = {0};

    install_path(out, "lib/" OWN_PLUGIN_FOLDER);
    if (access(text_string(out), X_OK) != 0)
        refuse("this install is incomplete: %s is missing", text_string(out));
    if (strchr(text_string(out), ':'))
        refuse("HDF5_PLUGIN_PATH cannot hold %s, which has a colon; install h5san elsewhere",
               text_string(out));
    if (theirs && plugin_path_of_user(now, theirs))
        text_format(out, ":%s", theirs);
    else if (with_defaults)
        default_plugin_folders(&defaults);
    if (defaults.length) {
        text_format(out, "%s:", defaults.data);
        install_path(out, "lib/" END_OF_DEFAULTS);
    }
    text_free(&defaults);
    free(theirs);
}

void python_path(struct text *out)
{
    const char *theirs = getenv("PYTHONPATH");
    struct text ours = {0};

    install_path(&ours, "lib/h5san/python");
    text_add(out, theirs ? theirs : "");
    if (!strstr(text_string(out), text_string(&ours))) {
        text_separate(out, ":");
        text_add(out, text_string(&ours));
    }
    text_free(&ours);
}

void options_from_environment(struct options *options, struct text *problems)
{
    const char *theirs = users_connector();

    options_default(options);
    if (names(theirs, CONNECTOR_NAME))
        options_parse(options, theirs + strlen(CONNECTOR_NAME), problems);
    options_parse(options, getenv("H5SAN_OPTIONS"), problems);
}

static void print_export(const char *name, const char *value)
{
    printf("export %s='", name);
    for (; *value; value++) {
        if (*value == '\'')
            fputs("'\\''", stdout);
        else
            putchar(*value);
    }
    puts("'");
}

int command_env(int argc, char **argv)
{
    struct text connector = {0}, plugins = {0};

    if (next_flag(argc, argv, (const struct option[]){{0}}, false) >= 0 || optind < argc)
        refuse("env takes no arguments");
    if (!connector_selection(&connector))
        refuse("%s", text_string(&connector));
    plugin_path(&plugins, true);
    print_export("HDF5_VOL_CONNECTOR", text_string(&connector));
    print_export("HDF5_PLUGIN_PATH", text_string(&plugins));
    text_clear(&plugins);
    python_path(&plugins);
    print_export("PYTHONPATH", text_string(&plugins));
    text_free(&plugins);
    text_free(&connector);
    return EXIT_SUCCESS;
}
