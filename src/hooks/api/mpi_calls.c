/* One name can lead to a profiler from one module and to MPI from another, so the wrappers are
 * alike, and each is given a name and a target when those are first found. */
#include "hooks/api/mpi_calls.h"

#include "checks/parallel/collective_calls.h"
#include "checks/parallel/mpi_waits.h"
#include "hooks/api/imports.h"
#include "process/call_path.h"
#include "process/host.h"
#include "process/mpi.h"
#include "process/slots.h"
#include "runtime/mpi_order.h"

/* No function has more than 13 arguments, or a real one. It ignores any beyond its own. */
typedef uint64_t word;
#define PARAMETERS                                                                                 \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k,        \
        word l, word m

static const struct mpi_function mpi_functions[] = {
#define MPI(name, ...) {"MPI_" name, MPI_KIND_##__VA_ARGS__},
#include "hooks/api/mpi_functions.def"
};

_Static_assert(FIRST_MPI_HOOK + 2 * LENGTH(mpi_functions) <= HOOKS, "each function has two hooks");

static struct wrapped {
    word (*real)(PARAMETERS);
    const struct mpi_function *function;
    unsigned hook;
    bool by_hdf5, uses_window;
} wrapped[01400];
static size_t wrapped_count;

/* Calls within a call are a profiler's or MPI's own. */
static _Thread_local bool is_in_mpi;

static bool is_collective(enum mpi_kind kind)
{
    return kind <= MPI_KIND_TO_ROOT || kind == MPI_KIND_BLOCK;
}

/* Which of mpi_order's counters the call adds to, if any. */
static _Atomic uint64_t *counter_of(const struct wrapped *own, const word *w)
{
    const struct mpi_function *function = own->function;

    if (own->by_hdf5)
        return function->kind <= MPI_KIND_BLOCK && !collective_is_under_way() ? &mpi_order.messages
                                                                              : NULL;
    return is_collective(function->kind) && function->communicator &&
                   mpi_is_world(mpi_handle(w[function->communicator - 1]))
               ? &mpi_order.rounds
               : &mpi_order.messages;
}

STRAIGHT ASIDE static word pass(const struct wrapped *own, const word *w)
{
    bool is_outermost = !is_in_mpi;
    _Atomic uint64_t *counter = is_outermost ? counter_of(own, w) : NULL;
    bool is_followed = is_outermost || own->function->kind == MPI_KIND_FREE_COMMUNICATOR;
    struct mpi_call call;

    call.function = own->function, call.hook = own->hook, call.by_hdf5 = own->by_hdf5;
    call.words = w;
    is_in_mpi = !is_outermost || own->function->kind != MPI_KIND_FINALIZE;
    if (counter)
        ++*counter;
    if (own->uses_window)
        mpi_order.has_window = true;
    is_followed = is_followed && mpi_call_begin(&call);
    word result =
        own->real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12]);
    if (is_followed)
        mpi_call_end(&call, (int)result == 0);
    if (counter)
        ++*counter;
    is_in_mpi = !is_outermost;
    return result;
}

/* The wrappers are numbered in octal. */
#define EACH_8(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define EACH_32(f, n, a, b, c, d) EACH_8(f, n##a) EACH_8(f, n##b) EACH_8(f, n##c) EACH_8(f, n##d)
#define EACH_64(f, n) EACH_32(f, n, 0, 1, 2, 3) EACH_32(f, n, 4, 5, 6, 7)
#define EACH_256(f, a, b, c, d) EACH_64(f, a) EACH_64(f, b) EACH_64(f, c) EACH_64(f, d)
#define EACH(f)                                                                                    \
    EACH_256(f, 00, 01, 02, 03) EACH_256(f, 04, 05, 06, 07) EACH_256(f, 010, 011, 012, 013)
#define WRAPPER(n)                                                                                 \
    static word wrap_mpi_##n(PARAMETERS)                                                           \
    {                                                                                              \
        return pass(&wrapped[n], (const word[]){a, b, c, d, e, f, g, h, i, j, k, l, m});           \
    }
#define ADDRESS(n) (any_function *)wrap_mpi_##n,

EACH(WRAPPER)
static any_function *const wrappers[LENGTH(wrapped)] = {EACH(ADDRESS)};

static const struct mpi_function *function_named(const char *name)
{
    name += name[0] == 'P';
    if (name[0] != 'M' || !string_starts(name, "MPI_"))
        return NULL;
    for (size_t i = 0; i < LENGTH(mpi_functions); i++) {
        const char *row = mpi_functions[i].name, *rest = name;
        while (*row && *row == *rest)
            row++, rest++;
        if (*row == '*' || (!*row && (!*rest || strcmp(rest, "_c") == 0)))
            return &mpi_functions[i];
    }
    return NULL;
}

static any_function *wrap(const char *name, void *target, bool by_hdf5)
{
    const struct mpi_function *function = function_named(name);
    struct wrapped wanted = {NULL, function,
                             FIRST_MPI_HOOK + 2 * (unsigned)(function - mpi_functions) + by_hdf5,
                             by_hdf5, string_starts(function->name, "MPI_Win_")};

    memcpy(&wanted.real, &target, sizeof target);
    for (size_t i = 0; i < wrapped_count; i++)
        if (wrappers[i] == (any_function *)wanted.real ||
            (wrapped[i].real == wanted.real && wrapped[i].hook == wanted.hook))
            return wrappers[i];
    if (wrapped_count == LENGTH(wrapped))
        return NULL;
    wrapped[wrapped_count] = wanted;
    return wrappers[wrapped_count++];
}

/* MPI's Fortran libraries count as the program, whose calls they pass on. */
static bool wants_of_program(const char *name, const struct module *caller)
{
    return function_named(name) && !host_is(caller) && !mpi_is_module(caller);
}

static any_function *wrap_for_program(const char *name, void *target)
{
    return wrap(name, target, false);
}

/* MPI's bindings take a function's address only to call it, or to see that it exists. */
static bool is_binding(const struct module *caller)
{
    return strstr(caller->path, "/mpi4py/") ||
           (!caller->is_program && string_starts(path_base(caller->path), "libmpi"));
}

static bool wants_of_hdf5(const char *name, const struct module *caller)
{
    return host_is(caller) && function_named(name);
}

static any_function *wrap_for_hdf5(const char *name, void *target)
{
    return wrap(name, target, true);
}

int mpi_calls_redirect(uint64_t loads)
{
    static struct redirection of_program = {wants_of_program, wrap_for_program, is_binding},
                              of_hdf5 = {wants_of_hdf5, wrap_for_hdf5, host_is};
    static bool has_failed;
    size_t before = of_program.redirected;

    if (!mpi_is_known())
        return 0;
    int error = slots_redirect(&of_program, loads);
    if (!error && !of_hdf5.loads)
        error = slots_redirect(&of_hdf5, loads);
    has_failed |= error != 0;
    mpi_order.modules += of_program.redirected != before;
    /* A program with no such slot, not even MPI_Finalize's, finds MPI's functions in some other
     * way. */
    mpi_order_is_trusted = !has_failed && !of_program.missed && of_program.redirected;
    mpi_waits_see_hdf5 = !has_failed && !of_hdf5.missed;
    return error ? error : imports_watch(loads);
}
