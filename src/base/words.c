#include "base/words.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

/* Written without %f, whose decimal point follows the host program's locale. */
static struct words scaled(uint64_t value, uint64_t step, const char *const units[], size_t count)
{
    struct words words;
    uint64_t scale = 1;
    size_t unit = 0;

    for (; unit + 1 < count && value / scale >= step; unit++)
        scale *= step;
    uint64_t tenths = (uint64_t)((double)value / (double)scale * 10 + 0.5);
    if (tenths >= 1000 || tenths % 10 == 0)
        snprintf(words.text, sizeof words.text, "%" PRIu64 " %s", (tenths + 5) / 10, units[unit]);
    else
        snprintf(words.text, sizeof words.text, "%u.%u %s", (unsigned)tenths / 10,
                 (unsigned)tenths % 10, units[unit]);
    return words;
}

struct words words_number(uint64_t number)
{
    struct words words;

    snprintf(words.text, sizeof words.text, "%" PRIu64, number);
    return words;
}

struct words words_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

    return scaled(bytes, 1024, units, LENGTH(units));
}

struct words words_duration(uint64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};

    return scaled(nanoseconds, 1000, units, LENGTH(units));
}

struct long_words words_shape(unsigned ndims, const extent_t *dimensions)
{
    struct long_words words = {"scalar"};
    char *end = words.text;

    for (unsigned i = 0; i < ndims && i < MAX_DIMS; i++) {
        if (dimensions[i] == EXTENT_UNLIMITED)
            end += sprintf(end, "%sunlimited", i ? " x " : "");
        else
            end += sprintf(end, "%s%" PRIu64, i ? " x " : "", dimensions[i]);
    }
    return words;
}

struct long_words words_point(unsigned ndims, const extent_t *coordinates)
{
    struct long_words words = {"0"};
    char *end = words.text;

    for (unsigned i = 0; i < ndims && i < MAX_DIMS; i++) {
        const char *before = i ? ", " : "(";
        end += sprintf(end, "%s%" PRIu64, ndims > 1 ? before : "", coordinates[i]);
    }
    if (ndims > 1)
        sprintf(end, ")");
    return words;
}

uint64_t saturating_product(uint64_t a, uint64_t b)
{
    uint64_t product;

    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

uint64_t saturating_sum(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

uint64_t shape_elements(unsigned ndims, const extent_t *dimensions)
{
    uint64_t elements = 1;

    for (unsigned i = 0; i < ndims; i++)
        elements = saturating_product(elements, dimensions[i]);
    return elements;
}
