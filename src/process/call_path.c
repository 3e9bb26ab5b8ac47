/* Unwinding costs 2,500 instructions for each frame, nearly all to look its rule up. So the frames
 * seen so far form a tree whose steps keep their rule and guess the next step, and a known stack
 * costs a dozen instructions for each frame. A slot is read only where a rule says that it is. */
#include "process/call_path.h"

#include "base/code_address.h"
#include "base/text.h"
#include "process/frame_rule.h"
#include "process/host.h"
#include "process/python.h"

#include <unwind.h>

enum {
    /* Past this many, a new path ends after a few frames. Only wild recursion gets there. */
    MOST_STEPS = 200000,
    SHORT_PATH = 16
};

struct step {
    struct entry entry;
    const char *address;
    const char *quick_address; /* the same if the frame is fixed, plain and no recursion */
    struct step *next;         /* the one that followed last time, or no_step */
    struct frame_rule rule;
    bool is_plain; /* its frame is fixed or based, and neither of the next two holds */
    bool enters_python, enters_unloadable;
    bool can_unload; /* this frame or an inner one */
    struct call_path *path, own_path;
};

static struct entry *steps;
static struct step *first_steps[HOOKS];
static struct step no_step = {.address = (const char *)&no_step,
                              .quick_address = (const char *)&no_step};
static struct call_path empty_path;
static uint64_t unloads;

/* True if that made the addresses seen so far worthless. */
ASIDE static bool notice_unloading(void)
{
    uint64_t before = unloads;

    if ((unloads = modules_unloaded()) == before)
        return false;
    table_free(&steps, NULL);
    memset(first_steps, 0, sizeof first_steps);
    return true;
}

static bool stays_loaded(const struct module *module)
{
    const char *name = path_base(module->path);

    return module->is_program || module->start == host.module.start || module_is_own(module) ||
           string_starts(name, "libc.so") || strstr(name, ".cpython-") || strstr(name, ".abi3");
}

static void describe(struct step *step, const struct step *inner, const char *address)
{
    struct call_path *path = inner ? inner->path : &empty_path;
    const struct call_path *same = path;
    struct module module;
    bool is_known = module_at(address, &module);

    step->address = address;
#ifdef HAS_FRAME_RULES
    step->rule = is_known ? frame_rule_at(address) : step->rule;
#endif
    step->enters_python = is_known && python_is_in(&module);
    step->can_unload = (inner && inner->can_unload) ||
                       (is_known && !step->enters_python && !stays_loaded(&module));
    step->enters_unloadable = step->can_unload && !(inner && inner->can_unload);
    step->is_plain = (step->rule.kind == FRAME_FIXED || step->rule.kind == FRAME_BASED) &&
                     !step->enters_python && !step->enters_unloadable;
    while (same->length && same->address != address)
        same = same->inner;
    /* HDF5's own frames all count, as they tell a stacked connector. */
    bool is_left_out =
        (same->length && !host_contains(address)) || step->rule.kind == FRAME_OUTERMOST;
    step->own_path = (struct call_path){path, address, path->length + 1};
    step->path = is_left_out ? path : &step->own_path;
    step->next = &no_step;
    step->quick_address = step->is_plain && step->rule.kind == FRAME_FIXED && !is_left_out
                              ? address
                              : no_step.address;
}

/* NULL if the walk must end, or begin again since a module was unloaded. */
ASIDE static struct step *step_to(const struct step *inner, unsigned hook, const char *address)
{
    uint64_t key = hash_fold(inner ? (uintptr_t)inner->path : hook, (uintptr_t)address);
    struct step *step = table_find(steps, key);

    if (step || !address || (inner && inner->path->length == LONGEST_PATH) ||
        (table_count(steps) >= MOST_STEPS && inner && inner->path->length >= SHORT_PATH) ||
        notice_unloading())
        return step;
    if ((step = table_add(&steps, key, sizeof *step)))
        describe(step, inner, address);
    return step;
}

struct walk {
    unsigned hook;
    bool in_python;
    struct step *step, **guess;
};

/* False if the walk ends before that frame. */
static inline bool advance(struct walk *walk, const char *address)
{
    struct step *next = *walk->guess;

    if (RARELY(!next || next->address != address)) {
        if (!(next = step_to(walk->step, walk->hook, address)))
            return false;
        *walk->guess = next;
    }
    if (RARELY(!next->is_plain) && ((next->enters_python && walk->in_python) ||
                                    (next->enters_unloadable && notice_unloading())))
        return false;
    walk->step = next;
    walk->guess = &next->next;
    return true;
}

#ifdef HAS_FRAME_RULES
__attribute__((no_sanitize_address, no_sanitize_thread)) static inline const char *
slot(const char *address)
{
    return *(const char *const *)(const void *)address;
}

/* Where the frame of that step, whose top this is, returns to. */
static inline const char *caller_of(const struct step *step, const char *top)
{
#ifdef __x86_64__
    (void)step;
    return slot(top - sizeof(void *));
#else
    return code_address(slot(top + step->rule.saved_return));
#endif
}

static inline void walk_from(struct walk *walk, const char *frame)
{
#ifdef __x86_64__
    const char *top = frame + 2 * sizeof(void *), *base = slot(frame);
    const char *address = caller_of(NULL, top);
#else
    /* The frame pointer says nothing of the top, so the walk begins as if from a call made here. */
    const char *top, *base = frame, *address;

    __asm__ volatile("mov %0, sp\n\tadr %1, 1f\n1:"
                     : "=r"(top), "=r"(address)
                     : "r"(base)
                     : "x30", "memory");
#endif

    for (size_t left = LONGEST_PATH; left && advance(walk, address);
         left--, address = caller_of(walk->step, top)) {
        const struct frame_rule *rule = &walk->step->rule;
        if (rule->kind == FRAME_FIXED) {
            top += rule->top;
        } else if (rule->kind == FRAME_BASED && base >= top) {
            top = base + rule->top;
        } else if (rule->kind == FRAME_REALIGNED && base >= top) {
            top = slot(base + rule->top);
            base = slot(base);
            continue;
        } else {
            break;
        }
        struct step *step = walk->step;
        /* A function that calls itself. */
        if (RARELY(step->next == step) && step->is_plain && rule->kind == FRAME_FIXED)
            for (; left > 1 && caller_of(step, top) == address; left--)
                top += rule->top;
        if (rule->saved_base)
            base = slot(top + rule->saved_base);
        /* Nearly all frames take this loop. */
        for (struct step *next; (next = step->next)->quick_address == caller_of(step, top);
             step = next) {
            top += next->rule.top;
            if (next->rule.saved_base)
                base = slot(top + next->rule.saved_base);
        }
        walk->step = step;
        walk->guess = &step->next;
    }
}
#else
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *data)
{
    struct walk *walk = data;
    const char *address = (const char *)_Unwind_GetIP(context);

    return advance(walk, address) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void walk_from(struct walk *walk, const char *frame)
{
    (void)frame;
    _Unwind_Backtrace(visit, walk);
}
#endif

STRAIGHT __attribute__((noinline)) struct call_path *call_path_find(unsigned hook, bool in_python)
{
    struct walk walk;
    uint64_t before;

    do {
        before = unloads;
        walk = (struct walk){hook, in_python, .guess = &first_steps[hook]};
        walk_from(&walk, __builtin_frame_address(0));
    } while (RARELY(unloads != before));
    return walk.step && walk.step->path->length ? walk.step->path : NULL;
}
