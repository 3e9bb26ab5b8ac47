/* With the option `trace`, each call gets a line in the trace before it is forwarded, so that one
 * which never returns is there too. Its outcome is filled in afterwards. */
#include "process/console.h"
#include "record/trace_file.h"
#include "runtime/call_names.h"
#include "runtime/timing.h"

#include <sys/syscall.h>
#include <unistd.h>

static _Thread_local uint64_t thread;

static bool is_ready(void)
{
    static uint32_t generation;
    static bool has_said;

    if (needs_recording(&generation))
        trace_open(&settings, console_say);
    if (!settings.record_dir[0] && !has_said) {
        has_said = true;
        console_say("trace=1 needs a folder for the trace; set record_dir, or use h5san run");
    }
    return record_is_open();
}

/* A handle that is being closed has given up its object, which HDF5 has yet to close. */
static void name_object(struct text *out, const struct call *call)
{
    if (!call_is(call, DOES_CLOSE)) {
        handle_join(out, call->handle, call->at.path);
        return;
    }
    const char *name = object_name(call->at.object, call->handle->type);
    text_add(out, name ? name : handle_name(call->handle));
}

static void add_attribute(struct text *line, const struct call *call)
{
    static struct attribute_facts facts;

    if (call->operation == OPERATION_ATTRIBUTE_CLOSE) {
        attribute_name(call->at.object, facts.name, sizeof facts.name);
        line_string(line, "attribute", facts.name);
        return;
    }
    line_string(line, "attribute", call_attribute_name(call, facts.name));
    if (call_is(call, ON_ATTRIBUTE) && call_is(call, DOES_TRANSFER) &&
        attribute_look_up(call->at.object, &facts))
        line_number(line, "size",
                    saturating_product(facts.space.count, h5()->Tget_size(facts.type)));
}

static void add_subjects(struct text *line, const struct call *call)
{
    static struct text object;

    if (call->handle->type == H5I_FILE && !call->at.path && !call_is(call, ON_ATTRIBUTE))
        return;
    text_clear(&object);
    name_object(&object, call);
    line_string(line, "object", text_string(&object));
    add_attribute(line, call);
}

ASIDE static void before(struct call *call, struct findings *out)
{
    (void)out;
    /* These are MPI calls that HDF5 makes within another call. */
    if (call_is(call, USES_MPI) || !is_ready())
        return;
    if (!trace_has_room()) {
        trace_lose_call();
        return;
    }
    bool moves_data = call_is(call, DOES_TRANSFER) && !call_is(call, ON_ATTRIBUTE);
    uint32_t site = site_recorded(call->site);
    uint32_t file = call->handle ? file_recorded(call->handle->file->file) : 0;
    struct text *line = trace_line("call");

    if (!thread)
        thread = (uint64_t)syscall(SYS_gettid);
    line_number(line, "site", site);
    if (function_of(call) != call->site->api)
        line_string(line, "api", function_of(call));
    line_number(line, "thread", thread);
    if (file)
        line_number(line, "file", file);
    else
        line_string(line, "name", call_file(call));
    if (call->handle)
        add_subjects(line, call);
    call->traced =
        trace_commit(line_counters(line, "ran", (uint64_t[TRACED_COUNTERS]){clock_steady()},
                                   moves_data ? TRACED_COUNTERS : TRACED_BYTES));
    if (!call->traced)
        trace_lose_call();
}

/* A callback may have forked, and the call's line is then in the parent's trace. */
static bool has_own_line(const struct call *call)
{
    return trace_origin() && call->started >= trace_origin();
}

ASIDE static void add_dataset(const struct transfer *transfer)
{
    static uint64_t bytes;
    const struct io_mode *mode = &transfer->mode;

    bytes = (transfer->index ? bytes : 0) + transfer->bytes;
    const uint64_t moved[] = {bytes, transfer->count, (uint64_t)mode->mode + 1, mode->local_cause,
                              mode->global_cause};
    if (has_own_line(transfer->call))
        trace_count(transfer->call->traced, TRACED_BYTES, moved, LENGTH(moved));
}

ASIDE static void end(const struct call *call)
{
    const uint64_t ran[] = {call->started, call->nanoseconds,
                            call->failed ? HAS_FAILED : HAS_SUCCEEDED};

    if (has_own_line(call))
        trace_count(call->traced, TRACED_STARTED, ran, LENGTH(ran));
}

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    (void)out;
    if (RARELY(transfer->call->traced))
        add_dataset(transfer);
}

static void after(struct call *call, struct findings *out)
{
    (void)out;
    if (call->traced)
        end(call);
}

static void finish(struct findings *out)
{
    (void)out;
    trace_finish();
}

static void forked(void)
{
    thread = 0;
    trace_disown();
}

const struct checker traced_calls_checker = {.calls = IS_TRACED,
                                             .before = before,
                                             .after_transfer = after_transfer,
                                             .after = after,
                                             .finish = finish,
                                             .forked = forked};
