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

bool location_lacks_lines(const struct location *location)
{
    /* A Python extension, such as h5py's, is not the user's to compile. */
    return location && location->module && !location->file && !location->rebuilt && !location->is_library &&
           !strstr(path_base(location->module), ".cpython-");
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
