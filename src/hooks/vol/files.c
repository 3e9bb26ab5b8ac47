#include "hooks/vol/files.h"

#include "hooks/vol/queries.h"
#include "runtime/session.h"
#include "runtime/timing.h"

#include <errno.h>

static void *file_create(const char *name, unsigned flags, hid_t fcpl, hid_t fapl, hid_t dxpl,
                         void **request)
{
    struct call call = {OPERATION_FILE_CREATE, .at.path = name, .creation = fcpl, .access = fapl,
                        .number = flags};

    call_begin(&call);
    return call_end_opening(&call, native->file_cls.create(name, flags, fcpl, fapl, dxpl, request));
}

static void *file_open(const char *name, unsigned flags, hid_t fapl, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_FILE_OPEN, .at.path = name, .access = fapl, .number = flags};

    call_begin(&call);
    return call_end_opening(&call, native->file_cls.open(name, flags, fapl, dxpl, request));
}

static herr_t file_close(void *file, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_FILE_CLOSE, .at = {file, H5I_FILE}};

    call_begin(&call);
    return call_end(&call, native->file_cls.close(file, dxpl, request));
}

static herr_t file_flush(void *object, H5VL_file_specific_args_t *arguments, hid_t dxpl,
                         void **request)
{
    struct call call = {OPERATION_FILE_FLUSH, .at = {object, arguments->args.flush.obj_type}};

    call_begin(&call);
    return call_end(&call, native->file_cls.specific(object, arguments, dxpl, request));
}

static herr_t file_reopen(void *file, H5VL_file_specific_args_t *arguments, hid_t dxpl,
                          void **request)
{
    struct call call = {OPERATION_FILE_REOPEN, .at = {file, H5I_FILE}};

    call_begin(&call);
    herr_t status = native->file_cls.specific(file, arguments, dxpl, request);
    call_end_opening(&call, status < 0 ? NULL : *arguments->args.reopen.file);
    return status;
}

/* After a failed open, HDF5 asks every connector on the plugin path whether it could do better. It
 * passes no info then, and the program is still inside H5Fopen. */
static bool is_uninvited_probe(const H5VL_file_specific_args_t *arguments)
{
    if (arguments->op_type != H5VL_FILE_IS_ACCESSIBLE || session_is_selected() || !session_enter())
        return false;
    int saved = errno;
    bool is_invited = connector_info(arguments->args.is_accessible.fapl_id);
    const char *api = is_invited ? NULL : site_find(OPERATION_FILE_QUERY)->api;
    session_leave();
    errno = saved;
    return !is_invited && (!api || !string_starts(api, "H5Fis_"));
}

static herr_t file_specific(void *object, H5VL_file_specific_args_t *arguments, hid_t dxpl,
                            void **request)
{
    if (arguments->op_type == H5VL_FILE_FLUSH)
        return file_flush(object, arguments, dxpl, request);
    if (arguments->op_type == H5VL_FILE_REOPEN)
        return file_reopen(object, arguments, dxpl, request);
    if (is_uninvited_probe(arguments)) {
        *arguments->args.is_accessible.accessible = false;
        return 0;
    }
    if (object)
        return native->file_cls.specific(object, arguments, dxpl, request);
    struct call call = {OPERATION_FILE_QUERY,
                        .at.path = arguments->op_type == H5VL_FILE_DELETE
                                       ? arguments->args.del.filename
                                       : arguments->args.is_accessible.filename};
    timing_start(&call);
    return query_end(&call, native->file_cls.specific(object, arguments, dxpl, request));
}

void hook_files(H5VL_class_t *class)
{
    class->file_cls.create = file_create;
    class->file_cls.open = file_open;
    class->file_cls.specific = file_specific;
    class->file_cls.close = file_close;
}
