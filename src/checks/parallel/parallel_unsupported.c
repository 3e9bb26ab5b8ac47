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
#include "checks/bounds/bounds.h"

#include "hdf5/datatype.h"

bool check_parallel_support(const struct transfer *transfer, struct findings *out)
{
    const struct open_file *file = transfer->handle->file;
    struct finding *finding = NULL;
    struct text filters = {0};

    if (!file->uses_mpi || !file->writable || transfer->direction != DIRECTION_WRITE)
        return false;
    if (peek_has_variable_length(transfer->memory_type)) {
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
    hid_t dcpl = dataset_creation_list(transfer->handle->object);
    filters_describe(&filters, dcpl);
    h5.Pclose(dcpl);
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
