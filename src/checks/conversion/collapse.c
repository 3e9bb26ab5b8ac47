#include "checks/conversion/collapse.h"

#include "checks/conversion/collapse_format.h"
#include "checks/conversion/lossy_conversion.h"
#include "process/console.h"
#include "runtime/forward.h"
#include "runtime/session.h"

/* A dataset that holds only zeros, or one value, is not read again and again for ever. */
enum {
    MOST_BYTES = 32 << 20,
    LEAST_CHARGE = 4 << 10 /* for one write */
};

struct suspect {
    struct entry entry; /* under the dataset */
    struct spreads spreads;
    struct verdict_on_member {
        struct findings held;
        bool has_collapsed;
    } * members;
    struct dataset *dataset;
    position outcome;
    uint64_t since, bytes; /* the first is a handles_mark */
    bool is_unfinished;    /* a write was followed, and has not succeeded yet */
    bool has_collapsed, is_shared;
};

static struct entry *suspects;

/* The suspects that hold findings, under the same keys. */
static struct entry *due;

static uint64_t forked_at; /* a handles_mark */

static void free_suspect(void *entry)
{
    struct suspect *suspect = entry;

    suspect->dataset->holds--;
    for (size_t i = 0; suspect->members && i < suspect->spreads.count; i++)
        findings_free(&suspect->members[i].held);
    free(suspect->members);
    free(suspect->spreads.items);
}

static void drop(struct suspect *suspect)
{
    struct entry *listed = table_find(due, suspect->entry.key);

    if (listed)
        table_remove(&due, listed);
    free(listed);
    table_remove(&suspects, suspect);
    free_suspect(suspect);
    free(suspect);
}

/* A dataset that was created since then is another one of the same name. */
static bool is_newer(const struct handle *handle, uint64_t mark)
{
    return handle->created && handle->serial > mark;
}

static bool is_cleared(const struct transfer *transfer)
{
    uint64_t mark = transfer->dataset->cleared_at;

    if (RARELY(!mark && transfer->dataset->zeros_since) &&
        transfer->dataset->zeros_since <= forked_at)
        mark = forked_at;
    return mark && !is_newer(transfer->handle, mark);
}

static struct suspect *start_suspect(struct dataset *dataset, uint64_t since, bool is_shared)
{
    struct suspect *suspect =
        allocation_noted(table_add(&suspects, (uintptr_t)dataset, sizeof *suspect));

    if (!suspect)
        return NULL;
    suspect->dataset = dataset;
    suspect->since = since;
    suspect->is_shared = is_shared;
    dataset->holds++;
    dataset->cleared_at = 0;
    if (record_is_open()) {
        struct text *line = record_line("collapse");
        line_number(line, "dataset", dataset->id);
        suspect->outcome =
            record_commit(line_counters(line, "outcome", (uint64_t[]){OUTCOME_ONLY_ZEROS}, 1));
    }
    return suspect;
}

/* One of very many datasets that was written once, with zeros, becomes a suspect only now. */
static struct suspect *find_suspect(struct dataset *dataset)
{
    uint64_t since = dataset->zeros_since;

    dataset->zeros_since = 0;
    if (since > forked_at)
        return start_suspect(dataset, since, false);
    return table_find(suspects, (uintptr_t)dataset);
}

static void clear(struct dataset *dataset)
{
    struct suspect *suspect = find_suspect(dataset);

    dataset->cleared_at = handles_mark();
    if (suspect) {
        record_count(suspect->outcome, 0, OUTCOME_SURVIVED);
        drop(suspect);
    }
}

static struct suspect *suspect_of(const struct transfer *transfer)
{
    const struct handle *handle = transfer->handle;
    struct suspect *suspect = find_suspect(transfer->dataset);

    /* What was written under an earlier name is not followed to this one. */
    if (handle->former_count)
        clear(handle->former[handle->former_count - 1]);
    if (suspect && is_newer(handle, suspect->since)) {
        drop(suspect);
        return NULL;
    }
    return handle->former_count ? table_find(suspects, (uintptr_t)transfer->dataset) : suspect;
}

static bool is_whole(const struct transfer *transfer)
{
    return transfer->file.count >= space_elements(&transfer->stored);
}

