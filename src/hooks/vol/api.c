/* The public functions. If the environment has already loaded another copy of h5san, HDF5 calls
 * that one, so every question goes to whichever copy is registered. */
#include "hooks/vol/connector.h"

#include "hdf5/guard.h"

#include <errno.h>

#define CALLER __builtin_return_address(0)

/* One call of a public function. */
struct visit {
    struct guard guard;
    const struct services *services;
    hid_t connector;
    int saved_errno;
    bool guarded;
};

/* The program's first HDF5 call may be this one, and the native connector must exist to be copied.
 */
static const H5VL_class_t *bind_to_caller(const void *caller)
{
    library_start(caller);
    const H5VL_class_t *class = connector_for(native ? native : caller, false);

    return class && native && class->initialize ? class : NULL;
}

static bool visit_begin(struct visit *visit, const void *caller)
{
    *visit = (struct visit){.connector = H5I_INVALID_HID, .saved_errno = errno};
    const H5VL_class_t *class = bind_to_caller(caller), *registered = NULL;

    if (!class)
        return false;
    guard_enter(&visit->guard);
    visit->guarded = true;
    visit->connector = binding.VLregister_connector(class, H5P_DEFAULT);
    if (binding.VLintrospect_get_conn_cls(visit, visit->connector, H5VL_GET_CONN_LVL_CURR,
                                          &registered) >= 0 &&
        registered->value == H5SAN_VALUE)
        visit->services = ((const struct connector *)registered)->services;
    return visit->services != NULL;
}

static int64_t visit_end(const struct visit *visit, int64_t result)
{
    if (visit->connector >= 0)
        binding.VLclose(visit->connector);
    if (visit->guarded)
        guard_leave(&visit->guard);
    errno = visit->saved_errno;
    return result;
}

EXPORTED const char *h5san_version(void)
{
    return H5SAN_VERSION;
}

EXPORTED hid_t h5san_register(void)
{
    struct visit visit;

    if (!visit_begin(&visit, CALLER))
        return visit_end(&visit, H5I_INVALID_HID);
    hid_t connector = visit.connector;
    visit.services->configure(NULL);
    visit.connector = H5I_INVALID_HID;
    return visit_end(&visit, connector);
}

EXPORTED herr_t h5san_set_fapl(hid_t fapl, const char *options)
{
    struct visit visit;
    bool ready = visit_begin(&visit, CALLER);

    return (herr_t)visit_end(
        &visit,
        ready ? binding.Pset_vol(fapl, visit.connector, visit.services->configure(options)) : -1);
}

EXPORTED int h5san_last_transfer(hid_t dataset, h5san_transfer_t *transfer)
{
    struct visit visit;
    bool ready = visit_begin(&visit, CALLER);

    return (int)visit_end(&visit, ready ? visit.services->last_transfer(dataset, transfer) : -1);
}

EXPORTED herr_t h5san_totals(hid_t dataset, h5san_totals_t *totals)
{
    struct visit visit;
    bool ready = visit_begin(&visit, CALLER);

    return (herr_t)visit_end(&visit, ready ? visit.services->totals(dataset, totals) : -1);
}

EXPORTED int64_t h5san_finding_count(const char *check, h5san_severity_t at_least)
{
    struct visit visit;
    bool ready = visit_begin(&visit, CALLER);

    return visit_end(&visit, ready ? visit.services->finding_count(check, at_least) : -1);
}

EXPORTED herr_t h5san_set_callback(h5san_callback_t callback, void *context)
{
    struct visit visit;
    bool ready = visit_begin(&visit, CALLER);

    return (herr_t)visit_end(&visit, ready ? visit.services->set_callback(callback, context) : -1);
}

/* The rest is for the Python module of the same install, and is not public. It must work before
 * any HDF5 is loaded, and this copy is then the only one. */

/* `address` is that of any HDF5 function, or NULL to ask whether an HDF5 is bound. */
EXPORTED int h5san_binding_attach(const void *address)
{
    return native || (address && bind_to_caller(address));
}

/* Whether the HDF5 function at `address` is the checked library's. The ids of a second copy would
 * mean other objects there. */
EXPORTED int h5san_binding_checks(const void *address)
{
    return host_contains(address);
}

/* Asked only once: another thread may be inside an HDF5 that has no lock of its own. */
static const struct services *binding_services(void)
{
    static const struct services *registered;
    struct visit visit;

    if (native && !registered) {
        if (visit_begin(&visit, native) && visit.services->size >= sizeof own_services)
            registered = visit.services;
        visit_end(&visit, 0);
    }
    return registered ? registered : &own_services;
}

EXPORTED void h5san_binding_queue(int on)
{
    binding_services()->set_queueing(on);
}

EXPORTED const char *h5san_binding_take(void)
{
    return binding_services()->take_queued();
}

EXPORTED uint64_t h5san_binding_mark(void)
{
    return binding_services()->mark();
}

EXPORTED int h5san_binding_leaks(uint64_t first_mark, uint64_t last_mark, int report)
{
    return binding_services()->leaks(first_mark, last_mark, report);
}
