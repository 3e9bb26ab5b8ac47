#include "hooks/api/intercept.h"

#include "hdf5/file_reads.h"
#include "hooks/api/allocations.h"
#include "hooks/api/hdf5_calls.h"
#include "hooks/api/hdf5_messages.h"
#include "hooks/api/mpi_calls.h"
#include "process/console.h"
#include "runtime/session.h"

void intercept_attach(void)
{
    if (!settings.intercept)
        return;
    uint64_t loads = modules_loaded();
    allocations_redirect(loads);
    slots_redirect(&hdf5_messages, loads);
    slots_redirect(&file_reads, loads);
    int error = slots_redirect(&hdf5_calls, loads);
    is_intercepting = hdf5_calls.redirected;
    error = error ? error : mpi_calls_redirect(loads);
    if (error)
        session_say_unintercepted(error);
}
