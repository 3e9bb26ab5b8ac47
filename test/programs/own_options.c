/* Overruns a dataset in a file with enforce=0, then in one that the environment selects. */
#include "scenario.h"

#include <h5san.h>

static void overrun(const char *name, hid_t fapl)
{
    hid_t file = create_file(name, fapl);
    hid_t dataset = create_series(file, "x", H5D_CHUNKED, 2), space = select_range(4, 0, 4);
    herr_t status = H5Dwrite(dataset, H5T_NATIVE_INT, space, space, H5P_DEFAULT, (int[4]){0});

    printf("%s: %s\n", name, status < 0 ? "refused" : "done");
    CLOSE(space, dataset, file);
}

int main(void)
{
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);

    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    h5san_set_fapl(fapl, "enforce=0");
    overrun("own", fapl);
    overrun("other", H5P_DEFAULT);
    CLOSE(fapl);
    return 0;
}
