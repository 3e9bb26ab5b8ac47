/* HDF5 promises none of its internals, so they are used only on a release that was tested, if every
 * symbol resolves, and if the first dataset's members agree with what the accessors say. */
#include "hdf5/facts_private.h"

#include "base/system.h"
#include "hdf5/private/internals.h"
#include "model/releases.h"

struct internals internal;
bool uses_internals;
struct text why_public;

void facts_give_up(const char *why, const char *symbol)
{
    uses_internals = false;
    text_format(&why_public, "HDF5 %u.%u.%u (%s) %s%s", binding.major, binding.minor,
                binding.release, host.module.path, why, symbol);
}

static const char *missing_symbol(void)
{
#define LOAD(result, name, parameters, required)                                                   \
    if (!address_load(host.handle, "H5" #name, &internal.name) && required)                        \
        return "H5" #name;
    INTERNALS(LOAD)
    return NULL;
}

void facts_choose(bool internals_wanted)
{
    static bool has_chosen;
    const char *missing;

    if (has_chosen && (internals_wanted || !uses_internals))
        return;
    has_chosen = true;
    uses_internals = false;
    if (!internals_wanted)
        text_add(&why_public, "internals=0 is set");
    else if (!release_is_known(binding.major, binding.minor))
        facts_give_up("is newer than those whose internals h5san knows, " KNOWN_RELEASES, "");
    else if ((missing = missing_symbol()))
        facts_give_up("does not export ", missing);
    else
        uses_internals = true;
}

void facts_expire(void)
{
    private_types_forget(false);
}

void facts_forget(void)
{
    private_types_forget(true);
}
