/* Names the argument at fault in a failed call on a datatype. */
#include "checks/failures/blame.h"

#define OF(name) (1U << H5T_##name)

/* The functions that take only some classes of type. */
static const struct {
    const char *start, *words;
    unsigned classes;
} needs[] = {{"H5Tinsert", "a compound", OF(COMPOUND)},
             {"H5Tpack", "a compound", OF(COMPOUND)},
             {"H5Tget_member_type", "a compound", OF(COMPOUND)},
             {"H5Tget_member_class", "a compound", OF(COMPOUND)},
             {"H5Tget_member_offset", "a compound", OF(COMPOUND)},
             {"H5Tget_member_value", "an enumeration", OF(ENUM)},
             {"H5Tget_member_", "a compound or an enumeration", OF(COMPOUND) | OF(ENUM)},
             {"H5Tget_nmembers", "a compound or an enumeration", OF(COMPOUND) | OF(ENUM)},
             {"H5Tenum_create", "an integer", OF(INTEGER)},
             {"H5Tenum_", "an enumeration", OF(ENUM)},
             {"H5Tget_array_", "an array", OF(ARRAY)},
             {"H5Tget_super", "derived from another", OF(ARRAY) | OF(VLEN) | OF(ENUM)},
             {"H5Tget_cset", "a string", OF(STRING)},
             {"H5Tset_cset", "a string", OF(STRING)},
             {"H5Tget_strpad", "a string", OF(STRING)},
             {"H5Tset_strpad", "a string", OF(STRING)},
             {"H5Tget_sign", "an integer", OF(INTEGER) | OF(ENUM)},
             {"H5Tset_sign", "an integer", OF(INTEGER) | OF(ENUM)},
             {"H5Tget_fields", "a floating-point type", OF(FLOAT)},
             {"H5Tset_fields", "a floating-point type", OF(FLOAT)},
             {"H5Tget_ebias", "a floating-point type", OF(FLOAT)},
             {"H5Tset_ebias", "a floating-point type", OF(FLOAT)},
             {"H5Tget_tag", "opaque", OF(OPAQUE)},
             {"H5Tset_tag", "opaque", OF(OPAQUE)}};

static bool blame_class(const struct call *call, hid_t type, struct findings *out)
{
    for (size_t i = 0; i < LENGTH(needs); i++) {
        if (!string_starts(functions[call->called->function].name, needs[i].start))
            continue;
        if (needs[i].classes >> h5()->Tget_class(type) & 1)
            return false;
        argument_fault(out, "wrong-type-class", call, "the type (%s) is not %s",
                       type_words(type).text, needs[i].words);
        return true;
    }
    return false;
}

static bool blame_read_only(const struct call *call, hid_t type, struct findings *out)
{
    static const char *const phrases[] = {"read-only", "immutable", NULL};

    if (!failure_mentions_any(call->failure, phrases))
        return false;
    if (call->called->function == CALLED_H5Tclose)
        finding_fix(argument_fault(out, "closes-predefined-type", call,
                                   "the type (%s) is predefined or locked", type_words(type).text),
                    FIX_KEEP_PREDEFINED_TYPE);
    else
        finding_fix(
            argument_fault(out, "read-only-type", call,
                           "the type (%s) is read-only, like all predefined and stored ones",
                           type_words(type).text),
            FIX_COPY_TYPE);
    return true;
}

static bool blame_name(const struct call *call, hid_t type, const char *name, struct findings *out)
{
    if (!name || !*name)
        argument_fault(out, "null-argument", call, "the member's name is %s",
                       name ? "empty" : "NULL");
    else if (h5()->Tget_member_index(type, name) >= 0)
        argument_fault(out, "duplicate-member", call, "the type already has a member \"%s\"", name);
    return out->first != NULL;
}

