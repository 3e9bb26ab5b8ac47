#include "checks/parallel/attribute_steps.h"

#include "hdf5/digest.h"
#include "runtime/call_names.h"

static uint64_t changes = 1;

enum {
    MOST_KEPT_NAMES = 1 << 14
};

static struct pool kept_names;

struct kept_names {
    uint64_t key;
    struct step step;
    struct step_model model;
    char texts[];
};

void attribute_steps_doubt_names(void)
{
    changes++;
}

static const char *keep(char **room, const char *text)
{
    const char *kept = *room;

    *room = stpcpy(*room, text) + 1;
    return kept;
}

static struct kept_names *keep_names(struct call *call, uint64_t key)
{
    static uint64_t models;
    struct step step = step_of_subject(call);
    size_t size = strlen(step.object) + strlen(step.owner) + strlen(step.attribute) + 3;

    if (kept_names.count == MOST_KEPT_NAMES) {
        pool_free(&kept_names);
        changes++;
    }
    struct kept_names *kept = pool_add(&kept_names, key, sizeof *kept + size);
    if (!kept)
        return NULL;
    char *room = kept->texts;
    kept->step = step;
    kept->step.object = keep(&room, step.object);
    kept->step.owner = keep(&room, step.owner);
    kept->step.attribute = keep(&room, step.attribute);
    kept->step.model = &kept->model;
    kept->model.serial = ++models;
    return kept;
}

/* Most attributes are written once, through the handle that created them. */
ASIDE static void find_names(struct call *call, const struct stream *stream,
                             struct written_attribute *state)
{
    char name[LONGEST_ATTRIBUTE];

    state->names = NULL;
    if ((state->changes || !call->handle->created) && call_attribute_name(call, name)) {
        const char *owner = handle_name(call->handle);
        uint64_t key =
            hash_quickly(hash_fold(stream->id, call->handle->address), name, strlen(name));
        key = hash_quickly(key, owner, strlen(owner));
        if (!(state->names = pool_find(&kept_names, key)))
            state->names = keep_names(call, key);
    }
    state->changes = changes;
}

/* An enumeration's values are converted by their names, and not cut to its size. */
ASIDE static enum number_kind stored_kind(struct call *call, const struct value_layout *in_memory)
{
    struct attribute_facts facts;

    if (in_memory->form != VALUE_NUMBER)
        return NUMBER_OTHER;
    if (handle_has_type(call->handle, call->type_id))
        return type_class(call->type_id) == H5T_ENUM ? NUMBER_OTHER : in_memory->number.kind;
    const struct number_type *stored =
        attribute_look_up(call->at.object, &facts) && type_class(facts.type) != H5T_ENUM
            ? number_layout(facts.type)
            : NULL;
    return stored ? stored->kind : NUMBER_OTHER;
}

/* A program can change a type behind its id. Fingerprints take long, so a type that is no number is
 * trusted while it keeps its class and size. */
static bool has_same_type(hid_t type, const struct written_attribute *state)
{
    if (state->type != type)
        return false;
    if (state->layout->form == VALUE_NUMBER)
        return type_is_immutable(type);
    return state->class == type_class(type) && state->layout->size == type_size(type);
}

ASIDE static void find_types(struct call *call, struct written_attribute *state)
{
    const struct value_layout *layout = value_layout_of(call->type_id);

    if (layout != state->layout)
        state->stored = stored_kind(call, layout);
    state->layout = layout;
    state->type = layout->lasts ? call->type_id : 0;
    state->class = type_class(call->type_id);
}

struct step step_of_attribute_write(struct call *call, const struct stream *stream,
                                    struct written_attribute *state)
{
    static uint64_t first_values[VALUES_MOST];
    static struct text words;

    if (!state->names || state->changes != changes)
        find_names(call, stream, state);
    if (!has_same_type(call->type_id, state))
        find_types(call, state);
    struct step step = state->names ? state->names->step : step_of_subject(call);
    text_clear(&words);
    first_values[VALUES_FORM] = 0;
    uint64_t digest =
        values_digest_as(state->layout, state->stored, call->has_bad_buffer ? NULL : call->data,
                         attribute_elements(call->handle), &words, first_values);
    step.signature = hash_mix(step.kind, digest);
    step.by_address = hash_mix(step.by_address, digest);
    step.role = ROLE_ATTRIBUTE_WRITE;
    step.arguments = "";
    step.value = words.length ? words.data : NULL;
    step.values = first_values[VALUES_FORM] ? first_values : NULL;
    return step;
}
