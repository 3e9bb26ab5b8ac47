/* Prints what a program could notice of interception, around calls that fail above the connector.
 * With -DLIBRARY it offers `fail`, with -DTOOL it is a preloaded wrapper, with -DOTHER_COPY a
 * second HDF5, and with -DLOCKED it denies h5san the right to write to slots. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <hdf5.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef REGISTER
#include <h5san.h>
#endif

#if defined TOOL
herr_t H5Pset_deflate(hid_t list, unsigned level)
{
    herr_t (*real)(hid_t, unsigned) = dlsym(RTLD_NEXT, "H5Pset_deflate");

    puts("tool");
    return real(list, level);
}
#elif defined LOCKED
int mprotect(void *address, size_t size, int protection)
{
    Dl_info caller;

    if (dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, "libh5san"))
        return errno = EACCES, -1;
    return (int)syscall(SYS_mprotect, address, size, protection);
}
#elif defined OTHER_COPY
herr_t H5Tset_size(hid_t type, size_t size)
{
    (void)type, (void)size;
    return puts("other copy");
}
#elif defined LIBRARY
void fail(size_t size)
{
    H5Fclose(H5Fcreate("library.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    H5Tset_size(H5T_C_S1, size);
}
#else
typedef herr_t closer(hid_t);
static closer *volatile fixed = H5Sclose;
static jmp_buf back;

static herr_t count(hid_t stack, void *calls)
{
    (void)stack;
    ++*(int *)calls;
    errno = EDOM;
    return 0;
}

static herr_t jump(void *element, hid_t type, unsigned ndims, const hsize_t *point, void *data)
{
    (void)element, (void)type, (void)ndims, (void)point, (void)data;
    longjmp(back, 1);
}

static void *work(void *unused)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    for (int i = 0; i < 50; i++)
        H5Tcreate(H5T_COMPOUND, 0);
    return unused;
}

int main(int argc, char **argv)
{
    closer *volatile early = H5Sclose;
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    hbool_t is_threadsafe;
    pthread_t threads[4];
    int calls = 0;

#ifdef REGISTER
    H5Pset_vol(access, h5san_register(), NULL);
#endif
    H5Fclose(H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access));
    H5Pclose(access);
    closer *volatile late = H5Sclose;
    printf("equal %d %d %d\n", early == late, fixed == late,
           (closer *)dlsym(RTLD_DEFAULT, "H5Sclose") == late);

    hid_t list = H5Pcreate(H5P_DATASET_CREATE), space = H5Screate(H5S_SCALAR);
    H5Pset_deflate(list, 1);
    H5Eset_auto2(H5E_DEFAULT, count, &calls);
    herr_t status = H5Pset_chunk(list, 1, (hsize_t[]){0});
    int error = errno;
    printf("status %d, errno %d, handled %d\n", status, error == EDOM, calls);
    H5Eprint2(H5E_DEFAULT, stdout);
    H5Pclose(list);

    for (size_t round = 0; argc > 1 && round < 3; round++) {
        void *library = dlopen(argv[1], RTLD_LAZY | (argc > 2 ? RTLD_DEEPBIND : 0));
        ((void (*)(size_t))dlsym(library, "fail"))(round + 2);
        dlclose(library);
    }
    H5is_library_threadsafe(&is_threadsafe);
    for (int i = 0; i < 4; i++) {
        pthread_create(&threads[i], NULL, work, NULL);
        if (!is_threadsafe)
            pthread_join(threads[i], NULL);
    }
    for (int i = 0; is_threadsafe && i < 4; i++)
        pthread_join(threads[i], NULL);
    if (!setjmp(back))
        H5Diterate(&calls, H5T_NATIVE_INT, space, jump, NULL);
    H5Sclose(space);
    puts("jumped");
    fflush(stdout);
    H5Screate_simple(-1, NULL, NULL);
    return 0;
}
#endif
