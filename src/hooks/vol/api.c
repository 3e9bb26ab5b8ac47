/* The public functions. If the environment has already loaded another copy of h5san, HDF5 calls
 * that one, so every question goes to whichever copy is registered. */
#include "hooks/vol/connector.h"

#include "hooks/vol/instances.h"

#include <errno.h>

#define CALLER __builtin_return_address(0)

/* One call of a public function. */
struct visit {
    struct guard guard;
    const struct instance *instance; /* the one for the caller's HDF5 */
    const struct services *services;
    hid_t connector;
    int saved_errno;
};

/* An address in the caller's HDF5. One that has none, such as ctypes, means the first. */
static const void *hdf5_of(const void *caller)
{
    const void *found = instance_hosting(caller) ? caller : library_used_at(caller);

    return found ? found : native ? native : caller;
}

/* Looking at the caller is slow, and with one HDF5 only a call that may bring another needs it. */
static const void *known_hdf5_of(const void *caller)
{
    return native && siblings_count() == 1 ? native : hdf5_of(caller);
}

/* The program's first HDF5 call may be this one, and the native connector must exist to be copied.
 */
static const H5VL_class_t *bind_to(const void *hdf5)
{
    library_start(hdf5);
    const H5VL_class_t *class = connector_for(hdf5, false);

    return class && class->initialize ? class : NULL;
}

static bool visit_begin(struct visit *visit, const void *hdf5)
{
    *visit = (struct visit){.connector = H5I_INVALID_HID, .saved_errno = errno};
    const H5VL_class_t *class = bind_to(hdf5), *registered = NULL;

    if (!class || !(visit->instance = instance_hosting(hdf5)))
        return false;
    const struct hdf5 *functions = visit->instance->binding;
    visit->instance->guard_enter(&visit->guard);
    visit->connector = functions->VLregister_connector(class, H5P_DEFAULT);
    if (functions->VLintrospect_get_conn_cls(visit, visit->connector, H5VL_GET_CONN_LVL_CURR,
                                             &registered) >= 0 &&
        registered->value == H5SAN_VALUE)
        visit->services = ((const struct connector *)registered)->services;
    return visit->services != NULL;
}

static int64_t visit_end(struct visit *visit, int64_t result)
{
    if (visit->connector >= 0)
        visit->instance->binding->VLclose(visit->connector);
    if (visit->instance)
        visit->instance->guard_leave(&visit->guard);
    errno = visit->saved_errno;
    return result;
}

static herr_t set_fapl(const void *hdf5, hid_t fapl, const char *options)
{
    struct visit visit;

    if (!visit_begin(&visit, hdf5))
        return (herr_t)visit_end(&visit, -1);
    const void *info = visit.services->configure(options);
    return (herr_t)visit_end(&visit,
                             visit.instance->binding->Pset_vol(fapl, visit.connector, info));
}

static int last_transfer(const void *hdf5, hid_t dataset, h5san_transfer_t *transfer)
{
    struct visit visit;
    bool ready = visit_begin(&visit, hdf5);

    return (int)visit_end(&visit, ready ? visit.services->last_transfer(dataset, transfer) : -1);
}

EXPORTED const char *h5san_version(void)
{
    return H5SAN_VERSION;
}

EXPORTED hid_t h5san_register(void)
{
    struct visit visit;

    if (!visit_begin(&visit, hdf5_of(CALLER)))
        return visit_end(&visit, H5I_INVALID_HID);
    hid_t connector = visit.connector;
    visit.services->configure(NULL);
    visit.connector = H5I_INVALID_HID;
    return visit_end(&visit, connector);
}

EXPORTED herr_t h5san_set_fapl(hid_t fapl, const char *options)
{
    return set_fapl(hdf5_of(CALLER), fapl, options);
}

EXPORTED int h5san_last_transfer(hid_t dataset, h5san_transfer_t *transfer)
{
    return last_transfer(known_hdf5_of(CALLER), dataset, transfer);
}

EXPORTED herr_t h5san_totals(hid_t dataset, h5san_totals_t *totals)
{
    struct visit visit;
    bool ready = visit_begin(&visit, known_hdf5_of(CALLER));

    return (herr_t)visit_end(&visit, ready ? visit.services->totals(dataset, totals) : -1);
}

EXPORTED int64_t h5san_finding_count(const char *check, h5san_severity_t at_least)
{
    struct visit visit;
    bool ready = visit_begin(&visit, known_hdf5_of(CALLER));

    return visit_end(&visit, ready ? visit.services->finding_count(check, at_least) : -1);
}

EXPORTED herr_t h5san_set_callback(h5san_callback_t callback, void *context)
{
    struct visit visit;
    bool ready = visit_begin(&visit, known_hdf5_of(CALLER));

    return (herr_t)visit_end(&visit, ready ? visit.services->set_callback(callback, context) : -1);
}

/* The rest is for the Python module of the same install, and is not public. It must work before
 * any HDF5 is loaded, and this copy is then the only one. */

/* `address` is that of any HDF5 function, or NULL to ask whether an HDF5 is bound. True if
 * h5san can check it. */
EXPORTED int h5san_binding_attach(const void *address)
{
    return address ? bind_to(address) != NULL : native != NULL;
}

/* That HDF5 had read its variables before they were set. */
EXPORTED void h5san_binding_unselected(const void *address)
{
    for (size_t i = 0; i < LENGTH(siblings->unselected); i++)
        if (atomic_compare_exchange_strong(&siblings->unselected[i], &(const void *){NULL},
                                           address))
            return;
}

/* An id means something only in the HDF5 that gave it out. */
EXPORTED herr_t h5san_binding_set_fapl(const void *address, hid_t fapl, const char *options)
{
    return set_fapl(address, fapl, options);
}

EXPORTED int h5san_binding_last_transfer(const void *address, hid_t dataset,
                                         h5san_transfer_t *transfer)
{
    return last_transfer(address, dataset, transfer);
}

EXPORTED void h5san_binding_configure(const void *address, const char *options)
{
    struct visit visit;

    if (visit_begin(&visit, address))
        visit.services->configure(options);
    visit_end(&visit, 0);
}

/* Asked only once: another thread may be inside an HDF5 that has no lock of its own. */
static const struct services *binding_services(void)
{
    static const struct services *registered;
    struct visit visit;

    if (native && !registered) {
        if (visit_begin(&visit, native) && visit.services->size >= sizeof all_services)
            registered = visit.services;
        visit_end(&visit, 0);
    }
    return registered ? registered : &all_services;
}

/* NULL if the process has no room for another thread-specific value. */
EXPORTED struct listener *h5san_binding_listen(void)
{
    struct listener *shared = listener_own();

    if (shared)
        binding_services()->listen(shared);
    return shared;
}

/* Whichever copy of h5san offered it. Takes no lock, so the caller may keep the GIL. */
EXPORTED const char *h5san_binding_explanation(const void *code, int offset)
{
    return listener_explanation(code, offset);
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
