/* Unwinding costs about 20,000 instructions, but the frames between the user's call and a hook
 * have fixed sizes. So each route through HDF5 is unwound once, and recognised afterwards by the
 * return addresses at known distances from our own frame. The slot after them holds the site. */
#include "process/site.h"

#include "process/host.h"
#include "process/module.h"
#include "process/python.h"
#include "symbol/symbol.h"

#include <dlfcn.h>
#include <unwind.h>

enum {
    MOST_FRAMES = 96,
    MOST_CONNECTOR_FRAMES = 12,
    LONGEST_ROUTE = 40,
    ROUTES_PER_HOOK = 48
};

struct frame {
    const char *return_address;
    uintptr_t slot; /* where the return address is kept */
};

struct frames {
    uintptr_t anchor;
    size_t depth;
    struct frame frames[MOST_FRAMES];
};

struct route {
    struct route *next;
    const char *api;
    bool stacked, through_netcdf;
    struct site *last_site;
    const char *last_address;
    size_t length;
    struct frame frames[]; /* slots relative to the anchor; the last is the user's */
};

/* What a return address stands for, until some module is unloaded. */
struct address {
    struct entry entry;
    struct site *site;
};

static struct entry *sites, *addresses;
static uint64_t unloads;
static struct route *routes[SITE_CACHES];
static struct site unknown_site;

