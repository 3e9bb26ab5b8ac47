#include "cli/doctor.h"

#include "cli/env.h"
#include "cli/find_hdf5.h"
#include "cli/flags.h"
#include "cli/say.h"
#include "cli/self_test.h"

#include <unistd.h>

static bool check_options(void)
{
    static struct options options;
    struct text problems = {0};

    options_from_environment(&options, &problems);
    checks_disabled(&options, &problems);
    bool healthy = !problems.length;
    for (char *rest = problems.data; !healthy && rest;)
        doctor_print("problem", "%s", strsep(&rest, "\n"));
    if (!healthy)
        doctor_print("fix", "correct H5SAN_OPTIONS; h5san --help lists the options");
    text_free(&problems);
    return healthy;
}

/* Sets the variables that `h5san run` would. False if HDF5 could not load h5san with them. */
static bool prepare_environment(void)
{
    struct text connector = {0}, plugins = {0};
    bool plugins_on = !plugins_are_off(), fits = connector_selection(&connector);

    if (!plugins_on) {
        doctor_print("problem", "HDF5_PLUGIN_PRELOAD=:: disables all plugins, and h5san is one");
        doctor_print("fix", "unset HDF5_PLUGIN_PRELOAD, or register h5san in code");
    }
    if (!fits) {
        doctor_print("problem", "another connector is set");
        doctor_print("fix", "%s", text_string(&connector));
    } else if (!string_starts(text_string(&connector), "h5san")) {
        doctor_print("stacking", "h5san goes beneath your connector: %s", text_string(&connector));
    }
    plugin_path(&plugins, false);
    setenv("HDF5_PLUGIN_PATH", text_string(&plugins), 1);
    /* Overrides the connector string, so that the self-test is refused and leaves nothing behind.
     */
    setenv("H5SAN_OPTIONS", "disable=all:enforce=1:record_dir='':log_path=stderr:help=0", 1);
    setenv("HDF5_VOL_CONNECTOR", plugins_on && fits ? text_string(&connector) : "", 1);
    text_free(&plugins);
    text_free(&connector);
    return plugins_on && fits;
}

static void explain_absence(const struct hdf5_search *search, const char *word)
{
    if (!search->found) {
        doctor_print("problem", "%s: command not found", word);
        doctor_print("fix", "name the program to examine: h5san doctor -- COMMAND");
    } else if (search->missing.length) {
        doctor_print("problem", "it needs %s, which the loader cannot find", search->missing.data);
        doctor_print("fix", "load HDF5's module, or add its folder to LD_LIBRARY_PATH");
    } else if (search->is_static) {
        doctor_print("problem", "it has HDF5 linked in statically, and h5san needs a shared one");
        doctor_print(
            "fix",
            "link it with the shared libhdf5 (h5cc -shlib, or HDF5_USE_STATIC_LIBRARIES=OFF)");
    } else if (search->is_python) {
        doctor_print(
            "problem",
            "this Python can import none of h5py, netCDF4 and tables, so it loads no HDF5");
        doctor_print("fix", "name the interpreter that runs your script: h5san doctor -- PYTHON");
    } else {
        doctor_print("problem", "it is not linked with a shared HDF5");
        doctor_print("fix", "if it loads one later or starts another program, try h5san run, which "
                            "says if the connector never loaded");
    }
}

int command_doctor(int argc, char **argv)
{
    static struct hdf5_search search;
    struct text home = {0};

    next_flag(argc, argv, (const struct option[]){{0}}, true);
    find_hdf5_in_command(&search, optind < argc ? argv + optind : NULL);
    install_path(&home, "");
    doctor_print("h5san", H5SAN_VERSION " in %s", text_string(&home));
    text_free(&home);
    if (search.found)
        doctor_print("program", "%s", text_string(&search.program));
    bool healthy = check_options(), attach = prepare_environment();
    if (!search.count)
        explain_absence(&search, optind < argc ? argv[optind] : "python3");
    for (size_t i = 0; i < search.count; i++)
        healthy &= self_test(text_string(&search.libraries[i]), attach);
    if (search.count > 1)
        doctor_print("copies", "each of these %zu is checked by itself, in one report",
                     search.count);
    healthy &= attach && search.count;
    doctor_print("verdict", healthy ? "h5san works here" : "h5san will not check everything here");
    return healthy ? EXIT_SUCCESS : EXIT_FINDINGS;
}
