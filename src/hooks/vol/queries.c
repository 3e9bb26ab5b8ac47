#include "hooks/vol/queries.h"

#include "runtime/timing.h"

/* Only a query that has failed goes through the whole envelope. */
COLD static herr_t explain(struct call *call, herr_t status)
{
    uint64_t started = call->started, taken_before = call->taken_before;

    call_begin(call);
    if (started) {
        call->started = started;
        call->taken_before = taken_before;
    }
    return call_end(call, status);
}

static herr_t issue(struct call *call, herr_t status, hid_t id, H5I_type_t type)
{
    if (status < 0)
        return explain(call, status);
    call_answered(call, id, type);
    return status;
}

herr_t query_end(struct call *call, herr_t status)
{
    return issue(call, status, H5I_INVALID_HID, H5I_BADID);
}

/* For what HDF5 has at hand, and mostly asks for itself: timing that would cost more than it. */
static herr_t answer_untimed(herr_t status, void *object, const H5VL_loc_params_t *location)
{
    if (status >= 0)
        return status;
    struct call call = {OPERATION_OBJECT_QUERY, .at = {object, H5I_BADID}};
    if (location)
        call.at = target_of(object, location);
    return explain(&call, status);
}

static herr_t dataset_get(void *dataset, H5VL_dataset_get_args_t *arguments, hid_t dxpl,
                          void **request)
{
    struct call call = {OPERATION_OBJECT_QUERY, .at = {dataset, H5I_BADID}};

    timing_start(&call);
    herr_t status = native->dataset_cls.get(dataset, arguments, dxpl, request);
    if (arguments->op_type == H5VL_DATASET_GET_SPACE)
        return issue(&call, status, arguments->args.get_space.space_id, H5I_DATASPACE);
    if (arguments->op_type == H5VL_DATASET_GET_TYPE)
        return issue(&call, status, arguments->args.get_type.type_id, H5I_DATATYPE);
    if (arguments->op_type == H5VL_DATASET_GET_DCPL)
        return issue(&call, status, arguments->args.get_dcpl.dcpl_id, H5I_GENPROP_LST);
    if (arguments->op_type == H5VL_DATASET_GET_DAPL)
        return issue(&call, status, arguments->args.get_dapl.dapl_id, H5I_GENPROP_LST);
    return query_end(&call, status);
}

static herr_t attribute_get(void *object, H5VL_attr_get_args_t *arguments, hid_t dxpl,
                            void **request)
{
    struct call call = {OPERATION_OBJECT_QUERY, .at = {object, H5I_BADID}};

    if (arguments->op_type == H5VL_ATTR_GET_INFO) {
        call.at = target_of(object, &arguments->args.get_info.loc_params);
        call.attribute = arguments->args.get_info.attr_name;
    }
    timing_start(&call);
    herr_t status = native->attr_cls.get(object, arguments, dxpl, request);
    if (arguments->op_type == H5VL_ATTR_GET_SPACE)
        return issue(&call, status, arguments->args.get_space.space_id, H5I_DATASPACE);
    if (arguments->op_type == H5VL_ATTR_GET_TYPE)
        return issue(&call, status, arguments->args.get_type.type_id, H5I_DATATYPE);
    if (arguments->op_type == H5VL_ATTR_GET_ACPL)
        return issue(&call, status, arguments->args.get_acpl.acpl_id, H5I_GENPROP_LST);
    return query_end(&call, status);
}

static herr_t attribute_optional(void *object, H5VL_optional_args_t *arguments, hid_t dxpl,
                                 void **request)
{
    struct call call = {OPERATION_OBJECT_QUERY, .at = {object, H5I_BADID}};

    timing_start(&call);
    return query_end(&call, native->attr_cls.optional(object, arguments, dxpl, request));
}

static herr_t datatype_get(void *datatype, H5VL_datatype_get_args_t *arguments, hid_t dxpl,
                           void **request)
{
    return answer_untimed(native->datatype_cls.get(datatype, arguments, dxpl, request), datatype,
                          NULL);
}

static herr_t datatype_specific(void *datatype, H5VL_datatype_specific_args_t *arguments,
                                hid_t dxpl, void **request)
{
    struct call call = {OPERATION_OBJECT_QUERY, .at = {datatype, H5I_BADID}};

    timing_start(&call);
    return query_end(&call, native->datatype_cls.specific(datatype, arguments, dxpl, request));
}

