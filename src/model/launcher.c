#include "model/launcher.h"

#include "base/system.h"
#include "base/table.h"

#include <stdio.h>
#include <sys/socket.h>

static int first_number(const char *const names[], int otherwise)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        long number;
        if (value && rank_parse(&value, &number))
            return (int)number;
    }
    return otherwise;
}

int launcher_rank(void)
{
    /* Slurm sets its variable in batch scripts and shells too, which are no ranks. */
    int slurm = launcher_size() > 1
                    ? first_number((const char *const[]){"SLURM_PROCID", NULL}, NO_RANK)
                    : NO_RANK;

    return first_number(
        (const char *const[]){"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", NULL},
        slurm);
}

int launcher_local_rank(void)
{
    return first_number((const char *const[]){"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                              "PALS_LOCAL_RANKID", "SLURM_LOCALID", NULL},
                        NO_RANK);
}

int launcher_size(void)
{
    return first_number(
        (const char *const[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL}, 0);
}

/* MPICH's mpiexec names its job in no variable. But its proxy, at the other end of PMI_FD, has
 * mpiexec's address as its first option on every node. */
static uint64_t hydra_job(void)
{
    static const char option[] = "--control-port";
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    struct text words = {0};
    char path[32];
    int descriptor = first_number((const char *const[]){"PMI_FD", NULL}, -1);

    if (descriptor < 0 || getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
        return 0;
    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)proxy.pid);
    file_read(path, 1 << 16, &words);
    const char *at = memmem(text_string(&words), words.length, option, sizeof option);
    uint64_t job = at ? hash_string(0, at + sizeof option) : 0;
    text_free(&words);
    return job;
}

uint64_t launcher_job(void)
{
    /* Variables that are equal on every node of one launch. */
    static const char *const names[] = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
                                        "PMI_KVSNAME",    "PMI_JOBID",
                                        "PALS_APID",      "FLUX_JOB_ID",
                                        "SLURM_STEP_ID"};
    uint64_t job = 0;

    for (size_t i = 0; i < LENGTH(names) && !job; i++)
        if (getenv(names[i]))
            job = hash_string(i, getenv(names[i]));
    if (!(job = job ? job : hydra_job()) || launcher_rank() == NO_RANK)
        return 0;
    /* A requeued job keeps its id. */
    return hash_string(hash_string(job, getenv("SLURM_JOB_ID")), getenv("SLURM_RESTART_COUNT"));
}
