#include "hooks/vol/attributes.h"

#include "hooks/vol/callbacks.h"

static void *attribute_create(void *object, const H5VL_loc_params_t *location, const char *name,
                              hid_t type, hid_t space, hid_t acpl, hid_t aapl, hid_t dxpl,
                              void **request)
{
    struct call call = {OPERATION_ATTRIBUTE_CREATE, .at = target_of(object, location),
                        .attribute = name,          .type_id = type,
                        .space_id = space,          .creation = acpl};

    call_begin(&call);
    return call_end_opening(&call, native->attr_cls.create(object, location, name, type, space,
                                                           acpl, aapl, dxpl, request));
}

/* Tells the compiler that HDF5 has left the operation as it was. */
static struct call *still(struct call *call, enum operation operation)
{
    call->operation = operation;
    return call;
}

STRAIGHT static void *attribute_open(void *object, const H5VL_loc_params_t *location,
                                     const char *name, hid_t aapl, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_ATTRIBUTE_OPEN, .at = target_of(object, location),
                        .attribute = name};

    call_begin(&call);
    void *opened = native->attr_cls.open(object, location, name, aapl, dxpl, request);
    return call_end_opening(still(&call, OPERATION_ATTRIBUTE_OPEN), opened);
}

STRAIGHT static herr_t attribute_read(void *attribute, hid_t type, void *buffer, hid_t dxpl,
                                      void **request)
{
    struct call call = {OPERATION_ATTRIBUTE_READ, .at = {attribute, H5I_ATTR}, .type_id = type,
                        .data = buffer, .transfer_list = dxpl};

    call_begin(&call);
    herr_t status = -1;
    if (RARELY(call.is_refused))
        error_push_refusal("h5san: the attribute is larger than the buffer's heap block");
    else
        status = native->attr_cls.read(attribute, type, buffer, call.transfer_list, request);
    return call_end(still(&call, OPERATION_ATTRIBUTE_READ), status);
}

STRAIGHT static herr_t attribute_write(void *attribute, hid_t type, const void *buffer, hid_t dxpl,
                                       void **request)
{
    struct call call = {OPERATION_ATTRIBUTE_WRITE, .at = {attribute, H5I_ATTR}, .type_id = type,
                        .data = buffer, .transfer_list = dxpl};

    call_begin(&call);
    herr_t status = native->attr_cls.write(attribute, type, buffer, call.transfer_list, request);
    return call_end(still(&call, OPERATION_ATTRIBUTE_WRITE), status);
}

static herr_t attribute_specific(void *object, const H5VL_loc_params_t *location,
                                 H5VL_attr_specific_args_t *arguments, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_OBJECT_QUERY, .at = target_of(object, location)};

    if (arguments->op_type == H5VL_ATTR_DELETE) {
        call.operation = OPERATION_ATTRIBUTE_DELETE;
        call.attribute = arguments->args.del.name;
    } else if (arguments->op_type == H5VL_ATTR_DELETE_BY_IDX) {
        call.operation = OPERATION_ATTRIBUTE_DELETE;
        call.number = (int64_t)arguments->args.delete_by_idx.n;
    } else if (arguments->op_type == H5VL_ATTR_RENAME) {
        call.operation = OPERATION_ATTRIBUTE_RENAME;
        call.attribute = arguments->args.rename.old_name;
        call.text = arguments->args.rename.new_name;
    }
    call_begin(&call);
    return call_end(&call, forward_attribute_specific(object, location, arguments, dxpl, request));
}

STRAIGHT static herr_t attribute_close(void *attribute, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_ATTRIBUTE_CLOSE, .at = {attribute, H5I_ATTR}};

    call_begin(&call);
    herr_t status = native->attr_cls.close(attribute, dxpl, request);
    return call_end(still(&call, OPERATION_ATTRIBUTE_CLOSE), status);
}

void hook_attributes(H5VL_class_t *class)
{
    class->attr_cls.create = attribute_create;
    class->attr_cls.open = attribute_open;
    class->attr_cls.read = attribute_read;
    class->attr_cls.write = attribute_write;
    class->attr_cls.specific = attribute_specific;
    class->attr_cls.close = attribute_close;
}
