#include "model/location.h"

#include "base/table.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

const struct location *location_or_nowhere(const struct location *location)
{
    static const struct location nowhere;

    return location ? location : &nowhere;
}

bool stack_next(struct stack_walk *walk)
{
    const struct stack *stack = walk->place ? walk->place->stack : NULL;

    if (walk->frame && walk->frame->inlined_into)
        walk->frame = walk->frame->inlined_into;
    else if (stack)
        walk->frame = walk->next < stack->depth ? stack->frames[walk->next++] : NULL;
    else
        walk->frame = walk->next++ ? NULL : walk->place;
    return walk->frame;
}

bool stack_next_caller(struct stack_walk *walk)
{
    if (!walk->frame)
        while (stack_next(walk) && location_hash(walk->frame) != location_hash(walk->place))
            continue;
    while (walk->frame && stack_next(walk) && walk->frame->is_library)
        continue;
    return walk->frame;
}

bool place_make(struct location *place, struct location *const *frames, size_t depth,
                struct location *call_site, const char *libraries)
{
    struct stack *stack = allocation_noted(malloc(sizeof *stack + depth * sizeof(void *)));

    if (!stack)
        return false;
    *stack = (struct stack){call_site, libraries, .depth = depth};
    memcpy(stack->frames, frames, depth * sizeof(void *));
    place->stack = stack;
    place_settle(place);
    return true;
}

void place_settle(struct location *place)
{
    struct stack *stack = place->stack;
    const struct location *users = NULL;

    for (struct stack_walk walk = {place}; !(users && users->file) && stack_next(&walk);)
        if (!walk.frame->is_library && (!users || walk.frame->file))
            users = walk.frame;
    stack->has_users = users;
    *place = *(users ? users : stack->call_site);
    place->stack = stack;
}

void place_identify(struct location *place)
{
    uint64_t hash = place->stack->has_users ? 0 : location_hash(place);

    for (struct stack_walk walk = {place}; stack_next(&walk);)
        if (!walk.frame->is_library)
            hash = hash ? hash_mix(hash, location_hash(walk.frame)) : location_hash(walk.frame);
    place->stack->hash = hash;
}

uint64_t stack_hash(const struct location *location)
{
    return location && location->stack ? location->stack->hash : location_hash(location);
}

const struct location *call_site_of(const struct location *location)
{
    return location_or_nowhere(location && location->stack ? location->stack->call_site : location);
}

static const char *relative_to_here(const char *path)
{
    char here[PATH_MAX];

    if (!getcwd(here, sizeof here) || !string_starts(path, here) || path[strlen(here)] != '/')
        return path;
    return path + strlen(here) + 1;
}

void location_format(struct text *out, const struct location *location)
{
    const char *module = location->module ? path_base(location->module) : "?";
    const char *function = location->qualified ? location->qualified : location->function;

    if (location->file) {
        text_format(out, "%s:%u", relative_to_here(location->file), location->line);
        if (function)
            text_format(out, " in %s", function);
    } else if (function) {
        text_format(out, "%s (%s+0x%" PRIx64 ")", function, module, location->offset);
    } else {
        text_format(out, "%s+0x%" PRIx64, module, location->offset);
    }
    if (location->rebuilt)
        text_add(out, ", which has been rebuilt or removed since");
}

void location_brief(struct text *out, const struct location *location)
{
    if (location->file)
        text_format(out, "%s:%u", path_base(location->file), location->line);
    else
        location_format(out, location);
}

void location_with_callers(struct text *out, const struct location *place)
{
    const unsigned most = 3;
    unsigned count = 0;

    location_brief(out, place);
    for (struct stack_walk walk = {place}; count < most && stack_next_caller(&walk); count++) {
        text_add(out, count ? ", " : " (from ");
        location_brief(out, walk.frame);
    }
    if (count)
        text_add(out, ")");
}

bool location_lacks_lines(const struct location *location)
{
    /* A Python extension, such as h5py's, is not the user's to compile. */
    return location && location->module && !location->file && !location->rebuilt &&
           !location->is_library && !strstr(path_base(location->module), ".cpython-");
}

uint64_t location_hash(const struct location *location)
{
    if (!location)
        return 0;
    if (location->file)
        return hash_string(hash_string(location->line, location->file), location->function);
    return hash_string(location->offset, location->module);
}

void location_release(struct location *location)
{
    if (location->stack) {
        free(location->stack);
    } else {
        if (location->inlined_into)
            location_release(location->inlined_into);
        free(location->inlined_into);
        free(location->module);
        free(location->build);
        free(location->file);
        free(location->function);
        free(location->qualified);
    }
    *location = (struct location){0};
}
