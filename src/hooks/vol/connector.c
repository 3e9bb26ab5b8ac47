#include "hooks/vol/connector.h"

#include "base/clock.h"
#include "base/system.h"
#include "hdf5/plugin_folders.h"
#include "hooks/api/intercept.h"
#include "hooks/vol/attributes.h"
#include "hooks/vol/datasets.h"
#include "hooks/vol/files.h"
#include "hooks/vol/instances.h"
#include "hooks/vol/links.h"
#include "hooks/vol/objects.h"
#include "hooks/vol/queries.h"
#include "hooks/vol/transfers.h"
#include "record/run_log.h"
#include "runtime/session.h"
#include "runtime/settings.h"

#include <H5PLextern.h>
#include <errno.h>
#include <unistd.h>

enum {
    MOST_UNCHECKED = 8,
    /* An unknown release's class may be longer than the one in our headers. */
    CLASS_SLACK = 256,
    FIRST_CLASS_WITH_WIDE_FLAGS = 3
};

static struct connector connector = {.services = &all_services};

static struct {
    const H5VL_class_t *native;
    bool told;
    union {
        H5VL_class_t class;
        char bytes[sizeof(H5VL_class_t) + CLASS_SLACK];
    };
} unchecked[MOST_UNCHECKED];

static herr_t with_lock(void (*function)(void))
{
    int saved = errno;

    if (session_enter()) {
        function();
        session_leave();
    }
    errno = saved;
    return 0;
}

static herr_t initialize(hid_t vipl)
{
    (void)vipl;
    site_on_new_code = intercept_attach;
    return with_lock(session_attach);
}

static herr_t terminate(void)
{
    return with_lock(session_detach);
}

/* The info is one of a few constants, so it is never really copied or freed. */
static void *info_copy(const void *info)
{
    return (void *)info;
}

static herr_t info_free(void *info)
{
    (void)info;
    return 0;
}

static herr_t info_compare(int *order, const void *a, const void *b)
{
    *order = compare_numbers((uintptr_t)a, (uintptr_t)b);
    return 0;
}

static herr_t info_to_string(const void *info, char **string)
{
    const struct file_options *options = file_options_in(info);
    const size_t size = 32;

    *string = options ? binding.allocate_memory(size, true) : NULL;
    if (*string)
        snprintf(*string, size, "enforce=%d;query_io_mode=%d", options->enforce,
                 options->query_io_mode);
    return 0;
}

static herr_t info_from_string(const char *string, void **info)
{
    *info = (void *)own_services.configure(string);
    return 0;
}

static herr_t get_class(void *object, H5VL_get_conn_lvl_t level, const H5VL_class_t **class)
{
    (void)object;
    *class = level == H5VL_GET_CONN_LVL_CURR ? &connector.class : native;
    return 0;
}

static void build_overlay(H5VL_class_t *class)
{
    *class = *native;
    class->value = H5SAN_VALUE;
    class->name = H5SAN_NAME;
    class->initialize = initialize;
    class->terminate = terminate;
    class->info_cls = (H5VL_info_class_t){sizeof(struct file_options),
                                          info_copy,
                                          info_compare,
                                          info_free,
                                          info_to_string,
                                          info_from_string};
    class->introspect_cls.get_conn_cls = get_class;
    hook_files(class);
    hook_objects(class);
    hook_datasets(class);
    hook_transfers(class);
    hook_attributes(class);
    hook_links(class);
    hook_queries(class);
}

static herr_t never_accessible(void *object, H5VL_file_specific_args_t *arguments, hid_t dxpl,
                               void **request)
{
    (void)object, (void)dxpl, (void)request;
    *arguments->args.is_accessible.accessible = false;
    return 0;
}

