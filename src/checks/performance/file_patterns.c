/* Counts a file's flushes, and the work on its objects, for report/frequent_flush.c and
 * report/many_small_objects.c. */

#include "checks/performance/patterns.h"

enum {
    CALLS_IN_A_BATCH = 64, /* a file with fewer leaves nothing in the record */
    FEW_OPENS = 8
};

struct file_use {
    uint64_t unflushed; /* bytes written */
    /* On datasets and groups, and not yet in the record. */
    uint64_t calls, nanoseconds, deleted;
    uint64_t groups;
    struct site *groups_made_at;
    bool is_swmr, is_recorded;
};

extern const struct checker file_patterns_checker;

static struct file_use *use_of(const struct handle *handle)
{
    return file_state(&file_patterns_checker, handle->file);
}

static void after_write(const struct transfer *transfer, struct findings *out)
{
    (void)out;
    use_of(transfer->handle)->unflushed += transfer->bytes;
}

/* A SWMR writer must flush for its readers to see anything. */
ASIDE static void count_flush(const struct call *call, struct file_use *use)
{
    if (!use->is_swmr)
        patterns_count_for_file(PATTERN_FLUSHES, call->site, call->handle->file->file,
                                (uint64_t[PATTERN_COUNTERS]){1, call->nanoseconds, use->unflushed});
    use->unflushed = 0;
}

COLD static void record_objects(struct file *file, struct file_use *use)
{
    patterns_count_for_file(
        PATTERN_OBJECTS, use->groups_made_at, file,
        (uint64_t[PATTERN_COUNTERS]){
            use->calls,
            use->nanoseconds, [PATTERN_ITEMS] = use->deleted, [PATTERN_GROUPS] = use->groups});
    use->calls = use->nanoseconds = use->deleted = 0;
    use->is_recorded = true;
}

static void count_object(const struct call *call, struct file_use *use)
{
    if (call->operation == OPERATION_GROUP_CREATE) {
        use->groups++;
        use->groups_made_at = call->site;
    } else if (call->operation == OPERATION_LINK_DELETE) {
        use->groups -= use->groups > 0;
        use->deleted++;
    }
    use->nanoseconds += call->nanoseconds;
    if (++use->calls == CALLS_IN_A_BATCH)
        record_objects(call->handle->file->file, use);
}

static void after(struct call *call, struct findings *out)
{
    const struct handle *handle = call->handle ? call->handle : call->opened;

    (void)out;
    if (call->failed || !handle)
        return;
    struct file_use *use = use_of(handle);
    if (call_is(call, OPENS_FILE))
        use->is_swmr |= (call->number & FILE_FLAG_SWMR_WRITE) != 0;
    else if (call->operation == OPERATION_FILE_START_SWMR)
        use->is_swmr = true;
    else if (call_is(call, DOES_FLUSH) && call->handle && handle->file->writable)
        count_flush(call, use);
    else if (call->operation == OPERATION_FILE_CLOSE && use->calls &&
             (use->is_recorded || handle->file->file->opens >= FEW_OPENS))
        record_objects(handle->file->file, use);
    else if (call->operation != OPERATION_FILE_CLOSE && call->handle)
        count_object(call, use);
}

const struct checker file_patterns_checker = {
    DOES_CREATE | DOES_OPEN | DOES_CLOSE | DOES_UNLINK | DOES_FLUSH, TRANSFER_WRITES,
    .file_state = sizeof(struct file_use), .after_transfer = after_write, .after = after};
