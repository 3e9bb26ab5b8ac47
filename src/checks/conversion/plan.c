#include "checks/conversion/plan.h"

#include "base/spelling.h"
#include "base/table.h"
#include "hdf5/datatype.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

enum {
    DEEPEST = 8,
    MOST_HAZARDS = 1024,
    NAMES_SHOWN = 8
};

struct cursor {
    hid_t memory, stored;
    size_t offset, count; /* in the memory type */
    const char *member;
    unsigned depth;
};

static struct hazard *add_hazard(struct conversion *conversion, const struct cursor *cursor)
{
    struct hazard *hazard =
        conversion->hazard_count < MOST_HAZARDS
            ? array_add(&conversion->hazards, &conversion->hazard_count, sizeof *hazard)
            : NULL;

    if (hazard) {
        *hazard = (struct hazard){.offset = cursor->offset,
                                  .size = h5()->Tget_size(cursor->memory),
                                  .count = cursor->count};
        snprintf(hazard->member, sizeof hazard->member, "%s", cursor->member);
    }
    return hazard;
}

/* Between integers of one size and opposite byte order, HDF5 may only swap the bytes, even if just
 * one of them is signed. */
static bool only_swaps(const struct cursor *cursor, const struct number_type *from)
{
    struct number_type to;
    uint64_t ones = UINT64_MAX;

    return number_type_of(cursor->stored, &to) && !from->is_float && !to.is_float &&
           from->size == to.size && from->swapped != to.swapped &&
           from->is_signed != to.is_signed &&
           h5()->Tconvert(cursor->memory, cursor->stored, 1, &ones, NULL, H5P_DEFAULT) >= 0 &&
           ones == UINT64_MAX;
}

static void plan_number(struct conversion *conversion, const struct cursor *cursor, bool writing)
{
    struct range from, to;
    struct number_type number;

    if (!range_of(writing ? cursor->memory : cursor->stored, &from) ||
        !range_of(writing ? cursor->stored : cursor->memory, &to))
        return;
    /* No integer holds infinity. */
    bool clamps =
        from.lowest < to.lowest || from.highest > to.highest || (from.digits && !to.digits);
    bool rounds =
        to.digits && (from.digits ? from.digits > to.digits : from.highest > ldexpl(1, to.digits));
    conversion->can_clamp |= clamps;
    struct hazard *hazard =
        writing && (clamps || rounds) && number_layout_of(cursor->memory, &number)
            ? add_hazard(conversion, cursor)
            : NULL;
    if (hazard) {
        hazard->from = number;
        hazard->to = to;
        hazard->wraps = only_swaps(cursor, &number);
        sieve_make(&hazard->sieve, &number, &to);
    }
}

static void plan_float(struct conversion *conversion, const struct cursor *cursor)
{
    struct number_type number;
    struct hazard *hazard =
        number_layout_of(cursor->memory, &number) ? add_hazard(conversion, cursor) : NULL;

    if (hazard) {
        hazard->from = number;
        hazard->sieve.has_lanes = number_has_lanes(&number);
    }
}

static int compare_named(const void *a, const void *b)
{
    return compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}

bool hazard_names(const struct hazard *hazard, const void *value)
{
    uint64_t bytes = 0;

    memcpy(&bytes, value, hazard->size);
    return bsearch(&bytes, hazard->named, hazard->named_count, sizeof bytes, compare_named);
}

/* The names of most enumerations stand for consecutive numbers. */
static void sieve_names(struct hazard *hazard)
{
    const struct number_type *from = &hazard->from;
    uint64_t lowest = UINT64_MAX, highest = 0;
    uint64_t sign = from->is_signed ? UINT64_C(1) << (8 * from->size - 1) : 0;

    if (!number_has_lanes(from))
        return;
    for (size_t i = 0; i < hazard->named_count; i++) {
        uint64_t key = lane_read(&hazard->named[i], from->size, from->swapped) ^ sign;
        lowest = smaller(lowest, key);
        highest = larger(highest, key);
    }
    hazard->sieve.has_lanes = highest - lowest == hazard->named_count - 1;
    hazard->sieve.doubted = window_outside(from, lowest ^ sign, highest ^ sign);
}

