#include "model/launcher.h"

#include "base/system.h"
#include "base/table.h"

#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

/* The names of a launcher's variables. Those of `job` are equal on every node of one launch. */
struct launcher {
    const char *rank, *size, *local_rank, *job[2];
};

static const struct launcher none,
    open_mpi = {"OMPI_COMM_WORLD_RANK",
                "OMPI_COMM_WORLD_SIZE",
                "OMPI_COMM_WORLD_LOCAL_RANK",
                {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"}},
    hydra = {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", {"I_MPI_HYDRA_UUID", "PMI_KVSNAME"}},
    flux = {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID", {"FLUX_JOB_ID"}},
    slurm = {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", {"SLURM_STEP_ID"}},
    pals = {"PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", {"PALS_APID", "PMI_JOBID"}},
    pmix = {"PMIX_RANK", "PMI_SIZE", "PALS_LOCAL_RANKID", {"PMIX_NAMESPACE"}},
    pmi = {"PMI_RANK", "PMI_SIZE", "PMI_LOCAL_RANK", {"PMI_KVSNAME", "PMI_JOBID"}};

static const char *value_of(const char *name)
{
    return name ? getenv(name) : NULL;
}

static int number_of(const char *name, int otherwise)
{
    const char *value = value_of(name);
    long number;

    return value && rank_parse(&value, &number) ? (int)number : otherwise;
}

static bool gives_rank(const struct launcher *launcher)
{
    return number_of(launcher->rank, NO_RANK) != NO_RANK;
}

/* `srun --pty` makes task 0 the leader of a session, and a shell gives each command a process group
 * of its own. The variable alone says nothing, since a further srun passes it on. */
static bool is_typed_in_slurms_shell(void)
{
    const char *value = getenv("SLURM_PTY_PORT") ? getenv("SLURM_TASK_PID") : NULL;
    pid_t task = value ? (pid_t)strtol(value, NULL, 10) : 0;

    return task > 0 && getsid(task) == task && getpgrp() != task;
}

/* A process also inherits the variables of whatever started its launcher, so the innermost must
 * come first: mpiexec starts its daemons with srun, and Flux runs inside Slurm's jobs. */
static const struct launcher *find_launcher(void)
{
    const char *space = getenv("PMIX_NAMESPACE");

    if (gives_rank(&open_mpi))
        return &open_mpi;
    if (gives_rank(&hydra) && getenv(hydra.local_rank))
        return &hydra;
    if (gives_rank(&flux))
        return &flux;
    if (gives_rank(&pmix) && !(space && string_starts(space, "slurm.")))
        return &pmix;
    if (is_typed_in_slurms_shell())
        return &none;
    /* Slurm sets its rank in batch scripts too. */
    if (gives_rank(&slurm) && number_of(slurm.size, 0) > 1)
        return &slurm;
    return gives_rank(&pals) ? &pals : gives_rank(&pmi) ? &pmi : &none;
}

int launcher_rank(void)
{
    return number_of(find_launcher()->rank, NO_RANK);
}

int launcher_local_rank(void)
{
    return number_of(find_launcher()->local_rank, NO_RANK);
}

int launcher_size(void)
{
    return number_of(find_launcher()->size, 0);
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
    int descriptor = number_of("PMI_FD", -1);

    if (descriptor < 0 || getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
        return 0;
    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)proxy.pid);
    file_read(path, 1 << 16, &words);
    const char *at = memmem(text_string(&words), words.length, option, sizeof option);
    uint64_t job = at ? hash_string(0, at + sizeof option) : 0;
    text_free(&words);
    return job;
}

/* A requeued job keeps its id. */
static uint64_t slurm_step(void)
{
    uint64_t job =
        hash_string(hash_string(0, getenv("SLURM_JOB_ID")), getenv("SLURM_RESTART_COUNT"));

    return getenv(slurm.job[0]) ? hash_string(job, getenv(slurm.job[0])) : 0;
}

uint64_t launcher_job(void)
{
    const struct launcher *launcher = find_launcher();

    if (launcher == &none)
        return 0;
    for (size_t i = 0; launcher != &slurm && i < LENGTH(launcher->job); i++)
        if (value_of(launcher->job[i]))
            return hash_string(i, value_of(launcher->job[i]));
    uint64_t job = hydra_job();
    return job ? job : slurm_step();
}
