#include "model/ledger.h"

const char *const direction_names[] = {"read", "write"};
const char *const path_names[] = {"sync", "async_inline", "background"};
const char *const selection_kind_names[] = {"all", "hyperslab", "points", "none", "chunk"};

const struct cause collective_causes[] = {
    {"H5D_MPIO_SET_INDEPENDENT", "independent"},
    {"H5D_MPIO_DATATYPE_CONVERSION", "conversion"},
    {"H5D_MPIO_DATA_TRANSFORMS", "transform"},
    {"H5D_MPIO_MPI_OPT_TYPES_ENV_VAR_DISABLED", "opt-types"},
    {"H5D_MPIO_NOT_SIMPLE_OR_SCALAR_DATASPACES", "dataspace"},
    {"H5D_MPIO_NOT_CONTIGUOUS_OR_CHUNKED_DATASET", "layout"},
    {"H5D_MPIO_PARALLEL_FILTERED_WRITES_DISABLED", "filters"},
    {"H5D_MPIO_ERROR_WHILE_CHECKING_COLLECTIVE_POSSIBLE", "error"},
    {"H5D_MPIO_NO_SELECTION_IO", "no-selection-io"},
    {NULL, NULL},
};

const struct cause selection_causes[] = {
    {"H5D_SEL_IO_DISABLE_BY_API", "H5Pset_selection_io switched it off"},
    {"H5D_SEL_IO_NOT_CONTIGUOUS_OR_CHUNKED_DATASET", "the layout is not contiguous or chunked"},
    {"H5D_SEL_IO_CONTIGUOUS_SIEVE_BUFFER", "the sieve buffer is in use"},
    {"H5D_SEL_IO_NO_VECTOR_OR_SELECTION_IO_CB", "the file driver does not offer it"},
    {"H5D_SEL_IO_PAGE_BUFFER", "the page buffer is in use"},
    {"H5D_SEL_IO_DATASET_FILTER", "the dataset has filters"},
    {"H5D_SEL_IO_CHUNK_CACHE", "the chunk cache is in use"},
    {"H5D_SEL_IO_TCONV_BUF_TOO_SMALL", "the data exceed the conversion buffer"},
    {"H5D_SEL_IO_BKG_BUF_TOO_SMALL", "the data exceed the background buffer"},
    {"H5D_SEL_IO_DEFAULT_OFF", "it is off by default for this transfer"},
    {NULL, NULL},
};

const char *io_mode_name(int32_t mode)
{
    static const char *const names[] = {
        "H5D_MPIO_NO_COLLECTIVE", "H5D_MPIO_CHUNK_INDEPENDENT", "H5D_MPIO_CHUNK_COLLECTIVE",
        "H5D_MPIO_CHUNK_MIXED", "H5D_MPIO_CONTIGUOUS_COLLECTIVE",
        /* One _multi call on both layouts sets both bits. */
        "H5D_MPIO_CHUNK_INDEPENDENT, H5D_MPIO_CONTIGUOUS_COLLECTIVE",
        "H5D_MPIO_CHUNK_COLLECTIVE, H5D_MPIO_CONTIGUOUS_COLLECTIVE",
        "H5D_MPIO_CHUNK_MIXED, H5D_MPIO_CONTIGUOUS_COLLECTIVE"};

    return mode >= 0 && (size_t)mode < LENGTH(names) ? names[mode] : NULL;
}

bool io_mode_is_collective(int32_t mode)
{
    return mode > 0 && mode & MODE_COLLECTIVE_BITS;
}

void causes_format(struct text *out, const struct cause *causes, uint32_t bits, bool brief)
{
    const char *separator = "";

    for (unsigned bit = 0; causes[bit].name; bit++) {
        if (bits >> bit & 1) {
            text_format(out, "%s%s", separator, brief ? causes[bit].brief : causes[bit].name);
            separator = ", ";
        }
    }
}
