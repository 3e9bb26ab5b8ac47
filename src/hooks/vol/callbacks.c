#include "hooks/vol/callbacks.h"

#include "runtime/timing.h"

static herr_t on_link(hid_t id, const char *name, const H5L_info2_t *info, void *data)
{
    const H5VL_link_iterate_args_t *given = data;
    struct call callback;

    timing_start(&callback);
    herr_t status = given->op(id, name, info, given->op_data);
    timing_stop(&callback);
    return status;
}

herr_t forward_link_specific(void *object, const H5VL_loc_params_t *location,
                             H5VL_link_specific_args_t *arguments, hid_t dxpl, void **request)
{
    H5VL_link_specific_args_t timed;

    if (arguments->op_type == H5VL_LINK_ITER && arguments->args.iterate.op) {
        timed = *arguments;
        timed.args.iterate.op = on_link;
        timed.args.iterate.op_data = &arguments->args.iterate;
        arguments = &timed;
    }
    return native->link_cls.specific(object, location, arguments, dxpl, request);
}

static herr_t on_object(hid_t id, const char *name, const H5O_info2_t *info, void *data)
{
    const H5VL_object_visit_args_t *given = data;
    struct call callback;

    timing_start(&callback);
    herr_t status = given->op(id, name, info, given->op_data);
    timing_stop(&callback);
    return status;
}

herr_t forward_object_specific(void *object, const H5VL_loc_params_t *location,
                               H5VL_object_specific_args_t *arguments, hid_t dxpl, void **request)
{
    H5VL_object_specific_args_t timed;

    if (arguments->op_type == H5VL_OBJECT_VISIT && arguments->args.visit.op) {
        timed = *arguments;
        timed.args.visit.op = on_object;
        timed.args.visit.op_data = &arguments->args.visit;
        arguments = &timed;
    }
    return native->object_cls.specific(object, location, arguments, dxpl, request);
}

static herr_t on_attribute(hid_t id, const char *name, const H5A_info_t *info, void *data)
{
    const H5VL_attr_iterate_args_t *given = data;
    struct call callback;

    timing_start(&callback);
    herr_t status = given->op(id, name, info, given->op_data);
    timing_stop(&callback);
    return status;
}

herr_t forward_attribute_specific(void *object, const H5VL_loc_params_t *location,
                                  H5VL_attr_specific_args_t *arguments, hid_t dxpl, void **request)
{
    H5VL_attr_specific_args_t timed;

    if (arguments->op_type == H5VL_ATTR_ITER && arguments->args.iterate.op) {
        timed = *arguments;
        timed.args.iterate.op = on_attribute;
        timed.args.iterate.op_data = &arguments->args.iterate;
        arguments = &timed;
    }
    return native->attr_cls.specific(object, location, arguments, dxpl, request);
}
