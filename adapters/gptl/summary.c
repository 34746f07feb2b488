#include "adapters/gptl/summary.h"

#include "adapters/gptl/derive.h"
#include "adapters/gptl/error.h"
#include "adapters/gptl/print.h"
#include "adapters/gptl/sync.h"
#include "adapters/gptl/thread.h"
#include "include/rankscope/gptl/gptlmpi.h"

#include <stdlib.h>

enum { BATCH = 16 };

/* A rank sends its parent full messages, and then one that is not. */
struct message {
    int count;
    bool threaded, lacking;
    struct rs_gptl_spread spreads[BATCH];
};

struct gathering {
    struct rs_gptl_summary summary;
    bool lacking; /* memory ran out somewhere */
};

static void add_spread(struct gathering *gathering, const struct rs_gptl_spread *spread)
{
    struct rs_gptl_summary *summary = &gathering->summary;
    uint64_t hash = rs_hash_text(0, spread->name, strlen(spread->name)), attempt = 0;
    struct rs_gptl_spread *known;
    while ((known = rs_map_get(&summary->by_name, hash, attempt)) &&
           strcmp(known->name, spread->name) != 0)
        attempt++;
    if (known) {
        rs_gptl_spread_merge(known, spread);
        return;
    }
    known = malloc(sizeof *known);
    if (!known || !rs_list_append(&summary->spreads, known)) {
        free(known);
        gathering->lacking = true;
        return;
    }
    *known = *spread;
    gathering->lacking |= !rs_map_put(&summary->by_name, hash, attempt, known);
    if (rs_gptl_name_width(known->name) > summary->name_width)
        summary->name_width = rs_gptl_name_width(known->name);
}

static void add_own_timers(struct gathering *gathering, int rank)
{
    rs_gptl_lock();
    rs_gptl_derive();
    struct rs_map done = RS_EMPTY_MAP;
    for (size_t number = 0; number < rs_gptl.threads.count; number++) {
        const struct rs_gptl_thread *thread = rs_gptl.threads.items[number];
        for (size_t i = 0; thread && i < thread->timers.count; i++) {
            struct rs_gptl_timer *timer = thread->timers.items[i];
            if (rs_map_get(&done, timer->name->id, 0))
                continue;
            gathering->lacking |= !rs_map_put(&done, timer->name->id, 0, timer);
            struct rs_gptl_spread spread = rs_gptl_spread_of(timer->name);
            rs_gptl_spread_set_rank(&spread, rank);
            add_spread(gathering, &spread);
        }
    }
    rs_map_clear(&done);
    gathering->summary.own_threads = rs_gptl_thread_count();
    gathering->summary.threaded = gathering->summary.own_threads > 1;
    rs_gptl_unlock();
}

static int send_up(const struct gathering *gathering, int parent, MPI_Comm comm)
{
    const struct rs_gptl_list *spreads = &gathering->summary.spreads;
    struct message message = {
        .count = BATCH, .threaded = gathering->summary.threaded, .lacking = gathering->lacking};
    int status = MPI_SUCCESS;
    for (size_t next = 0; message.count == BATCH && status == MPI_SUCCESS;) {
        for (message.count = 0; message.count < BATCH && next < spreads->count; message.count++)
            message.spreads[message.count] = *(struct rs_gptl_spread *)spreads->items[next++];
        status = PMPI_Send(&message, sizeof message, MPI_BYTE, parent, 0, comm);
    }
    return status;
}

static int receive(struct gathering *gathering, int child, MPI_Comm comm)
{
    struct message message;
    do {
        int status =
            PMPI_Recv(&message, sizeof message, MPI_BYTE, child, 0, comm, MPI_STATUS_IGNORE);
        if (status != MPI_SUCCESS)
            return status;
        gathering->summary.threaded |= message.threaded;
        gathering->lacking |= message.lacking;
        for (int i = 0; i < message.count; i++)
            add_spread(gathering, &message.spreads[i]);
    } while (message.count == BATCH);
    return MPI_SUCCESS;
}

/* Over a binomial tree, on a communicator that the program's receives cannot match. */
static int reduce(struct gathering *gathering, int rank, MPI_Comm programs)
{
    MPI_Comm comm;
    int status = PMPI_Comm_split(programs, 0, rank, &comm);
    if (status != MPI_SUCCESS)
        return status;
    for (int64_t step = 1; step < gathering->summary.ranks && status == MPI_SUCCESS; step *= 2) {
        if (rank & step) {
            status = send_up(gathering, (int)(rank - step), comm);
            break;
        }
        if (rank + step < gathering->summary.ranks)
            status = receive(gathering, (int)(rank + step), comm);
    }
    PMPI_Comm_free(&comm);
    return status;
}

static void print(const struct rs_gptl_summary *summary, const char *path)
{
    FILE *out = rs_gptl_report_open(path);
    rs_gptl_dialect.print_summary(out, summary);
    for (size_t i = 0; i < summary->spreads.count; i++) {
        const struct rs_gptl_spread *spread = summary->spreads.items[i];
        if (spread->estimated)
            rs_gptl_print_estimated(out, spread->name);
    }
    rs_gptl_report_close(out, path);
}

static int conclude(const struct gathering *gathering, int rank, const char *path)
{
    if (!rs_gptl.initialized)
        return rs_gptl_fail_early("GPTLpr_summary");
    if (!path)
        return rs_gptl_fail_null("GPTLpr_summary_file");
    if (gathering->lacking)
        return rs_gptl_fail_memory();
    if (rank == 0)
        print(&gathering->summary, path);
    return 0;
}

/* A rank that has cause to fail takes part first, since the others would wait for it. */
RS_EXPORT int GPTLpr_summary_file(MPI_Comm comm, const char *path)
{
    struct gathering gathering = {.summary = {.ranks = 1, .by_name = RS_EMPTY_MAP}};
    int rank = 0;
    if (rs_gptl_mpi_runs()) {
        comm = rs_gptl_comm(comm);
        if (comm == MPI_COMM_NULL || PMPI_Comm_rank(comm, &rank) != MPI_SUCCESS)
            return rs_gptl_fail(RS_GPTL_MPI_FAILED, "GPTLpr_summary needs a valid communicator");
        PMPI_Comm_size(comm, &gathering.summary.ranks);
    }
    add_own_timers(&gathering, rank);
    int status = gathering.summary.ranks > 1 ? reduce(&gathering, rank, comm) : MPI_SUCCESS;
    int result = status == MPI_SUCCESS
                     ? conclude(&gathering, rank, path)
                     : rs_gptl_fail(RS_GPTL_MPI_FAILED, "GPTLpr_summary met MPI error %d", status);
    for (size_t i = 0; i < gathering.summary.spreads.count; i++)
        free(gathering.summary.spreads.items[i]);
    rs_list_clear(&gathering.summary.spreads);
    rs_map_clear(&gathering.summary.by_name);
    return result;
}

RS_EXPORT int GPTLpr_summary(MPI_Comm comm)
{
    return GPTLpr_summary_file(comm, "timing.summary");
}
