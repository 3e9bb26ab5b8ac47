#include "hdf5/binding.h"

#include "base/system.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

struct hdf5 binding;
const H5VL_class_t *native;

static const struct symbol {
    const char *name;
    size_t offset;
    bool required, is_variable;
} symbols[] = {
#define PUBLIC(name) {"H5" #name, offsetof(struct hdf5, name), true, false},
#define DECLARED(result, name, parameters, required)                                               \
    {"H5" #name, offsetof(struct hdf5, name), required, false},
#define VARIABLE(name) {"H5" #name, offsetof(struct hdf5, name), true, true},
#include "hdf5/binding.def"
};

static void *variable_in(void *library, const char *name)
{
    return variable_of(library, name, "H5get_libversion");
}

/* Returns the name of a required symbol that the library lacks, or NULL. */
static const char *fill_table(void *library, struct hdf5 *table)
{
    const char *missing = NULL;

    for (const struct symbol *symbol = symbols; symbol < symbols + LENGTH(symbols); symbol++) {
        void *address = (symbol->is_variable ? variable_in : dlsym)(library, symbol->name);
        memcpy((char *)table + symbol->offset, &address, sizeof address);
        if (!address && symbol->required)
            missing = symbol->name;
    }
    return missing;
}

static const H5VL_class_t *find_native_class(void *library, struct hdf5 *table)
{
    herr_t (*get_version)(unsigned *, unsigned *, unsigned *);
    hid_t (*register_native)(void);
    const hid_t *native_id = variable_in(library, "H5VL_NATIVE_g");
    const H5VL_class_t *class = NULL;

    if (!table->VLintrospect_get_conn_cls || !table->Eget_current_stack ||
        !table->Eset_current_stack || !address_load(library, "H5get_libversion", &get_version))
        return NULL;
    hid_t stack = table->Eget_current_stack();
    get_version(&table->major, &table->minor, &table->release);
    hid_t id = native_id ? *native_id : H5I_INVALID_HID;
    if (address_load(library, "H5VL_native_register", &register_native))
        id = register_native();
    /* The native connector ignores the object, which only has to be non-null. */
    if (id >= 0)
        table->VLintrospect_get_conn_cls(table, id, H5VL_GET_CONN_LVL_CURR, &class);
    table->Eset_current_stack(stack);
    return class;
}

/* Finds the module that defines HDF5's functions for the code at `address`. Never RTLD_GLOBAL: a
 * second private copy of HDF5 that is loaded later would bind to this one. */
static void *open_library(const void *address, struct module *module)
{
    if (!module_at(address, module))
        return NULL;
    void *caller = dlopen(module->is_program ? NULL : module->path, RTLD_LAZY | RTLD_NOLOAD);
    void *function = caller ? dlsym(caller, "H5get_libversion") : NULL;
    if (caller)
        dlclose(caller);
    if (!function)
        function = dlsym(RTLD_DEFAULT, "H5get_libversion");
    if (!function || !module_at(function, module))
        return NULL;
    return dlopen(module->is_program ? NULL : module->path, RTLD_LAZY | RTLD_NOLOAD);
}

void library_start(const void *address)
{
    struct module module;
    void *library = host_contains(address) ? host.handle : open_library(address, &module);
    ssize_t (*count_errors)(hid_t);

    /* Unlike H5open, this leaves the error stack alone. */
    if (library && address_load(library, "H5Eget_num", &count_errors))
        count_errors(H5E_DEFAULT);
}

enum binding library_bind(const void *address, const H5VL_class_t **found, struct text *why)
{
    /* Each HDF5 has a lock of its own, so two can start at once. */
    static atomic_bool has_host;
    struct hdf5 table = {0};
    struct module module;
    void *library = host_contains(address) ? host.handle : open_library(address, &module);

    *found = native;
    if (library && library == host.handle)
        return BINDING_CHECKED;
    const char *missing = library ? fill_table(library, &table) : NULL;
    *found = library ? find_native_class(library, &table) : NULL;
    if (!*found) {
        text_add(why, "this process has no shared HDF5 of release 1.14 or later");
        return BINDING_NONE;
    }
    text_format(why, "HDF5 %u.%u.%u (%s) ", table.major, table.minor, table.release, module.path);
    if (module.is_program)
        text_add(why, "is linked statically");
    else if (table.major == 1 && table.minor < 14)
        text_add(why, "is older than 1.14");
    else if ((*found)->version != H5VL_VERSION)
        text_add(why, "has a connector interface that this h5san does not know");
    else if (missing)
        text_format(why, "does not export %s", missing);
    else if (atomic_exchange(&has_host, true))
        return BINDING_FURTHER;
    else {
        binding = table;
        native = *found;
        host = (struct host){library, module};
        return BINDING_CHECKED;
    }
    return BINDING_UNCHECKED;
}

const void *library_used_at(const void *address)
{
    struct module found;
    void *library = open_library(address, &found);

    if (library)
        dlclose(library);
    return library ? found.segments : NULL;
}

bool library_is_within(const struct module *module)
{
    return library_used_at(module->segments) == module->segments;
}
