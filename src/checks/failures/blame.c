#include "checks/failures/blame.h"

#include "hdf5/datatype.h"

#include <stdio.h>

int64_t argument_value(const struct call *call, size_t index)
{
    struct argument argument;

    return public_argument(call->called, index, &argument) ? argument.value : 0;
}

const void *argument_pointer(const struct call *call, size_t index)
{
    return (const void *)argument_value(call, index); // NOLINT(performance-no-int-to-ptr)
}

void rate_unless_query(struct findings *out, const struct call *call, enum severity severity)
{
    static const char *const queries[] = {"get_", "is_", "exist", "_valueof", "_nameof", "avail"};

    for (size_t i = 0; i < LENGTH(queries); i++)
        if (strstr(functions[call->called->function].name, queries[i]))
            return;
    if (out->failure_shown)
        finding_rate(out->last, severity);
}

struct finding *argument_fault(struct findings *out, const char *variant, const struct call *call,
                               const char *format, ...)
{
    struct text cause = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vformat(&cause, format, arguments);
    va_end(arguments);
    struct finding *finding =
        public_finding(out, CHECK_CALL_FAILED, variant, call, "%s", text_string(&cause));
    rate_unless_query(out, call, SEVERITY_ERROR);
    text_free(&cause);
    return finding;
}

bool blame_ndims(struct findings *out, const struct call *call, int64_t ndims, int least)
{
    if (ndims >= least && ndims <= MAX_DIMS)
        return false;
    argument_fault(out, "bad-ndims", call, "the rank is %" PRId64 ", but must be from %d to %d",
                   ndims, least, MAX_DIMS);
    return true;
}

bool blame_zero(struct findings *out, const struct call *call, const char *name, unsigned ndims,
                const extent_t *sizes)
{
    if (!sizes) {
        argument_fault(out, "null-argument", call, "the %s is NULL", name);
        return true;
    }
    for (unsigned i = 0; i < ndims; i++) {
        if (sizes[i])
            continue;
        struct finding *finding =
            argument_fault(out, "zero-side", call, "the %s (%s) is 0 in dimension %u", name,
                           shape_at(call_place(call), ndims, sizes).text,
                           dimension_at(call_place(call), ndims, i));
        note_dimension_order(finding, call_place(call));
        finding_fix(finding, FIX_AT_LEAST_ONE, name);
        return true;
    }
    return false;
}

struct long_words type_words(hid_t type)
{
    struct text text = {0};
    struct long_words words;

    datatype_describe(&text, type);
    snprintf(words.text, sizeof words.text, "%s", text_string(&text));
    text_free(&text);
    return words;
}

struct words class_words(hid_t list_class)
{
    char *name = h5()->Pget_class_name(list_class);
    struct words words;

    snprintf(words.text, sizeof words.text, "%s", name ? name : "");
    h5()->free_memory(name);
    return words;
}
