#include "pmpi/awaited.h"

#include "core/slow.h"
#include "pmpi/group.h"

static const uint64_t meeting_numbers = UINT64_C(1) << 62; /* apart from the collectives' */

void rs_offer(const struct rs_mpi_call *call, struct rs_wait_sample sample)
{
    const struct rs_origin *origin = &call->route->origin;
    if (call->route->function->flags & RS_POLLS) {
        rs_state_of(origin->thread)->found = sample;
        return;
    }
    sample.ticks = call->ticks;
    rs_wait_sample_offer(origin->thread, origin->site, sample);
}

void rs_offer_collective(const struct rs_mpi_call *call, const struct rs_posted *request,
                         struct rs_wait_sample sample)
{
    struct rs_thread *thread = call->route->origin.thread;
    struct rs_wait_sample whole = rs_collective_sample(thread, &request->transfer);
    whole.outside_kiloticks = request->outside_kiloticks;
    whole.awaits = sample.awaits;
    whole.among_others = sample.among_others;
    rs_offer(call, whole);
    rs_collective_passed(thread);
}

void rs_poll_found(struct rs_thread *thread, struct rs_site *site)
{
    struct rs_wait_sample *found = &rs_state_of(thread)->found, sample = *found;
    *found = RS_NOTHING_FOUND;
    struct rs_poll_loop loop = rs_poll_end_loop(site);
    sample.ticks = loop.ticks;
    if (!loop.empty_polls && !sample.members)
        sample.awaits = RS_AWAITS_NOBODY;
    rs_wait_sample_offer(thread, site, sample);
}

struct rs_transfer rs_meeting(struct rs_comm *comm)
{
    return (struct rs_transfer){.kind = RS_TRANSFER_COLLECTIVE,
                                .peer = RS_PEER_NONE,
                                .members = comm->members,
                                .comm = comm->id,
                                .order = meeting_numbers + comm->meetings++};
}

void rs_met(struct rs_mpi_call call, struct rs_comm *comm)
{
    if (!comm || comm->members < 2)
        return;
    struct rs_thread *thread = call.route->origin.thread;
    struct rs_transfer meeting = rs_meeting(comm);
    rs_offer(&call, rs_collective_sample(thread, &meeting));
    rs_collective_passed(thread);
}

/* `partner` is the only rank that the call can have waited for, or else negative. */
static void offer_window(const struct rs_mpi_call *call, int32_t partner, uint64_t bytes)
{
    struct rs_held_comm *held = call->route->held;
    if (partner < 0 && held->comm->members == 2)
        partner = rs_held_peer(held, 1 - held->comm->rank);
    rs_offer(call,
             (struct rs_wait_sample){.bytes = bytes,
                                     .awaits = RS_AWAITS_WINDOW,
                                     .among_others = partner < 0,
                                     .peer = partner < 0 ? call->route->origin.peer : partner});
}

/* Its target need not be the cause: any rank may hold the lock, which MPI may take only now. */
void rs_access_ordered(struct rs_mpi_call call)
{
    offer_window(&call, RS_PEER_NONE, rs_take_accessed(call.route->held));
}

static int32_t only_member(MPI_Group group)
{
    if (rs_threads_overlap) /* another thread may have freed it */
        return RS_PEER_NONE;
    RS_SLOW_PATH(NULL);
    int size = 0;
    rs_mpi.Group_size(group, &size);
    return size == 1 ? rs_group_world_rank(group, 0) : RS_PEER_NONE;
}

void rs_epoch_opened(struct rs_mpi_call call, enum rs_epoch epoch, MPI_Group group)
{
    struct rs_epoch_state *state = &call.route->held->epochs[epoch];
    bool is_needed = !state->end_is_skipped || rs_wait_sample_is_next(call.route->origin.site);
    state->partner = is_needed ? only_member(group) : RS_PEER_NONE;
    state->is_open = true;
    offer_window(&call, state->partner, 0);
}

void rs_epoch_closed(struct rs_mpi_call call, enum rs_epoch epoch)
{
    struct rs_held_comm *held = call.route->held;
    struct rs_epoch_state *state = &held->epochs[epoch];
    offer_window(&call, state->is_open ? state->partner : RS_PEER_NONE,
                 epoch == RS_ACCESS_EPOCH ? rs_take_accessed(held) : 0);
    *state =
        (struct rs_epoch_state){.end_is_skipped = !rs_wait_sample_is_next(call.route->origin.site)};
}