/* Whether the dataset holds no values but those of this write. */
static bool is_first_write(const struct transfer *transfer)
{
    return is_whole(transfer) || (transfer->handle->created && !transfer->handle->former_count);
}

/* In a shared file the question could send messages. */
static bool is_empty(const struct transfer *transfer)
{
    hsize_t size = 1;
    H5VL_dataset_get_args_t get = {H5VL_DATASET_GET_STORAGE_SIZE, .args.get_storage_size = {&size}};

    return !transfer->handle->file->uses_mpi && transfer->dataset->layout != H5D_VIRTUAL &&
           !transfer->handle->former_count &&
           ask_native()->dataset_cls.get(transfer->handle->object, &get, DEFAULT_TRANSFER, NULL) >=
               0 &&
           !size;
}

static struct suspect *add_suspect(const struct transfer *transfer)
{
    return start_suspect(transfer->dataset, handles_mark(), transfer->handle->file->rank_count > 1);
}

static bool can_afford(struct suspect *suspect, const struct transfer *transfer)
{
    suspect->bytes += larger(transfer->bytes, LEAST_CHARGE);
    return suspect->has_collapsed || suspect->bytes <= MOST_BYTES;
}

static bool has_own_conversion(hid_t list)
{
    struct conversion_callback callback;

    return list_has_transform(list) ||
           (!is_default_list(list) && list_callback(list, &callback) && callback.function);
}

/* False if a member that had collapsed no longer has. */
static bool judge_members(struct suspect *suspect, const struct transfer *transfer)
{
    uint64_t outcome = OUTCOME_ONLY_ZEROS;

    for (size_t i = 0; i < suspect->spreads.count; i++) {
        const struct spread *spread = &suspect->spreads.items[i];
        struct verdict_on_member *member = &suspect->members[i];
        double stored = (double)spread->stored + 0.0;
        if (member->has_collapsed && spread->survives)
            return false;
        if (spread->has_values || spread->survives)
            outcome =
                hash_bytes(hash_mix(outcome, i), &stored, spread->survives ? 0 : sizeof stored);
        if (member->has_collapsed || !spread_has_collapsed(spread))
            continue;
        member->has_collapsed = suspect->has_collapsed = true;
        struct converted converted = converted_by(transfer);
        check_collapse(&converted, spread, &member->held);
        finding_locate(member->held.first, call_place(transfer->call));
        allocation_noted(table_get(&due, suspect->entry.key, sizeof(struct entry)));
    }
    record_count(suspect->outcome, 0, outcome);
    return true;
}

/* False if the dataset is cleared. `fresh` is for one that has no spreads yet. */
static bool follow(const struct transfer *transfer, const struct conversion *conversion,
                   struct spreads *fresh)
{
    struct suspect *suspect = suspect_of(transfer);
    struct spreads *spreads = suspect && suspect->spreads.count ? &suspect->spreads : fresh;
    struct elements elements = elements_of(transfer);

    if (spreads == fresh ? !spreads_start(fresh, conversion)
                         : spreads->plan != conversion->spreads_key)
        return false;
    spreads_add(spreads, conversion, &elements);
    if (!spreads->open || has_own_conversion(transfer->call->transfer_list))
        return false;
    if (!suspect && (is_first_write(transfer) || is_empty(transfer)))
        suspect = add_suspect(transfer);
    if (suspect && spreads == fresh) {
        suspect->spreads = *fresh;
        fresh->items = NULL;
        suspect->members = allocation_noted(calloc(fresh->count, sizeof *suspect->members));
    }
    if (!suspect || !suspect->members)
        return false;
    suspect->is_unfinished = true;
    return judge_members(suspect, transfer) && can_afford(suspect, transfer);
}

static bool is_open_question(const struct transfer *transfer)
{
    return !is_cleared(transfer) && check_is_on(CHECK_LOSSY_CONVERSION) &&
           !dataset_is_spare(transfer->dataset);
}

void collapse_follow(const struct transfer *transfer, const struct conversion *conversion,
                     bool is_reported)
{
    struct spreads fresh = {0};

    if (is_open_question(transfer) && conversion->spreads_key &&
        (is_reported || !follow(transfer, conversion, &fresh)))
        clear(transfer->dataset);
    free(fresh.items);
}

