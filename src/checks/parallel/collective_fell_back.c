/* collective-fell-back: a transfer asked for collective I/O and ran independently.
 *
 * If one rank cannot use collective I/O, HDF5 silently drops it for all, which on a parallel file
 * system can be many times slower. The finding is raised on the ranks that broke it, with HDF5's
 * own causes. With a single rank nothing is lost yet, so it is only advice.
 *
 * Wrong:
 *     hid_t x = H5Dcreate2(file, "x", H5T_NATIVE_FLOAT, space, ...);
 *     H5Dwrite(x, H5T_NATIVE_DOUBLE, memory, space, collective, many_doubles);
 * Right:
 *     hid_t x = H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, space, ...);
 *     H5Dwrite(x, H5T_NATIVE_DOUBLE, memory, space, collective, many_doubles);
 */
#include "runtime/call_findings.h"

#include "hdf5/datatype.h"

enum {
    BUFFER_TOO_SMALL = 0x180,
    SWITCHED_OFF = 0x1
};

/* Indexed by the cause's bit. */
static const struct {
    const char *why;
    enum fix fix;
} explanations[] = {
    {"it asked for independent I/O", FIX_SAME_TRANSFER_MODE},
    {"the values have to be converted", FIX_AVOID_CONVERSION},
    {"the transfer list has a data transform", FIX_AVOID_TRANSFORM},
    {"HDF5_MPI_OPT_TYPES is 0 in its environment", FIX_UNSET_OPT_TYPES},
    {"one of its dataspaces is neither simple nor scalar", FIX_AVOID_NULL_SPACE},
    {"the dataset is compact, virtual or in external storage", FIX_CHANGE_LAYOUT},
    {"this HDF5 was built without parallel writes to filtered datasets", FIX_DROP_FILTERS},
    {"HDF5 met an error while checking whether collective I/O was possible", FIX_NONE},
};

/* By the collective call under way, in all of its datasets. */
static uint64_t converted_bytes;

static void note_conversion(struct finding *finding, const struct transfer *transfer)
{
    struct text types = {0};

    text_add(&types, "memory holds ");
    datatype_describe(&types, transfer->memory_type);
    text_add(&types, " and the dataset ");
    datatype_describe(&types, dataset_type(transfer->handle->object));
    finding_note(finding, "%s", text_string(&types));
    text_free(&types);
}

static void note_selection_io(struct finding *finding, const struct transfer *transfer)
{
    struct text why = {0};
    uint32_t cause = (uint32_t)transfer->mode.selection_cause;

    causes_format(&why, selection_causes, cause, true);
    finding_note(finding, "that stays collective only with selection I/O, which was off: %s",
                 text_string(&why));
    if (cause & BUFFER_TOO_SMALL)
        finding_fix_or(finding, FIX_ENLARGE_CONVERSION_BUFFER, words_number(converted_bytes).text);
    else if (cause & SWITCHED_OFF)
        finding_fix_or(finding, FIX_KEEP_SELECTION_IO);
    text_free(&why);
}

COLD static void check_collective_fallback(const struct transfer *transfer, struct findings *out)
{
    uint32_t cause = transfer->mode.local_cause;

    /* HDF5 gives one cause for all datasets of a _multi call. */
    if (dataset_has_type(transfer->handle->object, transfer->memory_type) && converted_bytes &&
        !(cause & ~(uint32_t)(CAUSE_CONVERSION | CAUSE_NO_SELECTION_IO)))
        return;
    /* A dataset without elements has nothing to transfer, in either mode. */
    if (!space_elements(&transfer->stored))
        return;
    struct finding *finding =
        transfer_finding(out, CHECK_COLLECTIVE_FELL_BACK, "independent", transfer,
                         "on @ asked for collective I/O but ran independently");

    for (unsigned bit = 0; bit < LENGTH(explanations); bit++) {
        if (!(cause >> bit & 1))
            continue;
        finding_note(finding, "this rank broke it for all, because %s (%s)", explanations[bit].why,
                     collective_causes[bit].name);
        if (1U << bit == CAUSE_CONVERSION)
            note_conversion(finding, transfer);
        finding_fix_and(finding, explanations[bit].fix);
    }
    if (cause & CAUSE_NO_SELECTION_IO && transfer->mode.selection_cause > 0)
        note_selection_io(finding, transfer);
    if (transfer->dataset->layout == H5D_COMPACT && transfer->direction == DIRECTION_WRITE)
        finding_note(finding,
                     "each rank has its own copy of a compact dataset, and the file gets one "
                     "of them: unless all ranks write the same values, data are lost");
    finding_number(finding, "cause", cause);
    if (transfer->handle->file->rank_count == 1)
        finding_rate(finding, SEVERITY_ADVICE);
}

static enum verdict count_conversion(struct transfer *transfer, struct findings *out)
{
    (void)out;
    if (!transfer->index)
        converted_bytes = 0;
    if (!dataset_has_type(transfer->handle->object, transfer->memory_type))
        converted_bytes +=
            saturating_product(transfer->file.count, larger(type_size(transfer->memory_type),
                                                            transfer->dataset->element_size));
    return VERDICT_FORWARD;
}

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    if (transfer->mode.local_cause &&
        !finding_repeats(out, hash_mix(transfer_cause(transfer, CHECK_COLLECTIVE_FELL_BACK),
                                       transfer->mode.local_cause)))
        check_collective_fallback(transfer, out);
}

const struct checker collective_fell_back_checker = {.transfers = TRANSFER_COLLECTIVE,
                                                     .before_transfer = count_conversion,
                                                     .after_transfer = after_transfer};
