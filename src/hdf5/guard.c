#include "hdf5/guard.h"

#include <stdatomic.h>
#include <string.h>

#define CONTEXT_PROPERTY "h5san"

struct errand {
    void (*function)(void *);
    void *argument;
};

static _Atomic hid_t list = H5I_INVALID_HID;
static _Thread_local const struct errand *errand;

void guard_enter(struct guard *guard)
{
    *guard = (struct guard){.stack = H5I_INVALID_HID};
    feholdexcept(&guard->floats);
    if (h5.Eget_num(H5E_DEFAULT) > 0)
        guard->stack = h5.Eget_current_stack();
    h5.Eauto_is_v2(H5E_DEFAULT, &guard->is_version_2);
    if (guard->is_version_2)
        h5.Eget_auto2(H5E_DEFAULT, &guard->handler, &guard->handler_data);
    else
        h5.Eget_auto1(&guard->old_handler, &guard->handler_data);
    if (guard->handler || guard->old_handler)
        h5.Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void guard_leave(const struct guard *guard)
{
    if (guard->handler)
        h5.Eset_auto2(H5E_DEFAULT, guard->handler, guard->handler_data);
    else if (guard->old_handler)
        h5.Eset_auto1(guard->old_handler, guard->handler_data);
    if (guard->stack >= 0)
        h5.Eset_current_stack(guard->stack);
    else
        h5.Eclear2(H5E_DEFAULT);
    fesetenv(&guard->floats);
}

bool guard_hdf5_prints(const struct guard *guard)
{
    void *handler;

    memcpy(&handler, guard->handler ? (const void *)&guard->handler : &guard->old_handler,
           sizeof handler);
    return library_contains(handler);
}

void error_push_refusal(const char *reason)
{
    h5.Epush2(H5E_DEFAULT, "h5san", "h5san", 0, *h5.E_ERR_CLS_g, *h5.E_DATASPACE_g,
              *h5.E_BADRANGE_g, "%s", reason);
}

static herr_t on_get(hid_t id, const char *name, size_t size, void *value)
{
    (void)id, (void)name, (void)size, (void)value;
    errand->function(errand->argument);
    return 0;
}

static hid_t make_list(void)
{
    struct guard guard;
    hid_t none = H5I_INVALID_HID;

    guard_enter(&guard);
    hid_t made = h5.Pcreate(*h5.P_CLS_LINK_CREATE_ID_g);
    if (h5.Pinsert2(made, CONTEXT_PROPERTY, 1, "", NULL, on_get, NULL, NULL, NULL, NULL) < 0 ||
        !atomic_compare_exchange_strong(&list, &none, made))
        h5.Pclose(made);
    guard_leave(&guard);
    return list;
}

bool context_run(void (*function)(void *), void *argument)
{
    const struct errand mine = {function, argument}, *outer = errand;
    char value;

    if (list < 0 && make_list() < 0)
        return false;
    errand = &mine;
    herr_t status = h5.Pget(list, CONTEXT_PROPERTY, &value);
    errand = outer;
    return status >= 0;
}

void context_forget(void)
{
    list = H5I_INVALID_HID;
}
