/* parallel-unsupported: a write that HDF5 cannot do through MPI-IO.
 *
 * Ranks must agree on where each filtered chunk goes, so a write to a compressed dataset has to be
 * collective. Variable-length data live in a heap that ranks cannot share, so they cannot be
 * written through MPI-IO at all.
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
        finding = transfer_finding(out, CHECK_PARALLEL_UNSUPPORTED, transfer,
                                   "cannot write variable-length data to @ through MPI-IO");
        finding_note(finding, "HDF5 supports neither variable-length strings and sequences nor "
                              "references to regions here, even from one rank");
        finding_help(finding, "use fixed-length strings or arrays, or write this dataset from one "
                              "rank after reopening the file without MPI-IO");
        return true;
    }
    if (!transfer->dataset->filtered ||
        !failure_mentions(transfer->call->failure, "independent write"))
        return false;
    filters_describe(&filters, dataset_creation_list(transfer->handle->object));
    finding = transfer_finding(out, CHECK_PARALLEL_UNSUPPORTED, transfer,
                               "cannot write the filtered dataset @ independently");
    finding_note(finding, "it uses %s, so parallel writes must be collective",
                 text_string(&filters));
    if (transfer->collective) {
        finding_note(finding, "the call asked for collective I/O, but some rank fell back, for a "
                              "type conversion or a data transform");
        finding_help(finding, "use the dataset's type in memory and no transform, on every rank");
    } else {
        finding_help(
            finding,
            "have every rank make the call, with H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE) or "
            "h5py's `with dataset.collective:`; or drop the filters");
    }
    text_free(&filters);
    return true;
}

const struct checker parallel_unsupported_checker = {.explain = check_parallel_support};
