#include "model/overrun.h"

#include "base/table.h"

#include <inttypes.h>

static void add_cause(struct finding *finding, const struct overrun *overrun)
{
    uint64_t room = overrun->size - smaller(overrun->size, overrun->offset);
    uint64_t elements = overrun->elements, each = overrun->element_size;
    uint64_t narrower = elements && room % elements == 0 ? room / elements : 0;

    if (overrun->reach == REACH_CHUNK || !each) {
        finding_fix(finding, FIX_FIT_BUFFER_TO_CHUNK);
        return;
    }
    if (overrun->reach == REACH_FILE_SELECTION && elements <= room / each) {
        finding_note(finding,
                     "the %" PRIu64 " selected elements would fit, but with H5S_ALL as the memory "
                     "dataspace each lies in the buffer where it lies in the dataset",
                     elements);
        finding_fix(finding, FIX_PACK_BUFFER);
        return;
    }
    finding_note(finding,
                 "%s %" PRIu64 " elements of %" PRIu64
                 " bytes, and the buffer has room for %" PRIu64,
                 overrun->reach == REACH_WHOLE ? "the stored shape has" : "the selection spans",
                 overrun->end / each, each, room / each);
    finding_fix(finding, overrun->reach == REACH_WHOLE ? FIX_FIT_BUFFER_TO_SHAPE
                                                       : FIX_FIT_BUFFER_TO_SELECTION);
    if (narrower && narrower < each && each <= 16 && (narrower & (narrower - 1)) == 0) {
        finding_note(finding,
                     "elements of %" PRIu64 " bytes would fill it exactly, so the memory type may "
                     "be too wide",
                     narrower);
        finding_fix_or(finding, FIX_NARROW_MEMORY_TYPE);
    }
}

struct finding *overrun_finding(struct findings *out, const char *variant,
                                const struct overrun *overrun)
{
    uint64_t needed = overrun->offset + smaller(overrun->end, UINT64_MAX - overrun->offset);
    struct finding *finding = finding_add(out, CHECK_BUFFER_OVERRUN, variant,
                                          "%s %s past the end of its buffer: it needs %" PRIu64
                                          " bytes, but %s has %" PRIu64,
                                          overrun->call, overrun->is_read ? "writes" : "reads",
                                          needed, overrun->object, overrun->size);

    finding_number(finding, "needed", needed);
    finding_number(finding, "size", overrun->size);
    if (overrun->offset)
        finding_note(finding,
                     "the pointer lies %" PRIu64 " bytes into it, and the call reaches %" PRIu64
                     " further",
                     overrun->offset, overrun->end);
    add_cause(finding, overrun);
    return finding;
}
