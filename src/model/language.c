#include "model/language.h"

#include <stdio.h>
#include <string.h>

#define ONLY(dialect) (1U << IN_##dialect)
#define NETCDF (ONLY(HIGH_LEVEL) | ONLY(NETCDF))
#define PYTHON (ONLY(HIGH_LEVEL) | ONLY(PYTHON))

struct sign {
    const char *text;
    unsigned dialects;
};

/* Parts of a shared library's name. Debian puts "_serial" or an MPI's name before "_fortran". */
static const struct sign shared_libraries[] = {
    {"libnetcdff", NETCDF | ONLY(NETCDF_FORTRAN)}, {"libnetcdf", NETCDF}, {0}};
static const struct sign hdf5_bindings[] = {
    {"_fortran", ONLY(FORTRAN)}, {"_cpp", ONLY(CXX) | ONLY(HDF5_CXX)}, {0}};

/* Folders, of sources and of extension modules. */
static const struct sign packages[] = {{"/h5py/", PYTHON | ONLY(H5PY)},
                                       {"/netCDF4/", PYTHON | ONLY(NETCDF) | ONLY(NETCDF_PYTHON)},
                                       {"/tables/", PYTHON | ONLY(PYTABLES)},
                                       {"/pandas/io/", PYTHON | ONLY(PANDAS)},
                                       {"/xarray/", PYTHON | ONLY(XARRAY)},
                                       {0}};
static const struct sign headers[] = {
    {"/highfive/", ONLY(CXX) | ONLY(HIGHFIVE)}, {"/h5cpp/", ONLY(CXX)}, {"/h5pp/", ONLY(CXX)}, {0}};

/* The last one in the path, since a package may be installed in a folder named after another. */
static unsigned signs_in(const char *path, const struct sign *sign)
{
    const char *last = NULL;
    unsigned dialects = 0;

    for (; sign->text; sign++) {
        for (const char *found = path; (found = strstr(found, sign->text)); found++) {
            if (!last || found > last) {
                last = found;
                dialects = sign->dialects;
            }
        }
    }
    return dialects;
}

static unsigned dialects_of(const struct location *frame)
{
    if (!frame->module)
        return frame->file && frame->is_library ? signs_in(frame->file, packages) : 0;
    const char *name = path_base(frame->module);
    if (strstr(name, ".cpython-") || strstr(name, ".abi3."))
        return signs_in(frame->module, packages);
    if (string_starts(name, "libhdf5"))
        return signs_in(name, hdf5_bindings);
    if (string_starts(name, "libnetcdf"))
        return signs_in(name, shared_libraries);
    return frame->file && frame->is_library ? signs_in(frame->file, headers) : 0;
}

static bool is_fortran_source(const char *file)
{
    static const char *const suffixes[] = {".f90", ".F90", ".f", ".F", ".f95", ".f03", ".f08"};

    for (size_t i = 0; file && i < LENGTH(suffixes); i++)
        if (string_ends(file, suffixes[i]))
            return true;
    return false;
}

struct language language_of(const struct location *place)
{
    unsigned found = 0;

    for (struct stack_walk walk = {place}; place && stack_next(&walk);) {
        const struct location *frame = walk.frame;
        unsigned dialects = dialects_of(frame);
        found |= dialects;
        /* Who calls through ctypes names C's functions. */
        if (!found && frame->module && string_starts(path_base(frame->module), "_ctypes."))
            break;
        /* After an extension module, compiled frames are the interpreter's, wherever it lives. */
        if (dialects || frame->is_library || (frame->module && found & ONLY(PYTHON)))
            continue;
        if (!frame->module && frame->file && !(found & ~NETCDF))
            found |= PYTHON;
        /* netCDF-Fortran passes some calls on with a jump, which leaves no frame. */
        if (found == NETCDF && is_fortran_source(frame->file))
            found |= ONLY(NETCDF_FORTRAN);
        break;
    }
    return (struct language){found};
}

