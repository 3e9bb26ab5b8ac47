/* Prints what a program can observe of a call. Under h5san it adds a field wherever the findings
 * are not the expected ones, so that a wrong verdict is a difference like any other. */
#include "sequence.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <h5san.h>
#include <stdarg.h>

enum {
    BLOCK_HEADER = 16,
    TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW
};

bool under_h5san, trapping;

static int64_t (*finding_count)(const char *check, h5san_severity_t at_least);
static int64_t overruns_before, losses_before;
static unsigned handler_calls, allocations, releases;
static bool failed;

static int64_t overruns(void)
{
    return under_h5san ? finding_count("selection-out-of-extent", H5SAN_NOTE) : 0;
}

static int64_t losses(void)
{
    return under_h5san ? finding_count("lossy-conversion", H5SAN_NOTE) : 0;
}

static herr_t count_handler_call(hid_t stack, void *context)
{
    (void)stack, (void)context;
    handler_calls++;
    return 0;
}

void trace_start(const char *library)
{
    REQUIRE(H5Eset_auto2(H5E_DEFAULT, count_handler_call, NULL) >= 0);
    under_h5san = library != NULL;
    if (!under_h5san)
        return;
    void *loaded = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
    REQUIRE(loaded != NULL);
    *(void **)&finding_count = dlsym(loaded, "h5san_finding_count");
    REQUIRE(finding_count != NULL);
}

void call_begin(const char *call, const char *format, ...)
{
    char description[300];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(description, sizeof description, format, arguments);
    va_end(arguments);
    printf("\n%.*s(%s)%s", (int)strcspn(call, "("), call, description, trapping ? " trapping" : "");
    /* The trace must name a call that crashes. */
    fflush(stdout);
    overruns_before = overruns();
    losses_before = losses();
    handler_calls = allocations = releases = 0;
    feclearexcept(FE_ALL_EXCEPT);
    if (trapping)
        feenableexcept(TRAPS);
    /* HDF5 never sets this one, so it shows whether a call left errno alone. */
    errno = EDOM;
}

static herr_t print_frame(unsigned depth, const H5E_error2_t *frame, void *context)
{
    char major[128] = "", minor[128] = "";

    (void)context;
    H5Eget_msg(frame->maj_num, NULL, major, sizeof major);
    H5Eget_msg(frame->min_num, NULL, minor, sizeof minor);
    printf("#%u %s [%s / %s] ", depth, frame->func_name, major, minor);
    for (const char *c = frame->desc; *c; c++)
        putchar(*c < ' ' ? ' ' : *c);
    printf("; ");
    return 0;
}

int64_t call_end(int64_t result)
{
    int error = errno, flags = fetestexcept(FE_ALL_EXCEPT), traps = fedisableexcept(TRAPS);
    hid_t stack = H5Eget_current_stack();

    failed = result < 0;
    /* A second connector shifts the values of ids. */
    if (result > INT32_MAX)
        printf("\tresult=id");
    else
        printf("\tresult=%d", (int)result);
    printf("\terrno=%d\tflags=%#x\ttraps=%#x\tallocator=%u,%u\thandler=%u\tstack=", error, flags,
           traps, allocations, releases, handler_calls);
    H5Ewalk2(stack, H5E_WALK_DOWNWARD, print_frame, NULL);
    H5Eclose_stack(stack);
    if (overruns() != overruns_before)
        printf("\tfalse-overrun=reported");
    return result;
}

void overrun_end(herr_t status)
{
    fedisableexcept(TRAPS);
    H5Eclear2(H5E_DEFAULT);
    printf("\toverrun=%s", status < 0 ? "stopped" : "forwarded");
    if (under_h5san && status < 0 && overruns() == overruns_before)
        printf(" without a finding");
}

void expect_loss(enum expectation loss)
{
    bool reported = losses() != losses_before;

    if (loss == NEVER)
        printf("\tfalse-loss=%s", reported ? "reported" : "none");
    if (loss == SURELY && !failed)
        printf("\tloss=%s", reported || !under_h5san ? "reported" : "missed");
}

void trace_bytes(const void *bytes, size_t size)
{
    printf("\tdata=");
    for (const unsigned char *byte = bytes; size--; byte++) {
        putchar("0123456789ABCDEF"[*byte >> 4]);
        putchar("0123456789ABCDEF"[*byte & 15]);
    }
}

static void *allocate(size_t size, void *context)
{
    char *block = calloc(1, BLOCK_HEADER + size);

    (void)context;
    REQUIRE(block != NULL);
    allocations++;
    return block + BLOCK_HEADER;
}

static void release(void *memory, void *context)
{
    (void)context;
    releases++;
    if (memory)
        free((char *)memory - BLOCK_HEADER);
}

hid_t own_allocator(void)
{
    static hid_t list;

    if (!list) {
        list = H5Pcreate(H5P_DATASET_XFER);
        REQUIRE(H5Pset_vlen_mem_manager(list, allocate, NULL, release, NULL) >= 0);
    }
    return list;
}
