/* The `later` connector: puts off each _async transfer until its request is waited for, and then
 * carries it out in the waiting call or, if LATER_THREAD is set, on a thread of its own.
 *
 * It knows only files, datasets and requests, and hands on the objects of the connector beneath
 * unwrapped. Its string is `under_vol=VALUE;under_info={}`. */
#include <H5PLextern.h>
#include <hdf5.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct request {
    void *dataset, *buffer;
    hid_t type, memory_space, file_space, list, errors;
    bool writes, done;
    herr_t status;
};

static const H5VL_class_t later;
static hid_t under = H5I_INVALID_HID;

static herr_t parse_info(const char *string, void **info)
{
    const char *value = strstr(string, "under_vol=");

    *info = NULL;
    if (!value)
        return -1;
    under =
        H5VLregister_connector_by_value((int)strtol(strchr(value, '=') + 1, NULL, 10), H5P_DEFAULT);
    return under < 0 ? -1 : 0;
}

static herr_t get_class(void *object, H5VL_get_conn_lvl_t level, const H5VL_class_t **class)
{
    *class = &later;
    return level == H5VL_GET_CONN_LVL_CURR
               ? 0
               : H5VLintrospect_get_conn_cls(object, under, level, class);
}

static herr_t get_capabilities(const void *info, uint64_t *flags)
{
    (void)info;
    *flags = later.cap_flags;
    return 0;
}

static herr_t query_option(void *object, H5VL_subclass_t class, int option, uint64_t *flags)
{
    return H5VLintrospect_opt_query(object, under, class, option, flags);
}

static void *file_create(const char *name, unsigned flags, hid_t fcpl, hid_t fapl, hid_t dxpl,
                         void **request)
{
    hid_t access = H5Pcopy(fapl);

    (void)request;
    H5Pset_vol(access, under, NULL);
    void *file = H5VLfile_create(name, flags, fcpl, access, dxpl, NULL);
    H5Pclose(access);
    return file;
}

static herr_t file_get(void *file, H5VL_file_get_args_t *arguments, hid_t dxpl, void **request)
{
    (void)request;
    return H5VLfile_get(file, under, arguments, dxpl, NULL);
}

static herr_t file_optional(void *file, H5VL_optional_args_t *arguments, hid_t dxpl, void **request)
{
    (void)request;
    return H5VLfile_optional(file, under, arguments, dxpl, NULL);
}

static herr_t file_close(void *file, hid_t dxpl, void **request)
{
    (void)request;
    return H5VLfile_close(file, under, dxpl, NULL);
}

static void *dataset_create(void *parent, const H5VL_loc_params_t *location, const char *name,
                            hid_t lcpl, hid_t type, hid_t space, hid_t dcpl, hid_t dapl, hid_t dxpl,
                            void **request)
{
    (void)request;
    return H5VLdataset_create(parent, location, under, name, lcpl, type, space, dcpl, dapl, dxpl,
                              NULL);
}

static herr_t dataset_get(void *dataset, H5VL_dataset_get_args_t *arguments, hid_t dxpl,
                          void **request)
{
    (void)request;
    return H5VLdataset_get(dataset, under, arguments, dxpl, NULL);
}

static herr_t dataset_close(void *dataset, hid_t dxpl, void **request)
{
    (void)request;
    return H5VLdataset_close(dataset, under, dxpl, NULL);
}

static herr_t move_data(struct request *work)
{
    if (work->writes)
        return H5VLdataset_write(1, &work->dataset, under, &work->type, &work->memory_space,
                                 &work->file_space, work->list, (const void **)&work->buffer, NULL);
    return H5VLdataset_read(1, &work->dataset, under, &work->type, &work->memory_space,
                            &work->file_space, work->list, &work->buffer, NULL);
}

static hid_t copy_space(hid_t space)
{
    return space == H5S_ALL ? space : H5Scopy(space);
}

static herr_t submit(struct request work, void **request)
{
    if (!request)
        return move_data(&work);
    struct request *kept = malloc(sizeof *kept);
    if (!kept)
        return -1;
    *kept = work;
    kept->type = H5Tcopy(work.type);
    kept->memory_space = copy_space(work.memory_space);
    kept->file_space = copy_space(work.file_space);
    kept->list = H5Pcopy(work.list);
    *request = kept;
    return 0;
}