/* These do not follow the host program's locale. */
static bool is_upper(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static bool is_in_name(char letter)
{
    return is_upper(letter) || is_digit(letter) || letter == '_' ||
           (letter >= 'a' && letter <= 'z');
}

/* H5F_ACC_RDWR becomes H5F_ACC_RDWR_F, and H5Dcreate2 becomes h5dcreate_f. */
static void spell_in_fortran(struct text *out, const char *name, size_t length)
{
    size_t prefix = strlen("H5");

    while (prefix < length && is_upper(name[prefix]))
        prefix++;
    if (prefix < length && name[prefix] == '_') {
        text_format(out, "%.*s_F", (int)length, name);
        return;
    }
    length -= is_digit(name[length - 1]);
    for (size_t i = 0; i < length; i++)
        text_format(out, "%c", is_upper(name[i]) ? name[i] - 'A' + 'a' : name[i]);
    text_add(out, "_f");
}

void language_spell(struct text *out, struct language language, const char *words, size_t length)
{
    for (const char *end = words + length; words < end;) {
        size_t size = 1;
        while (is_in_name(*words) && words + size < end && is_in_name(words[size]))
            size++;
        if (size > 3 && speaks(language, IN_FORTRAN) && string_starts(words, "H5"))
            spell_in_fortran(out, words, size);
        else if (size > 3 && speaks(language, IN_NETCDF_FORTRAN) &&
                 (string_starts(words, "nc_") || string_starts(words, "NC_")))
            text_format(out, "%s%.*s", *words == 'n' ? "nf90" : "NF90", (int)size - 2, words + 2);
        else
            text_append(out, words, size);
        words += size;
    }
}

/* What the function does, for those who never call it by name; NULL if there are no such words. */
static const char *in_plain_words(const char *api)
{
    static const struct {
        const char *start, *words;
    } calls[] = {{"H5Dwrite", "a write"},
                 {"H5Dread", "a read"},
                 {"H5Dcreate", "creating a dataset"},
                 {"H5Dopen", "opening a dataset"},
                 {"H5Dclose", "closing a dataset"},
                 {"H5Dset_extent", "resizing a dataset"},
                 {"H5Fcreate", "creating a file"},
                 {"H5Fopen", "opening a file"},
                 {"H5Fflush", "flushing a file"},
                 {"H5Fclose", "closing a file"},
                 {"H5Gcreate", "creating a group"},
                 {"H5Gopen", "opening a group"},
                 {"H5Gclose", "closing a group"},
                 {"H5Acreate", "creating an attribute"},
                 {"H5Aopen", "opening an attribute"},
                 {"H5Aread", "reading an attribute"},
                 {"H5Awrite", "writing an attribute"},
                 {"H5Adelete", "deleting an attribute"},
                 {"H5Arename", "renaming an attribute"},
                 {"H5Tcommit", "storing a type"},
                 {"H5Lcreate", "creating a link"},
                 {"H5Olink", "creating a link"},
                 {"H5Ldelete", "deleting"},
                 {"H5Gunlink", "deleting"},
                 {"H5Lmove", "moving"},
                 {"H5Gmove", "moving"},
                 {"H5Ocopy", "copying"},
                 {"H5Oopen", "opening an object"},
                 {"H5Lexists", "a look-up"},
                 {"H5Lget_", "a look-up"},
                 {"H5Oget_info", "a look-up"},
                 {"H5Gget_objinfo", "a look-up"},
                 {"H5Aexists", "a look-up"},
                 {"H5Fis_", "probing a file"},
                 {"H5Literate", "listing a group"},
                 {"H5Aiterate", "listing attributes"},
                 {"H5Aclose", "closing an attribute"},
                 {"H5Tclose", "closing a type"},
                 {"H5Oclose", "closing"},
                 {"H5Idec_ref", "closing"}};

    for (size_t i = 0; i < LENGTH(calls); i++)
        if (string_starts(api, calls[i].start))
            return calls[i].words;
    return NULL;
}

struct call_name call_name_at(const struct location *place, const char *api)
{
    struct language language = language_of(place);
    const char *plain = speaks(language, IN_HIGH_LEVEL) ? in_plain_words(api) : NULL;
    struct text spelled = {0};
    struct call_name name;

    language_spell(&spelled, language, api, strlen(api));
    snprintf(name.text, sizeof name.text, "%s", plain ? plain : text_string(&spelled));
    text_free(&spelled);
    return name;
}
