/* wasted-space: much of a file is dead space, which no object uses.
 *
 * HDF5 does not shrink a file when something in it is deleted or rewritten, and by default forgets
 * the hole when the file is closed. `h5san inspect` raises this for 4 MiB or more that make up at
 * least a tenth of the file.
 *
 * Wrong:
 *     del f["x"]; f["x"] = values    # in every run
 * Right:
 *     f["x"][...] = values
 */
#include "checks/performance/wasted_space.h"

enum {
    SHARE_THAT_MATTERS = 10 /* one part in so many */
};

void check_wasted_space(const char *file, uint64_t size, uint64_t used, struct findings *out)
{
    uint64_t dead = size > used ? size - used : 0;

    if (dead < WASTED_SPACE_THAT_MATTERS || dead < size / SHARE_THAT_MATTERS)
        return;
    struct finding *finding =
        finding_add(out, CHECK_WASTED_SPACE, "dead-space", "%s of the %s of %s are dead space",
                    words_bytes(dead).text, words_bytes(size).text, file);
    finding_note(finding, "no object uses it; deleting or rewriting objects leaves such holes");
    finding_about(finding, file, NULL);
    finding_fix(finding, FIX_REPACK, file);
    finding_number(finding, "bytes", dead);
    finding_number(finding, "file_bytes", size);
}
