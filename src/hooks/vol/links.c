#include "hooks/vol/links.h"

#include "hooks/vol/callbacks.h"

/* H5L_SAME_LOC reaches the connector as a null object. */
static void share_location(struct call *call)
{
    if (!call->at.object)
        call->at = (struct target){call->source.object, call->source.type, call->at.path};
    if (!call->source.object)
        call->source = (struct target){call->at.object, call->at.type, call->source.path};
}

/* An external link's value is a byte of flags, the file's name and the object's path. */
static void describe_external(struct call *call, const char *value, size_t size)
{
    const char *end = size > 1 && !value[size - 1] ? memchr(value + 1, '\0', size - 2) : NULL;

    if (end) {
        call->text = value + 1;
        call->source.path = end + 1;
    }
}

static herr_t link_create(H5VL_link_create_args_t *arguments, void *object,
                          const H5VL_loc_params_t *location, hid_t lcpl, hid_t lapl, hid_t dxpl,
                          void **request)
{
    struct call call = {OPERATION_LINK_CREATE, .at = target_of(object, location),
                        .link_creation = lcpl};

    if (arguments->op_type == H5VL_LINK_CREATE_HARD) {
        call.source =
            target_of(arguments->args.hard.curr_obj, &arguments->args.hard.curr_loc_params);
        share_location(&call);
    } else if (arguments->op_type == H5VL_LINK_CREATE_SOFT) {
        call.source.path = arguments->args.soft.target;
    } else if (arguments->args.ud.type == H5L_TYPE_EXTERNAL) {
        describe_external(&call, arguments->args.ud.buf, arguments->args.ud.buf_size);
    }
    call_begin(&call);
    return call_end(
        &call, native->link_cls.create(arguments, object, location, lcpl, lapl, dxpl, request));
}

static herr_t link_copy(void *from, const H5VL_loc_params_t *from_location, void *to,
                        const H5VL_loc_params_t *to_location, hid_t lcpl, hid_t lapl, hid_t dxpl,
                        void **request)
{
    struct call call = {OPERATION_LINK_COPY, .at = target_of(to, to_location),
                        .source = target_of(from, from_location), .link_creation = lcpl};

    share_location(&call);
    call_begin(&call);
    return call_end(&call, native->link_cls.copy(from, from_location, to, to_location, lcpl, lapl,
                                                 dxpl, request));
}

static herr_t link_move(void *from, const H5VL_loc_params_t *from_location, void *to,
                        const H5VL_loc_params_t *to_location, hid_t lcpl, hid_t lapl, hid_t dxpl,
                        void **request)
{
    struct call call = {OPERATION_LINK_MOVE, .at = target_of(to, to_location),
                        .source = target_of(from, from_location), .link_creation = lcpl};

    share_location(&call);
    call_begin(&call);
    return call_end(&call, native->link_cls.move(from, from_location, to, to_location, lcpl, lapl,
                                                 dxpl, request));
}

static herr_t link_specific(void *object, const H5VL_loc_params_t *location,
                            H5VL_link_specific_args_t *arguments, hid_t dxpl, void **request)
{
    bool deletes = arguments->op_type == H5VL_LINK_DELETE;
    struct call call = {deletes ? OPERATION_LINK_DELETE : OPERATION_OBJECT_QUERY,
                        .at = target_of(object, location)};

    if (location->type == H5VL_OBJECT_BY_IDX)
        call.number = (int64_t)location->loc_data.loc_by_idx.n;
    call_begin(&call);
    return call_end(&call, forward_link_specific(object, location, arguments, dxpl, request));
}

void hook_links(H5VL_class_t *class)
{
    class->link_cls.create = link_create;
    class->link_cls.copy = link_copy;
    class->link_cls.move = link_move;
    class->link_cls.specific = link_specific;
}
