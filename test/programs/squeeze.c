/* A filter plugin, number 401, that leaves its data as they are. */
#include <H5PLextern.h>

// NOLINTNEXTLINE(readability-non-const-parameter)
static size_t pass(unsigned flags, size_t count, const unsigned values[], size_t size, size_t *room,
                   void **buffer)
{
    (void)flags, (void)count, (void)values, (void)room, (void)buffer;
    return size;
}

H5PL_type_t H5PLget_plugin_type(void)
{
    return H5PL_TYPE_FILTER;
}

const void *H5PLget_plugin_info(void)
{
    static const H5Z_class2_t filter = {H5Z_CLASS_T_VERS, 401, 1, 1, "squeeze", NULL, NULL, pass};

    return &filter;
}
