#include "hooks/vol/objects.h"

#include "hooks/vol/callbacks.h"

static void *group_create(void *object, const H5VL_loc_params_t *location, const char *name,
                          hid_t lcpl, hid_t gcpl, hid_t gapl, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_GROUP_CREATE, .at = {object, location->obj_type, name},
                        .creation = gcpl, .link_creation = lcpl};

    call_begin(&call);
    return call_end_opening(
        &call, native->group_cls.create(object, location, name, lcpl, gcpl, gapl, dxpl, request));
}

static void *group_open(void *object, const H5VL_loc_params_t *location, const char *name,
                        hid_t gapl, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_GROUP_OPEN, .at = {object, location->obj_type, name}};

    call_begin(&call);
    return call_end_opening(&call,
                            native->group_cls.open(object, location, name, gapl, dxpl, request));
}

/* HDF5 passes a mount's location without its type, but always as a group. */
static herr_t group_specific(void *group, H5VL_group_specific_args_t *arguments, hid_t dxpl,
                             void **request)
{
    struct call call = {OPERATION_OBJECT_FLUSH, .at = {group, H5I_GROUP}};

    if (arguments->op_type == H5VL_GROUP_MOUNT) {
        call.operation = OPERATION_FILE_MOUNT;
        call.at.path = arguments->args.mount.name;
    } else if (arguments->op_type == H5VL_GROUP_UNMOUNT) {
        call.operation = OPERATION_FILE_UNMOUNT;
        call.at.path = arguments->args.unmount.name;
    }
    call_begin(&call);
    return call_end(&call, native->group_cls.specific(group, arguments, dxpl, request));
}

static herr_t group_close(void *group, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_GROUP_CLOSE, .at = {group, H5I_GROUP}};

    call_begin(&call);
    return call_end(&call, native->group_cls.close(group, dxpl, request));
}

static void *datatype_commit(void *object, const H5VL_loc_params_t *location, const char *name,
                             hid_t type, hid_t lcpl, hid_t tcpl, hid_t tapl, hid_t dxpl,
                             void **request)
{
    struct call call = {OPERATION_TYPE_COMMIT, .at = {object, location->obj_type, name},
                        .type_id = type, .creation = tcpl, .link_creation = lcpl};

    call_begin(&call);
    return call_end_opening(&call, native->datatype_cls.commit(object, location, name, type, lcpl,
                                                               tcpl, tapl, dxpl, request));
}

static void *datatype_open(void *object, const H5VL_loc_params_t *location, const char *name,
                           hid_t tapl, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_TYPE_OPEN, .at = {object, location->obj_type, name}};

    call_begin(&call);
    return call_end_opening(&call,
                            native->datatype_cls.open(object, location, name, tapl, dxpl, request));
}

static herr_t datatype_close(void *datatype, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_TYPE_CLOSE, .at = {datatype, H5I_DATATYPE}};

    call_begin(&call);
    return call_end(&call, native->datatype_cls.close(datatype, dxpl, request));
}

static void *object_open(void *object, const H5VL_loc_params_t *location, H5I_type_t *opened_type,
                         hid_t dxpl, void **request)
{
    struct call call = {OPERATION_OBJECT_OPEN, .at = target_of(object, location)};

    if (location->type == H5VL_OBJECT_BY_TOKEN)
        call.data = location->loc_data.loc_by_token.token;

    call_begin(&call);
    void *opened = native->object_cls.open(object, location, opened_type, dxpl, request);
    call.number = opened ? *opened_type : H5I_BADID;
    return call_end_opening(&call, opened);
}

static herr_t object_copy(void *from, const H5VL_loc_params_t *from_location, const char *from_name,
                          void *to, const H5VL_loc_params_t *to_location, const char *to_name,
                          hid_t ocpypl, hid_t lcpl, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_OBJECT_COPY, .at = {to, to_location->obj_type, to_name},
                        .source = {from, from_location->obj_type, from_name}, .creation = ocpypl,
                        .link_creation = lcpl};

    call_begin(&call);
    return call_end(&call, native->object_cls.copy(from, from_location, from_name, to, to_location,
                                                   to_name, ocpypl, lcpl, dxpl, request));
}

static herr_t object_specific(void *object, const H5VL_loc_params_t *location,
                              H5VL_object_specific_args_t *arguments, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_OBJECT_QUERY, .at = target_of(object, location)};

    if (arguments->op_type == H5VL_OBJECT_CHANGE_REF_COUNT) {
        call.operation = OPERATION_OBJECT_COUNT_LINKS;
        call.number = arguments->args.change_rc.delta;
    } else if (arguments->op_type == H5VL_OBJECT_FLUSH) {
        call.operation = OPERATION_OBJECT_FLUSH;
    }
    call_begin(&call);
    return call_end(&call, forward_object_specific(object, location, arguments, dxpl, request));
}

static herr_t object_optional(void *object, const H5VL_loc_params_t *location,
                              H5VL_optional_args_t *arguments, hid_t dxpl, void **request)
{
    const H5VL_native_object_optional_args_t *details = arguments->args;
    struct call call = {OPERATION_OBJECT_QUERY, .at = target_of(object, location)};

    if (arguments->op_type == H5VL_NATIVE_OBJECT_SET_COMMENT) {
        call.operation = OPERATION_OBJECT_COMMENT;
        call.text = details->set_comment.comment;
    }
    call_begin(&call);
    return call_end(&call, native->object_cls.optional(object, location, arguments, dxpl, request));
}

void hook_objects(H5VL_class_t *class)
{
    class->group_cls.create = group_create;
    class->group_cls.open = group_open;
    class->group_cls.specific = group_specific;
    class->group_cls.close = group_close;
    class->datatype_cls.commit = datatype_commit;
    class->datatype_cls.open = datatype_open;
    class->datatype_cls.close = datatype_close;
    class->object_cls.open = object_open;
    class->object_cls.copy = object_copy;
    class->object_cls.specific = object_specific;
    class->object_cls.optional = object_optional;
}
