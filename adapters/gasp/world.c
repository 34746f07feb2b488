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

static void describe_self(gasp_context_t context, bool comes)
{
    const struct rankscope_gasp_runtime *upc = context->runtime;
    upc->store(context->thread, RS_GASP_LEADER, leader);
    upc->store(context->thread, RS_GASP_COMES, comes);
    if (comes && context->thread == leader)
        upc->store(0, RS_GASP_ANY_COMES, true);
    if (rs_record && rs_record->flags & RS_RECORD_USES_MPI) {
        upc->store(context->thread, RS_GASP_MPI_RANK, rs_record->rank);
        upc->store(context->thread, RS_GASP_MPI_SIZE, rs_record->world_size);
    }
}

static bool is_leader(const struct rankscope_gasp_runtime *upc, int thread)
{
    return upc->load(thread, RS_GASP_LEADER) == thread;
}

static bool is_taken(const struct rankscope_gasp_runtime *upc, int rank)
{
    return upc->load(rank, RS_GASP_LEADER_OF_RANK);
}

static void give_rank(const struct rankscope_gasp_runtime *upc, int its_leader, int rank)
{
    upc->store(its_leader, RS_GASP_RANK, rank + 1);
    upc->store(rank, RS_GASP_LEADER_OF_RANK, its_leader + 1);
}

/* Where the processes are an MPI world they keep its ranks, which its calls have recorded. The
 * others, such as those that are switched off, get the remaining ranks in order. */
static void assign_ranks(gasp_context_t context)
{
    const struct rankscope_gasp_runtime *upc = context->runtime;
    int ranks = 0;
    for (int thread = 0; thread < context->threads; thread++)
        ranks += is_leader(upc, thread);
    upc->store(0, RS_GASP_RANKS, ranks);
    for (int thread = 0; thread < context->threads; thread++) {
        if (!is_leader(upc, thread) || upc->load(thread, RS_GASP_MPI_SIZE) != ranks)
            continue;
        int rank = upc->load(thread, RS_GASP_MPI_RANK);
        if (!is_taken(upc, rank))
            give_rank(upc, thread, rank);
    }
    for (int thread = 0, next = 0; thread < context->threads; thread++) {
        int its_leader = upc->load(thread, RS_GASP_LEADER);
        if (upc->load(its_leader, RS_GASP_RANK))
            continue;
        while (is_taken(upc, next))
            next++;
        give_rank(upc, its_leader, next);
    }
}

static void assign_places(const struct rankscope_gasp_runtime *upc)
{
    int places = 0;
    for (int rank = 0, ranks = upc->load(0, RS_GASP_RANKS); rank < ranks; rank++) {
        int its_leader = upc->load(rank, RS_GASP_LEADER_OF_RANK) - 1;
        if (upc->load(its_leader, RS_GASP_COMES)) {
            upc->store(its_leader, RS_GASP_PLACE, places);
            upc->store(places++, RS_GASP_LEADER_OF_PLACE, its_leader);
        }
    }
    upc->store(0, RS_GASP_PLACES, places);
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
    const struct rankscope_gasp_runtime *upc = context->runtime;
    struct rs_transport transport = rs_gasp_transport(context);
    if (rs_record) {
        rs_record->rank = upc->load(context->thread, RS_GASP_RANK) - 1;
        rs_record->world_size = upc->load(0, RS_GASP_RANKS);
    }
    rs_runtime_finish(&transport);
}

/* Returns whether this process hands in its record. */
static bool stop_measuring(void)
{
    if (!rs_runtime_enabled())
        return false;
    bool comes = rs_setting_number(RS_SETTING_TIMEOUT) != 0;
    if (--running == 0) {
        rs_runtime_hold_finish(false);
        rs_runtime_stop_clock();
        if (!comes) {
            rs_runtime_finish(NULL);
            rs_runtime_say_records_stay("RANKSCOPE_TIMEOUT is 0");
        }
    }
    return comes;
}

/* Settings may differ between processes, and a barrier needs them all. So the first barrier is a
 * roll call that even a process that is switched off attends; if any comes, all stay to the end. */
void rs_gasp_exit(gasp_context_t context)
{
    const struct rankscope_gasp_runtime *upc = context->runtime;
    bool comes = stop_measuring();
    RS_WAITING_PATH(NULL);
    describe_self(context, comes);
    upc->barrier();
    if (!upc->load(0, RS_GASP_ANY_COMES))
        return;
    if (context->thread == 0) {
        assign_ranks(context);
        assign_places(upc);
    }
    upc->barrier();
    if (comes && rs_self)
        rename_peers(context, rs_self);
    upc->barrier();
    if (comes && context->thread == leader)
        deliver(context);
    upc->barrier();
}
