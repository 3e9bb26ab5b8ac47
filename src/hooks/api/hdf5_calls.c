#include "hooks/api/hdf5_calls.h"

#include "process/host.h"
#include "runtime/check.h"
#include "runtime/public_envelope.h"
#include "runtime/timing.h"

/* On the processors that slots.c knows, every argument but a real travels as one of these. */
typedef uint64_t word;

static struct wrapped {
    any_function *real;
    unsigned wanted;      /* BEFORE_CALL, AFTER_CALL */
    atomic_bool is_timed; /* since it was seen to reach the connector */
} wrapped[FUNCTION_COUNT];

static inline uint64_t start_timing(const struct wrapped *own)
{
    atomic_store_explicit(&latest_timing, NULL, memory_order_relaxed);
    return atomic_load_explicit(&own->is_timed, memory_order_relaxed) ? clock_untaken() : 0;
}

static inline void stop_timing(struct wrapped *own, uint64_t since)
{
    if (!atomic_load_explicit(&latest_timing, memory_order_relaxed))
        return;
    atomic_store_explicit(&own->is_timed, true, memory_order_relaxed);
    timing_add_around(since);
}

#define EACH_1(f) f(0)
#define EACH_2(f) EACH_1(f), f(1)
#define EACH_3(f) EACH_2(f), f(2)
#define EACH_4(f) EACH_3(f), f(3)
#define EACH_5(f) EACH_4(f), f(4)
#define EACH_6(f) EACH_5(f), f(5)
#define EACH_7(f) EACH_6(f), f(6)
#define EACH_8(f) EACH_7(f), f(7)
#define EACH_9(f) EACH_8(f), f(8)
#define EACH_10(f) EACH_9(f), f(9)
#define EACH_11(f) EACH_10(f), f(10)
#define EACH_12(f) EACH_11(f), f(11)
#define DECLARED(n) word w##n
#define NAMED(n) w##n
#define STORED(n) words[n]

/* Which results may mean failure. The error stack then decides. */
#define SUSPECT_STATUS(result) ((int)(result) < 0)
#define SUSPECT_ID(result) ((int64_t)(result) < 0)
#define SUSPECT_COUNT SUSPECT_ID
#define SUSPECT_NONZERO(result) ((result) + 1 <= 1)

#define WRAPPER(wrapper, called, SUSPECT, parameters, arguments, ...)                              \
    static word wrapper parameters                                                                 \
    {                                                                                              \
        struct wrapped *own = &wrapped[called];                                                    \
        uint64_t since = start_timing(own);                                                        \
        const word words[] = {__VA_ARGS__};                                                        \
        uint64_t failures = connector_failures;                                                    \
        if (RARELY(own->wanted & BEFORE_CALL))                                                     \
            public_begin(called, words);                                                           \
        word result = ((word(*) parameters)own->real)arguments;                                    \
        if (RARELY(SUSPECT(result)))                                                               \
            public_end_badly(called, words, result, failures, own->wanted);                        \
        else if (own->wanted & AFTER_CALL)                                                         \
            public_end(called, words, result);                                                     \
        stop_timing(own, since);                                                                   \
        return result;                                                                             \
    }

#define WRAPPER_N(wrapper, called, SUSPECT, EACH)                                                  \
    WRAPPER(wrapper, called, SUSPECT, (EACH(DECLARED)), (EACH(STORED)), EACH(NAMED))
#define WRAPPER_0(wrapper, called, SUSPECT) WRAPPER(wrapper, called, SUSPECT, (void), (), 0)
#define WRAPPER_REALS(wrapper, called, SUSPECT)                                                    \
    WRAPPER(wrapper, called, SUSPECT, (EACH_4(DECLARED), double x, double y, double z),            \
            (EACH_4(STORED), x, y, z), EACH_4(NAMED))

/* From HDF5 2.0 on some names are macros, which pasting keeps from being expanded. */
#define FUNCTION(name, words, result, parameters)                                                  \
    FORM_##words(wrap_##name, CALLED_##name, SUSPECT_##result, EACH_##words)
#define FORM_0(wrapper, called, SUSPECT, EACH) WRAPPER_0(wrapper, called, SUSPECT)
#define FORM_REALS(wrapper, called, SUSPECT, EACH) WRAPPER_REALS(wrapper, called, SUSPECT)
#define FORM_1 WRAPPER_N
#define FORM_2 WRAPPER_N
#define FORM_3 WRAPPER_N
#define FORM_4 WRAPPER_N
#define FORM_5 WRAPPER_N
#define FORM_6 WRAPPER_N
#define FORM_7 WRAPPER_N
#define FORM_8 WRAPPER_N
#define FORM_9 WRAPPER_N
#define FORM_10 WRAPPER_N
#define FORM_11 WRAPPER_N
#define FORM_12 WRAPPER_N
#include "runtime/functions.def"
#undef FUNCTION

static any_function *const wrappers[] = {
#define FUNCTION(name, words, result, parameters) (any_function *)wrap_##name,
#include "runtime/functions.def"
};

static int compare_name(const void *name, const void *function)
{
    return strcmp(name, ((const struct function_facts *)function)->name);
}

static const struct function_facts *function_named(const char *name)
{
    return bsearch(name, functions, FUNCTION_COUNT, sizeof *functions, compare_name);
}

/* HDF5's calls to itself are not the program's. */
static bool wants(const char *name, const struct module *caller)
{
    return name[0] == 'H' && name[1] == '5' && !host_is(caller) && function_named(name);
}

static any_function *wrap(const char *name, void *target)
{
    enum function function = (enum function)(function_named(name) - functions);
    struct wrapped *own = &wrapped[function];

    if (!host_contains(target) || (own->real && memcmp(&own->real, &target, sizeof target) != 0))
        return NULL;
    if (!own->real) {
        own->wanted = checks_want(function);
        memcpy(&own->real, &target, sizeof target);
    }
    return wrappers[function];
}

/* On AArch64 its code keeps many addresses on the stack, only to call them later. */
static bool is_high_level_library(const struct module *caller)
{
    return string_starts(path_base(caller->path), "libhdf5_hl.");
}

struct redirection hdf5_calls = {wants, wrap, is_high_level_library};
