#include "process/site.h"

#include "model/libraries.h"
#include "process/call_path.h"
#include "process/host.h"
#include "process/machine_code.h"
#include "process/python.h"
#include "symbol/symbol.h"

#include <dlfcn.h>

enum {
    MOST_CONNECTOR_FRAMES = 12,
    MOST_SHORTCUTS = 100000
};

/* Leads from a key that is quick to compute to what took long. */
struct shortcut {
    struct entry entry;
    void *to;
};

/* The return addresses of a call, innermost first, and what they say about it. */
struct route {
    const char *addresses[LONGEST_PATH];
    size_t length;
    size_t above_hdf5, call_site; /* indexes */
};

/* A site in the making. Like the route, it is too large for a small stack. */
static struct {
    struct location *frames[LONGEST_PATH + MOST_PYTHON_FRAMES], *call_site;
    size_t depth;
} draft;

static void do_nothing(void)
{
}

void (*site_on_new_code)(void) = do_nothing;
const char *site_libraries;
static struct entry *sites, *frames, *shortcuts;
static struct site unknown_site;

static bool is_in(const char *address, const char *library)
{
    struct module module;

    return module_at(address, &module) && string_starts(path_base(module.path), library);
}

/* Whether the code is ours, or HDF5's, or a layer that users call in its place. */
static bool is_passed_over(const char *address)
{
    struct module module;

    if (host_contains(address))
        return true;
    if (!module_at(address, &module) || module.is_program)
        return false;
    const char *name = path_base(module.path);
    return module_is_own(&module) || string_starts(name, "libhdf5") ||
           string_starts(name, "libnetcdf") || string_starts(name, "libmpi.") ||
           string_starts(name, "libmpi_") || string_starts(name, "libmpifort") ||
           string_starts(name, "libmpichfort");
}

/* From `index` outwards, passes one run of such frames and names the HDF5 function at its top. */
static void pass_over(struct route *route, size_t index, struct site *site)
{
    const char *outermost = NULL;
    Dl_info info;

    for (route->above_hdf5 = index;
         index < route->length && is_passed_over(route->addresses[index]); index++) {
        if (host_contains(route->addresses[index])) {
            outermost = route->addresses[index];
            route->above_hdf5 = index + 1;
        } else {
            site->through_netcdf |= is_in(route->addresses[index], "libnetcdf");
        }
    }
    site->api = outermost && dladdr(outermost - 1, &info) ? info.dli_sname : NULL;
    route->call_site = index;
}

static void find_call_site(struct route *route, struct site *site)
{
    pass_over(route, 0, site);
    while (site->api && string_starts(site->api, "H5VL")) {
        size_t above = route->call_site;
        size_t limit = smaller(route->length, above + MOST_CONNECTOR_FRAMES);
        site->stacked = true;
        site->api = NULL;
        while (above < limit && !host_contains(route->addresses[above]))
            above++;
        if (above < limit)
            pass_over(route, above, site);
    }
}

/* Many of its functions jump to a shared helper and leave no frame, so the caller is asked first.
 */
static const char *find_high_level_api(const struct route *route)
{
    struct module module;
    Dl_info info;

    for (size_t i = smaller(route->call_site + 1, route->length); i-- > route->above_hdf5 + 1;) {
        if (!module_at(route->addresses[i - 1], &module) || !strstr(path_base(module.path), "_hl."))
            continue;
        const char *callee = machine_code_callee(route->addresses[i]);
        if ((uintptr_t)callee < module.start || (uintptr_t)callee >= module.end)
            callee = route->addresses[i - 1] - 1;
        return dladdr(callee, &info) ? info.dli_sname : NULL;
    }
    return NULL;
}

/* Takes the strings. */
static struct location *frame_for(struct location *location)
{
    uint64_t key = hash_string(location_hash(location), location->build);
    struct frame *frame = table_find(frames, key);

    if (!frame && (frame = table_add(&frames, key, sizeof *frame))) {
        frame->location = *location;
        frame->lies_in_library = location->is_library;
    } else {
        location_release(location);
    }
    return frame ? &frame->location : NULL;
}

/* NULL for our wrappers, and for the C library, which only starts threads and calls back. */
static struct location *frame_for_code(const char *address)
{
    struct location location = {0};
    struct module module;

    if (!module_at(address, &module) || module_is_own(&module) ||
        string_starts(path_base(module.path), "libc.so"))
        return NULL;
    module_locate(address, &location);
    bool is_known =
        is_passed_over(address) || python_is_in(&module) || module_is_preloaded(&module);
    /* Wherever the program is installed, it is the user's if it has source lines. */
    location.is_library = (is_known || !module.is_program) &&
                          is_library_path(location.module, site_libraries, is_known);
    return frame_for(&location);
}

/* Counts recursion once. */
static void draft_add(struct location *frame)
{
    for (size_t i = 0; frame && i < draft.depth; i++)
        if (draft.frames[i] == frame)
            return;
    if (frame)
        draft.frames[draft.depth++] = frame;
}

