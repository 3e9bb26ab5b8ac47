#include "hooks/inspect/walk.h"

#include "runtime/envelope.h"
#include "runtime/session.h"

#include <stdio.h>

enum {
    HEAP_OVERHEAD = 24 /* a value's header in the global heap, and its padding */
};

struct walk_functions more;
struct walk walk;

struct walk_place last_fatal_place(void)
{
    return walk.shared->crashes ? walk.shared->fatal[walk.shared->crashes - 1]
                                : (struct walk_place){0};
}

bool step_begin(const char *action)
{
    struct inspection *shared = walk.shared;

    shared->place = (struct walk_place){shared->place.step + 1};
    shared->ticks++;
    shared->allowance = 0;
    snprintf(shared->action, sizeof shared->action, "%s", action);
    snprintf(shared->object, sizeof shared->object, "%s", text_string(&walk.path));
    walk.is_repeating = shared->place.step <= last_fatal_place().step;
    walk.failures = connector_failures;
    for (size_t i = 0; i < shared->crashes; i++)
        if (shared->fatal[i].step == shared->place.step && !shared->fatal[i].piece)
            return false;
    return true;
}

void tally_add(uint64_t *member, uint64_t amount)
{
    *member += walk.is_repeating ? 0 : amount;
}

void findings_publish(struct findings *findings)
{
    findings->failed_call = &walk;
    sink_take(findings, NULL);
    session_leave();
}

void step_failed(void)
{
    struct findings found = {0};
    const char *object = walk.path.length ? walk.path.data : NULL;

    walk.measures_space = false;
    tally_add(&walk.shared->tally.faults, 1);
    if (connector_failed_since(walk.failures))
        return;
    session_enter();
    finding_about(finding_add(&found, CHECK_CALL_FAILED, "unexplained", "%s %s%s%s failed",
                              walk.shared->action, text_string(&walk.path), object ? " in " : "",
                              walk.file),
                  walk.file, object);
    findings_publish(&found);
}

bool values_are_variable(hid_t type)
{
    if (binding.Tget_class(type) == H5T_STRING)
        return binding.Tis_variable_str(type) > 0;
    if (binding.Tdetect_class(type, H5T_REFERENCE) > 0)
        return true;
    /* Unlike H5Tdetect_class, this tells the two kinds of string apart at any depth. */
    session_enter();
    bool is_variable = type_is_variable(type);
    session_leave();
    return is_variable;
}

/* What `count` values, `stride` bytes apart, take in the file's global heap. */
static uint64_t heap_bytes(hid_t type, const char *values, uint64_t count, size_t stride)
{
    H5T_class_t class = values_are_variable(type) ? binding.Tget_class(type) : H5T_NO_CLASS;
    hid_t base = class == H5T_VLEN || class == H5T_ARRAY ? binding.Tget_super(type) : -1;
    size_t size = binding.Tget_size(type), step = base < 0 ? 1 : binding.Tget_size(base);
    uint64_t bytes = 0;

    /* Only the plainest references keep nothing there, and the others do not say how much. */
    walk.measures_space &= class != H5T_REFERENCE || size == sizeof(hobj_ref_t);
    for (int i = class == H5T_COMPOUND ? binding.Tget_nmembers(type) : 0; i-- > 0;) {
        hid_t member = binding.Tget_member_type(type, (unsigned)i);
        bytes += heap_bytes(member, values + binding.Tget_member_offset(type, (unsigned)i), count,
                            stride);
        binding.Tclose(member);
    }
    for (; count && (base >= 0 || class == H5T_STRING); count--, values += stride) {
        const char *string;
        hvl_t sequence;
        if (class == H5T_STRING) {
            memcpy(&string, values, sizeof string);
            bytes += string ? HEAP_OVERHEAD + strlen(string) : 0;
        } else if (class == H5T_VLEN) {
            memcpy(&sequence, values, sizeof sequence);
            bytes += HEAP_OVERHEAD + sequence.len * step +
                     heap_bytes(base, sequence.p, sequence.len, step);
        } else {
            bytes += heap_bytes(base, values, size / step, step);
        }
    }
    if (base >= 0)
        binding.Tclose(base);
    return bytes;
}

void values_release(hid_t type, hid_t space, void *values, uint64_t count)
{
    /* A heap in use may be half empty. */
    if (walk.measures_space)
        walk.used += 2 * heap_bytes(type, values, count, binding.Tget_size(type));
    more.Treclaim(type, space, H5P_DEFAULT, values);
}
