#include "pmpi/finish.h"

#include "base/settings.h"
#include "core/symbol.h"
#include "runtime/roll_call.h"
#include "runtime/runtime.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>

enum { MILLION = 1000000, EAGER_MS = 20, NAP_NS = 100000, LEAST_GRACE_MS = 2000 };
enum { LIMIT_WITHOUT_ROLL_CALL_MS = 15 * 60 * 1000 };

/* The ranks of the world that will come. */
struct attendance {
    int *members;
    int count; /* 0 if unknown */
};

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

/* One turn of a wait, which must not spin for long: a late rank may need the core. */
static void nap(int64_t waited)
{
    if (waited < EAGER_MS)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

/* A part of the world can meet only in a blocking call, which spins. So the ranks of a node first
 * wait for each other here. A late one may still need our MPI to make progress. */
static void await_node(MPI_Comm world)
{
    for (int64_t start = milliseconds(CLOCK_MONOTONIC); !rs_roll_call_node_has_arrived();) {
        int found;
        rs_mpi.Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &found, MPI_STATUS_IGNORE);
        nap(milliseconds(CLOCK_MONOTONIC) - start);
    }
}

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
        nap(waited);
    }
}

/* All ranks give the same answer, or one of them would go on alone and hang. A late rank can
 * complete a collective that the others have given up on, so they compare their arrival times, and
 * each waits well beyond the limit before it gives up. */
static bool all_arrive_in_time(MPI_Comm world, int64_t limit)
{
    enum { LATEST, EARLIEST_NEGATED, LIMIT_NEGATED, FIELDS };
    static int64_t own[FIELDS], largest[FIELDS]; /* MPI may use them after we have given up */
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

static struct attendance call_roll(int size)
{
    int *members = size > 1 ? malloc((size_t)size * sizeof *members) : NULL;
    return (struct attendance){members, members ? rs_roll_call_read(size, members) : 0};
}

/* Takes the result of the call that made the communicator, and frees that. */
static void deliver(int result, MPI_Comm *private)
{
    if (result != MPI_SUCCESS) {
        leave_records("MPI could not make another communicator");
        return;
    }
    struct rs_transport transport = {
        .context = private, .send = send_batch, .receive = receive_batch};
    rs_mpi.Comm_set_errhandler(*private, MPI_ERRORS_RETURN);
    rs_mpi.Comm_rank(*private, &transport.rank);
    rs_mpi.Comm_size(*private, &transport.size);
    rs_runtime_finish(&transport);
    rs_mpi.Comm_free(private);
}

#ifdef OPEN_MPI
static int64_t creation_start;

/* A hook of Open MPI's progress loop, which returns the number of events that it handled. */
static int nap_in_progress_loop(void)
{
    nap(milliseconds(CLOCK_MONOTONIC) - creation_start);
    return 0;
}

static void change_progress_loop(const char *function)
{
    int (*change)(int (*)(void)) = rs_next_symbol(function);
    if (change)
        change(nap_in_progress_loop);
}
#endif

static int create_among(MPI_Comm world, MPI_Group group, MPI_Comm *private)
{
#ifdef OPEN_MPI
    /* It makes these from ordinary messages, which a late rank's MPI_ANY_TAG would receive. A
     * negative tag matches no wildcard, but only the function beneath MPI's accepts one. */
    enum { UNMATCHED_TAG = -0x3abcde };
    __typeof__(PMPI_Comm_create_group) *create = rs_next_symbol("ompi_comm_create_group");
    creation_start = milliseconds(CLOCK_MONOTONIC);
    change_progress_loop("opal_progress_register");
    int result = create ? create(world, group, UNMATCHED_TAG, private) : MPI_ERR_OTHER;
    change_progress_loop("opal_progress_unregister");
    return result;
#else
    return rs_mpi.Comm_create_group(world, group, 0, private);
#endif
}

static void meet_and_deliver(MPI_Comm world, int size, struct attendance attendance)
{
    int64_t limit = rs_setting_number(RS_SETTING_TIMEOUT);
    if (limit < 0)
        limit = attendance.count ? INT64_MAX / 2 : LIMIT_WITHOUT_ROLL_CALL_MS;
    MPI_Group everyone, members;
    MPI_Comm private;
    rs_mpi.Comm_group(world, &everyone);
    if (attendance.count && attendance.count < size) {
        rs_mpi.Group_incl(everyone, attendance.count, attendance.members, &members);
        await_node(world);
        deliver(create_among(world, members, &private), &private);
        rs_mpi.Group_free(&members);
    } else if (all_arrive_in_time(world, limit)) {
        /* MPI_Comm_dup would run the program's copy callbacks; MPI_Comm_split gathers from all. */
        deliver(rs_mpi.Comm_create(world, everyone, &private), &private);
    } else {
        leave_records("not every rank reached MPI_Finalize within RANKSCOPE_TIMEOUT: some were "
                      "late, or were started without Rankscope");
    }
    rs_mpi.Group_free(&everyone);
}

static void finish_alone(void)
{
    rs_runtime_finish(&(struct rs_transport){.size = 1});
}

void rs_mpi_finish(MPI_Comm world)
{
    if (finish_without_messages())
        return;
    int size;
    rs_mpi.Comm_size(world, &size);
    struct attendance attendance = call_roll(size);
    if (size == 1 || attendance.count == 1) {
        finish_alone();
    } else {
        /* A program that has used up MPI's communicators must not be ended by our asking. */
        MPI_Errhandler programs;
        rs_mpi.Comm_get_errhandler(world, &programs);
        rs_mpi.Comm_set_errhandler(world, MPI_ERRORS_RETURN);
        meet_and_deliver(world, size, attendance);
        rs_mpi.Comm_set_errhandler(world, programs);
        rs_mpi.Errhandler_free(&programs);
    }
    free(attendance.members);
}

#ifdef RS_HAS_SESSIONS
void rs_mpi_finish_session(MPI_Session session)
{
    rs_roll_call_end();
    if (finish_without_messages())
        return;
    int size;
    MPI_Group everyone, members;
    MPI_Comm private;
    rs_mpi.Group_from_session_pset(session, "mpi://WORLD", &everyone);
    rs_mpi.Group_size(everyone, &size);
    struct attendance attendance = call_roll(size);
    if (size == 1 || attendance.count == 1) {
        finish_alone();
    } else if (!attendance.count || rs_setting_given(RS_SETTING_TIMEOUT)) {
        /* There is no nonblocking way to a first communicator. */
        leave_records("the wait for other ranks could not be bounded in this program of sessions");
    } else {
        rs_mpi.Group_incl(everyone, attendance.count, attendance.members, &members);
        deliver(rs_mpi.Comm_create_from_group(members, "rankscope", MPI_INFO_NULL,
                                              MPI_ERRORS_RETURN, &private),
                &private);
        rs_mpi.Group_free(&members);
    }
    rs_mpi.Group_free(&everyone);
    free(attendance.members);
}
#endif
