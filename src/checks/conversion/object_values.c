#include "checks/conversion/object_values.h"

#include "runtime/call_names.h"
#include "runtime/session.h"

struct known_plan {
    struct entry entry;
    struct conversion conversion;
};

static struct entry *plans;
static uint64_t attributes_renamed;

static struct object_values **slot_of(const struct handle *handle)
{
    return &values_state(handle)->values;
}

static struct object_values *values_of(const struct handle *handle)
{
    struct object_values **slot = slot_of(handle);

    if (!*slot)
        *slot = allocation_noted(calloc(1, sizeof **slot));
    return *slot;
}

static const struct conversion *plan_between(const struct handle *handle, hid_t memory,
                                             uint64_t stored, enum purpose purpose)
{
    uint64_t type = type_fingerprint(memory), key = hash_mix(hash_mix(type, stored), purpose);
    struct known_plan *known = type && stored ? table_find(plans, key) : NULL;
    struct attribute_facts facts;

    if (known || (type && type == stored && purpose != PURPOSE_FLOATS))
        return known ? &known->conversion : NULL;
    if (handle->type != H5I_ATTR)
        facts.type = dataset_type(handle->object);
    else if (!attribute_look_up(handle->object, &facts))
        return NULL;
    /* Types without a fingerprint share entries, and are planned each time. */
    known = allocation_noted(table_get(&plans, key, sizeof *known));
    if (!known)
        return NULL;
    conversion_free(&known->conversion);
    conversion_plan(&known->conversion, memory, facts.type, purpose);
    known->conversion.memory_key = type;
    known->conversion.key = key;
    return &known->conversion;
}

static bool is_number(H5T_class_t class)
{
    return class == H5T_INTEGER || class == H5T_FLOAT;
}

ASIDE static const struct conversion *look_up(struct handle *handle, hid_t memory,
                                              enum purpose purpose)
{
    H5T_class_t class = type_class(memory);
    bool may_lose = class != H5T_NO_CLASS && class != H5T_OPAQUE && class != H5T_REFERENCE;
    struct object_values *values = may_lose ? values_of(handle) : NULL;

    if (!values)
        return NULL;
    bool is_attribute = handle->type == H5I_ATTR;
    bool is_same = purpose != PURPOSE_FLOATS && !is_attribute && !is_number(class) &&
                   dataset_has_type(handle->object, memory);
    if (!is_same && !values->stored)
        values->stored = is_attribute ? attribute_fingerprint(handle->object)
                                      : type_fingerprint(dataset_type(handle->object));
    const struct conversion *conversion =
        is_same ? NULL : plan_between(handle, memory, values->stored, purpose);
    if (conversion && !conversion->hazard_count && !conversion->can_clamp &&
        !conversion->unmatched_count)
        conversion = NULL;
    /* A program can change a type behind its id. One that has parts and needs no plan is trusted
     * while it keeps its size, since that is the usual case and its fingerprint takes long. */
    if (values->stored && type_is_immutable(memory))
        values->latest[purpose] = (struct latest_plan){memory, 0, conversion};
    else if (!conversion && !is_number(class))
        values->latest[purpose] = (struct latest_plan){memory, type_size(memory)};
    return conversion;
}

const struct conversion *plan_for(struct handle *handle, hid_t memory, enum purpose purpose)
{
    const struct object_values *values = *slot_of(handle);
    const struct latest_plan *latest = values ? &values->latest[purpose] : NULL;

    return latest && memory > 0 && latest->memory == memory &&
                   (!latest->size || latest->size == type_size(memory))
               ? latest->conversion
               : look_up(handle, memory, purpose);
}

const char *fill_if_known(const struct handle *handle, const struct conversion *conversion)
{
    const struct object_values *values = *slot_of(handle);

    return values->fill_type && values->fill_type == conversion->memory_key ? values->fill : NULL;
}

const char *fill_fetch(const struct handle *handle, const struct conversion *conversion,
                       hid_t memory)
{
    struct object_values *values = *slot_of(handle);

    if (values->fill_type && values->fill_type == conversion->memory_key)
        return NULL;
    free(values->fill);
    values->fill_type = conversion->memory_key;
    return values->fill = dataset_fill_value(handle->object, memory);
}

static const struct object_values *with_names(const struct call *call)
{
    struct object_values *values = values_of(call->handle);
    static const struct object_values none;
    uint64_t now = 1 + objects_renamed + attributes_renamed;
    struct text subject = {0};
    char name[16];

    if (!values || values->named_at == now)
        return values ? values : &none;
    call_subject(&subject, call);
    attribute_name(call->at.object, name, sizeof name);
    values->named_at = now;
    values->subject = hash_string(0, text_string(&subject));
    values->marks_missing = strcmp(name, "_FillValue") == 0 || strcmp(name, "missing_value") == 0;
    text_free(&subject);
    return values;
}

uint64_t attribute_subject_key(const struct call *call)
{
    return with_names(call)->subject;
}

bool attribute_marks_missing(const struct call *call)
{
    return with_names(call)->marks_missing;
}

void attribute_names_doubt(void)
{
    attributes_renamed++;
}

void object_values_release(void *state)
{
    struct object_values **slot = &((struct values_state *)state)->values;

    if (RARELY(*slot)) {
        free((*slot)->fill);
        free(*slot);
        *slot = NULL;
    }
}
