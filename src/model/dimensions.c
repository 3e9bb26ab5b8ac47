#include "model/dimensions.h"

#include <stdlib.h>
#include <string.h>

bool has_fortran_order(const struct location *place)
{
    struct language language = language_of(place);

    return speaks(language, IN_FORTRAN) || speaks(language, IN_NETCDF_FORTRAN);
}

unsigned dimension_at(const struct location *place, unsigned ndims, unsigned i)
{
    return has_fortran_order(place) ? ndims - i : i;
}

int64_t index_at(const struct location *place, extent_t index)
{
    return (int64_t)(index + has_fortran_order(place));
}

struct long_words shape_at(const struct location *place, unsigned ndims, const extent_t *dimensions)
{
    extent_t reversed[MAX_DIMS];

    if (!has_fortran_order(place))
        return words_shape(ndims, dimensions);
    for (unsigned i = 0; i < ndims && i < MAX_DIMS; i++)
        reversed[i] = dimensions[ndims - 1 - i];
    return words_shape(ndims, reversed);
}

struct long_words point_at(const struct location *place, unsigned ndims,
                           const extent_t *coordinates)
{
    extent_t reversed[MAX_DIMS];

    if (!has_fortran_order(place))
        return words_point(ndims, coordinates);
    for (unsigned i = 0; i < ndims && i < MAX_DIMS; i++)
        reversed[i] = coordinates[ndims - 1 - i] + 1;
    return words_point(ndims, reversed);
}

/* Reads "4 x unlimited", and moves `text` past it. */
static unsigned read_shape(const char **text, extent_t *sides)
{
    unsigned ndims = 0;

    for (const char *side = *text; ndims < MAX_DIMS; side = *text + strlen(" x ")) {
        size_t digits = strspn(side, "0123456789");
        if (!digits && !string_starts(side, "unlimited"))
            break;
        sides[ndims++] = digits ? strtoull(side, NULL, 10) : EXTENT_UNLIMITED;
        *text = side + (digits ? digits : strlen("unlimited"));
        if (!string_starts(*text, " x "))
            break;
    }
    return ndims;
}

void add_with_shapes_at(struct text *out, const struct location *place, const char *text)
{
    static const char *const labels[] = {"(shape ", ", shape ", ", at most ", ", chunks "};
    extent_t sides[MAX_DIMS];

    for (size_t i = 0; i < LENGTH(labels) && has_fortran_order(place); i++) {
        const char *shape = strstr(text, labels[i]);
        if (!shape)
            continue;
        shape += strlen(labels[i]);
        text_append(out, text, (size_t)(shape - text));
        text = shape;
        unsigned ndims = read_shape(&text, sides);
        if (ndims)
            text_add(out, shape_at(place, ndims, sides).text);
    }
    text_add(out, text);
}

void note_dimension_order(struct finding *finding, const struct location *place)
{
    static const char order[] = "shapes are in Fortran's order, and dimensions and indices count "
                                "from 1";

    if (!finding || !has_fortran_order(place))
        return;
    for (size_t i = 0; i < finding->note_count; i++)
        if (string_starts(finding->notes[i], order))
            return;
    finding_note(finding, "%s%s", order,
                 speaks(language_of(place), IN_FORTRAN)
                     ? "; a start or offset passed to HDF5 counts from 0"
                     : "");
}
