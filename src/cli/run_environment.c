#include "cli/run_environment.h"

#include "base/system.h"
#include "cli/env.h"
#include "cli/say.h"

#include <unistd.h>

#define PRELOAD_FOLDER "lib/h5san/preload"
#define PRELOAD_NAME "libh5san_preload.so"

/* Adds `item` at the end of a variable's list, unless it is there. */
static void extend(const char *variable, const char *separator, const char *item)
{
    const char *theirs = getenv(variable);
    struct text list = {0};

    text_add(&list, theirs ? theirs : "");
    if (!strstr(text_string(&list), item)) {
        text_separate(&list, separator);
        text_add(&list, item);
    }
    if (list.failed || setenv(variable, list.data, 1) != 0)
        must(NULL);
    text_free(&list);
}

/* Open MPI 5 gives ranks on other nodes only the variables that match these patterns. Its list
 * mca_base_env_list would do too, but makes Open MPI 4 refuse the flag -x. */
static void forward(const char *variable)
{
    static const char patterns[] = "PMIX_MCA_pmdl_ompi_include_envars";

    setenv(patterns, "OMPI_*,OPAL_*", 0);
    extend(patterns, ",", variable);
}

static void add_for_all_nodes(const char *variable, const char *item)
{
    extend(variable, ":", item);
    forward(variable);
}

static void set_for_all_nodes(const char *variable, const char *value)
{
    if (setenv(variable, value, 1) != 0)
        must(NULL);
    forward(variable);
}

/* LD_PRELOAD has no way to quote a space, but LD_LIBRARY_PATH needs none. */
static bool preload(void)
{
    struct text folder = {0}, library = {0};

    install_path(&folder, PRELOAD_FOLDER);
    install_path(&library, PRELOAD_FOLDER "/" PRELOAD_NAME);
    const char *path = text_string(&library);
    bool has_space = strchr(path, ' ');
    bool possible = access(path, R_OK) == 0 && !(has_space && strchr(path, ';'));
    if (possible) {
        if (has_space)
            add_for_all_nodes("LD_LIBRARY_PATH", text_string(&folder));
        add_for_all_nodes("LD_PRELOAD", has_space ? PRELOAD_NAME : path);
        add_for_all_nodes("ASAN_OPTIONS", "verify_asan_link_order=0");
    } else if (is_speaker()) {
        say("going on as with preload=0: %s is missing, or the loader cannot take its path", path);
    }
    text_free(&library);
    text_free(&folder);
    return possible;
}

/* A quote left open would swallow what follows. */
static void add_closed_part(struct text *options, const char *part)
{
    static struct options scratch;
    struct text ignored = {0};

    if (part)
        text_format(options, ":%.*s", (int)options_parse(&scratch, part, &ignored), part);
    text_free(&ignored);
}

void run_set_environment(const struct run *run, const char *connector, const char *extra)
{
    struct text options = {0}, folder = {0}, plugins = {0};

    path_absolute(&folder, text_string(&run->folder));
    options_append(&options, "print", "0");
    options_append(&options, "job", text_string(&run->job));
    add_closed_part(&options, getenv("H5SAN_OPTIONS"));
    add_closed_part(&options, extra);
    options_append(&options, "record_dir", text_string(&folder));
    if (run->suppressions.length)
        options_append(&options, "suppressions", run->suppressions.data);
    plugin_path(&plugins, !(run->options.preload && preload()));
    if (options.failed)
        must(NULL);
    set_for_all_nodes("H5SAN_OPTIONS", options.data);
    set_for_all_nodes("HDF5_VOL_CONNECTOR", connector);
    set_for_all_nodes("HDF5_PLUGIN_PATH", text_string(&plugins));
    text_clear(&plugins);
    python_path(&plugins);
    set_for_all_nodes("PYTHONPATH", text_string(&plugins));
    text_free(&plugins);
    text_free(&folder);
    text_free(&options);
}
