/* A program built with AddressSanitizer refuses to start behind a preloaded library unless it has
 * this option. `h5san run` puts it in ASAN_OPTIONS too, but scripts often overwrite that. */
#include "hooks/preload/preload.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
EXPORTED const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
