/* The roll call of a job on one node, where MPI may exchange nothing through the launcher: a file
 * in the spool, with a place for each rank's mark. It is mapped, so that deleting it does no harm.
 *
 * Whoever finds a place empty closes it, so all get the same answer whenever they ask. In any job,
 * the file also tells which of the node's ranks have reached the finish. */
#include "core/descriptors.h"
#include "core/node.h"
#include "core/record.h"
#include "runtime/roll_call.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { EMPTY = 0, CLOSED = 2 }; /* marks are odd */

struct place {
    _Atomic uint64_t mark;
    atomic_bool has_arrived;
};

static struct place *places;
static struct rs_launch launch;
static uint64_t own_mark;
static bool came_too_late;

/* Writing, unlike ftruncate, reserves the space. Appending spares the marks that are there. */
static void *map_places(size_t bytes)
{
    int file = rs_node_open("roll", O_RDWR | O_CREAT | O_APPEND);
    if (file < 0)
        return NULL;
    void *zeros = calloc(1, bytes), *mapped = MAP_FAILED;
    if (lseek(file, 0, SEEK_END) >= (off_t)bytes ||
        (zeros && rs_write_without_signals(file, zeros, bytes)))
        mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    free(zeros);
    close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}

/* A run that its launcher does not name goes by each rank's parent, which may be a script. */
static bool ranks_share_runs_name(void)
{
    return !strchr(rs_record->run, '@') || getenv("PMI_PORT");
}

static void begin(uint64_t mark)
{
    launch = rs_node_launch();
    if (!rs_record || launch.local_size < 2 || launch.local_rank < 0 ||
        launch.local_rank >= launch.local_size || !ranks_share_runs_name())
        return;
    own_mark = mark;
    places = map_places((size_t)launch.local_size * sizeof *places);
    uint64_t found = EMPTY;
    came_too_late =
        places && !atomic_compare_exchange_strong(&places[launch.local_rank].mark, &found, mark) &&
        found == CLOSED;
}

static bool end(void)
{
    return places && rs_record->world_size <= launch.local_size;
}

static bool look_up(int rank, uint64_t *mark)
{
    if (rs_record->world_size != launch.local_size)
        return false;
    uint64_t found = EMPTY;
    if (!came_too_late)
        atomic_compare_exchange_strong(&places[rank].mark, &found, CLOSED);
    else if (rank == launch.local_rank)
        found = own_mark;
    *mark = found == CLOSED ? 0 : found;
    return true;
}

bool rs_roll_call_node_has_arrived(void)
{
    if (!places)
        return true;
    places[launch.local_rank].has_arrived = true;
    for (const struct place *place = places; place < places + launch.local_size; place++)
        if (place->mark != EMPTY && place->mark != CLOSED && !place->has_arrived)
            return false;
    return true;
}

const struct rs_mark_exchange rs_node_exchange = {begin, end, look_up};
