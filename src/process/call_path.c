/* Unwinding costs 2,500 instructions for each frame, nearly all to look its rule up. So the frames
 * seen so far form a tree whose steps keep their rule and guess the next step, and a known stack
 * costs a dozen instructions for each frame. A slot is read only where a rule says that it is.
 * A hook that keeps finding one stack only compares the words that led to it. */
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
    SHORT_PATH = 16,
    LONGEST_REPLAY = 64,
    REPEATS_TO_REPLAY = 4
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

/* The words of the stack that a walk read, in order. While they are the same, so is its result. */
struct replay {
    const char *frame; /* where it began, plus one if in Python; NULL if it is not to be used */
    struct step *end;
    size_t count;
    struct stack_word {
        const char *at, *value;
    } * last, words[LONGEST_REPLAY + 1];
};

static struct hook {
    struct replay *replay;
    struct step *first, *latest_end;
    unsigned repeats; /* of that end */
} hooks[HOOKS];

static struct entry *steps;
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
    for (struct hook *hook = hooks; hook < hooks + HOOKS; hook++) {
        if (hook->replay)
            hook->replay->frame = NULL;
        *hook = (struct hook){hook->replay};
    }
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
    struct replay *noted; /* NULL unless one is being made */
    const char *frame;    /* that of call_path_find */
};

__attribute__((no_sanitize_address, no_sanitize_thread)) static inline const char *
slot(const char *address)
{
    return *(const char *const *)(const void *)address;
}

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
/* Reads a word that the walk depends on. Those of the walk's own frame are always the same. */
static inline const char *follow(struct walk *walk, const char *at)
{
    if (RARELY(walk->noted) && at >= walk->frame && walk->noted->count++ < LONGEST_REPLAY)
        walk->noted->words[walk->noted->count - 1] = (struct stack_word){at, slot(at)};
    return slot(at);
}

/* Where the frame of that step, whose top this is, keeps its return address. */
static inline const char *return_slot(const struct step *step, const char *top)
{
#ifdef __x86_64__
    (void)step;
    return top - sizeof(void *);
#else
    return top + step->rule.saved_return;
#endif
}

static inline const char *caller_of(const struct step *step, const char *top)
{
    return code_address(slot(return_slot(step, top)));
}

static inline void walk_from(struct walk *walk)
{
#ifdef __x86_64__
    const char *frame = walk->frame;
    const char *top = frame + 2 * sizeof(void *), *base_slot = frame;
    const char *address = follow(walk, return_slot(NULL, top));
#else
    /* The frame pointer says nothing of the top, so the walk begins as if from a call made here. */
    const char *frame = __builtin_frame_address(0), *top, *base_slot = NULL, *address;

    __asm__ volatile("mov %0, sp\n\tadr %1, 1f\n1:"
                     : "=r"(top), "=r"(address)
                     : "r"(frame)
                     : "x30", "memory");
#endif

    for (size_t left = LONGEST_PATH; left && advance(walk, address);
         left--, address = code_address(follow(walk, return_slot(walk->step, top)))) {
        const struct frame_rule *rule = &walk->step->rule;
        bool needs_base = rule->kind == FRAME_BASED || rule->kind == FRAME_REALIGNED;
        const char *base = needs_base && base_slot ? follow(walk, base_slot) : frame;
        if (rule->kind == FRAME_FIXED) {
            top += rule->top;
        } else if (rule->kind == FRAME_BASED && base >= top) {
            top = base + rule->top;
        } else if (rule->kind == FRAME_REALIGNED && base >= top) {
            top = follow(walk, base + rule->top);
            base_slot = base;
            continue;
        } else {
            break;
        }
        struct step *step = walk->step;
        /* A function that calls itself. */
        if (RARELY(step->next == step) && step->is_plain && rule->kind == FRAME_FIXED &&
            !walk->noted)
            for (; left > 1 && caller_of(step, top) == address; left--)
                top += rule->top;
        if (rule->saved_base)
            base_slot = top + rule->saved_base;
        if (RARELY(walk->noted))
            continue;
        /* Nearly all frames take this loop. */
        for (struct step *next; (next = step->next)->quick_address == caller_of(step, top);
             step = next) {
            top += next->rule.top;
            if (next->rule.saved_base)
                base_slot = top + next->rule.saved_base;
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

static void walk_from(struct walk *walk)
{
    _Unwind_Backtrace(visit, walk);
}
#endif

static bool holds(const struct replay *replay)
{
    const struct stack_word *word = replay->words;

    for (; slot(word->at) == word->value; word += 2)
        if (slot(word[1].at) != word[1].value)
            return false;
    return word == replay->last && !(RARELY(replay->end->can_unload) && notice_unloading());
}

ASIDE static struct replay *begin_replay(struct hook *hook)
{
    if (!hook->replay && !(hook->replay = malloc(sizeof *hook->replay)))
        return NULL;
    hook->replay->frame = NULL;
    hook->replay->count = 0;
    return hook->replay;
}

/* Words are compared in pairs. One more, which is never the same, ends the search. */
ASIDE static void end_replay(struct replay *replay, const char *frame, struct step *end)
{
    if (!replay->count || replay->count > LONGEST_REPLAY)
        return;
    replay->words[replay->count] = replay->words[0];
    replay->last = replay->words + replay->count + replay->count % 2;
    *replay->last = (struct stack_word){(const char *)&replay->end, NULL};
    replay->frame = frame;
    replay->end = end;
}

STRAIGHT ASIDE static void walk_anew(struct call_path **found, unsigned number, bool in_python,
                                     const char *frame)
{
    struct hook *hook = &hooks[number];
    struct walk walk;
    uint64_t before;

    do {
        before = unloads;
        walk = (struct walk){number,
                             in_python,
                             NULL,
                             &hook->first,
                             RARELY(hook->repeats == REPEATS_TO_REPLAY) ? begin_replay(hook) : NULL,
                             frame};
        walk_from(&walk);
    } while (RARELY(unloads != before));
    hook->repeats = walk.step == hook->latest_end ? hook->repeats + 1 : 0;
    hook->latest_end = walk.step;
    *found = walk.step && walk.step->path->length ? walk.step->path : NULL;
    if (RARELY(walk.noted) && *found)
        end_replay(walk.noted, frame + in_python, walk.step);
}

ASIDE struct call_path *call_path_find(unsigned number, bool in_python)
{
    struct hook *hook = &hooks[number];
    const char *frame = __builtin_frame_address(0);
    struct call_path *found;

    if (hook->replay && hook->replay->frame == frame + in_python && holds(hook->replay)) {
        hook->repeats = 0;
        return hook->replay->end->path;
    }
    /* No tail call, since the walk begins at this frame. */
    walk_anew(&found, number, in_python, frame);
    return found;
}
