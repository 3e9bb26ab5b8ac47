/* Passes the runtime's calls on to every checker. The tables are constant and the loops are spelled
 * out by the preprocessor, so link-time optimisation leaves only the calls that are needed. */
#include "process/console.h"
#include "runtime/call.h"

#define CHECKER(name) extern const struct checker name##_checker;
#include "checks/families.def"
#undef CHECKER

/* Each function defines EACH, a statement about one checker. */
#define CHECKER(name) EACH(name##_checker);

static size_t aligned(size_t size)
{
    return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
}

#define ALWAYS_INLINED __attribute__((always_inline)) inline

static ALWAYS_INLINED size_t state_offset(const struct checker *wanted, bool of_file)
{
    size_t offset = 0;

#define EACH(checker)                                                                              \
    if (wanted == &checker)                                                                        \
        return offset;                                                                             \
    offset += aligned(of_file ? checker.file_state : checker.object_state)
#include "checks/families.def"
#undef EACH
    return offset;
}

ALWAYS_INLINED size_t object_state_offset(const struct checker *checker)
{
    return state_offset(checker, false);
}

ALWAYS_INLINED size_t file_state_offset(const struct checker *checker)
{
    return state_offset(checker, true);
}

/* Most calls have none of these traits. They get a copy of the list without the checkers that want
 * one, which halves what a small transfer spends here. So do those that only add USES_MPI. */
enum {
    RARE_CALLS = ~(DOES_MODIFY | IS_COLLECTIVE | IS_BARRIER | ON_ATTRIBUTE | DOES_TRANSFER)
};

static unsigned traits_of(const struct call *call, unsigned own_traits)
{
    return own_traits | (call->handle && call->handle->file->uses_mpi ? USES_MPI : 0) |
           (RARELY(settings.trace) ? IS_TRACED : 0);
}

static bool is_rare(const struct transfer *transfer)
{
    return RARELY(transfer->collective || transfer->path != PATH_SYNC ||
                  transfer->dataset->filtered || transfer->dataset->layout == H5D_VIRTUAL);
}

static unsigned usual_traits(const struct transfer *transfer)
{
    return (transfer->direction == DIRECTION_WRITE ? TRANSFER_WRITES : 0) |
           (transfer->has_selections ? TRANSFER_SELECTS : 0);
}

static unsigned all_traits(const struct transfer *transfer)
{
    return usual_traits(transfer) | transfer->collective * TRANSFER_COLLECTIVE |
           (transfer->path != PATH_SYNC) * TRANSFER_ASYNCHRONOUS |
           transfer->dataset->filtered * TRANSFER_FILTERED |
           (transfer->dataset->layout == H5D_VIRTUAL) * TRANSFER_VIRTUAL;
}

static void worsen(struct transfer *transfer, enum verdict verdict)
{
    if (verdict > transfer->verdict)
        transfer->verdict = verdict;
}

static ALWAYS_INLINED void each_before_transfer(struct transfer *transfer, unsigned traits)
{
#define EACH(checker)                                                                              \
    if (checker.before_transfer && !(checker.transfers & ~traits))                                 \
    worsen(transfer, checker.before_transfer(transfer, &transfer->call->findings))
#include "checks/families.def"
#undef EACH
}

ASIDE static void before_rare_transfer(struct transfer *transfer)
{
    each_before_transfer(transfer, all_traits(transfer));
}

enum verdict checks_before_transfer(struct transfer *transfer)
{
    transfer->verdict = VERDICT_FORWARD;
    if (is_rare(transfer))
        before_rare_transfer(transfer);
    else
        each_before_transfer(transfer, usual_traits(transfer));
    return transfer->verdict;
}

static ALWAYS_INLINED void each_before(struct call *call, unsigned traits)
{
#define EACH(checker)                                                                              \
    if (checker.before && checker.calls & traits)                                                  \
    checker.before(call, &call->findings)
#include "checks/families.def"
#undef EACH
}

STRAIGHT ASIDE static void before_rare(struct call *call, unsigned traits)
{
    if ((traits & RARE_CALLS) == USES_MPI)
        each_before(call, (traits & ~RARE_CALLS) | USES_MPI);
    else
        each_before(call, traits);
}