static herr_t file_get(void *object, H5VL_file_get_args_t *arguments, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_OBJECT_QUERY, .at = {object, H5I_BADID}};

    if (arguments->op_type != H5VL_FILE_GET_FAPL && arguments->op_type != H5VL_FILE_GET_FCPL &&
        arguments->op_type != H5VL_FILE_GET_OBJ_COUNT &&
        arguments->op_type != H5VL_FILE_GET_OBJ_IDS)
        return answer_untimed(native->file_cls.get(object, arguments, dxpl, request), object, NULL);
    timing_start(&call);
    herr_t status = native->file_cls.get(object, arguments, dxpl, request);
    if (arguments->op_type == H5VL_FILE_GET_FAPL)
        return issue(&call, status, arguments->args.get_fapl.fapl_id, H5I_GENPROP_LST);
    if (arguments->op_type == H5VL_FILE_GET_FCPL)
        return issue(&call, status, arguments->args.get_fcpl.fcpl_id, H5I_GENPROP_LST);
    return query_end(&call, status);
}

static herr_t file_optional(void *object, H5VL_optional_args_t *arguments, hid_t dxpl,
                            void **request)
{
    const int set_mpi_atomicity = 27; /* which serial headers lack */

    struct call call = {OPERATION_FILE_START_SWMR, .at = {object, H5I_FILE}};

    if (arguments->op_type == set_mpi_atomicity) {
        call.operation = OPERATION_FILE_SET_ATOMICITY;
        call.number = *(const bool *)arguments->args;
    } else if (arguments->op_type != H5VL_NATIVE_FILE_START_SWMR_WRITE) {
        call = (struct call){OPERATION_OBJECT_QUERY, .at = {object, H5I_BADID}};
        timing_start(&call);
        return query_end(&call, native->file_cls.optional(object, arguments, dxpl, request));
    }
    call_begin(&call);
    return call_end(&call, native->file_cls.optional(object, arguments, dxpl, request));
}

static herr_t group_get(void *object, H5VL_group_get_args_t *arguments, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_OBJECT_QUERY, .at = {object, H5I_BADID}};

    if (arguments->op_type == H5VL_GROUP_GET_INFO)
        call.at = target_of(object, &arguments->args.get_info.loc_params);
    timing_start(&call);
    herr_t status = native->group_cls.get(object, arguments, dxpl, request);
    if (arguments->op_type == H5VL_GROUP_GET_GCPL)
        return issue(&call, status, arguments->args.get_gcpl.gcpl_id, H5I_GENPROP_LST);
    return query_end(&call, status);
}

/* The arguments of each optional group operation start with its location. */
static herr_t group_optional(void *object, H5VL_optional_args_t *arguments, hid_t dxpl,
                             void **request)
{
    struct call call = {OPERATION_OBJECT_QUERY, .at = {object, H5I_BADID}};

    if (arguments->op_type <= 1)
        call.at = target_of(object, arguments->args);
    timing_start(&call);
    return query_end(&call, native->group_cls.optional(object, arguments, dxpl, request));
}

static herr_t link_get(void *object, const H5VL_loc_params_t *location,
                       H5VL_link_get_args_t *arguments, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_OBJECT_QUERY, .at = target_of(object, location)};

    timing_start(&call);
    return query_end(&call, native->link_cls.get(object, location, arguments, dxpl, request));
}

static herr_t object_get(void *object, const H5VL_loc_params_t *location,
                         H5VL_object_get_args_t *arguments, hid_t dxpl, void **request)
{
    struct call call = {OPERATION_OBJECT_QUERY, .at = target_of(object, location)};

    if (arguments->op_type == H5VL_OBJECT_GET_FILE || arguments->op_type == H5VL_OBJECT_GET_TYPE)
        return answer_untimed(native->object_cls.get(object, location, arguments, dxpl, request),
                              object, location);
    timing_start(&call);
    return query_end(&call, native->object_cls.get(object, location, arguments, dxpl, request));
}

void hook_queries(H5VL_class_t *class)
{
    class->attr_cls.get = attribute_get;
    class->attr_cls.optional = attribute_optional;
    class->dataset_cls.get = dataset_get;
    class->datatype_cls.get = datatype_get;
    class->datatype_cls.specific = datatype_specific;
    class->file_cls.get = file_get;
    class->file_cls.optional = file_optional;
    class->group_cls.get = group_get;
    class->group_cls.optional = group_optional;
    class->link_cls.get = link_get;
    class->object_cls.get = object_get;
}