/* HDF5 converts between enumerations by name, and copies equal ones as they are. */
static void plan_enumeration(struct conversion *conversion, const struct cursor *cursor)
{
    int count = h5()->Tget_nmembers(cursor->memory);
    struct number_type number;
    struct range to;

    if (count <= 0 || h5()->Tequal(cursor->memory, cursor->stored) != 0 ||
        !number_layout_of(cursor->memory, &number) || !range_of(cursor->stored, &to))
        return;
    uint64_t *named = calloc((size_t)count, sizeof *named);
    struct hazard *hazard = named ? add_hazard(conversion, cursor) : NULL;
    if (!hazard) {
        free(named);
        return;
    }
    for (int i = 0; i < count; i++)
        h5()->Tget_member_value(cursor->memory, (unsigned)i, &named[i]);
    qsort(named, (size_t)count, sizeof *named, compare_named);
    hazard->from = number;
    hazard->to = to;
    hazard->named = named;
    hazard->named_count = (size_t)count;
    sieve_names(hazard);
}

static void plan_string(struct conversion *conversion, const struct cursor *cursor)
{
    size_t room =
        h5()->Tget_size(cursor->stored) - (h5()->Tget_strpad(cursor->stored) == H5T_STR_NULLTERM);

    /* Equal types are copied as they are, even without a terminator. */
    if (h5()->Tis_variable_str(cursor->memory) > 0 || h5()->Tis_variable_str(cursor->stored) > 0 ||
        h5()->Tget_size(cursor->memory) <= room || h5()->Tequal(cursor->memory, cursor->stored) > 0)
        return;
    struct hazard *hazard = add_hazard(conversion, cursor);
    if (hazard) {
        hazard->is_string = true;
        hazard->padding = h5()->Tget_strpad(cursor->memory);
        hazard->blanks_pad = hazard->padding == H5T_STR_SPACEPAD ||
                             h5()->Tget_strpad(cursor->stored) == H5T_STR_SPACEPAD;
        hazard->room = room;
    }
}

static void note_unmatched(struct conversion *conversion, const struct cursor *cursor,
                           const char *name, const char *path)
{
    if (conversion->unmatched_count++ >= NAMES_SHOWN)
        return;
    text_separate(&conversion->unmatched, ", ");
    text_add(&conversion->unmatched, path);
    for (int i = 0, count = h5()->Tget_nmembers(cursor->stored); i < count; i++) {
        char *other = h5()->Tget_member_name(cursor->stored, (unsigned)i);
        if (other && spelling_is_near(name, other) &&
            h5()->Tget_member_index(cursor->memory, other) < 0) {
            text_separate(&conversion->near, ", ");
            text_format(&conversion->near, "%s%s", other,
                        strcasecmp(name, other) ? "" : " (which differs only in case)");
        }
        h5()->free_memory(other);
    }
}

static void plan(struct conversion *conversion, const struct cursor *cursor, bool writing);

static void plan_and_close(struct conversion *conversion, const struct cursor *cursor, bool writing)
{
    plan(conversion, cursor, writing);
    h5()->Tclose(cursor->stored);
    h5()->Tclose(cursor->memory);
}

static void plan_member(struct conversion *conversion, const struct cursor *cursor, unsigned index,
                        bool writing)
{
    char *name = h5()->Tget_member_name(cursor->memory, index), path[128];
    int match = name ? h5()->Tget_member_index(cursor->stored, name) : -1;
    size_t offset = cursor->offset + h5()->Tget_member_offset(cursor->memory, index),
           size = h5()->Tget_size(cursor->memory);

    snprintf(path, sizeof path, "%s%s%s", cursor->member, cursor->member[0] ? "." : "",
             name ? name : "");
    if (name && match < 0)
        note_unmatched(conversion, cursor, name, path);
    for (size_t i = 0; match >= 0 && i < smaller(cursor->count, MOST_HAZARDS); i++) {
        size_t hazards = conversion->hazard_count;
        plan_and_close(conversion,
                       &(struct cursor){h5()->Tget_member_type(cursor->memory, index),
                                        h5()->Tget_member_type(cursor->stored, (unsigned)match),
                                        offset + i * size, 1, path, cursor->depth + 1},
                       writing);
        if (hazards == conversion->hazard_count)
            break;
    }
    h5()->free_memory(name);
}

