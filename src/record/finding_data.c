#include "record/finding_data.h"

#include "base/table.h"

#include <stdio.h>

#define NUMBERS_PREFIX "numbers."

static const char *const fix_keys[JOINT_COUNT] = {"fix", "and_fix", "or_fix"};

void finding_data_write(struct text *line, const struct finding *finding)
{
    char key[64];

    line_string(line, "variant", finding->variant);
    line_string(line, "attribute", finding->attribute);
    if (finding->leaves)
        line_number(line, "leaves", finding->leaves);
    if (finding->follows)
        line_number(line, "follows", finding->follows);
    for (size_t i = 0; i < finding->fix_count; i++) {
        const struct proposed_fix *fix = &finding->fixes[i];
        line_string(line, fix_keys[fix->joint], fix_id(fix->fix));
        for (size_t k = 0; k < MAX_FIX_ARGUMENTS; k++)
            line_string(line, "argument", fix->arguments[k]);
    }
    for (size_t i = 0; i < finding->number_count; i++) {
        snprintf(key, sizeof key, NUMBERS_PREFIX "%s", finding->numbers[i].name);
        line_numbers(line, key, finding->numbers[i].values, finding->numbers[i].count);
    }
}

static enum fix_joint joint_of(const struct field *field)
{
    enum fix_joint joint = JOINT_FIRST;

    while (joint < JOINT_COUNT && strcmp(field->key, fix_keys[joint]) != 0)
        joint++;
    return joint;
}

/* If one fix is a newer h5san's, none is kept, and only the recorded `help` tells of them. */
static void read_fixes(struct finding *finding, const struct fields *fields)
{
    const struct field *end = fields->items + fields->count;

    for (const struct field *field = fields->items; field < end; field++)
        if (joint_of(field) < JOINT_COUNT && fix_find(field->value) == FIX_NONE)
            return;
    for (const struct field *field = fields->items; field < end; field++) {
        struct proposed_fix *fix =
            joint_of(field) < JOINT_COUNT
                ? array_add(&finding->fixes, &finding->fix_count, sizeof *fix)
                : NULL;
        if (!fix)
            continue;
        *fix = (struct proposed_fix){fix_find(field->value), joint_of(field)};
        for (size_t i = 0;
             i < MAX_FIX_ARGUMENTS && field + 1 < end && strcmp(field[1].key, "argument") == 0; i++)
            fix->arguments[i] = string_copy((++field)->value);
    }
}

/* Old records have "size:low:high" for each dimension, joined by commas, under one key. */
static void read_old_picture(struct finding *finding, const char *picture)
{
    static const char *const names[] = {"shape", "low", "high"};
    uint64_t values[LENGTH(names)][MAX_DIMS];
    size_t count = 0;

    for (char *end; *picture && count < LENGTH(names) * MAX_DIMS; picture = end + (*end != 0)) {
        values[count % LENGTH(names)][count / LENGTH(names)] = strtoull(picture, &end, 10);
        if (end == picture)
            return;
        count++;
    }
    for (size_t i = 0; i < LENGTH(names); i++)
        finding_numbers(finding, names[i], values[i], count / LENGTH(names));
}

void finding_data_read(struct finding *finding, const struct fields *fields)
{
    uint64_t values[MAX_DIMS];

    finding->variant = string_copy(field_string(fields, "variant"));
    finding_about_attribute(finding, field_string(fields, "attribute"));
    finding->leaves = field_number(fields, "leaves");
    finding->follows = field_number(fields, "follows");
    read_fixes(finding, fields);
    for (size_t i = 0; i < fields->count; i++) {
        const char *key = fields->items[i].key;
        if (string_starts(key, NUMBERS_PREFIX))
            finding_numbers(finding, key + strlen(NUMBERS_PREFIX), values,
                            field_numbers(fields, key, values, LENGTH(values)));
    }
    if (field_string(fields, "picture"))
        read_old_picture(finding, field_string(fields, "picture"));
}
