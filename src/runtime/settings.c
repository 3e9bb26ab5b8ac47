#include "runtime/settings.h"

#include "base/system.h"
#include "h5san.h"
#include "model/launcher.h"
#include "process/console.h"
#include "process/siblings.h"
#include "process/site.h"
#include "runtime/sink.h"

static const struct file_options combinations[2][2] = {{{false, false}, {false, true}},
                                                       {{true, false}, {true, true}}};

static struct entry *complaints;

/* The same strings are parsed again and again, and by every rank, but each complaint is made once.
 */
static void complain(struct text *problems)
{
    const char *said = getenv(ALREADY_SAID);

    if (launcher_rank() > 0)
        text_free(problems);
    for (char *rest = problems->data, *line; (line = strsep(&rest, "\n"));) {
        uint64_t key = hash_string(0, line);
        if (*line && !table_find(complaints, key) && !(said && strstr(said, line))) {
            table_add(&complaints, key, sizeof(struct entry));
            console_say("%s", line);
        }
    }
    text_free(problems);
}

static void anchor_path(char *path)
{
    struct text absolute = {0};

    if (path[0])
        path_absolute(&absolute, path);
    if (absolute.length && absolute.length < OPTION_TEXT_SIZE && !absolute.failed)
        memcpy(path, absolute.data, absolute.length + 1);
    text_free(&absolute);
}

static void parse(struct options *options, const char *string, struct text *problems)
{
    options_parse(options, string, problems);
    options_parse(options, getenv("H5SAN_OPTIONS"), problems);
}

static void print_help(void)
{
    static bool printed;
    struct text help = {0};

    if (!settings.help || printed || !siblings_may_say("help"))
        return;
    printed = true;
    options_help(&help);
    console_write(&help);
    text_free(&help);
}

static void load_suppressions(struct text *problems)
{
    static uint64_t loaded;
    uint64_t wanted = hash_string(0, settings.suppressions);

    if (settings.suppressions[0] && wanted != loaded)
        suppressions_load(&live_suppressions, settings.suppressions, problems);
    loaded = wanted;
}

/* A file whose access list has no options gets the environment's, never those of another list. */
static void reset_file_options(void)
{
    const char *selection = getenv("HDF5_VOL_CONNECTOR");

    selection = selection ? selection + strspn(selection, " \t") : "";
    const struct file_options *options = file_options_for(
        string_starts(selection, H5SAN_NAME) ? selection + strlen(H5SAN_NAME) : NULL);
    settings.enforce = options->enforce;
    settings.query_io_mode = options->query_io_mode;
}

void settings_apply(const char *string)
{
    struct text problems = {0};

    parse(&settings, string, &problems);
    reset_file_options();
    site_libraries = settings.libraries[0] ? settings.libraries : NULL;
    anchor_path(settings.record_dir);
    if (console_is_file())
        anchor_path(settings.log_path);
    disabled_checks = checks_disabled(&settings, &problems);
    idle_checks = disabled_checks | checks_not_asked_for(&settings);
    load_suppressions(&problems);
    complain(&problems);
    print_help();
}

const struct file_options *file_options_for(const char *string)
{
    static struct options alone;
    struct text ignored = {0};

    options_default(&alone);
    parse(&alone, string, &ignored);
    text_free(&ignored);
    return &combinations[alone.enforce][alone.query_io_mode];
}

const struct file_options *file_options_in(const void *info)
{
    return (uintptr_t)info - (uintptr_t)combinations < sizeof combinations ? info : NULL;
}