/* The native class under our name, so that the program runs as it would without us. */
static const H5VL_class_t *forwarder_for(const H5VL_class_t *found, bool selected, bool *is_new)
{
    size_t i = 0;

    while (i < MOST_UNCHECKED && unchecked[i].native && unchecked[i].native != found)
        i++;
    if (i == MOST_UNCHECKED)
        return NULL;
    *is_new = !unchecked[i].told;
    unchecked[i].told |= selected;
    unchecked[i].native = found;
    H5VL_class_t *class = &unchecked[i].class;
    for (size_t byte = 0; byte < sizeof unchecked[i].bytes; byte++)
        unchecked[i].bytes[byte] = ((const char *)found)[byte];
    class->value = H5SAN_VALUE;
    class->name = H5SAN_NAME;
    /* Native's terminate would unregister the native connector. Older classes have it one slot
     * earlier. */
    class->initialize = NULL;
    if (class->version >= FIRST_CLASS_WITH_WIDE_FLAGS)
        class->terminate = NULL;
    if (!selected && class->version == H5VL_VERSION)
        class->file_cls.specific = never_accessible;
    return class;
}

/* Without this, a report would take the process for one that never loaded h5san. */
static void log_unchecked(const char *reason)
{
    const char *given = getenv("H5SAN_OPTIONS");
    struct options *options = given ? malloc(sizeof *options) : NULL;
    struct text line = {0}, ignored = {0};

    if (!options)
        return;
    options_default(options);
    options_parse(options, given, &ignored);
    if (options->record_dir[0] && folder_create(options->record_dir) == 0) {
        run_log_begin(&line, "unchecked", options->job, clock_wall());
        line_number(&line, "pid", (uint64_t)getpid());
        line_string(&line, "reason", reason);
        run_log_write(options->record_dir, &line);
    }
    text_free(&ignored);
    free(options);
}

/* Otherwise NULL, and `why` goes on with the reason. */
static const struct instance *add_instance(struct text *why)
{
    text_add(why, "is a further copy in this process, and h5san cannot load itself again for it: ");
    const struct instance *instance = instance_load(why);

    if (instance) {
        instance->services->set_callback(callback.function, callback.context);
        instance->services->listen(listener);
    }
    return instance;
}

static bool only_forwards(const H5VL_class_t *found)
{
    for (size_t i = 0; i < MOST_UNCHECKED && unchecked[i].native; i++)
        if (unchecked[i].native == found && unchecked[i].told)
            return true;
    return false;
}

const H5VL_class_t *connector_for(const void *address, bool quiet)
{
    const struct instance *instance = instance_hosting(address);

    if (instance && instance != &own_instance)
        return instance->connector_for(address, quiet);
    const H5VL_class_t *found, *class = NULL;
    struct text why = {0}, message = {0};
    int saved = errno;
    bool is_news = true;
    enum binding binding = library_bind(address, &found, &why);

    if (binding == BINDING_CHECKED) {
        if (!connector.class.name)
            build_overlay(&connector.class);
        class = &connector.class;
    } else if (binding == BINDING_FURTHER && !only_forwards(found) &&
               (instance = add_instance(&why))) {
        class = instance->connector_for(address, quiet);
        is_news = false;
    } else if (binding != BINDING_NONE) {
        class = forwarder_for(found, !quiet, &is_news);
    }
    if (binding != BINDING_CHECKED && is_news && !quiet) {
        text_add(&message, "h5san: ");
        text_visible(&message, text_string(&why));
        text_add(&message, ": its calls are not being checked\n");
        write_quietly(STDERR_FILENO, text_string(&message), message.length, -1);
        log_unchecked(text_string(&why));
    }
    text_free(&message);
    text_free(&why);
    errno = saved;
    return class;
}

const struct instance own_instance = {siblings_join, connector_for, &host,        &binding,
                                      guard_enter,   guard_leave,   &own_services};

EXPORTED H5PL_type_t H5PLget_plugin_type(void)
{
    return plugin_stand_in_for(__builtin_return_address(0)) ? H5PL_TYPE_FILTER : H5PL_TYPE_VOL;
}

EXPORTED const void *H5PLget_plugin_info(void)
{
    const void *caller = __builtin_return_address(0), *stand_in = plugin_stand_in_for(caller);

    return stand_in ? stand_in : connector_for(caller, !is_selected_in(caller));
}
