/* 1 rank. Each pass closes its file but leaks one group, under a limit of 64 descriptors.
 * Diagnosis: about 60 files that were passed to H5Fclose are each held open by 1 group id (/step),
 * all from the same call site. */
#define _XOPEN_SOURCE 700
#include <hdf5.h>
#include <stdio.h>
#include <sys/resource.h>

int main(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 64;
    setrlimit(RLIMIT_NOFILE, &limit);

    herr_t status = 0;
    for (int i = 0; i < 100; i++) {
        char name[64];
        snprintf(name, sizeof name, "leaked-groups-%03d.h5", i);
        hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
        if (file < 0) {
            printf("failed after %d files\n", i);
            status = -1;
            break;
        }
        H5Gcreate2(file, "step", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        H5Fclose(file);
    }
    return status < 0;
}
