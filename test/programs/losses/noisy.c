/* noisy [DATASET...]: in noisy.h5, clamps a value three times in each dataset, then writes past the
 * end of /short. Prints what that write returned and, if built with LISTEN, what h5san told it. */
#include "../scenario.h"

#ifdef LISTEN
#include <h5san.h>

static void on_finding(const h5san_finding_t *finding, void *context)
{
    (void)context;
    printf("heard %s\n", finding->check);
}
#endif

static void clamp_thrice(hid_t file, const char *name)
{
    hid_t dataset = create_dataset(file, name, H5T_NATIVE_SHORT, H5D_CONTIGUOUS, 1, SIZES(1));

    for (int i = 0; i < 3; i++)
        H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, (int[]){40000});
    CLOSE(dataset);
}

static void overrun(hid_t file)
{
    hid_t dataset = create_series(file, "short", H5D_CHUNKED, 2), space = select_range(4, 0, 4);

    printf("overrun %d\n",
           H5Dwrite(dataset, H5T_NATIVE_INT, space, space, H5P_DEFAULT, (int[]){1, 2, 3, 4}));
    CLOSE(space, dataset);
}

int main(int argc, char **argv)
{
    hid_t file = create_file("noisy.h5", H5P_DEFAULT);

    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
#ifdef LISTEN
    h5san_set_callback(on_finding, NULL);
#endif
    for (int i = 1; i < argc; i++)
        clamp_thrice(file, argv[i]);
    overrun(file);
#ifdef LISTEN
    printf("counted %d\n", (int)h5san_finding_count(NULL, H5SAN_WARNING));
#endif
    CLOSE(file);
    return 0;
}
