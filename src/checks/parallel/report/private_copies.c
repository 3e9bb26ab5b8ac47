/* Compares what the ranks' writes left in their own copies of a compact dataset, or of a filtered
 * one's chunk index. checks/parallel/parallel_unsupported.c explains the finding. */
#include "checks/parallel/report/streams.h"

/* Of one dataset, during one open of its file. */
struct copies {
    struct entry entry;
    const struct report_dataset *dataset;
    const struct process *first;
    struct location *location;
    struct ranks writers;
    uint64_t digest;
    bool differ, is_direct, in_parts;
};

extern const struct report_checker private_copies_checker;

static struct entry **all_copies(struct report *report)
{
    return checker_state(report, &private_copies_checker);
}

static bool merge_copy(struct reader *reader, const struct fields *fields)
{
    const struct report_dataset *dataset = reader_dataset(reader, fields);
    const struct process *process = reader->process;
    uint64_t in[3], state[COPY_COUNTERS];

    field_numbers(fields, "in", in, LENGTH(in));
    field_numbers(fields, "state", state, LENGTH(state));
    const struct shared_stream *stream = stream_with_id(reader->report, process, in[0]);
    /* A rank that was stopped may only be behind the others. */
    if (!stream || !dataset || !(process->state & STATE_LEFT_MPI) || process->state & STATE_PARTIAL)
        return true;
    uint64_t key = hash_mix(hash_mix(hash_mix(stream->entry.key, in[1]), in[2]), dataset->key);
    struct copies *copies = must(table_get(all_copies(reader->report), key, sizeof *copies));
    if (!copies->first) {
        copies->dataset = dataset;
        copies->first = process;
        copies->location = reader_look_up(reader, fields, "site")->location;
        copies->digest = state[COPY_DIGEST];
        copies->is_direct = field_number(fields, "direct");
    }
    copies->differ |= process != copies->first && copies->digest != state[COPY_DIGEST];
    copies->in_parts |= state[COPY_IN_PARTS] != 0;
    ranks_add(&copies->writers, process->rank);
    return true;
}

static void add_finding(struct report *report, const struct copies *copies)
{
    const struct report_dataset *dataset = copies->dataset;
    struct findings list = {0};
    struct finding *finding = must(finding_add(
        &list, CHECK_PARALLEL_UNSUPPORTED, copies->is_direct ? "direct-filtered" : "compact-parts",
        "several ranks write their own %s dataset %s in %s",
        copies->is_direct ? "chunks directly to the filtered" : "parts of the compact",
        dataset->name, dataset->file));

    finding_note(finding, copies->is_direct
                              ? "each rank finds room for its chunks without telling the others, "
                                "so chunks are lost or overwrite each other, without an error"
                              : "each rank has its own copy of a compact dataset, and the file "
                                "gets one of them: the other ranks' values are lost, without an "
                                "error");
    finding_fix(finding, copies->is_direct ? FIX_AVOID_DIRECT_CHUNKS : FIX_AVOID_COMPACT_PARTS);
    finding_about(finding, dataset->file, dataset->name);
    finding_locate(finding, copies->location);
    report_raised_by(report_add(report, finding, &copies->writers), copies->first);
}

static void check_private_copies(struct report *report)
{
    for (const struct copies *copies = (void *)*all_copies(report); copies;
         copies = table_next(copies))
        if (copies->differ && (copies->is_direct || copies->in_parts))
            add_finding(report, copies);
}

static void free_copies(void *copies)
{
    ranks_free(&((struct copies *)copies)->writers);
}

static void release(void *table)
{
    table_free(table, free_copies);
}

const struct report_checker private_copies_checker = {
    .lines = (const struct line_kind[]){{"copy", merge_copy}, {0}},
    .check = check_private_copies,
    .state_size = sizeof(struct entry *),
    .release = release};
