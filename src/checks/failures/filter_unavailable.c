/* filter-unavailable: a dataset uses a compression filter that is not installed.
 *
 * Reading it fails. If the filter was marked optional, a write succeeds and silently stores the
 * data without it, which is a warning. The finding gives the filter's number and name, and the
 * folders that HDF5 searched.
 *
 * Wrong:
 *     import h5py
 *     h5py.File("bitshuffled.h5")["x"][:]
 * Right:
 *     import h5py, hdf5plugin
 *     h5py.File("bitshuffled.h5")["x"][:]
 */
#include "runtime/call_findings.h"

#include "hdf5/datatype.h"
#include "hdf5/plugin_folders.h"

/* Appends the first filter that is not registered, as "32008 (bitshuffle)". */
static bool find_missing(struct text *out, hid_t dcpl)
{
    for (int i = 0, count = h5()->Pget_nfilters(dcpl); i < count; i++) {
        unsigned abilities;
        char stored_name[64] = "";
        H5Z_filter_t filter = h5()->Pget_filter2(dcpl, (unsigned)i, NULL, NULL, NULL,
                                                 sizeof stored_name, stored_name, NULL);
        /* Unlike H5Zfilter_avail, this loads no plugin. */
        if (filter < 0 || h5()->Zget_filter_info(filter, &abilities) >= 0)
            continue;
        text_format(out, "%d", filter);
        if (filter_name(filter))
            text_format(out, " (%s)", filter_name(filter));
        else if (stored_name[0] && filter >= H5Z_FILTER_RESERVED)
            text_format(out, " (%s)", stored_name);
        return true;
    }
    return false;
}

static void note_search(struct finding *finding)
{
    struct text folders = {0};

    plugin_folders_list(&folders);
    if (folders.length)
        finding_note(finding, "HDF5 searched for its plugin in %s", folders.data);
    else
        finding_note(finding, "HDF5 has no folder of filter plugins to search");
    if (plugin_defaults_are_hidden())
        finding_note(
            finding,
            "h5san may be the cause: HDF5_PLUGIN_PATH is set to load it, and some programs "
            "use their own plugins only while that is unset; h5san run hides it from them, "
            "unless preload=0");
    finding_fix(finding, FIX_INSTALL_FILTER);
    text_free(&folders);
}

static bool check_filter_available(const struct call *call, struct findings *out)
{
    struct text filter = {0};
    bool missing = false;

    if (!failure_mentions(call->failure, "filter"))
        return false;
    if (call->operation == OPERATION_DATASET_CREATE)
        missing = find_missing(&filter, call->creation);
    else if (call->at.type == H5I_DATASET && !call->at.path && !call_is(call, DOES_CLOSE))
        missing = find_missing(&filter, dataset_creation_list(call->at.object));
    if (missing)
        note_search(failure_finding(out, CHECK_FILTER_UNAVAILABLE, "not-installed", call,
                                    "it needs filter %s, which is not installed",
                                    text_string(&filter)));
    text_free(&filter);
    return missing;
}

COLD static void check_filter_skipped(const struct transfer *transfer, struct findings *out)
{
    struct text filter = {0};

    if (find_missing(&filter, dataset_creation_list(transfer->handle->object))) {
        struct finding *finding = transfer_finding(out, CHECK_FILTER_UNAVAILABLE, "skipped",
                                                   transfer, "stores @ without one of its filters");
        finding_note(finding,
                     "filter %s is not installed; it is marked optional, so HDF5 silently skips it",
                     text_string(&filter));
        finding_note(finding,
                     "this call wrote %" PRIu64
                     " bytes; they are intact, but take more space than intended",
                     saturating_product(transfer->file.count, transfer->dataset->element_size));
        note_search(finding);
        finding_rate(finding, SEVERITY_WARNING);
    }
    text_free(&filter);
}

extern const struct checker filter_unavailable_checker;

static void after_transfer(const struct transfer *transfer, struct findings *out)
{
    bool *is_checked = object_state(&filter_unavailable_checker, transfer->handle);

    if (transfer->file.count && !*is_checked) {
        *is_checked = true;
        check_filter_skipped(transfer, out);
    }
}

const struct checker filter_unavailable_checker = {.transfers = TRANSFER_FILTERED | TRANSFER_WRITES,
                                                   .object_state = sizeof(bool),
                                                   .after_transfer = after_transfer,
                                                   .explain = check_filter_available};