struct zero_search {
    const char *buffer;
    size_t size;
    bool only_zeros;
};

static bool is_zero_run(void *context, uint64_t offset, uint64_t count, uint64_t position)
{
    struct zero_search *search = context;
    const char *first = search->buffer + offset * search->size;

    (void)position;
    return search->only_zeros = is_all_zeros(first, count * search->size);
}

static bool writes_only_zeros(const struct transfer *transfer)
{
    struct elements elements = elements_of(transfer);
    struct zero_search search = {transfer->buffer, type_size(transfer->memory_type)};

    if (!search.buffer || !search.size || transfer->call->has_bad_buffer ||
        transfer->bytes > MOST_BYTES)
        return false;
    if (elements.selection)
        each_run(elements.selection, is_zero_run, &search);
    else
        is_zero_run(&search, 0, elements.count, 0);
    return search.only_zeros && !list_has_transform(transfer->call->transfer_list);
}

/* Any other write keeps its values. It has succeeded, so its buffer can be read. */
ASIDE static void note_write(const struct transfer *transfer)
{
    struct suspect *suspect = suspect_of(transfer);

    if (suspect && suspect->is_unfinished) {
        suspect->is_unfinished = false;
        return;
    }
    if (transfer->has_selections && !transfer->file.count)
        return;
    bool stays = transfer->has_selections && (suspect || is_first_write(transfer)) &&
                 writes_only_zeros(transfer);
    if (stays && !suspect && transfer->dataset->is_brief && !transfer->dataset->writes &&
        transfer->handle->file->rank_count <= 1) {
        transfer->dataset->zeros_since = handles_mark();
        return;
    }
    if (stays && !suspect)
        suspect = add_suspect(transfer);
    if (!stays || !suspect || !can_afford(suspect, transfer))
        clear(transfer->dataset);
}

/* After a write that failed, it is not known what the dataset holds. */
static enum verdict before_transfer(struct transfer *transfer, struct findings *out)
{
    const struct suspect *suspect = RARELY(suspects) && is_open_question(transfer)
                                        ? table_find(suspects, (uintptr_t)transfer->dataset)
                                        : NULL;

    (void)out;
    if (suspect && suspect->is_unfinished)
        clear(transfer->dataset);
    return VERDICT_FORWARD;
}

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    (void)out;
    if (RARELY(is_open_question(transfer)))
        note_write(transfer);
}

/* A rank cannot know what the others wrote, so it leaves the last word to a report. */
static bool can_speak(const struct suspect *suspect)
{
    return !suspect->is_unfinished &&
           (!suspect->is_shared || (suspect->outcome && !settings.print && !console_is_file()));
}

/* NULL stands for all files. */
COLD static void publish(const struct file *file, struct findings *out)
{
    for (struct entry *listed = due, *next; listed; listed = next) {
        struct suspect *suspect = table_find(suspects, listed->key);
        next = table_next(listed);
        if (file && suspect->dataset->file != file)
            continue;
        for (size_t i = 0; can_speak(suspect) && i < suspect->spreads.count; i++)
            findings_move(out, &suspect->members[i].held);
        table_remove(&due, listed);
        free(listed);
    }
}

static void before(struct call *call, struct findings *out)
{
    if (RARELY(due) && call->operation == OPERATION_FILE_CLOSE && call->handle)
        publish(call->handle->file->file, out);
}

static void publish_all(struct findings *out)
{
    publish(NULL, out);
}

/* The child does not learn what its parent goes on to write. */
static void forked(void)
{
    for (struct suspect *suspect = (void *)suspects; suspect; suspect = table_next(suspect))
        suspect->dataset->cleared_at = handles_mark();
    forked_at = handles_mark();
    table_free(&suspects, free_suspect);
    table_free(&due, NULL);
}

const struct checker collapse_checker = {.calls = DOES_CLOSE,
                                         .transfers = TRANSFER_WRITES,
                                         .before_transfer = before_transfer,
                                         .before = before,
                                         .after_transfer = after_transfer,
                                         .shutdown = publish_all,
                                         .finish = publish_all,
                                         .forked = forked};
