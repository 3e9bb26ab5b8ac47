#include "model/launcher.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* What task N of `srun -n 2 --mpi=pmix` has, and passes on to a launcher that it starts. */
#define SLURM_TASK(step, n)                                                                        \
    "SLURM_JOB_ID=7 SLURM_STEP_ID=" #step " SLURM_STEP_NUM_TASKS=2 SLURM_LOCALID=0 "               \
    "SLURM_PROCID=" #n " PMIX_RANK=" #n " PMIX_NAMESPACE=slurm.pmix.7." #step " "
#define HYDRA "PMI_RANK=5 PMI_SIZE=8 MPI_LOCALRANKID=1 "
#define FLUX "FLUX_TASK_RANK=5 FLUX_JOB_SIZE=8 FLUX_TASK_LOCAL_ID=1 "
#define OPEN_MPI "OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_LOCAL_RANK=1 "

/* A later setting replaces an earlier one. */
static void set_environment(const char *settings)
{
    char *copy = strdup(settings), *rest = copy;

    clearenv();
    for (char *value; (value = strsep(&rest, " ")) && *value;) {
        const char *name = strsep(&value, "=");
        setenv(name, value, 1);
    }
    free(copy);
}

static void assert_rank_5_of_8(const char *settings)
{
    set_environment(settings);
    assert_int_equal(launcher_rank(), 5);
    assert_int_equal(launcher_size(), 8);
    assert_int_equal(launcher_local_rank(), 1);
}

static uint64_t job_of(const char *settings)
{
    set_environment(settings);
    assert_int_not_equal(launcher_job(), 0);
    return launcher_job();
}

static void knows_each_launcher(void **state)
{
    (void)state;
    assert_rank_5_of_8(OPEN_MPI);
    assert_rank_5_of_8(HYDRA);
    assert_rank_5_of_8(FLUX);
    assert_rank_5_of_8("SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=8 SLURM_LOCALID=1");
    assert_rank_5_of_8("PALS_RANKID=5 PMI_SIZE=8 PALS_LOCAL_RANKID=1");
    assert_rank_5_of_8("PMIX_RANK=5 PALS_RANKID=5 PMI_SIZE=8 PALS_LOCAL_RANKID=1");
    assert_rank_5_of_8("PMI_RANK=5 PMI_SIZE=8 PMI_LOCAL_RANK=1");
}

static void believes_the_innermost_launcher(void **state)
{
    (void)state;
    assert_rank_5_of_8(SLURM_TASK(0, 1) HYDRA);
    assert_rank_5_of_8("PMIX_RANK=1 PMIX_NAMESPACE=other " HYDRA);
    assert_rank_5_of_8(SLURM_TASK(0, 1) FLUX);
    assert_rank_5_of_8(SLURM_TASK(0, 1) "PMI_RANK=1 PMI_SIZE=2 " OPEN_MPI);
    assert_rank_5_of_8(SLURM_TASK(0, 0) "PMI_RANK=0 PMI_SIZE=2 "
                                        "SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=8 SLURM_LOCALID=1");
}

static void batch_script_is_no_rank(void **state)
{
    (void)state;
    set_environment("SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_NTASKS=4");
    assert_int_equal(launcher_rank(), NO_RANK);
    assert_int_equal(launcher_size(), 0);
    assert_int_equal(launcher_job(), 0);
}

/* Only the daemons on other nodes are started by srun, or by ssh without Slurm's variables. */
static void job_is_the_same_on_every_node(void **state)
{
    (void)state;
    assert_int_equal(job_of(HYDRA "SLURM_JOB_ID=7 I_MPI_HYDRA_UUID=a"),
                     job_of(SLURM_TASK(3, 1) HYDRA "I_MPI_HYDRA_UUID=a"));
    assert_int_equal(job_of(OPEN_MPI "SLURM_JOB_ID=7 PMIX_NAMESPACE=a"),
                     job_of(OPEN_MPI "PMIX_NAMESPACE=a"));
    assert_int_equal(job_of(SLURM_TASK(3, 0)), job_of(SLURM_TASK(3, 1)));
}

static void job_differs_between_launches(void **state)
{
    (void)state;
    assert_int_not_equal(job_of(SLURM_TASK(0, 0) HYDRA "I_MPI_HYDRA_UUID=a"),
                         job_of(SLURM_TASK(0, 0) HYDRA "I_MPI_HYDRA_UUID=b"));
    assert_int_not_equal(job_of(SLURM_TASK(0, 0) FLUX "FLUX_JOB_ID=a"),
                         job_of(SLURM_TASK(0, 0) FLUX "FLUX_JOB_ID=b"));
    assert_int_not_equal(job_of(SLURM_TASK(0, 0)), job_of(SLURM_TASK(1, 0)));
    assert_int_not_equal(job_of(SLURM_TASK(0, 0)), job_of(SLURM_TASK(0, 0) "SLURM_JOB_ID=8"));
    assert_int_not_equal(job_of(SLURM_TASK(0, 0)),
                         job_of(SLURM_TASK(0, 0) "SLURM_RESTART_COUNT=1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knows_each_launcher),
        cmocka_unit_test(believes_the_innermost_launcher),
        cmocka_unit_test(batch_script_is_no_rank),
        cmocka_unit_test(job_is_the_same_on_every_node),
        cmocka_unit_test(job_differs_between_launches),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
