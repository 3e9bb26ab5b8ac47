/* The environment that `h5san run` gives its command. */
#include "cli/run.h"

#include "base/system.h"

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
    plugin_path(&plugins);
    if (options.failed || setenv("H5SAN_OPTIONS", options.data, 1) != 0 ||
        setenv("HDF5_VOL_CONNECTOR", connector, 1) != 0 ||
        setenv("HDF5_PLUGIN_PATH", text_string(&plugins), 1) != 0)
        must(NULL);
    text_clear(&plugins);
    python_path(&plugins);
    setenv("PYTHONPATH", text_string(&plugins), 1);
    text_free(&plugins);
    text_free(&folder);
    text_free(&options);
}
