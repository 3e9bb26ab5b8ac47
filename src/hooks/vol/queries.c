#include "hooks/vol/queries.h"

static herr_t explain(herr_t status, void *object, const H5VL_loc_params_t *location,
                      const char *attribute)
{
    if (status >= 0)
        return status;
    struct call call = {OPERATION_OBJECT_QUERY, .at = {object, H5I_BADID}, .attribute = attribute};
    if (location)
        call.at = target_of(object, location);
    call_begin(&call);
    return call_end(&call, status);
}

static herr_t dataset_get(void *dataset, H5VL_dataset_get_args_t *arguments, hid_t dxpl,
                          void **request)
{
    herr_t status = native->dataset_cls.get(dataset, arguments, dxpl, request);

    if (status >= 0 && arguments->op_type == H5VL_DATASET_GET_SPACE)
        call_issued(arguments->args.get_space.space_id, H5I_DATASPACE);
    else if (status >= 0 && arguments->op_type == H5VL_DATASET_GET_TYPE)
        call_issued(arguments->args.get_type.type_id, H5I_DATATYPE);
    else if (status >= 0 && arguments->op_type == H5VL_DATASET_GET_DCPL)
        call_issued(arguments->args.get_dcpl.dcpl_id, H5I_GENPROP_LST);
    else if (status >= 0 && arguments->op_type == H5VL_DATASET_GET_DAPL)
        call_issued(arguments->args.get_dapl.dapl_id, H5I_GENPROP_LST);
    return explain(status, dataset, NULL, NULL);
}

static herr_t attribute_get(void *object, H5VL_attr_get_args_t *arguments, hid_t dxpl,
                            void **request)
{
    herr_t status = native->attr_cls.get(object, arguments, dxpl, request);
    const H5VL_attr_get_info_args_t *info = &arguments->args.get_info;

    if (status >= 0 && arguments->op_type == H5VL_ATTR_GET_SPACE)
        call_issued(arguments->args.get_space.space_id, H5I_DATASPACE);
    else if (status >= 0 && arguments->op_type == H5VL_ATTR_GET_TYPE)
        call_issued(arguments->args.get_type.type_id, H5I_DATATYPE);
    else if (status >= 0 && arguments->op_type == H5VL_ATTR_GET_ACPL)
        call_issued(arguments->args.get_acpl.acpl_id, H5I_GENPROP_LST);
    if (arguments->op_type == H5VL_ATTR_GET_INFO)
        return explain(status, object, &info->loc_params, info->attr_name);
    return explain(status, object, NULL, NULL);
}

static herr_t attribute_optional(void *object, H5VL_optional_args_t *arguments, hid_t dxpl,
                                 void **request)
{
    return explain(native->attr_cls.optional(object, arguments, dxpl, request), object, NULL, NULL);
}

static herr_t datatype_get(void *datatype, H5VL_datatype_get_args_t *arguments, hid_t dxpl,
                           void **request)
{
    return explain(native->datatype_cls.get(datatype, arguments, dxpl, request), datatype, NULL,
                   NULL);
}

static herr_t datatype_specific(void *datatype, H5VL_datatype_specific_args_t *arguments,
                                hid_t dxpl, void **request)
{
    return explain(native->datatype_cls.specific(datatype, arguments, dxpl, request), datatype,
                   NULL, NULL);
}

static herr_t file_get(void *object, H5VL_file_get_args_t *arguments, hid_t dxpl, void **request)
{
    herr_t status = native->file_cls.get(object, arguments, dxpl, request);

    if (status >= 0 && arguments->op_type == H5VL_FILE_GET_FAPL)
        call_issued(arguments->args.get_fapl.fapl_id, H5I_GENPROP_LST);
    else if (status >= 0 && arguments->op_type == H5VL_FILE_GET_FCPL)
        call_issued(arguments->args.get_fcpl.fcpl_id, H5I_GENPROP_LST);
    return explain(status, object, NULL, NULL);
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
        return explain(native->file_cls.optional(object, arguments, dxpl, request), object, NULL,
                       NULL);
    }
    call_begin(&call);
    return call_end(&call, native->file_cls.optional(object, arguments, dxpl, request));
}

static herr_t group_get(void *object, H5VL_group_get_args_t *arguments, hid_t dxpl, void **request)
{
    bool has_location = arguments->op_type == H5VL_GROUP_GET_INFO;
    herr_t status = native->group_cls.get(object, arguments, dxpl, request);

    if (status >= 0 && arguments->op_type == H5VL_GROUP_GET_GCPL)
        call_issued(arguments->args.get_gcpl.gcpl_id, H5I_GENPROP_LST);
    return explain(status, object, has_location ? &arguments->args.get_info.loc_params : NULL,
                   NULL);
}

/* The arguments of each optional group operation start with its location. */
static herr_t group_optional(void *object, H5VL_optional_args_t *arguments, hid_t dxpl,
                             void **request)
{
    bool has_location = arguments->op_type <= 1;

    return explain(native->group_cls.optional(object, arguments, dxpl, request), object,
                   has_location ? arguments->args : NULL, NULL);
}

static herr_t link_get(void *object, const H5VL_loc_params_t *location,
                       H5VL_link_get_args_t *arguments, hid_t dxpl, void **request)
{
    return explain(native->link_cls.get(object, location, arguments, dxpl, request), object,
                   location, NULL);
}

static herr_t object_get(void *object, const H5VL_loc_params_t *location,
                         H5VL_object_get_args_t *arguments, hid_t dxpl, void **request)
{
    return explain(native->object_cls.get(object, location, arguments, dxpl, request), object,
                   location, NULL);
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
