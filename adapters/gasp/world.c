/* GASP does not tell which UPC threads share a process, and finding out takes messages. So until
 * the exit, a record and its peers go by the numbers of UPC threads; then they get their ranks. */
#include "adapters/gasp/world.h"

#include "adapters/gasp/mailbox.h"
#include "base/settings.h"
#include "core/record.h"
#include "core/slow.h"
#include "runtime/runtime.h"

#include <stdatomic.h>
#include <stdlib.h>

static int leader = -1;
static atomic_int running; /* this process's UPC threads that have not reached the exit */

/* A runtime may start its processes without the user's environment, and serve it on request. */
static void import_settings(const struct rankscope_gasp_runtime *upc)
{
    static const char *const variables[] = {
#define RS_SETTING(name, ...) "RANKSCOPE_" #name,
#include "base/settings.def"
#undef RS_SETTING
    };
    for (size_t i = 0; i < RS_COUNT_OF(variables); i++) {
        const char *value = upc->environment(variables[i]);
        if (value)
            setenv(variables[i], value, false);
    }
}

static void choose_leader(gasp_context_t context)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    RS_SLOW_PATH(&lock);
    if (leader < 0) {
        leader = context->thread;
        import_settings(context->runtime);
    }
}

void rs_gasp_join(gasp_context_t context)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    running++;
    choose_leader(context);
    (void)rs_runtime_thread();
    pthread_mutex_lock(&lock);
    rs_runtime_hold_finish(true);
    rs_runtime_join(&(struct rs_world){.rank = context->thread, .size = context->threads});
    pthread_mutex_unlock(&lock);
}

static void describe_self(gasp_context_t context)
{
    const struct rankscope_gasp_runtime *upc = context->runtime;
    upc->store(context->thread, RS_GASP_LEADER, leader);
    if (rs_record && rs_record->flags & RS_RECORD_USES_MPI) {
        upc->store(context->thread, RS_GASP_MPI_RANK, rs_record->rank);
        upc->store(context->thread, RS_GASP_MPI_SIZE, rs_record->world_size);
    }
}

/* Where the processes are an MPI world they keep its ranks, which its calls have recorded. */
static void assign_ranks(gasp_context_t context)
{
    const struct rankscope_gasp_runtime *upc = context->runtime;
    int ranks = 0, mpi_size = upc->load(0, RS_GASP_MPI_SIZE);
    for (int thread = 0; thread < context->threads; thread++) {
        ranks += upc->load(thread, RS_GASP_LEADER) == thread;
        if (upc->load(thread, RS_GASP_MPI_SIZE) != mpi_size)
            mpi_size = 0;
    }
    for (int thread = 0, next = 0; thread < context->threads; thread++) {
        int its_leader = upc->load(thread, RS_GASP_LEADER);
        if (upc->load(its_leader, RS_GASP_RANK))
            continue;
        int rank = mpi_size == ranks ? upc->load(its_leader, RS_GASP_MPI_RANK) : next++;
        upc->store(its_leader, RS_GASP_RANK, rank + 1);
        upc->store(its_leader, RS_GASP_RANKS, ranks);
        upc->store(rank, RS_GASP_LEADER_OF_RANK, its_leader);
    }
}

static void rename_peers(gasp_context_t context, const struct rs_thread *thread)
{
    const struct rankscope_gasp_runtime *upc = context->runtime;
    for (size_t i = 0; i <= thread->pairs.mask; i++) {
        struct rs_pair_row *pair = thread->pairs.entries[i].value;
        if (pair && pair->kind == RS_PAIR_RMA && pair->peer >= 0 && pair->peer < context->threads)
            pair->peer = upc->load(upc->load(pair->peer, RS_GASP_LEADER), RS_GASP_RANK) - 1;
    }
}

static void deliver(gasp_context_t context)
{
    struct rs_transport transport = rs_gasp_transport(context);
    if (rs_record) {
        rs_record->rank = transport.rank;
        rs_record->world_size = transport.size;
    }
    rs_runtime_finish(&transport);
}

void rs_gasp_exit(gasp_context_t context)
{
    if (!rs_runtime_enabled())
        return;
    bool last_here = --running == 0;
    if (last_here) {
        rs_runtime_hold_finish(false);
        rs_runtime_stop_clock();
    }
    if (rs_setting_number(RS_SETTING_TIMEOUT) == 0) {
        if (last_here) {
            rs_runtime_finish(NULL);
            rs_runtime_say_records_stay("RANKSCOPE_TIMEOUT is 0");
        }
        return;
    }

    RS_WAITING_PATH(NULL);
    void (*barrier)(void) = context->runtime->barrier;
    describe_self(context);
    barrier();
    if (context->thread == 0)
        assign_ranks(context);
    barrier();
    if (rs_self)
        rename_peers(context, rs_self);
    barrier();
    if (context->thread == leader)
        deliver(context);
    barrier();
}
