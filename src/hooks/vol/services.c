/* Answers the public API's questions from this instance's state. */
#include "hooks/vol/connector.h"

#include "base/clock.h"
#include "checks/leaks/objects_left_open.h"
#include "hdf5/guard.h"
#include "process/siblings.h"
#include "runtime/ledger.h"
#include "runtime/queue.h"
#include "runtime/session.h"
#include "runtime/sink.h"

#include <errno.h>

struct question {
    hid_t dataset;
    h5san_transfer_t *transfer;
    h5san_totals_t *totals;
    int answer;
};

struct leak_question {
    uint64_t first, last;
    bool report, any;
};

struct callback callback;

static void leave_if(bool entered)
{
    if (entered)
        session_leave();
}

static const void *configure(const char *options)
{
    int saved = errno;
    bool entered = session_enter();
    const void *info = session_configure(options);

    leave_if(entered);
    errno = saved;
    return info;
}

static void name_cause(char *name, uint32_t cause)
{
    struct text names = {0};

    causes_format(&names, collective_causes, cause, false);
    snprintf(name, H5SAN_CAUSE_SIZE, "%s", cause ? text_string(&names) : "H5D_MPIO_COLLECTIVE");
    text_free(&names);
}

static void describe_mode(h5san_mode_t *out, const struct io_mode *mode)
{
    *out = (h5san_mode_t){mode->mode, mode->local_cause, mode->global_cause, "", "", ""};
    if (!io_mode_name(mode->mode))
        return;
    snprintf(out->io_mode_name, H5SAN_CAUSE_SIZE, "%s", io_mode_name(mode->mode));
    name_cause(out->local_cause_name, mode->local_cause);
    name_cause(out->global_cause_name, mode->global_cause);
}

static int describe_last(h5san_transfer_t *transfer, const struct dataset *dataset)
{
    const struct row *row = dataset ? dataset->last_row : NULL;

    if (!row || is_inherited(row->generation))
        return 0;
    transfer->direction = row->key.direction;
    transfer->path = row->key.path;
    transfer->failed = dataset->last_failed;
    transfer->bytes = dataset->last_bytes;
    transfer->seconds = seconds_of(dataset->last_nanoseconds);
    describe_mode(&transfer->mode, &row->key.mode);
    return 1;
}

static void add_rows(h5san_totals_t *totals, struct io_mode *all, const struct dataset *dataset)
{
    for (const struct row *row = dataset ? dataset->rows : NULL; row; row = row->next) {
        const struct io_mode *mode = &row->key.mode;
        bool reads = row->key.direction == DIRECTION_READ;
        if (is_inherited(row->generation))
            continue;
        *(reads ? &totals->reads : &totals->writes) += row->sums[ROW_CALLS];
        *(reads ? &totals->bytes_read : &totals->bytes_written) += row->sums[ROW_BYTES];
        *(reads ? &totals->read_seconds : &totals->write_seconds) +=
            seconds_of(row->sums[ROW_NANOSECONDS]);
        totals->failed += row->sums[ROW_FAILED];
        totals->collective += io_mode_is_collective(mode->mode) ? row->sums[ROW_CALLS] : 0;
        if (mode->mode != MODE_UNKNOWN)
            all->mode = mode->mode | (all->mode == MODE_UNKNOWN ? 0 : all->mode);
        all->local_cause |= mode->local_cause;
        all->global_cause |= mode->global_cause;
    }
}

static int sum_rows(h5san_totals_t *totals, struct handle *handle)
{
    struct io_mode all = IO_MODE_UNKNOWN;

    *totals = (h5san_totals_t){0};
    add_rows(totals, &all, dataset_find(handle));
    for (size_t i = 0; i < handle->former_count; i++)
        if (handle->former[i] != handle->dataset)
            add_rows(totals, &all, handle->former[i]);
    describe_mode(&totals->mode, &all);
    return 0;
}

