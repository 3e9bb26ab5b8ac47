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
#define BRIEF_PARAMETERS word a, word b, word c, word d, word e, word f, word g
#define PARAMETERS BRIEF_PARAMETERS, word h, word i, word j, word k, word l, word m

/* The wrapper's number travels as a real, in a free register, so that the wrapper is one jump. */
typedef word pass_function(PARAMETERS, double number);

static struct wrapped {
    word (*real)(PARAMETERS);
    pass_function *pass;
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
static _Atomic uint64_t *counter_of(const struct mpi_call *call)
{
    const struct mpi_function *function = call->function;

    if (call->by_hdf5)
        return function->kind <= MPI_KIND_BLOCK && !collective_is_under_way() ? &mpi_order.messages
                                                                              : NULL;
    return is_collective(function->kind) && function->communicator &&
                   mpi_is_world(mpi_handle(mpi_word(call, function->communicator)))
               ? &mpi_order.rounds
               : &mpi_order.messages;
}

/* `is_brief` says that the function has no more than seven arguments. */
static word forward(const struct wrapped *own, const word *w, bool is_brief)
{
    if (is_brief)
        return ((word(*)(BRIEF_PARAMETERS))(any_function *)own->real)(w[0], w[1], w[2], w[3], w[4],
                                                                      w[5], w[6]);
    return own->real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                     w[12]);
}

static word pass(const struct mpi_function *function, const struct wrapped *own, const word *w,
                 bool is_brief)
{
    /* Or else each use would ask the loader for its address. */
    bool *volatile is_within = &is_in_mpi;
    enum mpi_kind kind = function->kind;
    struct awaited awaited;
    struct mpi_call call = {function, own->hook, own->by_hdf5, w, &awaited};

    if (kind == MPI_KIND_FREE_COMMUNICATOR)
        mpi_communicator_goes(mpi_pointer(&call, 1));
    if (RARELY(*is_within))
        return forward(own, w, is_brief);
    _Atomic uint64_t *counter = counter_of(&call);
    *is_within = kind != MPI_KIND_FINALIZE;
    if (counter)
        ++*counter;
    if ((kind == MPI_KIND_BLOCK || kind == MPI_KIND_OTHER) && own->uses_window)
        mpi_order.has_window = true;
    bool is_followed = mpi_call_begin(&call);
    word result = forward(own, w, is_brief);
    if (is_followed)
        mpi_call_end(&call, (int)result == 0);
    if (counter)
        ++*counter;
    *is_within = false;
    return result;
}

STRAIGHT static word pass_any(PARAMETERS, double number)
{
    const struct wrapped *own = &wrapped[(int64_t)number];

    return pass(own->function, own, (const word[]){a, b, c, d, e, f, g, h, i, j, k, l, m}, false);
}

#define MPI(...)
#define QUICK(name, ...)                                                                           \
    STRAIGHT static word pass_##name(PARAMETERS, double number)                                    \
    {                                                                                              \
        static const struct mpi_function function = {"MPI_" #name, MPI_KIND_##__VA_ARGS__};        \
        (void)h, (void)i, (void)j, (void)k, (void)l, (void)m;                                      \
        return pass(&function, &wrapped[(int64_t)number], (const word[]){a, b, c, d, e, f, g},     \
                    true);                                                                         \
    }
#include "hooks/api/mpi_functions.def"

static const struct row {
    struct mpi_function function;
    pass_function *pass;
} rows[] = {
#define MPI(name, ...) {{"MPI_" name, MPI_KIND_##__VA_ARGS__}, pass_any},
#define QUICK(name, ...) {{"MPI_" #name, MPI_KIND_##__VA_ARGS__}, pass_##name},
#include "hooks/api/mpi_functions.def"
};

_Static_assert(FIRST_MPI_HOOK + 2 * LENGTH(rows) <= HOOKS, "each function has two hooks");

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
        return wrapped[n].pass(a, b, c, d, e, f, g, h, i, j, k, l, m, n);                          \
    }
#define ADDRESS(n) (any_function *)wrap_mpi_##n,

EACH(WRAPPER)
static any_function *const wrappers[LENGTH(wrapped)] = {EACH(ADDRESS)};

static const struct row *row_named(const char *name)
{
    name += name[0] == 'P';
    if (name[0] != 'M' || !string_starts(name, "MPI_"))
        return NULL;
    for (size_t i = 0; i < LENGTH(rows); i++) {
        const char *own = rows[i].function.name, *rest = name;
        while (*own && *own == *rest)
            own++, rest++;
        if (*own == '*' || (!*own && (!*rest || strcmp(rest, "_c") == 0)))
            return &rows[i];
    }
    return NULL;
}

static any_function *wrap(const char *name, void *target, bool by_hdf5)
{
    const struct row *row = row_named(name);
    struct wrapped wanted = {NULL,           row->pass,
                             &row->function, FIRST_MPI_HOOK + 2 * (unsigned)(row - rows) + by_hdf5,
                             by_hdf5,        string_starts(row->function.name, "MPI_Win_")};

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
    return row_named(name) && !host_is(caller) && !mpi_is_module(caller);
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
    return host_is(caller) && row_named(name);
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