static _Unwind_Reason_Code collect(struct _Unwind_Context *context, void *data)
{
    struct frames *stack = data;
    uintptr_t slot = _Unwind_GetCFA(context) - sizeof(void *), address = _Unwind_GetIP(context);

    if (slot > stack->anchor && address) // NOLINTNEXTLINE(performance-no-int-to-ptr)
        stack->frames[stack->depth++] = (struct frame){(const char *)address, slot};
    return stack->depth < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Whether the code is ours, or HDF5's, or a layer that users call in its place. */
static bool is_library_code(const char *address)
{
    struct module module, own;

    if (host_contains(address))
        return true;
    if (!module_at(address, &module) || module.is_program)
        return false;
    const char *name = path_base(module.path);
    return (module_at(&sites, &own) && own.start == module.start) ||
           string_starts(name, "libhdf5") || string_starts(name, "libnetcdf") ||
           string_starts(name, "libmpi.") || string_starts(name, "libmpi_");
}

static bool is_in(const char *address, const char *library)
{
    struct module module;

    return module_at(address, &module) && string_starts(path_base(module.path), library);
}

static const char *function_at(const char *return_address)
{
    Dl_info info;

    return dladdr(return_address - 1, &info) ? info.dli_sname : NULL;
}

/* From `index` outwards, passes one run of library frames and names the HDF5 function at its top.
 */
static size_t pass_library(const struct frames *stack, size_t index, struct route *route)
{
    const char *outermost = NULL;

    for (; index < stack->depth && is_library_code(stack->frames[index].return_address); index++)
        if (host_contains(stack->frames[index].return_address))
            outermost = stack->frames[index].return_address;
        else
            route->through_netcdf |= is_in(stack->frames[index].return_address, "libnetcdf");
    route->api = outermost ? function_at(outermost) : NULL;
    return index;
}

/* Returns the index of the user's frame. */
static size_t find_caller(const struct frames *stack, struct route *route)
{
    size_t index = pass_library(stack, 0, route);

    while (route->api && string_starts(route->api, "H5VL")) {
        size_t above = index, limit = smaller(stack->depth, index + MOST_CONNECTOR_FRAMES);
        route->stacked = true;
        route->api = NULL;
        while (above < limit && !host_contains(stack->frames[above].return_address))
            above++;
        if (above < limit)
            index = pass_library(stack, above, route);
    }
    return index;
}

static struct site *site_for_code(const char *address, const struct route *route)
{
    struct location location = {0};
    struct module module;

    /* Neither a connector's own thread nor an exit handler has a line of the user's to show. */
    if ((route->api || !route->stacked) && !is_in(address, "libc.so"))
        module_locate(address, &location);
    uint64_t key = hash_string(hash_mix(route->stacked, location_hash(&location)), location.build);
    struct site *site = table_find(sites, key = hash_string(key, route->api));
    if (site || !(site = table_add(&sites, key, sizeof *site))) {
        location_release(&location);
        return site;
    }
    site->location = location;
    site->line = location_hash(&location);
    site->through_netcdf = route->through_netcdf;
    site->can_unload = !module_at(address, &module) || !module.is_program;
    site->api = route->api;
    site->stacked = route->stacked;
    site->asynchronous = site->api && string_ends(site->api, "_async");
    site->moves_data =
        site->api && (string_starts(site->api, "H5Dwrite") || string_starts(site->api, "H5Dread"));
    return site;
}

ASIDE static struct site *site_at(const char *address, const struct route *route, bool create)
{
    uint64_t key = hash_mix(hash_mix(route->stacked, (uintptr_t)address), (uintptr_t)route->api);
    struct address *known =
        create ? table_get(&addresses, key, sizeof *known) : table_find(addresses, key);

    if (known && !known->site && create)
        known->site = site_for_code(address, route);
    return known ? known->site : NULL;
}

/* True if that made the addresses seen so far worthless. */
ASIDE static bool notice_unloading(void)
{
    uint64_t before = unloads;

    if ((unloads = modules_unloaded()) == before)
        return false;
    table_free(&addresses, NULL);
    for (size_t hook = 0; hook < SITE_CACHES; hook++)
        for (struct route *route; (route = routes[hook]); free(route))
            routes[hook] = route->next;
    return true;
}

__attribute__((no_sanitize_address, no_sanitize_thread)) static const char *
slot_value(uintptr_t slot)
{
    return *(const char *const *)slot; // NOLINT(performance-no-int-to-ptr)
}

/* Only x86-64 keeps every return address at a fixed place in the frame. */
static bool can_remember(const struct frames *stack, size_t length)
{
#ifdef __x86_64__
    for (size_t i = 0; i < length; i++)
        if (slot_value(stack->frames[i].slot) != stack->frames[i].return_address)
            return false;
    return length <= LONGEST_ROUTE;
#else
    (void)stack, (void)length;
    return false;
#endif
}

static void remember(struct route **list, const struct route *found, const struct frames *stack)
{
    size_t known = 0;

    for (const struct route *route = *list; route; route = route->next)
        known++;
    if (known >= ROUTES_PER_HOOK || !can_remember(stack, found->length))
        return;
    struct route *route = malloc(sizeof *route + found->length * sizeof *route->frames);
    if (!route)
        return;
    *route = *found;
    for (size_t i = 0; i < route->length; i++)
        route->frames[i] =
            (struct frame){stack->frames[i].return_address, stack->frames[i].slot - stack->anchor};
    route->next = *list;
    *list = route;
}

/* Compares from the innermost frame outwards: each match proves that the next slot is on the
 * stack. */
static bool is_taken(const struct route *route, uintptr_t anchor)
{
    for (size_t i = 0; i + 1 < route->length; i++)
        if (slot_value(anchor + route->frames[i].slot) != route->frames[i].return_address)
            return false;
    return true;
}

COLD static struct site *unwind(uintptr_t anchor, struct route **list)
{
    struct frames stack;
    struct route route = {0};

    stack.anchor = anchor;
    stack.depth = 0;
    _Unwind_Backtrace(collect, &stack);
    size_t caller = find_caller(&stack, &route);
    if (caller >= stack.depth)
        return NULL;
    route.length = caller + 1;
    if (list)
        remember(list, &route, &stack);
    return site_at(stack.frames[caller].return_address, &route, true);
}

/* Many instructions, in functions compiled again and again, may all be one line. */
COLD static struct site *site_for_line(const struct site *compiled,
                                       const struct python_place *place)
{
    struct location location;

    python_locate(place, &location);
    uint64_t key =
        hash_mix(hash_mix(compiled->stacked, location_hash(&location)), (uintptr_t)compiled->api);
    struct site *site = table_find(sites, key);
    if (site || !location.file || !(site = table_add(&sites, key, sizeof *site))) {
        location_release(&location);
        return site;
    }
    *site = (struct site){site->entry,
                          location,
                          compiled->api,
                          compiled->stacked,
                          compiled->asynchronous,
                          compiled->moves_data,
                          .in_python = true,
                          .through_netcdf = compiled->through_netcdf,
                          .line = location_hash(&location)};
    return site;
}

static struct site *site_in_python(const struct site *compiled, const struct python_place *place)
{
    static struct {
        uint64_t key;
        struct site *site;
    } recent[512];
    uint64_t key = hash_mix(place->key, (uintptr_t)compiled);
    size_t slot = key % LENGTH(recent);

    if (recent[slot].key != key || !recent[slot].site) {
        recent[slot].key = key;
        recent[slot].site = site_for_line(compiled, place);
    }
    return recent[slot].site;
}

/* Its own frame is the anchor. */
STRAIGHT __attribute__((noinline)) struct site *site_find(unsigned hook)
{
    uintptr_t anchor = (uintptr_t)__builtin_frame_address(0);
    struct route *route = routes[hook];
    struct site *site = NULL;

    while (route && RARELY(!is_taken(route, anchor)))
        route = route->next;
    if (route) {
        /* An address never seen is confirmed by unwinding, in case a frame's size varies. */
        const char *address = slot_value(anchor + route->frames[route->length - 1].slot);
        if (RARELY(address != route->last_address || !route->last_site))
            route->last_site = site_at(address, route, false);
        route->last_address = address;
        site = route->last_site;
    }
    struct python_place place;
    bool in_python = python_find(&place);
    /* A script's line does not depend on which extension made the call. */
    if (RARELY(!site || (site->can_unload && !in_python)) && notice_unloading())
        site = NULL, route = NULL;
    if (!site)
        site = unwind(anchor, route ? NULL : &routes[hook]);
    if (site && in_python)
        site = site_in_python(site, &place);
    return site ? site : &unknown_site;
}

struct location *site_location(struct site *site)
{
    return site && (site->location.module || site->location.file) ? &site->location : NULL;
}

struct site *site_of(struct location *location)
{
    return (struct site *)((char *)location - offsetof(struct site, location));
}

void site_format(struct text *out, struct site *site)
{
    if (!site_location(site)) {
        text_add(out, "an unknown place");
        return;
    }
    symbol_resolve_once(&site->location);
    location_brief(out, &site->location);
}
