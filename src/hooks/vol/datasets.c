#include "hooks/vol/datasets.h"

static void *dataset_create(void *object, const H5VL_loc_params_t *location, const char *name,
                            hid_t lcpl, hid_t type, hid_t space, hid_t dcpl, hid_t dapl, hid_t dxpl,
                            void **request)
{
    struct call call = {OPERATION_DATASET_CREATE, .at = {object, location->obj_type, name},
                        .type_id = type,          .space_id = space,
                        .creation = dcpl,         .link_creation = lcpl};

    call_begin(&call);
    return call_end_opening(&call, native->dataset_cls.create(object, location, name, lcpl, type,
                                                              space, dcpl, dapl, dxpl, request));
}

static void *dataset_open(void *object, const H5VL_loc_params_t *location, const char *name,
                          hid_t dapl, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_DATASET_OPEN, .at = {object, location->obj_type, name}};

    call_begin(&call);
    return call_end_opening(&call,
                            native->dataset_cls.open(object, location, name, dapl, dxpl, request));
}

static herr_t dataset_specific(void *dataset, H5VL_dataset_specific_args_t *arguments, hid_t dxpl,
                               void **request)
{
    struct call call = {OPERATION_OBJECT_FLUSH, .at = {dataset, H5I_DATASET}};

    if (arguments->op_type == H5VL_DATASET_SET_EXTENT) {
        call.operation = OPERATION_DATASET_RESIZE;
        call.data = arguments->args.set_extent.size;
    }
    call_begin(&call);
    return call_end(&call, native->dataset_cls.specific(dataset, arguments, dxpl, request));
}

static herr_t dataset_close(void *dataset, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_DATASET_CLOSE, .at = {dataset, H5I_DATASET}};

    call_begin(&call);
    return call_end(&call, native->dataset_cls.close(dataset, dxpl, request));
}

void hook_datasets(H5VL_class_t *class)
{
    class->dataset_cls.create = dataset_create;
    class->dataset_cls.open = dataset_open;
    class->dataset_cls.specific = dataset_specific;
    class->dataset_cls.close = dataset_close;
}
