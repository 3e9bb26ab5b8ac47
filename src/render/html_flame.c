/* HDF5's time by stack, as a tree: the user's frames from the outermost on, and then the function.
 */
#include "render/html_parts.h"

enum {
    /* A branch with less than one part in this many of the time is too thin to draw. */
    THINNEST = 2000
};

struct branch {
    struct entry entry;
    const struct location *frame; /* NULL for the function */
    const char *function;
    uint64_t calls, nanoseconds;
    struct entry *branches;
};

static void release(void *entry)
{
    table_free(&((struct branch *)entry)->branches, release);
}

static struct branch *count(struct branch *branch, const struct report_call *call)
{
    branch->calls = saturating_sum(branch->calls, call->calls);
    branch->nanoseconds = saturating_sum(branch->nanoseconds, call->nanoseconds);
    return branch;
}

static struct branch *grow(struct branch *stem, const struct location *frame,
                           const struct report_call *call)
{
    struct branch *branch = must(
        table_get(&stem->branches, frame ? location_hash(frame) : hash_string(0, call->function),
                  sizeof *branch));

    branch->frame = frame;
    branch->function = call->function;
    return count(branch, call);
}

/* Returns the branch of the innermost caller that is left in the walk. */
static struct branch *grow_callers(struct branch *root, struct stack_walk walk,
                                   const struct report_call *call)
{
    return stack_next_caller(&walk) ? grow(grow_callers(root, walk, call), walk.frame, call) : root;
}

static int widest_first(const struct entry *a, const struct entry *b)
{
    return compare_numbers(((const struct branch *)b)->nanoseconds,
                           ((const struct branch *)a)->nanoseconds);
}

static void add_branch(struct json *json, const char *key, struct branch *branch, uint64_t least)
{
    json_open(json, key, '{');
    if (branch->frame)
        html_frame(json, "frame", branch->frame);
    else
        json_string(json, "name", branch->function);
    json_number(json, "calls", branch->calls);
    json_seconds(json, "seconds", branch->nanoseconds);
    table_sort(&branch->branches, widest_first);
    json_open(json, "branches", '[');
    for (struct branch *next = (void *)branch->branches; next && next->nanoseconds > least;
         next = table_next(next))
        add_branch(json, NULL, next, least);
    json_close(json, ']');
    json_close(json, '}');
}

void html_flame(struct json *json, const struct report *report)
{
    struct branch root = {.function = "all calls"};

    for (const struct report_call *call = (void *)report->calls; call; call = table_next(call)) {
        struct branch *stem =
            grow_callers(count(&root, call), (struct stack_walk){call->location}, call);
        grow(call->location ? grow(stem, call->location, call) : stem, NULL, call);
    }
    add_branch(json, "flame", &root, root.nanoseconds / THINNEST);
    release(&root);
}
