#include "model/ranks.h"

#include "base/system.h"
#include "base/table.h"

#include <stdio.h>
#include <sys/socket.h>

enum {
    RUNS_SHOWN = 6
};

/* The first run that does not end before `rank`. */
static size_t run_reaching(const struct ranks *ranks, int rank)
{
    size_t low = 0, high = ranks->run_count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranks->runs[middle].last < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool ranks_add_run(struct ranks *ranks, struct rank_run run)
{
    size_t count = ranks->run_count, at = run_reaching(ranks, run.first - 1), after = at;

    for (; after < count && ranks->runs[after].first - 1 <= run.last; after++) {
        run.first = ranks->runs[after].first < run.first ? ranks->runs[after].first : run.first;
        run.last = ranks->runs[after].last > run.last ? ranks->runs[after].last : run.last;
    }
    if (after == at && !array_add(&ranks->runs, &ranks->run_count, sizeof run))
        return false;
    if (after != at + 1)
        memmove(&ranks->runs[at + 1], &ranks->runs[after], (count - after) * sizeof run);
    ranks->runs[at] = run;
    ranks->run_count = at + 1 + count - after;
    return true;
}

bool ranks_add(struct ranks *ranks, int rank)
{
    return rank < 0 || ranks_add_run(ranks, (struct rank_run){rank, rank});
}

bool ranks_contain(const struct ranks *ranks, int rank)
{
    size_t at = run_reaching(ranks, rank);

    return at < ranks->run_count && ranks->runs[at].first <= rank;
}

size_t ranks_count(const struct ranks *ranks)
{
    size_t count = 0;

    for (size_t i = 0; i < ranks->run_count; i++)
        count += (size_t)(ranks->runs[i].last - ranks->runs[i].first) + 1;
    return count;
}

void ranks_list(struct text *out, const struct ranks *ranks)
{
    for (size_t i = 0; i < ranks->run_count; i++) {
        text_format(out, "%s%d", i ? ", " : "", ranks->runs[i].first);
        if (ranks->runs[i].last > ranks->runs[i].first)
            text_format(out, "-%d", ranks->runs[i].last);
    }
}

static bool parse_rank(const char **at, long *rank)
{
    char *end;

    *at += strspn(*at, " ");
    *rank = strtol(*at, &end, 10);
    bool valid = **at >= '0' && **at <= '9' && *rank < MAX_RANKS;
    *at = end;
    return valid;
}

bool ranks_parse(struct ranks *ranks, const char *string)
{
    for (size_t added = 0;; string++) {
        long first, last;
        if (!parse_rank(&string, &first))
            return false;
        last = first;
        if (*string == '-' && (string++, !parse_rank(&string, &last) || last < first))
            return false;
        if ((added += (size_t)(last - first) + 1) > MAX_RANKS)
            return false;
        if (!ranks_add_run(ranks, (struct rank_run){(int)first, (int)last}))
            return false;
        if (*string != ',')
            return *string == '\0';
    }
}

void ranks_format(struct text *out, const struct ranks *ranks)
{
    struct ranks shown = {ranks->runs, smaller(ranks->run_count, RUNS_SHOWN)};

    text_format(out, "rank%s ", plural(ranks_count(ranks)));
    ranks_list(out, &shown);
    if (shown.run_count < ranks->run_count)
        text_format(out, " and %zu more", ranks_count(ranks) - ranks_count(&shown));
}

void ranks_free(struct ranks *ranks)
{
    free(ranks->runs);
    *ranks = (struct ranks){0};
}

static int first_number(const char *const names[], int otherwise)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        long number;
        if (value && parse_rank(&value, &number))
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
