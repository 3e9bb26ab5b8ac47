#include "process/traceback.h"

#include "base/system.h"
#include "base/table.h"

#include <dlfcn.h>

#define FRAME_START "File \""
#define FRAME_END ", in "

enum {
    METH_NOARGS = 4
};

/* All of these are in Python's stable interface. */
static struct {
    int (*is_initialized)(void);
    int (*add_pending_call)(int (*)(void *), void *);
    void *(*import)(const char *);
    void *(*call_method)(void *, const char *, const char *, ...);
    void *(*new_function)(void *, void *, void *);
    void *(*from_sys)(const char *);
    void *(*build)(const char *, ...);
    const char *(*bytes_of)(void *);
    void (*clear_error)(void);
    void (*release)(void *);
} py;

struct traceback fatal_traceback;
bool fatal_is_explained;

uint32_t traceback_place(const char *file, int line)
{
    struct text frame = {0};

    text_format(&frame, FRAME_START "%s\", line %d", file, line);
    uint32_t place = (uint32_t)hash_bytes(0, text_string(&frame), frame.length);
    text_free(&frame);
    return place;
}

/* Of a very long one, the innermost frames are kept. */
static void read_places(const char *text)
{
    size_t count = 0;

    fatal_is_explained = strstr(text, "\nh5san: ");
    for (const char *end; (text = strstr(text, FRAME_START)) && (end = strstr(text, FRAME_END));
         text = end)
        fatal_traceback.places[count++ % LENGTH(fatal_traceback.places)] =
            (uint32_t)hash_bytes(0, text, (size_t)(end - text));
    fatal_traceback.count = smaller(count, LENGTH(fatal_traceback.places));
}

static void *at_exit(void *self, void *unused)
{
    void *type = py.from_sys("last_type"), *value = py.from_sys("last_value"),
         *frames = py.from_sys("last_traceback");
    void *module = type && value && frames ? py.import("traceback") : NULL;
    void *lines =
        module ? py.call_method(module, "format_exception", "OOO", type, value, frames) : NULL;
    void *empty = lines ? py.build("s", "") : NULL;
    void *text = empty ? py.call_method(empty, "join", "(O)", lines) : NULL;
    void *bytes = text ? py.call_method(text, "encode", "ss", "utf-8", "surrogateescape") : NULL;

    (void)self, (void)unused;
    if (bytes)
        read_places(py.bytes_of(bytes));
    py.clear_error();
    py.release(bytes);
    py.release(text);
    py.release(empty);
    py.release(lines);
    py.release(module);
    return py.build("");
}

static int register_at_exit(void *unused)
{
    /* PyMethodDef */
    static struct {
        const char *name;
        void *(*function)(void *, void *);
        int flags;
        const char *help;
    } method = {"h5san_traceback", at_exit, METH_NOARGS};
    void *module = py.import("atexit"),
         *function = module ? py.new_function(&method, NULL, NULL) : NULL;

    (void)unused;
    if (function)
        py.release(py.call_method(module, "register", "N", function));
    py.clear_error();
    py.release(module);
    return 0;
}

void traceback_watch(void)
{
    static bool is_watching;

    is_watching =
        is_watching || (address_load(RTLD_DEFAULT, "Py_IsInitialized", &py.is_initialized) &&
                        py.is_initialized() &&
                        address_load(RTLD_DEFAULT, "Py_AddPendingCall", &py.add_pending_call) &&
                        address_load(RTLD_DEFAULT, "PyImport_ImportModule", &py.import) &&
                        address_load(RTLD_DEFAULT, "PyObject_CallMethod", &py.call_method) &&
                        address_load(RTLD_DEFAULT, "PyCFunction_NewEx", &py.new_function) &&
                        address_load(RTLD_DEFAULT, "PySys_GetObject", &py.from_sys) &&
                        address_load(RTLD_DEFAULT, "Py_BuildValue", &py.build) &&
                        address_load(RTLD_DEFAULT, "PyBytes_AsString", &py.bytes_of) &&
                        address_load(RTLD_DEFAULT, "PyErr_Clear", &py.clear_error) &&
                        address_load(RTLD_DEFAULT, "Py_DecRef", &py.release) &&
                        py.add_pending_call(register_at_exit, NULL) == 0);
}
