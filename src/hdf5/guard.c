#include "hdf5/guard.h"

#include "base/table.h"

#include <stdatomic.h>
#include <string.h>

#define CONTEXT_PROPERTY "h5san"

struct errand {
    void (*function)(void *);
    void *argument;
};

static _Atomic hid_t list = H5I_INVALID_HID;
static _Thread_local const struct errand *errand;

static struct {
    bool has_floats, has_errors;
    fenv_t floats;
    struct guard errors;
    hid_t *lent;
    size_t lent_count;
} raised;

void guard_take_stack(struct guard *guard)
{
    *guard = (struct guard){.stack = H5I_INVALID_HID};
    if (binding.Eget_num(H5E_DEFAULT) > 0)
        guard->stack = binding.Eget_current_stack();
}

/* These calls leave the error stack alone. */
static void read_handler(struct guard *guard)
{
    binding.Eauto_is_v2(H5E_DEFAULT, &guard->is_version_2);
    if (guard->is_version_2)
        binding.Eget_auto2(H5E_DEFAULT, &guard->handler, &guard->handler_data);
    else
        binding.Eget_auto1(&guard->old_handler, &guard->handler_data);
}

void guard_enter(struct guard *guard)
{
    guard_take_stack(guard);
    read_handler(guard);
    if (guard->handler || guard->old_handler)
        binding.Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void guard_leave(const struct guard *guard)
{
    if (guard->handler)
        binding.Eset_auto2(H5E_DEFAULT, guard->handler, guard->handler_data);
    else if (guard->old_handler)
        binding.Eset_auto1(guard->old_handler, guard->handler_data);
    if (guard->stack >= 0)
        binding.Eset_current_stack(guard->stack);
    else
        binding.Eclear2(H5E_DEFAULT);
}

ASIDE void guard_floats(void)
{
    if (!raised.has_floats)
        feholdexcept(&raised.floats);
    raised.has_floats = true;
}

ASIDE const struct hdf5 *h5(void)
{
    if (!raised.has_errors) {
        guard_floats();
        guard_enter(&raised.errors);
        raised.has_errors = true;
    }
    return &binding;
}

const H5VL_class_t *ask_native(void)
{
    h5();
    return native;
}

hid_t guard_lend(hid_t id)
{
    hid_t *slot = id < 0 ? NULL : array_add(&raised.lent, &raised.lent_count, sizeof id);

    if (slot)
        return *slot = id;
    if (id >= 0)
        h5()->Idec_ref(id);
    return H5I_INVALID_HID;
}

hid_t guard_error_stack(void)
{
    return raised.has_errors ? raised.errors.stack : H5E_DEFAULT;
}

ASIDE static void lower(void)
{
    while (raised.lent_count)
        h5()->Idec_ref(raised.lent[--raised.lent_count]);
    if (raised.has_errors)
        guard_leave(&raised.errors);
    fesetenv(&raised.floats);
    raised.has_errors = raised.has_floats = false;
}

void guard_lower(void)
{
    if (RARELY(raised.has_floats))
        lower();
}

bool guard_hdf5_prints(void)
{
    struct guard guard = raised.has_errors ? raised.errors : (struct guard){0};
    void *handler;

    if (!raised.has_errors)
        read_handler(&guard);
    memcpy(&handler, guard.handler ? (const void *)&guard.handler : &guard.old_handler,
           sizeof handler);
    return handler && host_contains(handler);
}

void error_push_refusal(const char *reason)
{
    binding.Epush2(H5E_DEFAULT, "h5san", "h5san", 0, *binding.E_ERR_CLS_g, *binding.E_DATASPACE_g,
                   *binding.E_BADRANGE_g, "%s", reason);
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
    hid_t made = binding.Pcreate(*binding.P_CLS_LINK_CREATE_ID_g);
    if (binding.Pinsert2(made, CONTEXT_PROPERTY, 1, "", NULL, on_get, NULL, NULL, NULL, NULL) < 0 ||
        !atomic_compare_exchange_strong(&list, &none, made))
        binding.Pclose(made);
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
    herr_t status = binding.Pget(list, CONTEXT_PROPERTY, &value);
    errand = outer;
    return status >= 0;
}

void context_forget(void)
{
    list = H5I_INVALID_HID;
}