void checks_before(struct call *call, unsigned own_traits)
{
    unsigned traits = traits_of(call, own_traits);

    /* In a hook that has all this inlined, the compiler picks the checkers. */
    if (__builtin_constant_p(own_traits))
        each_before(call, traits);
    else if (traits & RARE_CALLS)
        before_rare(call, traits);
    else
        each_before(call, traits & ~RARE_CALLS);
}

static ALWAYS_INLINED void each_after_transfer(const struct transfer *transfer, unsigned traits)
{
#define EACH(checker)                                                                              \
    if (checker.after_transfer && !(checker.transfers & ~traits))                                  \
    checker.after_transfer(transfer, &transfer->call->findings)
#include "checks/families.def"
#undef EACH
}

ASIDE static void after_rare_transfer(const struct transfer *transfer)
{
    each_after_transfer(transfer, all_traits(transfer));
}

void checks_after_transfer(const struct transfer *transfer)
{
    if (is_rare(transfer))
        after_rare_transfer(transfer);
    else
        each_after_transfer(transfer, usual_traits(transfer));
}

void checks_explain(const struct call *call, bool is_shutdown, struct findings *out)
{
#define EACH(checker)                                                                              \
    if (checker.explain && (!is_shutdown || checker.explains_at_shutdown) &&                       \
        (checker.explain(call, out) || out->incomplete))                                           \
    return
#include "checks/families.def"
#undef EACH
}

static ALWAYS_INLINED void each_after(struct call *call, unsigned traits)
{
#define EACH(checker)                                                                              \
    if (checker.after && checker.calls & traits)                                                   \
    checker.after(call, &call->findings)
#include "checks/families.def"
#undef EACH
}

STRAIGHT ASIDE static void after_rare(struct call *call, unsigned traits)
{
    if ((traits & RARE_CALLS) == USES_MPI)
        each_after(call, (traits & ~RARE_CALLS) | USES_MPI);
    else
        each_after(call, traits);
}

void checks_after(struct call *call, unsigned own_traits)
{
    unsigned traits = traits_of(call, own_traits);

    if (__builtin_constant_p(own_traits))
        each_after(call, traits);
    else if (traits & RARE_CALLS)
        after_rare(call, traits);
    else
        each_after(call, traits & ~RARE_CALLS);
}

unsigned checks_want(enum function function)
{
    unsigned wanted = 0;

#define EACH(checker)                                                                              \
    if (checker.wants)                                                                             \
    wanted |= checker.wants(function)
#include "checks/families.def"
#undef EACH
    return wanted;
}

void checks_before_public(struct public_call *call)
{
#define EACH(checker)                                                                              \
    if (checker.before_public)                                                                     \
    checker.before_public(call)
#include "checks/families.def"
#undef EACH
}

void checks_after_public(struct public_call *call)
{
#define EACH(checker)                                                                              \
    if (checker.after_public)                                                                      \
    checker.after_public(call)
#include "checks/families.def"
#undef EACH
}

void checks_explain_public(const struct call *call, struct findings *out)
{
#define EACH(checker)                                                                              \
    if (checker.explain_public && (checker.explain_public(call, out) || out->incomplete))          \
    return
#include "checks/families.def"
#undef EACH
}

void checks_issued(hid_t id, H5I_type_t type, struct site *site)
{
#define EACH(checker)                                                                              \
    if (checker.issued)                                                                            \
    checker.issued(id, type, site)
#include "checks/families.def"
#undef EACH
}

void checks_release(void *state)
{
#define EACH(checker)                                                                              \
    if (checker.release)                                                                           \
    checker.release((char *)state + state_offset(&checker, false))
#include "checks/families.def"
#undef EACH
}

void checks_shutdown(struct findings *out)
{
#define EACH(checker)                                                                              \
    if (checker.shutdown)                                                                          \
    checker.shutdown(out)
#include "checks/families.def"
#undef EACH
}

void checks_finish(struct findings *out)
{
#define EACH(checker)                                                                              \
    if (checker.finish)                                                                            \
    checker.finish(out)
#include "checks/families.def"
#undef EACH
}

void checks_forked(void)
{
#define EACH(checker)                                                                              \
    if (checker.forked)                                                                            \
    checker.forked()
#include "checks/families.def"
#undef EACH
}
