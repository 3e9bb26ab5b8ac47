/* parallel-unsupported: a write that HDF5 cannot do through MPI-IO.
 *
 * Ranks must agree on where each filtered chunk goes, so a write to a compressed dataset has to be
 * collective. Variable-length data live in a heap that ranks cannot share, so they cannot be
 * written through MPI-IO at all. HDF5 fails those writes. It reports nothing, and loses data, when
 * several ranks write their own chunks of a filtered dataset with H5Dwrite_chunk, or their own
 * parts of a compact dataset.
 *
 * Wrong:
 *     x = f.create_dataset("x", (ranks, 100), "f8", compression="gzip")
 *     x[rank] = values
 * Right:
 *     with x.collective:
 *         x[rank] = values
 */
#include "runtime/call_findings.h"

#include "hdf5/datatype.h"

static bool check_parallel_support(const struct call *call, struct findings *out)
{
    const struct transfer *transfer = call->transfer;
    const struct open_file *file = transfer ? transfer->handle->file : NULL;
    struct finding *finding = NULL;
    struct text filters = {0};

    if (!file || !file->uses_mpi || !file->writable || transfer->direction != DIRECTION_WRITE)
        return false;
    if (type_is_variable(transfer->memory_type)) {
        finding = transfer_finding(out, CHECK_PARALLEL_UNSUPPORTED, "variable-length", transfer,
                                   "cannot write variable-length data to @ through MPI-IO");
        finding_note(finding, "HDF5 supports neither variable-length strings and sequences nor "
                              "references to regions here, even from one rank");
        finding_fix(finding, FIX_USE_FIXED_LENGTH);
        return true;
    }
    if (!transfer->dataset->filtered ||
        !failure_mentions(transfer->call->failure, "independent write"))
        return false;
    filters_describe(&filters, dataset_creation_list(transfer->handle->object));
    finding = transfer_finding(out, CHECK_PARALLEL_UNSUPPORTED, "independent-filtered", transfer,
                               "cannot write the filtered dataset @ independently");
    finding_note(finding, "it uses %s, so parallel writes must be collective",
                 text_string(&filters));
    if (transfer->collective) {
        finding_note(finding, "the call asked for collective I/O, but some rank fell back, for a "
                              "type conversion or a data transform");
        finding_fix(finding, FIX_AVOID_CONVERSION_AND_TRANSFORM);
    } else {
        finding_fix(finding, FIX_WRITE_COLLECTIVELY);
    }
    text_free(&filters);
    return true;
}

const struct checker parallel_unsupported_checker = {.explain = check_parallel_support};
