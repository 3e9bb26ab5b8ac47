#include "checks/failures/file_formats.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
#define LFS_MAGIC "version https://git-lfs"

static const struct format {
    const char *magic;
    size_t length;
    const char *name;
    enum fix fix;
} formats[] = {
    {MAGIC(LFS_MAGIC), "a Git LFS pointer", FIX_GIT_LFS_PULL},
    {MAGIC("/annex/objects"), "a git-annex pointer", FIX_GIT_ANNEX_GET},
    {MAGIC("<!doctype html"), "an HTML page", FIX_CHECK_DOWNLOAD_ADDRESS},
    {MAGIC("<html"), "an HTML page", FIX_CHECK_DOWNLOAD_ADDRESS},
    {MAGIC("<?xml"), "an XML document", FIX_LOOK_AT_DOWNLOAD},
    {MAGIC("CDF\1"), "a netCDF-3 (classic) file", FIX_CONVERT_NETCDF3},
    {MAGIC("CDF\2"), "a netCDF-3 (64-bit offset) file", FIX_CONVERT_NETCDF3},
    {MAGIC("CDF\5"), "a netCDF-3 (CDF-5) file", FIX_CONVERT_NETCDF3},
    {MAGIC("\x0e\x03\x13\x01"), "an HDF4 file", FIX_CONVERT_HDF4},
    {MAGIC("\x1f\x8b"), "a gzip archive", FIX_GUNZIP},
    {MAGIC("BZh"), "a bzip2 archive", FIX_BUNZIP2},
    {MAGIC("\xfd"
           "7zXZ"),
     "an xz archive", FIX_UNXZ},
    {MAGIC("\x28\xb5\x2f\xfd"), "a zstd archive", FIX_UNZSTD},
    {MAGIC("PK\3\4"), "a zip archive (as .npz and .keras files are)", FIX_UNZIP},
    {MAGIC("MATLAB 5.0"), "a MATLAB file older than version 7.3", FIX_LOAD_MATLAB},
    {MAGIC("\x93NUMPY"), "a NumPy array file", FIX_LOAD_NUMPY},
    {MAGIC("GRIB"), "a GRIB file", FIX_NONE},
    {MAGIC("\x89HDF"), "an HDF5 file with changed line endings", FIX_COPY_AS_BINARY},
    {MAGIC("\0\0\0\0\0\0\0\0"), "a file that starts with zeros", FIX_REPLACE_ZEROED_FILE},
};

static bool is_text(const char *head, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)head[i] < ' ' && !isspace((unsigned char)head[i]))
            return false;
    return true;
}

static const struct format *recognise(const char *head, size_t length)
{
    const char *markup = head + (string_starts(head, "\xef\xbb\xbf") ? 3 : 0);

    markup += strspn(markup, " \t\r\n");
    for (const struct format *format = formats; format < formats + LENGTH(formats); format++)
        if (format->magic[0] == '<'
                ? strncasecmp(markup, format->magic, format->length) == 0
                : length >= format->length && memcmp(head, format->magic, format->length) == 0)
            return format;
    return NULL;
}

/* A user block moves the signature to 512 bytes, or to a power of two beyond. */
static bool has_signature(int descriptor)
{
    static const char signature[] = "\x89HDF\r\n\x1a\n";
    char found[sizeof signature - 1];

    for (off_t at = 0; pread(descriptor, found, sizeof found, at) == sizeof found;
         at = at ? 2 * at : 512)
        if (memcmp(found, signature, sizeof found) == 0)
            return true;
    return false;
}

bool sniff_file(const char *path, struct text *what, enum fix *fix)
{
    char head[512] = "";
    struct stat status;
    int descriptor =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

    if (descriptor < 0)
        return false;
    ssize_t length = read(descriptor, head, sizeof head - 1);
    bool is_hdf5 = has_signature(descriptor);
    close(descriptor);
    if (is_hdf5 || length < 0)
        return false;
    if (!length) {
        text_add(what, "empty (0 bytes)");
        *fix = FIX_REPLACE_EMPTY_FILE;
        return true;
    }
    const struct format *format = recognise(head, (size_t)length);
    const char *size = string_starts(head, LFS_MAGIC) ? strstr(head, "\nsize ") : NULL;
    text_format(what, "%s of %jd bytes",
                format                          ? format->name
                : is_text(head, (size_t)length) ? "a text file"
                                                : "an unknown kind of file",
                (intmax_t)status.st_size);
    if (size)
        text_format(what, ", which stands for an object of %llu bytes",
                    strtoull(size + strlen("\nsize "), NULL, 10));
    *fix = format ? format->fix : FIX_NONE;
    return true;
}
