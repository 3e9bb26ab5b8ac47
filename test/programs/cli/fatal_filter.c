/* A filter plugin that crashes on a chunk that begins with 'c', and stands still on one with 's'.
 */
#include <H5PLextern.h>
#include <signal.h>
#include <unistd.h>

static size_t filter(unsigned flags, size_t count, const unsigned values[], size_t bytes,
                     size_t *room, void **buffer)
{
    (void)flags, (void)count, (void)values, (void)room;
    if (*(char *)*buffer == 'c')
        raise(SIGSEGV);
    while (*(char *)*buffer == 's')
        pause();
    return bytes;
}

H5PL_type_t H5PLget_plugin_type(void)
{
    return H5PL_TYPE_FILTER;
}

const void *H5PLget_plugin_info(void)
{
    static const H5Z_class2_t class = {H5Z_CLASS_T_VERS, 300, 1, 1, "fatal", NULL, NULL, filter};

    return &class;
}
