/* The library through which the user's code reached HDF5, and its names for things. */
#ifndef H5SAN_MODEL_LANGUAGE_H
#define H5SAN_MODEL_LANGUAGE_H

#include "base/words.h"
#include "model/location.h"

/* Libraries and families of them. Of those that a call went through, a later one is nearer to the
 * user, so its words come first. */
enum dialect {
    IN_C,
    IN_FORTRAN,
    IN_CXX, /* any C++ wrapper */
    IN_HDF5_CXX,
    IN_HIGHFIVE,
    IN_HIGH_LEVEL, /* netCDF and Python, whose users see none of HDF5's ids and functions */
    IN_NETCDF,
    IN_NETCDF_FORTRAN,
    IN_PYTHON,
    IN_H5PY,
    IN_NETCDF_PYTHON,
    IN_PYTABLES,
    IN_PANDAS,
    IN_XARRAY,
    DIALECT_COUNT
};

/* A set of dialects. C is in every one, so a zeroed struct is C. */
struct language {
    unsigned dialects;
};

static inline bool speaks(struct language language, enum dialect dialect)
{
    return dialect == IN_C || language.dialects >> dialect & 1;
}

/* Reads the frames beneath the user's own. Libraries that are only headers show once the frames are
 * resolved, and all others before. NULL is a place too. */
struct language language_of(const struct location *place);

/* Appends h5san's own `words`, with the names of C's functions and constants spelled as the
 * language has them: h5dget_space_f for H5Dget_space, nf90_close for nc_close. */
void language_spell(struct text *out, struct language language, const char *words, size_t length);

struct call_name {
    char text[64];
};

/* A call of HDF5's function `api` from there: "H5Dwrite", "h5dwrite_f" or "a write". */
struct call_name call_name_at(const struct location *place, const char *api);

#endif
