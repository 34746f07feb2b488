#include "pmpi/finish.h"

#include "core/settings.h"
#include "runtime/heartbeat.h"
#include "runtime/runtime.h"

#include <sched.h>
#include <time.h>

enum { MILLION = 1000000, EAGER_MS = 20, NAP_NS = 100000, LEAST_GRACE_MS = 2000 };

static bool send_batch(void *context, int to, const void *data, size_t length)
{
    return rs_mpi.Ssend(data, (int)length, MPI_BYTE, to, 0, *(MPI_Comm *)context) == MPI_SUCCESS;
}

static bool receive_batch(void *context, int from, void *data, size_t *length)
{
    MPI_Status status;
    int count = 0;
    bool received = rs_mpi.Recv(data, RS_BATCH_BYTES, MPI_BYTE, from, 0, *(MPI_Comm *)context,
                                &status) == MPI_SUCCESS &&
                    rs_mpi.Get_count(&status, MPI_BYTE, &count) == MPI_SUCCESS;
    *length = (size_t)count;
    return received;
}

static int64_t milliseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / MILLION;
}

/* Without spinning for long: a late rank may need the core. */
static bool completes_within(MPI_Request *request, int64_t limit)
{
    int64_t start = milliseconds(CLOCK_MONOTONIC);
    for (;;) {
        int done = false;
        if (rs_mpi.Test(request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done)
            return done;
        int64_t waited = milliseconds(CLOCK_MONOTONIC) - start;
        if (waited > limit)
            return false;
        if (waited < EAGER_MS)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
}

/* All ranks give the same answer, or one of them would go on alone and hang. A late rank can
 * complete a collective that the others have given up on, so they compare their arrival times, and
 * each waits well beyond the limit before it gives up. */
static bool all_arrive_in_time(MPI_Comm world)
{
    enum { LATEST, EARLIEST_NEGATED, LIMIT_NEGATED, FIELDS };
    static int64_t own[FIELDS], largest[FIELDS]; /* MPI may use them after we have given up */
    int64_t limit = rs_setting_number(RS_SETTING_TIMEOUT);
    limit = limit < 0 ? INT64_MAX / 2 : limit;
    own[LATEST] = milliseconds(CLOCK_REALTIME);
    own[EARLIEST_NEGATED] = -own[LATEST];
    own[LIMIT_NEGATED] = -limit;

    MPI_Request request;
    int64_t grace = limit / 2 > LEAST_GRACE_MS ? limit / 2 : LEAST_GRACE_MS;
    return rs_mpi.Iallreduce(own, largest, FIELDS, MPI_INT64_T, MPI_MAX, world, &request) ==
               MPI_SUCCESS &&
           completes_within(&request, limit + grace) &&
           largest[LATEST] + largest[EARLIEST_NEGATED] <= -largest[LIMIT_NEGATED];
}

static void leave_records(const char *why)
{
    rs_runtime_finish(NULL);
    if (why)
        rs_runtime_say_records_stay(why);
}

/* Returns whether that was all there was to do. */
static bool finish_without_messages(void)
{
    if (rs_runtime_finish_is_held())
        return true;
    if (rs_setting_number(RS_SETTING_TIMEOUT) != 0)
        return false;
    /* With a staging directory, the batch system collects them. */
    leave_records(rs_setting_given(RS_SETTING_STAGING) ? NULL : "RANKSCOPE_TIMEOUT is 0");
    return true;
}

static void deliver(MPI_Comm world, struct rs_transport transport)
{
    /* MPI_Comm_dup would run the program's copy callbacks, and MPI_Comm_split gathers from all. */
    MPI_Group everyone;
    MPI_Comm private;
    rs_mpi.Comm_group(world, &everyone);
    int result = rs_mpi.Comm_create(world, everyone, &private);
    rs_mpi.Group_free(&everyone);
    if (result != MPI_SUCCESS) {
        leave_records("MPI could not make another communicator");
        return;
    }
    rs_mpi.Comm_set_errhandler(private, MPI_ERRORS_RETURN);
    transport.context = &private;
    rs_runtime_finish(&transport);
    rs_mpi.Comm_free(&private);
}

static void meet_and_deliver(MPI_Comm world)
{
    struct rs_transport transport = {.send = send_batch, .receive = receive_batch};
    rs_mpi.Comm_rank(world, &transport.rank);
    rs_mpi.Comm_size(world, &transport.size);
    if (transport.size == 1) {
        rs_runtime_finish(&transport);
        return;
    }
    /* A program that has used up MPI's communicators must not be ended by our asking for one. */
    MPI_Errhandler programs;
    rs_mpi.Comm_get_errhandler(world, &programs);
    rs_mpi.Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    rs_heartbeat_await_ranks(!rs_setting_given(RS_SETTING_TIMEOUT));
    bool met = all_arrive_in_time(world);
    rs_heartbeat_await_ranks(false);
    if (met)
        deliver(world, transport);
    else
        leave_records("not every rank reached MPI_Finalize within RANKSCOPE_TIMEOUT: some were "
                      "late, or were started without Rankscope");
    rs_mpi.Comm_set_errhandler(world, programs);
    rs_mpi.Errhandler_free(&programs);
}

void rs_mpi_finish(MPI_Comm world)
{
    if (!finish_without_messages())
        meet_and_deliver(world);
}

#ifdef RS_HAS_SESSIONS
void rs_mpi_finish_session(MPI_Session session)
{
    if (finish_without_messages())
        return;
    /* There is no nonblocking way to a first communicator, so no limit could be kept. */
    if (rs_setting_given(RS_SETTING_TIMEOUT)) {
        leave_records("RANKSCOPE_TIMEOUT cannot be kept in a program that uses only sessions");
        return;
    }
    MPI_Group everyone;
    MPI_Comm world;
    rs_mpi.Group_from_session_pset(session, "mpi://WORLD", &everyone);
    rs_heartbeat_await_ranks(true);
    int result = rs_mpi.Comm_create_from_group(everyone, "rankscope", MPI_INFO_NULL,
                                               MPI_ERRORS_RETURN, &world);
    rs_mpi.Group_free(&everyone);
    if (result != MPI_SUCCESS) {
        leave_records("MPI could not make another communicator");
        return;
    }
    meet_and_deliver(world);
    rs_mpi.Comm_free(&world);
}
#endif
