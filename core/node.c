#include "core/node.h"

#include "core/map.h"
#include "core/record.h"
#include "core/storage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char run[RS_RUN_LENGTH];

void rs_node_start(void)
{
    memcpy(run, rs_record->run, sizeof run);
}

int rs_node_open(const char *topic, int flags)
{
    if (!rs_storage_directory()) {
        errno = ENOENT;
        return -1;
    }
    /* The host is in the name because a spool may be on a shared file system. */
    uint32_t host = (uint32_t)rs_hash_text(0, rs_record->host, strlen(rs_record->host));
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.%s-%08" PRIx32 ".once", rs_storage_directory(), run, topic,
             host);
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
}

bool rs_node_is_first(const char *topic)
{
    int file = rs_node_open(topic, O_WRONLY | O_CREAT | O_EXCL);
    if (file < 0)
        return errno != EEXIST;
    close(file);
    return true;
}

bool rs_node_may_speak(const char *topic)
{
    enum { LOW_RANKS = 64 };
    int rank = rs_record->rank;
    bool is_power_of_two = (rank & (rank - 1)) == 0;
    return (rank < LOW_RANKS || is_power_of_two || rank == rs_record->world_size - 1) &&
           rs_node_is_first(topic);
}

void rs_node_remove_files(void)
{
    DIR *listing = rs_storage_directory() ? opendir(rs_storage_directory()) : NULL;
    if (!listing)
        return;
    char pattern[RS_RUN_LENGTH + sizeof ".*.once"];
    snprintf(pattern, sizeof pattern, "%s.*.once", run);
    for (struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch(pattern, entry->d_name, 0) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

static int number_in(const char *variable, int otherwise)
{
    const char *text = variable ? getenv(variable) : NULL;
    char *end;
    long number = text ? strtol(text, &end, 10) : -1;
    return number >= 0 && number < INT_MAX && end != text ? (int)number : otherwise;
}

/* From a list such as "2(x3),1". */
static int slurm_local_size(void)
{
    char *list = getenv("SLURM_STEP_TASKS_PER_NODE");
    long node = number_in("SLURM_NODEID", 0);
    for (; list; list = strchr(list, ',')) {
        long tasks = strtol(list + (*list == ','), &list, 10);
        long nodes = strncmp(list, "(x", 2) == 0 ? strtol(list + 2, &list, 10) : 1;
        if (node < nodes)
            return tasks > 0 && tasks < INT_MAX ? (int)tasks : 0;
        node -= nodes > 0 ? nodes : 1;
    }
    return 0;
}

struct rs_launch rs_node_launch(void)
{
    /* Slurm comes last: under another launcher, its variables describe that launcher's daemons. */
    static const struct {
        const char *launcher, *rank, *size;
    } known[] = {
        {"openmpi", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
        {"hydra", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
        {NULL, "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
        {NULL, "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
        {NULL, "FLUX_TASK_LOCAL_ID", NULL},
    };
    for (size_t i = 0; i < RS_COUNT_OF(known); i++)
        if (getenv(known[i].rank))
            return (struct rs_launch){known[i].launcher, number_in(known[i].rank, -1),
                                      number_in(known[i].size, 0)};
    if (getenv("SLURM_STEP_TASKS_PER_NODE"))
        return (struct rs_launch){"srun", number_in("SLURM_LOCALID", -1), slurm_local_size()};
    return (struct rs_launch){NULL, -1, 0};
}
