/* usage: main FIRST_SEED COUNT [LIBH5SAN]
 *
 * Runs each sequence in a process of its own, in a new folder that is named after its seed and gets
 * its trace.txt. LIBH5SAN says that h5san is selected, and where its findings can be counted. */
#include "sequence.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STEPS = 120,
    SECONDS_UNTIL_HUNG = 60
};

static const struct {
    void (*run)(void);
    unsigned weight;
} steps[] = {
    {step_create_file, 3},
    {step_open_file, 3},
    {step_reopen_file, 1},
    {step_rename_file, 1},
    {step_change_folder, 2},
    {step_flush, 1},
    {step_mount, 4},
    {step_group, 4},
    {step_link, 3},
    {step_move, 3},
    {step_delete, 4},
    {step_copy, 1},
    {step_close, 5},
    {step_ask, 2},
    {step_create_dataset, 10},
    {step_replace_dataset, 4},
    {step_create_source, 2},
    {step_create_virtual, 3},
    {step_open_dataset, 6},
    {step_set_extent, 4},
    {step_attribute, 6},
    {step_transfer, 32},
    {step_transfer_multi, 6},
    {step_direct_chunk, 4},
};

static uint64_t state;

/* The same numbers with every C library, so that a seed means one sequence everywhere. */
unsigned below(unsigned limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(((state ^ state >> 29) * 0xbf58476d1ce4e5b9U >> 32) % limit);
}

static void take_step(void)
{
    for (;;) {
        unsigned i = below(LENGTH(steps));
        if (below(32) < steps[i].weight) {
            steps[i].run();
            return;
        }
    }
}

static _Noreturn void run_sequence(unsigned long seed, const char *library)
{
    alarm(SECONDS_UNTIL_HUNG);
    REQUIRE(mkdir("a", 0777) == 0 && mkdir("b", 0777) == 0 && chdir("a") == 0);
    state = seed;
    trace_start(library);
    types_start();
    trapping = ONE_IN(3);
    step_create_file();
    for (int i = 0; i < STEPS; i++)
        take_step();
    /* HDF5 closes leaked objects as it shuts down, but can crash on leaked files. */
    if (ONE_IN(8))
        close_files();
    else
        close_all();
    exit(0);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3 || argc == 4);
    unsigned long first = strtoul(argv[1], NULL, 10), count = strtoul(argv[2], NULL, 10);

    for (unsigned long seed = first; seed < first + count; seed++) {
        char folder[32];
        int status;

        snprintf(folder, sizeof folder, "%lu", seed);
        REQUIRE(mkdir(folder, 0777) == 0 && chdir(folder) == 0);
        REQUIRE(freopen("trace.txt", "a", stdout) != NULL);
        pid_t child = fork();
        if (child == 0)
            run_sequence(seed, argv[3]);
        REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
        printf("\nexit\tstatus=%d\tsignal=%d\n", WIFEXITED(status) ? WEXITSTATUS(status) : 0,
               WIFSIGNALED(status) ? WTERMSIG(status) : 0);
        REQUIRE(fflush(stdout) == 0 && chdir("..") == 0);
    }
    return 0;
}
