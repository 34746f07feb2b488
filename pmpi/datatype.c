#include "pmpi/datatype.h"

#include "core/slow.h"

struct rs_handle_table rs_types = {&rs_no_handles, sizeof(struct rs_type), 0};

/* Never held while calling MPI. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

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

static uint64_t ask_size(MPI_Datatype type)
{
    MPI_Count bytes = 0;
    rs_mpi.Type_size_x(type, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

static void note(MPI_Datatype type, uint64_t bytes)
{
    RS_SLOW_PATH(&lock);
    struct rs_type *known = rs_handle_add(&rs_types, (rs_word)type);
    if (!known)
        return;
    if (known->last.bytes != bytes || known->last.doubtful) {
        known->earlier_freed = known->former.freed;
        known->former = known->last;
    }
    __atomic_store_n(&known->last.bytes, bytes, __ATOMIC_RELEASE);
    known->last.freed = known->last.doubtful = false;
    __atomic_store_n(&known->current, type, __ATOMIC_RELEASE);
}

void rs_type_add(MPI_Datatype type)
{
    RS_SLOW_PATH(NULL);
    note(type, ask_size(type));
}

void rs_type_remove(MPI_Datatype type)
{
    RS_SLOW_PATH(&lock);
    struct rs_type *known = rs_handle_find(&rs_types, (rs_word)type);
    if (!known)
        return;
    known->current = (MPI_Datatype) ~(rs_word)type;
    known->last.doubtful = known->last.freed;
    known->last.freed = rs_ticks();
}

static bool recall(MPI_Datatype type, uint64_t start, struct rs_site *site, uint64_t *bytes)
{
    RS_SLOW_PATH(&lock);
    const struct rs_type *known = rs_handle_find(&rs_types, (rs_word)type);
    if (!known)
        return false;
    const struct rs_type_life *given = known->former.freed >= start ? &known->former : &known->last;
    if (given->freed && given->freed < start)
        return false;
    if (given->doubtful || known->earlier_freed >= start)
        rs_site_mark(site, RS_CALL_BYTES_ESTIMATED);
    *bytes = given->bytes;
    return true;
}

uint64_t rs_type_size_slowly(MPI_Datatype type, uint64_t start, struct rs_site *site)
{
    RS_SLOW_PATH(NULL);
    uint64_t bytes = 0;
    if (type == MPI_DATATYPE_NULL || recall(type, start, site, &bytes))
        return bytes;
    bytes = ask_size(type);
    if (is_predefined(type))
        note(type, bytes);
    return bytes;
}
