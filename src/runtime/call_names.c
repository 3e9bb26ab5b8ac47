#include "runtime/call_names.h"

static herr_t get(void *attribute, H5VL_attr_get_args_t *arguments)
{
    return ask_native()->attr_cls.get(attribute, arguments, DEFAULT_TRANSFER, NULL);
}

void attribute_name(void *attribute, char *name, size_t size)
{
    size_t length;
    H5VL_attr_get_args_t query = {
        H5VL_ATTR_GET_NAME,
        .args.get_name = {{H5I_ATTR, H5VL_OBJECT_BY_SELF}, size, name, &length}};

    /* This cannot fail, so it needs no guard. */
    name[0] = '\0';
    native->attr_cls.get(attribute, &query, DEFAULT_TRANSFER, NULL);
}

bool attribute_look_up(void *attribute, struct attribute_facts *facts)
{
    H5VL_attr_get_args_t type = {H5VL_ATTR_GET_TYPE, .args.get_type = {H5I_INVALID_HID}};
    H5VL_attr_get_args_t space = {H5VL_ATTR_GET_SPACE, .args.get_space = {H5I_INVALID_HID}};

    attribute_name(attribute, facts->name, sizeof facts->name);
    get(attribute, &type);
    get(attribute, &space);
    facts->type = guard_lend(type.args.get_type.type_id);
    return space_read(&facts->space, space_of_id(guard_lend(space.args.get_space.space_id))) &&
           facts->type >= 0;
}

const char *call_attribute_name(const struct call *call, char name[LONGEST_ATTRIBUTE])
{
    if (!call->handle)
        return NULL;
    if (call->attribute)
        return call->attribute;
    if (call->at.type != H5I_ATTR || !call->handle->object || call->at.path)
        return NULL;
    attribute_name(call->handle->object, name, LONGEST_ATTRIBUTE);
    return name;
}

void attribute_format(struct text *out, const char *name)
{
    text_add(out, "attribute ");
    text_add(out, name);
    text_add(out, " of ");
}

void call_subject(struct text *out, const struct call *call)
{
    char buffer[LONGEST_ATTRIBUTE];
    const char *name = call_attribute_name(call, buffer);

    if (name)
        attribute_format(out, name);
    call_object(out, call);
}

void call_object(struct text *out, const struct call *call)
{
    if (call->handle && call->handle->object)
        handle_join(out, call->handle, call->at.path);
    else if (call->handle && call->handle->dataset)
        text_add(out, call->handle->dataset->name);
}
