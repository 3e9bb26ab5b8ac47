/* Reaches H5Dwrite through frames of every shape. Each write prints the lines that led to it,
 * innermost first, which h5san's ledger must repeat. */
#define _GNU_SOURCE
#include <alloca.h>
#include <hdf5.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#define APART __attribute__((noinline))
/* The statement after the call keeps it from being a jump. */
#define CALL(call) (lines[depth++] = __LINE__, call, (void)depth--)

static hid_t dataset;
static int lines[1024];
static volatile int depth;

/* Keeps the compiler from dropping a variable. */
static void keep(void *address)
{
    __asm__ volatile("" : : "r"(address) : "memory");
}

static void print_lines(void)
{
    for (int i = depth - 1; i >= 0; i--)
        printf("%d%c", lines[i], i ? ' ' : '\n');
}

APART static void write_one(void)
{
    int value = 1;

    CALL((print_lines(), H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value)));
}

static inline __attribute__((always_inline)) void inlined(void)
{
    CALL(write_one());
}

APART static void varying(size_t size)
{
    keep(alloca(size));
    CALL(inlined());
}

APART static void realigned(size_t size)
{
    _Alignas(256) char aligned[256];

    keep(aligned);
    keep(alloca(size));
    CALL(varying(size));
}

APART static void huge(void)
{
    char block[300000];

    keep(block);
    CALL(write_one());
}

APART static void recurse(int levels)
{
    if (!levels)
        CALL(write_one());
    if (levels)
        CALL(recurse(levels - 1));
    if (levels)
        CALL(recurse(levels - 1));
}

static int compare(const void *a, const void *b)
{
    CALL(write_one());
    return a < b;
}

static void *thread_main(void *unused)
{
    CALL(realigned(64));
    return unused;
}

static void coroutine(void)
{
    CALL(varying(32));
}

int main(void)
{
    static char stack[1 << 18];
    hid_t file = H5Fcreate("shapes.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate(H5S_SCALAR);
    ucontext_t here, there;
    pthread_t thread;

    dataset = H5Dcreate2(file, "d", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    for (size_t size = 16; size < 100000; size *= 3) {
        CALL(varying(size));
        CALL(varying(2 * size));
        CALL(realigned(size));
        CALL(inlined());
        CALL(huge());
    }
    /* A stack that repeats is only compared, and these two differ in one word. */
    for (int i = 0; i < 100; i++) {
        if (i % 25 < 23)
            CALL(varying(16 << i / 50));
        if (i % 25 >= 23)
            CALL(varying(16 << i / 50));
    }
    CALL(recurse(8));
    CALL(qsort((int[]){2, 1}, 2, sizeof(int), compare));
    pthread_create(&thread, NULL, thread_main, NULL);
    pthread_join(thread, NULL);
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    there.uc_link = &here;
    makecontext(&there, coroutine, 0);
    swapcontext(&here, &there);
    H5Sclose(space);
    H5Dclose(dataset);
    return H5Fclose(file) < 0;
}
