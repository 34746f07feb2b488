#include "pmpi/datatype.h"

#include "core/arena.h"
#include "core/clock.h"
#include "core/map.h"
#include "core/slow.h"

struct derived_type {
    uint64_t bytes;
    uint64_t freed; /* the tick, or 0 */
    bool doubtful;  /* freed twice, so the handle may have stood for a type that we never saw */
};

/* The types that a handle has stood for. Those of one size in a row count as one. */
struct history {
    struct derived_type last, former;
    uint64_t earlier_freed;
};

_Atomic uint64_t rs_type_epoch = 1;

/* Never held while calling MPI. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_map histories;

static struct history *history_of(MPI_Datatype type)
{
    return histories.entries ? rs_map_get(&histories, (rs_word)type, 0) : NULL;
}

static bool is_predefined(MPI_Datatype type)
{
    /* The int form of MPI_Type_get_envelope fails on a type that was built with large counts. */
#if MPI_VERSION >= 4
    MPI_Count unused[4];
    int combiner = MPI_UNDEFINED;
    if (rs_mpi.Type_get_envelope_c)
        rs_mpi.Type_get_envelope_c(type, unused, unused + 1, unused + 2, unused + 3, &combiner);
#else
    int unused[3];
    int combiner = MPI_UNDEFINED;
    rs_mpi.Type_get_envelope(type, unused, unused + 1, unused + 2, &combiner);
#endif
    return combiner == MPI_COMBINER_NAMED;
}

static struct rs_type_size ask_mpi(MPI_Datatype type)
{
    RS_SLOW_PATH(NULL);
    MPI_Count bytes = 0;
    rs_mpi.Type_size_x(type, &bytes);
    return (struct rs_type_size){bytes > 0 ? (uint64_t)bytes : 0,
                                 is_predefined(type) ? RS_SIZE_PREDEFINED : RS_SIZE_OF_CALL};
}

void rs_type_add(MPI_Datatype type)
{
    struct rs_type_size size = ask_mpi(type);
    if (size.kind == RS_SIZE_PREDEFINED)
        return;
    RS_SLOW_PATH(&lock);
    struct history *history = history_of(type);
    if (!history) {
        if (!histories.entries)
            rs_map_init(&histories);
        history = rs_arena_allocate(sizeof *history);
        if (!history || !rs_map_put(&histories, (rs_word)type, 0, history))
            return;
    }
    if (history->last.bytes != size.bytes || history->last.doubtful) {
        history->earlier_freed = history->former.freed;
        history->former = history->last;
    }
    history->last = (struct derived_type){.bytes = size.bytes};
    rs_type_epoch++;
}

void rs_type_remove(MPI_Datatype type)
{
    RS_SLOW_PATH(&lock);
    struct history *history = history_of(type);
    if (!history)
        return;
    history->last.doubtful = history->last.freed;
    history->last.freed = rs_ticks();
    rs_type_epoch++;
}

static bool recall(MPI_Datatype type, uint64_t start, struct rs_type_size *size)
{
    RS_SLOW_PATH(&lock);
    const struct history *history = history_of(type);
    if (!history)
        return false;
    const struct derived_type *given =
        history->former.freed >= start ? &history->former : &history->last;
    size->bytes = given->bytes;
    size->kind = given->freed ? RS_SIZE_OF_CALL : RS_SIZE_OF_EPOCH;
    if (given->doubtful || history->earlier_freed >= start)
        size->kind = RS_SIZE_GUESSED;
    return !given->freed || given->freed >= start;
}

struct rs_type_size rs_type_size(MPI_Datatype type, uint64_t start)
{
    struct rs_type_size size = {0, RS_SIZE_PREDEFINED};
    return type == MPI_DATATYPE_NULL || recall(type, start, &size) ? size : ask_mpi(type);
}