/* H5VLobject unwraps an object through every connector above us. */
static void answer(void *argument)
{
    struct question *question = argument;
    char connector[sizeof H5SAN_NAME + 1] = "";

    if (binding.Iget_type(question->dataset) != H5I_DATASET)
        return;
    void *object = binding.VLobject(question->dataset);
    binding.VLget_connector_name(question->dataset, connector, sizeof connector);
    bool entered = session_enter();
    struct handle *handle =
        strcmp(connector, H5SAN_NAME) == 0 ? handle_of(object, H5I_DATASET) : handle_find(object);
    if (handle && question->transfer)
        question->answer = describe_last(question->transfer, dataset_find(handle));
    else if (handle && question->totals)
        question->answer = sum_rows(question->totals, handle);
    leave_if(entered);
}

static int last_transfer(hid_t dataset, h5san_transfer_t *transfer)
{
    struct question question = {dataset, transfer, NULL, -1};

    context_run(answer, &question);
    return question.answer;
}

static herr_t totals(hid_t dataset, h5san_totals_t *sums)
{
    struct question question = {dataset, NULL, sums, -1};

    context_run(answer, &question);
    return question.answer;
}

static int64_t finding_count(const char *name, h5san_severity_t at_least)
{
    enum check wanted = name ? check_find(name) : CHECK_COUNT;
    uint64_t count = 0;

    if (name && wanted == CHECK_COUNT)
        return -1;
    bool entered = session_enter();
    for (enum check check = 0; check < CHECK_COUNT; check++)
        for (unsigned severity = at_least; severity < SEVERITY_COUNT; severity++)
            count += !name || check == wanted ? sink_count(check, severity) : 0;
    leave_if(entered);
    return (int64_t)count;
}

static void call_back(const struct finding *finding)
{
    const struct location *location = location_or_nowhere(finding->location);
    h5san_finding_t copy = {check_name(finding->check),
                            (h5san_severity_t)finding->severity,
                            finding->message,
                            (const char *const *)finding->notes,
                            finding->note_count,
                            finding->help,
                            finding->file,
                            finding->object,
                            location->file,
                            location->line,
                            location->function};
    static _Thread_local bool calling;
    h5san_callback_t function = callback.function;
    void *context = callback.context;
    struct guard guard;

    if (calling || !function)
        return;
    /* Without our lock, the callback's own HDF5 calls are checked like any others. */
    calling = true;
    session_leave();
    guard_enter(&guard);
    function(&copy, context);
    guard_leave(&guard);
    session_enter();
    calling = false;
}

static herr_t set_callback(h5san_callback_t function, void *context)
{
    bool entered = session_enter();

    callback.function = function;
    callback.context = context;
    sink_observe(callback.function ? call_back : NULL);
    leave_if(entered);
    return 0;
}

static void set_queueing(bool on)
{
    listener->queues = on;
}

static void listen_to(struct listener *shared)
{
    bool entered = session_enter();

    listener_set(shared);
    /* The module may be about to read the record. */
    record_sync();
    leave_if(entered);
}

static const char *take_queued(void)
{
    bool entered = session_enter();
    const char *queued = queue_take();

    leave_if(entered);
    return queued;
}

static uint64_t mark(void)
{
    return siblings->handles;
}

static void look_for_leaks(void *argument)
{
    struct leak_question *question = argument;
    struct findings found = {0};
    bool entered = session_enter();

    check_objects_left_open(question->first, question->last, &found);
    question->any = found.first;
    if (question->report)
        sink_take(&found, NULL);
    findings_free(&found);
    leave_if(entered);
}

static int leaks(uint64_t first_mark, uint64_t last_mark, bool report)
{
    struct leak_question question = {first_mark, last_mark, report};
    bool entered = session_enter();
    bool has_opened = first_mark < smaller(last_mark, handles_mark()) && !session_is_closing();

    leave_if(entered);
    if (has_opened)
        context_run(look_for_leaks, &question);
    return question.any;
}

const struct services own_services = {
    sizeof own_services, configure,   last_transfer, totals, finding_count, set_callback,
    set_queueing,        take_queued, mark,          leaks,  listen_to};
