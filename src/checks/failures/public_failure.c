/* Takes any public call that failed before it reached the connector, and lists its arguments. */
#include "checks/failures/blame.h"

static void add_id(struct text *out, const struct call *call, hid_t id)
{
    static const char *const kinds[] = {[H5I_FILE] = "a file",
                                        [H5I_GROUP] = "a group",
                                        [H5I_DATASET] = "a dataset",
                                        [H5I_ATTR] = "an attribute",
                                        [H5I_GENPROP_CLS] = "a class of lists"};
    H5I_type_t kind = h5()->Iget_type(id);
    struct space space;

    if (kind == H5I_DATATYPE)
        text_add(out, type_words(id).text);
    else if (kind == H5I_DATASPACE && space_read(&space, space_of_id(id)))
        text_format(out, "a dataspace (%s)", space_shape_at(call_place(call), &space).text);
    else if (kind == H5I_GENPROP_LST)
        text_format(out, "a list (%s)", class_words(guard_lend(h5()->Pget_class(id))).text);
    else if (kind > 0 && (size_t)kind < LENGTH(kinds) && kinds[kind])
        text_add(out, kinds[kind]);
    else if (id > 0)
        text_add(out, kind > 0 ? "an id" : "an invalid id");
    else
        text_format(out, "%" PRId64, id);
}

/* Addresses and ids differ from run to run, so they are put in words. */
static void add_value(struct text *out, const struct call *call, size_t index,
                      const struct argument *argument)
{
    if (argument->kind == ARGUMENT_ID)
        add_id(out, call, argument->value);
    else if (argument->kind == ARGUMENT_SIZE)
        text_number(out, (uint64_t)argument->value);
    else if (argument->kind < ARGUMENT_TEXT)
        text_format(out, "%" PRId64, argument->value);
    else if (argument->kind <= ARGUMENT_POINTER && !argument->value)
        text_add(out, "NULL");
    else if (argument->kind == ARGUMENT_TEXT)
        text_format(out, "\"%.200s\"", (const char *)argument_pointer(call, index));
    else
        text_add(out, "...");
}

static bool explain_public(const struct call *call, struct findings *out)
{
    /* Clean-up code, HDF5's own too, silences errors and closes ids that may not be open. */
    if (!out->failure_shown && strstr(functions[call->called->function].name, "close") &&
        h5()->Iget_type(argument_value(call, 0)) < 0)
        return true;
    struct finding *finding = public_finding(out, CHECK_CALL_FAILED, "unexplained", call, "%s",
                                             failure_cause(call->failure));
    struct text list = {0};
    struct argument argument;

    for (size_t i = 0; public_argument(call->called, i, &argument); i++) {
        if (string_starts(argument.name, "app_"))
            continue;
        text_separate(&list, ", ");
        text_format(&list, "%s = ", argument.name);
        add_value(&list, call, i, &argument);
    }
    if (list.length)
        finding_note(finding, "%s was given %s", functions[call->called->function].name, list.data);
    rate_unless_query(out, call, SEVERITY_WARNING);
    text_free(&list);
    return true;
}

const struct checker public_failure_checker = {.explain_public = explain_public};
