#include "runtime/identity.h"

#include "base/proc.h"
#include "core/clock.h"
#include "core/map.h"
#include "core/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { HASH_BITS = 40 };

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static uint64_t hash_string(uint64_t hash, const char *text)
{
    return rs_hash_text(hash, text, strlen(text));
}

static unsigned long long shortened(uint64_t hash)
{
    return hash >> (64 - HASH_BITS);
}

/* The process at the other end of PMI's socket: one for each node and launch. */
static pid_t launcher_on_node(void)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    const char *socket = getenv("PMI_FD");
    if (socket &&
        getsockopt((int)strtol(socket, NULL, 10), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0)
        return peer.pid;
    return 0;
}

/* Hydra's proxies, on every node, are told the address of mpiexec and the number of the world. */
static bool hash_hydra_launch(uint64_t *hash)
{
    char path[32];
    char words[2048];
    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)launcher_on_node());
    size_t length = rs_proc_read(path, words, sizeof words);
    bool found = false;
    const char *option = "";
    for (const char *word = words; word < words + length; option = word, word += strlen(word) + 1) {
        bool is_address = strcmp(option, "--control-port") == 0;
        if (is_address || strcmp(option, "--pgid") == 0)
            *hash = hash_string(*hash, word);
        found |= is_address;
    }
    return found;
}

static bool hash_variables(uint64_t *hash, const char *required, const char *optional)
{
    if (!getenv(required))
        return false;
    *hash = hash_string(hash_string(*hash, variable(required)), variable(optional));
    return true;
}

/* What the launcher tells all ranks of one launch. Under mpirun, Slurm's step is that of the
 * launcher's daemon, or absent. */
static bool hash_launch(uint64_t *hash)
{
    /* LSF's jsrun numbers the launches of each job from 1. */
    if (getenv("JSM_NAMESPACE_RANK"))
        *hash = hash_string(*hash, variable("LSB_JOBID"));
    /* Open MPI 4 reuses its namespaces, but draws a new key for each launch. */
    if (strncmp(variable("PMIX_NAMESPACE"), "slurm.", strlen("slurm.")) != 0 &&
        hash_variables(hash, "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"))
        return true;
    if (hash_hydra_launch(hash) || hash_variables(hash, "I_MPI_HYDRA_UUID", ""))
        return true;
    /* Cray's srun sets PALS_APID to JOB.STEP, which makes the better name. */
    char step[RS_RUN_LENGTH];
    snprintf(step, sizeof step, "%s.%s", variable("SLURM_JOB_ID"), variable("SLURM_STEP_ID"));
    return (strcmp(variable("PALS_APID"), step) != 0 && hash_variables(hash, "PALS_APID", "")) ||
           hash_variables(hash, "FLUX_JOB_ID", "FLUX_KVS_NAMESPACE");
}

static void name_run(char *run, size_t size)
{
    const char *job = variable("SLURM_JOB_ID");
    const char *dash = *job ? "-" : "";
    uint64_t hash = hash_string(hash_string(0, job), variable("SLURM_RESTART_COUNT"));
    if (hash_launch(&hash)) {
        snprintf(run, size, "%.20s%s%010llx", job, dash, shortened(hash));
    } else if (*job && getenv("SLURM_STEP_ID")) {
        const char *restarts = variable("SLURM_RESTART_COUNT");
        snprintf(run, size, "%.20s.%.20s%s%.8s", job, variable("SLURM_STEP_ID"),
                 *restarts ? "-r" : "", restarts);
    } else {
        /* Only as a last resort: a launcher that uses ssh may not pass these to other nodes. */
        hash_variables(&hash, "PBS_JOBID", "");
        hash_variables(&hash, "LSB_JOBID", "LSB_JOBINDEX");
        pid_t launcher = launcher_on_node();
        uint64_t node = hash_string(0, rs_record->host);
        if (!hash_variables(&node, "PMI_PORT", ""))
            node = rs_hash(node, (uint64_t)(launcher ? launcher : getppid()));
        snprintf(run, size, "%.20s%s%010llx@%010llx", job, dash, shortened(hash), shortened(node));
    }
}

void rs_identify_run(void)
{
    char *run = rs_record->run;
    name_run(run, sizeof rs_record->run);
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-@";
    for (run += strspn(run, allowed); *run; run += strspn(run, allowed))
        *run = '_';
}

bool rs_presume_rank(void)
{
    static const char *const launchers[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    for (size_t index = 0; index < RS_COUNT_OF(launchers); index++) {
        long rank = strtol(variable(launchers[index][0]), NULL, 10);
        long size = strtol(variable(launchers[index][1]), NULL, 10);
        if (rank >= 0 && rank < size && size <= INT32_MAX) {
            rs_record->world_size = (int32_t)size;
            rs_record->rank = (int32_t)rank;
            return true;
        }
    }
    return false;
}

void rs_identify_lone_process(void)
{
    rs_record->rank = 0;
    rs_record->world_size = 1;
    uint64_t hash = rs_hash(hash_string(rs_nanoseconds(), rs_record->host), (uint64_t)getpid());
    char *run = rs_record->run;
    size_t kept = getenv("SLURM_JOB_ID") ? strspn(run, "0123456789.") : 0;
    snprintf(run + kept, sizeof rs_record->run - kept, "%s%010llx", kept ? "-" : "",
             shortened(hash));
}