static void plan_array(struct conversion *conversion, const struct cursor *cursor, bool writing)
{
    struct cursor inner = {h5()->Tget_super(cursor->memory),
                           h5()->Tget_super(cursor->stored),
                           cursor->offset,
                           0,
                           cursor->member,
                           cursor->depth + 1};

    inner.count =
        cursor->count * h5()->Tget_size(cursor->memory) / larger(h5()->Tget_size(inner.memory), 1);
    plan_and_close(conversion, &inner, writing);
}

static void plan_sequence(struct conversion *conversion, const struct cursor *cursor, bool writing)
{
    size_t index = conversion->hazard_count;

    if (!add_hazard(conversion, cursor))
        return;
    struct cursor inner = {h5()->Tget_super(cursor->memory),
                           h5()->Tget_super(cursor->stored),
                           0,
                           1,
                           cursor->member,
                           cursor->depth + 1};
    conversion->hazards[index].inner_size = h5()->Tget_size(inner.memory);
    plan_and_close(conversion, &inner, writing);
    conversion->hazards[index].inner_count = conversion->hazard_count - index - 1;
    if (!conversion->hazards[index].inner_count)
        conversion->hazard_count = index;
}

static void plan_value(struct conversion *conversion, const struct cursor *cursor,
                       H5T_class_t class, bool same_class, bool writing)
{
    if (conversion->lists_floats) {
        if (class == H5T_FLOAT)
            plan_float(conversion, cursor);
    } else if (same_class && class == H5T_ENUM) {
        if (writing)
            plan_enumeration(conversion, cursor);
    } else if (class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM) {
        plan_number(conversion, cursor, writing);
    } else if (same_class && class == H5T_STRING && writing) {
        plan_string(conversion, cursor);
    }
}

static void plan(struct conversion *conversion, const struct cursor *cursor, bool writing)
{
    H5T_class_t class = h5()->Tget_class(cursor->memory);
    bool same_class = class == h5()->Tget_class(cursor->stored);

    if (cursor->depth > DEEPEST)
        return;
    if (same_class && class == H5T_VLEN)
        plan_sequence(conversion, cursor, writing);
    else if (same_class && (class == H5T_ARRAY || class == CLASS_COMPLEX))
        plan_array(conversion, cursor, writing);
    else if (same_class && class == H5T_COMPOUND)
        for (int i = 0, count = h5()->Tget_nmembers(cursor->memory); i < count; i++)
            plan_member(conversion, cursor, (unsigned)i, writing);
    else
        plan_value(conversion, cursor, class, same_class, writing);
}

void conversion_plan(struct conversion *conversion, hid_t memory, hid_t stored,
                     enum purpose purpose)
{
    *conversion = (struct conversion){.source_size = h5()->Tget_size(memory),
                                      .lists_floats = purpose == PURPOSE_FLOATS};
    plan(conversion, &(struct cursor){memory, stored, 0, 1, "", 0}, purpose != PURPOSE_READ);
    for (size_t i = 0; i < conversion->hazard_count; i++) {
        const struct hazard *hazard = &conversion->hazards[i];
        conversion->values = hazard->inner_count || conversion->values == UINT64_MAX
                                 ? UINT64_MAX
                                 : conversion->values + hazard->count;
        if (hazard_can_collapse(hazard))
            conversion->spreads_key = hash_string(
                hash_mix(hash_mix(conversion->spreads_key, i), conversion->hazard_count),
                hazard->member);
    }
}

void conversion_free(struct conversion *conversion)
{
    for (size_t i = 0; i < conversion->hazard_count; i++)
        free(conversion->hazards[i].named);
    free(conversion->hazards);
    text_free(&conversion->unmatched);
    text_free(&conversion->near);
    *conversion = (struct conversion){0};
}
