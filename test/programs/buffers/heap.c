/* Right and wrong uses of heap blocks as buffers. The argument names the scenario. Each dataset is
 * named for what is tried on it. */
#define _GNU_SOURCE
#include <hdf5.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* The faults are on purpose. */
// NOLINTBEGIN(clang-analyzer-unix.Malloc,performance-no-int-to-ptr)
#define DOUBLE H5T_NATIVE_DOUBLE

static hid_t file;

static hid_t line(hsize_t count)
{
    return H5Screate_simple(1, &count, NULL);
}

/* It holds values already, and is closed with the file. */
static hid_t dataset(const char *name, hsize_t count)
{
    static double zeros[1 << 17];
    hid_t space = line(count);
    hid_t made = H5Dcreate2(file, name, DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);

    H5Dwrite(made, DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, zeros);
    H5Sclose(space);
    return made;
}

#define WRITE(id, buffer) H5Dwrite(id, DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer)
#define READ(id, buffer) H5Dread(id, DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer)

static void *pages(void *address, size_t size, int protection)
{
    return mmap(address, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void too_small(void)
{
    void *aligned;
    char *large = calloc(1, 100000);
    char *crowded = malloc(40);

    WRITE(dataset("malloc", 10), malloc(72)); /* malloc */
    WRITE(dataset("calloc", 10), calloc(10, sizeof(float)));
    WRITE(dataset("realloc", 10), realloc(malloc(800), 64));
    WRITE(dataset("reallocarray", 10), reallocarray(NULL, 7, 8));
    WRITE(dataset("aligned_alloc", 10), aligned_alloc(64, 64));
    if (posix_memalign(&aligned, 256, 48) == 0)
        WRITE(dataset("posix_memalign", 10), aligned);
    WRITE(dataset("inside", 10), large + 99960);
    WRITE(dataset("empty", 10), malloc(0)); // NOLINT(clang-analyzer-optin.portability.UnixAPI)
    for (int i = 0; i < 500000; i++)
        *(volatile char *)malloc(24) = 0;
    WRITE(dataset("crowded", 10), crowded);
}

static void reads(void)
{
    hid_t space = line(100), creation = H5Pcreate(H5P_DATASET_CREATE);
    hid_t attribute = H5Acreate2(file, "attribute", DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT);
    hid_t both[] = {dataset("fits", 10), dataset("multi", 100)}, all[] = {H5S_ALL, H5S_ALL};
    void *buffers[] = {malloc(80), malloc(80)};

    printf("%d", READ(dataset("far", 100), malloc(80)));
    printf(" %d", READ(dataset("slack", 3), malloc(20)));
    printf(" %d", H5Aread(attribute, DOUBLE, malloc(80)));
    printf(" %d",
           H5Dread_multi(2, both, (hid_t[]){DOUBLE, DOUBLE}, all, all, H5P_DEFAULT, buffers));
    H5Pset_chunk(creation, 1, (hsize_t[]){100});
    hid_t chunked = H5Dcreate2(file, "chunk", DOUBLE, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    printf(" %d\n", H5Dwrite_chunk(chunked, H5P_DEFAULT, 0, (hsize_t[]){0}, 800, malloc(80)));
}

static void *free_in_thread(void *id)
{
    WRITE(*(hid_t *)id, (double[4]){0}); /* HDF5 allocates in a thread's first call */
    void *volatile block = malloc(8000);

    free(block);
    WRITE(*(hid_t *)id, block);
    return NULL;
}

static void freed(void)
{
    hid_t small = dataset("small", 4), inside = dataset("inside", 4), moved = dataset("moved", 4);
    hid_t threaded = dataset("thread", 4);
    char *volatile block = malloc(32);
    pthread_t thread;

    free(block); /* free */
    WRITE(small, block);
    block = malloc(9000);
    free(block);
    WRITE(inside, block + 8000);
    block = malloc(32);
    if (realloc(block, 60000) != block) /* realloc */
        WRITE(moved, block);
    pthread_create(&thread, NULL, free_in_thread, &threaded);
    pthread_join(thread, NULL);
}

static void no_access(void)
{
    hid_t gone = dataset("unmapped", 1 << 17), fixed = dataset("read-only", 1 << 17);
    char *half = pages(NULL, 1 << 20, PROT_READ), *whole = pages(NULL, 1 << 20, PROT_READ);

    munmap(half + (1 << 20) - 4096, 4096);
    printf("%d", WRITE(gone, half));
    printf(" %d\n", READ(fixed, whole));
}

static void unset(void)
{
    double *values = malloc(80), *grown = realloc(calloc(4, 8), 80);
    hid_t space = line(10), head = dataset("head", 10);

    memset(values, 0, 56);
    WRITE(dataset("tail", 10), values);
    WRITE(dataset("grown", 10), grown);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){0}, NULL, (hsize_t[]){7}, NULL);
    H5Dwrite(head, DOUBLE, space, space, H5P_DEFAULT, values);
    READ(head, values);
    WRITE(head, values);
}

static void *churn(void *seed)
{
    for (size_t i = (size_t)seed; i < 20000; i++) {
        void *volatile block = malloc(i % 700 + 1);
        free(block);
    }
    return NULL;
}

/* HDF5 copies a member's name, of that many bytes, just after such a block was freed. */
static int read_into_name(hid_t id, size_t size)
{
    hid_t type = H5Tcreate(H5T_COMPOUND, 1);
    char *volatile name = memset(calloc(size, 1), 'x', size - 1);
    int status = H5Tinsert(type, name, 0, H5T_NATIVE_CHAR);

    free(name);
    name = H5Tget_member_name(type, 0);
    status |= strlen(name) != size - 1;
    status |= READ(id, name);
    return status | H5free_memory(name) | H5Tclose(type);
}

/* The address of a freed block comes back from malloc, from HDF5 and from mmap. */
static int reuse(hid_t id)
{
    int status = 0;

    for (size_t size = 80; size < 1 << 23; size *= 3) {
        void *volatile block = malloc(size);
        free(block);
        status |= READ(id, block = malloc(size));
        free(block);
        status |= READ(id, block = H5allocate_memory(size, 0));
        H5free_memory(block);
        free(block = memset(malloc(size), 1, size));
        block = H5allocate_memory(size, 1);
        status |= *(char *)block | ((char *)block)[size - 1] | READ(id, block);
        H5free_memory(block);
        status |= read_into_name(id, size);
        free(block = malloc(8 * size));
        status |= READ(id, block = H5allocate_memory(size, 0));
        H5free_memory(block);
    }
    char *volatile large = malloc(40 << 20);
    size_t offset = (size_t)large % 4096;
    free(large);
    return status | READ(id, (char *)pages(large - offset, 8192, PROT_READ | PROT_WRITE) + offset);
}

static int selections(hid_t id)
{
    double *a = calloc(10, 8), *b = calloc(10, 8), *low = a < b ? a : b;
    hid_t far = line((hsize_t)1 << 40), grid = H5Screate_simple(2, (hsize_t[]){2, 9}, NULL);
    hid_t two = line(10);
    int status = 0;

    for (hsize_t before = 1; before < 40; before++) {
        H5Sselect_hyperslab(far, H5S_SELECT_SET, &before, NULL, (hsize_t[]){10}, NULL);
        status |= H5Dread(id, DOUBLE, far, H5S_ALL, H5P_DEFAULT, b - before);
    }
    H5Sselect_hyperslab(two, H5S_SELECT_SET, (hsize_t[]){0}, NULL, (hsize_t[]){2}, NULL);
    H5Sselect_elements(far, H5S_SELECT_SET, 2, (hsize_t[]){0, (hsize_t)labs(b - a)});
    status |= H5Dread(id, DOUBLE, far, two, H5P_DEFAULT, low);
    H5Sselect_elements(grid, H5S_SELECT_SET, 2, (hsize_t[]){0, 8, 1, 0});
    status |= H5Dread(id, DOUBLE, grid, two, H5P_DEFAULT, a);
    free(a);
    free(b);
    return status;
}

static void correct(void)
{
    hid_t id = dataset("x", 10);
    pthread_t threads[3];
    char *asked = malloc(73);
    int status = 0, child = 0;

    for (size_t i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, churn, (void *)i);
    if (malloc_usable_size(asked) >= 80)
        status |= READ(id, asked);
    status |= reuse(id) | selections(id);
    for (size_t i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    if (fork() == 0)
        _exit(churn(NULL) != NULL);
    wait(&child);
    free(asked);
    printf("%d %d\n", status, child);
}

static void one_too_small(void)
{
    WRITE(dataset("x", 10), calloc(1, 64)); /* only */
}

// NOLINTEND(clang-analyzer-unix.Malloc,performance-no-int-to-ptr)

int main(int argc, char **argv)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);

    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
    file = H5Fcreate("heap.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
#define SCENARIO(name) (argc > 1 && strcmp(argv[1], #name) == 0 ? name() : (void)0)
    SCENARIO(too_small), SCENARIO(reads), SCENARIO(freed), SCENARIO(no_access);
    SCENARIO(unset), SCENARIO(correct), SCENARIO(one_too_small);
    return H5Fclose(file) < 0;
}