static herr_t dataset_read(size_t count, void *datasets[], hid_t types[], hid_t memory_spaces[],
                           hid_t file_spaces[], hid_t dxpl, void *buffers[], void **request)
{
    struct request work = {*datasets, *buffers, *types, *memory_spaces, *file_spaces, .list = dxpl};

    return count == 1 ? submit(work, request) : -1;
}

static herr_t dataset_write(size_t count, void *datasets[], hid_t types[], hid_t memory_spaces[],
                            hid_t file_spaces[], hid_t dxpl, const void *buffers[], void **request)
{
    struct request work = {*datasets,    (void *)*buffers, *types,        *memory_spaces,
                           *file_spaces, .list = dxpl,     .writes = true};

    return count == 1 ? submit(work, request) : -1;
}

static void carry_out(struct request *work)
{
    work->status = move_data(work);
    work->errors = H5Eget_current_stack();
    work->done = true;
}

#if defined H5_HAVE_THREADSAFE && !H5_VERSION_GE(2, 0, 0)
struct errand {
    struct request *work;
    void *state;
};

static void *run_errand(void *data)
{
    struct errand *errand = data;

    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5VLstart_lib_state();
    H5VLrestore_lib_state(errand->state);
    carry_out(errand->work);
    H5VLfinish_lib_state();
    return NULL;
}

static void carry_out_on_thread(struct request *work)
{
    struct errand errand = {work, NULL};
    pthread_t thread;
    unsigned depth;

    H5VLretrieve_lib_state(&errand.state);
    H5TSmutex_release(&depth);
    if (pthread_create(&thread, NULL, run_errand, &errand) != 0)
        abort();
    pthread_join(thread, NULL);
    for (hbool_t acquired = false; !acquired;)
        H5TSmutex_acquire(depth, &acquired);
    H5VLfree_lib_state(errand.state);
}
#else
static void carry_out_on_thread(struct request *work)
{
    (void)work;
    fputs("later: LATER_THREAD needs a thread-safe HDF5 1.14\n", stderr);
    abort();
}
#endif

static herr_t request_wait(void *request, uint64_t timeout, H5VL_request_status_t *status)
{
    struct request *work = request;

    if (!work->done && timeout && getenv("LATER_THREAD"))
        carry_out_on_thread(work);
    else if (!work->done && timeout)
        carry_out(work);
    *status = !work->done        ? H5VL_REQUEST_STATUS_IN_PROGRESS
              : work->status < 0 ? H5VL_REQUEST_STATUS_FAIL
                                 : H5VL_REQUEST_STATUS_SUCCEED;
    return 0;
}

static herr_t request_specific(void *request, H5VL_request_specific_args_t *arguments)
{
    struct request *work = request;

    if (arguments->op_type == H5VL_REQUEST_GET_ERR_STACK) {
        H5Iinc_ref(work->errors);
        arguments->args.get_err_stack.err_stack_id = work->errors;
    } else {
        *arguments->args.get_exec_time.exec_ts = *arguments->args.get_exec_time.exec_time = 0;
    }
    return 0;
}

static herr_t request_free(void *request)
{
    struct request *work = request;
    const hid_t ids[] = {work->type, work->memory_space, work->file_space, work->list,
                         work->errors};

    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        if (ids[i] > 0)
            H5Idec_ref(ids[i]);
    free(work);
    return 0;
}

static const H5VL_class_t later = {
    .version = H5VL_VERSION,
    .value = 499,
    .name = "later",
    .cap_flags = H5VL_CAP_FLAG_ASYNC | H5VL_CAP_FLAG_FILE_BASIC | H5VL_CAP_FLAG_DATASET_BASIC,
    .info_cls = {.from_str = parse_info},
    .dataset_cls = {.create = dataset_create,
                    .read = dataset_read,
                    .write = dataset_write,
                    .get = dataset_get,
                    .close = dataset_close},
    .file_cls = {.create = file_create,
                 .get = file_get,
                 .optional = file_optional,
                 .close = file_close},
    .introspect_cls = {get_class, get_capabilities, query_option},
    .request_cls = {.wait = request_wait, .specific = request_specific, .free = request_free}};

H5PL_type_t H5PLget_plugin_type(void)
{
    return H5PL_TYPE_VOL;
}

const void *H5PLget_plugin_info(void)
{
    return &later;
}