/* The site that has the draft's frames and is otherwise like `model`. */
static struct site *site_for_draft(const struct site *model)
{
    uint64_t key = hash_string(hash_mix(model->stacked, (uintptr_t)draft.call_site), model->api);

    key = hash_bytes(key, draft.frames, draft.depth * sizeof(void *));
    struct site *site = table_find(sites, key);
    if (site || !(site = table_add(&sites, key, sizeof *site)))
        return site;
    site->api = model->api;
    site->high_level_api = string_copy(model->high_level_api); /* its library may be unloaded */
    site->stacked = model->stacked;
    site->in_python = model->in_python;
    site->through_netcdf = model->through_netcdf;
    site->asynchronous = site->api && string_ends(site->api, "_async");
    site->moves_data =
        site->api && (string_starts(site->api, "H5Dwrite") || string_starts(site->api, "H5Dread"));
    site->line = location_hash(location_or_nowhere(draft.call_site));
    if (draft.call_site &&
        place_make(&site->location, draft.frames, draft.depth, draft.call_site, site_libraries))
        place_identify(&site->location);
    return site;
}

COLD static struct site *site_for_path(const struct call_path *path, const char *api)
{
    static struct route route;
    struct site model = {0};

    for (route.length = path->length; path->length; path = path->inner)
        route.addresses[path->length - 1] = path->address;
    site_on_new_code();
    find_call_site(&route, &model);
    model.api = api ? api : model.api;
    model.high_level_api = find_high_level_api(&route);
    draft.depth = 0;
    /* Neither a connector's own thread nor an exit handler has a line of the user's to show. */
    draft.call_site = route.call_site < route.length && (model.api || !model.stacked)
                          ? frame_for_code(route.addresses[route.call_site])
                          : NULL;
    for (size_t i = route.above_hdf5; draft.call_site && i < route.length; i++)
        draft_add(frame_for_code(route.addresses[i]));
    return site_for_draft(&model);
}

/* Keys come and go with Python's functions, so the table is emptied now and then. */
static void *remember(uint64_t key, void *to)
{
    if (table_count(shortcuts) >= MOST_SHORTCUTS)
        table_free(&shortcuts, NULL);
    struct shortcut *shortcut = to ? table_get(&shortcuts, key, sizeof *shortcut) : NULL;
    if (shortcut)
        shortcut->to = to;
    return to;
}

/* Many instructions, in functions compiled again and again, may all be one line. */
static struct location *frame_for_python(const struct python_place *place)
{
    const struct shortcut *known = table_find(shortcuts, place->key);
    struct location location;

    if (known)
        return known->to;
    python_locate(place, &location);
    location.is_library = is_library_path(location.file, site_libraries, place->is_passed_over);
    return remember(place->key, frame_for(&location));
}

ASIDE static struct site *site_in_python(const struct site *compiled, uint64_t key,
                                         const struct python_stack *python)
{
    const struct shortcut *known = table_find(shortcuts, key);
    const struct stack *beneath = compiled->location.stack;
    struct site model = *compiled;
    bool is_final = false;

    if (known)
        return known->to;
    draft.call_site = NULL;
    for (draft.depth = 0; beneath && draft.depth < beneath->depth; draft.depth++)
        draft.frames[draft.depth] = beneath->frames[draft.depth];
    for (size_t i = 0; i < python->depth; i++) {
        struct location *frame = frame_for_python(&python->places[i]);
        if (!i || (!is_final && !python->places[i].is_passed_over))
            draft.call_site = frame;
        is_final |= !python->places[i].is_passed_over;
        draft_add(frame);
    }
    model.in_python = true;
    return remember(key, site_for_draft(&model));
}

struct site *site_find(unsigned hook)
{
    return site_find_above(hook, NULL);
}

struct site *site_find_above(unsigned hook, const char *api)
{
    static struct {
        uint64_t key;
        struct site *site;
    } recent[HOOKS];
    const struct python_stack *python = python_stack();
    struct call_path *path = call_path_find(hook, python);

    if (RARELY(!path || (!path->site && !(path->site = site_for_path(path, api)))))
        return &unknown_site;
    if (!python)
        return path->site;
    uint64_t key = hash_fold(python->key, (uintptr_t)path->site);
    if (RARELY(recent[hook].key != key || !recent[hook].site)) {
        recent[hook].key = key;
        recent[hook].site = site_in_python(path->site, key, python);
    }
    return recent[hook].site ? recent[hook].site : &unknown_site;
}

struct location *site_location(struct site *site)
{
    return site && site->location.stack ? &site->location : NULL;
}

struct site *site_of(struct location *location)
{
    return (struct site *)((char *)location - offsetof(struct site, location));
}

struct frame *frame_of(struct location *location)
{
    return (struct frame *)((char *)location - offsetof(struct frame, location));
}

void site_format(struct text *out, struct site *site)
{
    if (!site_location(site)) {
        text_add(out, "an unknown place");
        return;
    }
    symbol_resolve_once(&site->location);
    location_with_callers(out, &site->location);
}