static void explain_member(const struct call *call, hid_t type, struct findings *out)
{
    const char *name = argument_pointer(call, 1);
    uint64_t offset = (uint64_t)argument_value(call, 2);
    size_t size = h5()->Tget_size(argument_value(call, 3)), room = h5()->Tget_size(type);
    uint64_t end = saturating_sum(offset, size);
    int count = h5()->Tget_nmembers(type);

    if (!size || blame_name(call, type, name, out))
        return;
    if (end > room)
        finding_fix(argument_fault(out, "member-past-end", call,
                                   "member \"%s\" (%zu bytes at offset %" PRIu64
                                   ") passes the end of the compound, which has %zu bytes",
                                   name, size, offset, room),
                    FIX_MATCH_STRUCTURE);
    for (unsigned i = 0; (int)i < count && !out->first; i++) {
        size_t start = h5()->Tget_member_offset(type, i);
        size_t length = h5()->Tget_size(guard_lend(h5()->Tget_member_type(type, i)));
        if (start >= end || start + length <= offset)
            continue;
        char *other = h5()->Tget_member_name(type, i);
        finding_fix(argument_fault(out, "members-overlap", call,
                                   "member \"%s\" (%zu bytes at offset %" PRIu64
                                   ") overlaps \"%s\" (%zu bytes at offset %zu)",
                                   name, size, offset, other ? other : "?", length, start),
                    FIX_MATCH_STRUCTURE);
        h5()->free_memory(other);
    }
}

static void explain_enumerator(const struct call *call, hid_t type, struct findings *out)
{
    const char *name = argument_pointer(call, 1);
    const void *value = argument_pointer(call, 2);
    char other[256];

    if (!blame_name(call, type, name, out) && value &&
        h5()->Tenum_nameof(type, value, other, sizeof other) >= 0)
        argument_fault(out, "duplicate-value", call, "\"%s\" has the same value as \"%s\"", name,
                       other);
}

static void explain_size(const struct call *call, hid_t type, struct findings *out)
{
    size_t size = (size_t)argument_value(call, 1);

    if (!size)
        finding_fix(argument_fault(out, "zero-size", call, "the size is 0"), FIX_AT_LEAST_ONE,
                    "size");
    else if (type >= 0 && size == H5T_VARIABLE && h5()->Tget_class(type) != H5T_STRING)
        argument_fault(out, "wrong-type-class", call,
                       "only a string can have a variable size, and the type is %s",
                       type_words(type).text);
    else if (type >= 0)
        argument_fault(out, "bad-size", call, "the type (%s) cannot have size %zu: %s",
                       type_words(type).text, size, failure_cause(call->failure));
}

static void explain_index(const struct call *call, hid_t type, struct findings *out)
{
    int count = h5()->Tget_nmembers(type);

    if (count >= 0 && argument_value(call, 1) >= count)
        spoiled_follow(argument_fault(out, "no-such-member", call,
                                      "the index is %" PRId64
                                      ", but the type has %d member%s, counted from 0",
                                      argument_value(call, 1), count, plural((uint64_t)count)),
                       type);
}

static void explain_use(const struct call *call, hid_t type, struct findings *out)
{
    switch (call->called->function) {
    case CALLED_H5Tinsert:
        explain_member(call, type, out);
        spoil(out, type);
        break;
    case CALLED_H5Tenum_insert:
        explain_enumerator(call, type, out);
        spoil(out, type);
        break;
    case CALLED_H5Tset_size:
        explain_size(call, type, out);
        spoil(out, type);
        break;
    case CALLED_H5Tarray_create1:
    case CALLED_H5Tarray_create2:
        if (!blame_ndims(out, call, argument_value(call, 1), 1))
            blame_zero(out, call, "array's shape", (unsigned)argument_value(call, 1),
                       argument_pointer(call, 2));
        break;
    case CALLED_H5Tget_member_class:
    case CALLED_H5Tget_member_name:
    case CALLED_H5Tget_member_offset:
    case CALLED_H5Tget_member_type:
    case CALLED_H5Tget_member_value:
        explain_index(call, type, out);
        break;
    case CALLED_H5Tenum_valueof:
        if (argument_pointer(call, 1) && argument_pointer(call, 2))
            spoiled_follow(argument_fault(out, "no-such-member", call,
                                          "the enumeration has no member \"%s\"",
                                          (const char *)argument_pointer(call, 1)),
                           type);
        break;
    default:
        break;
    }
}

static bool explain_public(const struct call *call, struct findings *out)
{
    hid_t type = argument_value(call, 0);

    if (call->called->function == CALLED_H5Tcreate)
        explain_size(call, H5I_INVALID_HID, out);
    else if (string_starts(functions[call->called->function].name, "H5T") &&
             h5()->Iget_type(type) == H5I_DATATYPE && h5()->Tget_class(type) >= 0 &&
             !blame_class(call, type, out) && !blame_read_only(call, type, out))
        explain_use(call, type, out);
    return out->first != NULL;
}

const struct checker type_arguments_checker = {.explain_public = explain_public};
