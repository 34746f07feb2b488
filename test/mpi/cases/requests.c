/* A receive is credited once, however its request ends and whatever its handle was before. */
#include "cases.h"

enum { SLOTS = 5 };
static MPI_Request requests[SLOTS];
static MPI_Status statuses[SLOTS];
static int indices[SLOTS];

/* Leaves two receives and two sends among the requests, and a null request in front. */
static void post_exchange(void)
{
    requests[0] = MPI_REQUEST_NULL;
    RECEIVES(10, MPI_Irecv(in, 5000, MPI_BYTE, previous, 1, WORLD, &requests[1]));
    SENDS(next, 2000, MPI_Isend(out, 2000, MPI_BYTE, next, 2, WORLD, &requests[2]));
    RECEIVES(2000, MPI_Irecv(in + 5000, 5000, MPI_BYTE, previous, 2, WORLD, &requests[3]));
    SENDS(next, 10, MPI_Isend(out, 10, MPI_BYTE, next, 1, WORLD, &requests[4]));
}

static bool any_active(void)
{
    for (int i = 0; i < SLOTS; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            return true;
    return false;
}

/* Repeats a completion call until nothing is left, with and without statuses. */
#define COMPLETE(function, ignored, ...) \
    for (int ignore = 0; ignore < 2; ignore++) { \
        int calls = 0; \
        for (post_exchange(); any_active(); calls++) \
            CHECK(function(__VA_ARGS__, ignore ? (ignored) : statuses) == MPI_SUCCESS); \
        expect(#function, calls, NONE, NONE); \
    }

static MPI_Request *first_active(void)
{
    int i = 0;
    while (requests[i] == MPI_REQUEST_NULL)
        i++;
    return &requests[i];
}

CASE(wait_family)
{
    int count;
    COMPLETE(MPI_Wait, MPI_STATUS_IGNORE, first_active())
    COMPLETE(MPI_Waitany, MPI_STATUS_IGNORE, SLOTS, requests, indices)
    COMPLETE(MPI_Waitsome, MPI_STATUSES_IGNORE, SLOTS, requests, &count, indices)
    COMPLETE(MPI_Waitall, MPI_STATUSES_IGNORE, SLOTS, requests)
    CHECK_EQUAL(statuses[3].MPI_TAG, 2);
}

CASE(test_family)
{
    int flag, count;
    COMPLETE(MPI_Test, MPI_STATUS_IGNORE, first_active(), &flag)
    COMPLETE(MPI_Testany, MPI_STATUS_IGNORE, SLOTS, requests, indices, &flag)
    COMPLETE(MPI_Testsome, MPI_STATUSES_IGNORE, SLOTS, requests, &count, indices)
    COMPLETE(MPI_Testall, MPI_STATUSES_IGNORE, SLOTS, requests, &flag)
    CHECK_EQUAL(statuses[3].MPI_TAG, 2);
}

CASE(completing_null_requests)
{
    MPI_Request null = MPI_REQUEST_NULL;
    int flag, index, count;
    WAIT(&null);
    CALL(MPI_Waitany(1, &null, &index, MPI_STATUS_IGNORE));
    CALL(MPI_Testany(1, &null, &index, &flag, MPI_STATUS_IGNORE));
    CALL(MPI_Waitsome(1, &null, &count, indices, MPI_STATUSES_IGNORE));
    CHECK(flag && index == MPI_UNDEFINED && count == MPI_UNDEFINED);
    CALL(MPI_Waitall(0, NULL, MPI_STATUSES_IGNORE));
}

CASE(peeking_at_a_status_credits_once)
{
    post_exchange();
    for (int flag = 0; !flag;)
        MPI_Request_get_status(requests[3], &flag, statuses);
    CALL(MPI_Waitall(SLOTS, requests, MPI_STATUSES_IGNORE));
}

CASE(receive_freed_after_its_status_was_seen)
{
    post_exchange();
    for (int flag = 0; !flag;)
        MPI_Request_get_status(requests[3], &flag, statuses);
    CALL(MPI_Request_free(&requests[3]));
    CALL(MPI_Waitall(SLOTS, requests, MPI_STATUSES_IGNORE));
}

CASE(send_freed_without_a_wait)
{
    SENDS(next, 33, MPI_Isend(out, 33, MPI_BYTE, next, 0, WORLD, requests));
    CALL(MPI_Request_free(requests));
    RECEIVES(33, MPI_Recv(in, 99, MPI_BYTE, previous, 0, WORLD, MPI_STATUS_IGNORE));
}

CASE(every_poll_is_counted)
{
    int index, flag;
    MPI_Request inactive;
    MPI_Recv_init(in, 1, MPI_BYTE, rank, 0, WORLD, &inactive);
    for (int i = 0; i < 265000; i++)
        MPI_Testany(1, &inactive, &index, &flag, MPI_STATUS_IGNORE);
    expect("MPI_Testany", 265000, NONE, NONE);
    MPI_Request_free(&inactive);

    RECEIVES(5, MPI_Irecv(in, 9, MPI_BYTE, rank, 0, WORLD, requests));
    for (int i = 0; i < 1001; i++)
        CALL(MPI_Test(requests, &flag, MPI_STATUS_IGNORE));
    SENDS(rank, 5, MPI_Send(out, 5, MPI_BYTE, rank, 0, WORLD));
    WAIT(requests);
}

CASE(ten_starts_of_a_persistent_send)
{
    CALL(MPI_Send_init(out, 300, MPI_BYTE, next, 0, WORLD, &requests[0]));
    CALL(MPI_Recv_init(in, 9000, MPI_BYTE, previous, 0, WORLD, &requests[1]));
    for (int round = 0; round < 10; round++) {
        EXCHANGES(next, 300, 300, MPI_Startall(2, requests));
        CALL(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    }
    CALL(MPI_Waitall(2, requests, statuses)); /* they are inactive now */
    CALL(MPI_Request_free(&requests[0]));
    CALL(MPI_Request_free(&requests[1]));
}

/* Open MPI gives such a request a new handle while its last message is still in the buffer. */
CASE(buffered_sends_restarted_before_they_are_received)
{
    enum { BYTES = 100000, TIMES = 3 };
    static char pool[3 * TIMES * (BYTES + MPI_BSEND_OVERHEAD)];
    MPI_Buffer_attach(pool, sizeof pool);
    CALL(MPI_Bsend_init(out, BYTES, MPI_BYTE, next, 0, WORLD, &requests[0]));
    CALL(MPI_Bsend_init(out, BYTES - 1, MPI_BYTE, previous, 1, WORLD, &requests[1]));
    for (int round = 0; round < TIMES; round++) {
        SENDS(next, BYTES, MPI_Start(requests));
        WAIT(requests);
        SENDS(next, BYTES, MPI_Startall(2, requests));
        expect("MPI_Startall", 0, BYTES - 1, NONE);
        expect_pair("p2p", previous, BYTES - 1);
        CALL(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    }
    MPI_Barrier(WORLD);
    for (int round = 0; round < 2 * TIMES; round++)
        RECEIVES(BYTES, MPI_Recv(in, BYTES, MPI_BYTE, previous, 0, WORLD, statuses));
    for (int round = 0; round < TIMES; round++)
        RECEIVES(BYTES - 1, MPI_Recv(in, BYTES, MPI_BYTE, next, 1, WORLD, statuses));
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Buffer_detach(&(void *){NULL}, &(count_type){0});
}

CASE(persistent_receive_of_changing_sizes)
{
    CALL(MPI_Recv_init(in, 9000, MPI_BYTE, previous, 0, WORLD, requests));
    for (int bytes = 1; bytes < 2000; bytes *= 10) {
        if (bytes == 10)
            RECEIVES(bytes, MPI_Startall(1, requests));
        else
            RECEIVES(bytes, MPI_Start(requests));
        SENDS(next, bytes, MPI_Send(out, bytes, MPI_BYTE, next, 0, WORLD));
        WAIT(requests);
    }
    CALL(MPI_Request_free(requests));
}

CASE(persistent_requests_outlive_their_type_and_communicator)
{
    MPI_Comm reversed = reversed_world();
    MPI_Datatype type = block_of(45);
    CALL(MPI_Send_init(out, 2, type, RANKS - 1 - next, 0, reversed, &requests[0]));
    CALL(MPI_Recv_init(in, 9, type, MPI_ANY_SOURCE, 0, reversed, &requests[1]));
    MPI_Type_free(&type);
    MPI_Comm_free(&reversed);
    EXCHANGES(next, 90, 90, MPI_Startall(2, requests));
    CALL(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

CASE(cancelled_receives)
{
    /* MPICH leaves the size of the handle's last message in a cancelled receive's status. */
    post_exchange();
    CALL(MPI_Waitall(SLOTS, requests, MPI_STATUSES_IGNORE));
    CALL(MPI_Irecv(in, 700, MPI_BYTE, previous, 55, WORLD, &requests[0]));
    CALL(MPI_Recv_init(in + 700, 700, MPI_BYTE, previous, 55, WORLD, &requests[1]));
    CALL(MPI_Start(&requests[1]));
    CALL(MPI_Cancel(&requests[0]));
    CALL(MPI_Cancel(&requests[1]));
    WAIT(&requests[0]);
    CALL(MPI_Wait(&requests[1], statuses));
    int cancelled;
    MPI_Test_cancelled(statuses, &cancelled);
    CHECK(cancelled);
    MPI_Request_free(&requests[1]);
}

CASE(cancel_that_comes_too_late)
{
    post_exchange();
    for (int flag = 0; !flag;)
        PMPI_Request_get_status(requests[3], &flag, statuses);
    CALL(MPI_Cancel(&requests[3]));
    CALL(MPI_Waitall(SLOTS, requests, MPI_STATUSES_IGNORE));
}

/* Whether a send can be cancelled is up to the library. */
CASE(cancelled_send)
{
    int cancelled;
    MPI_Isend(out, 44, MPI_BYTE, rank, 56, MPI_COMM_WORLD, requests);
    CALL(MPI_Cancel(requests));
    PMPI_Request_get_status(requests[0], &cancelled, statuses);
    if (cancelled)
        PMPI_Test_cancelled(statuses, &cancelled);
    expect("MPI_Isend", 1, cancelled ? NONE : 44, NONE);
    if (!cancelled) {
        expect_pair("p2p", rank, 44);
        RECEIVES(44, MPI_Recv(in, 44, MPI_BYTE, rank, 56, WORLD, MPI_STATUS_IGNORE));
    }
    WAIT(requests);
}

/* Small sends, null transfers and trivial collectives all get the same handle. */
CASE(requests_that_share_a_handle)
{
    MPI_Request many[40];
    for (MPI_Request *four = many; four < many + 40; four += 4) {
        SENDS(next, 8, MPI_Isend(out, 8, MPI_BYTE, next, 0, WORLD, &four[0]));
        CALL(MPI_Irecv(in, 99, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &four[1]));
        MOVES(4, NONE, MPI_Ibcast(out, 1, MPI_INT, 0, MPI_COMM_SELF, &four[2]));
        RECEIVES(8, MPI_Irecv(in + 8 * (four - many), 9, MPI_BYTE, previous, 0, WORLD, &four[3]));
    }
    CALL(MPI_Waitall(40, many, MPI_STATUSES_IGNORE));
}

CASE(thousands_of_live_requests)
{
    enum { LIVE = 3000 };
    static MPI_Request live[LIVE];
    for (int i = 0; i < LIVE; i++)
        RECEIVES(i % 50, MPI_Irecv(in + 50 * i, 50, MPI_BYTE, rank, 0, WORLD, &live[i]));
    for (int i = 0; i < LIVE; i++)
        SENDS(rank, i % 50, MPI_Send(out, i % 50, MPI_BYTE, rank, 0, WORLD));
    for (int i = 1; i < LIVE; i += 3)
        WAIT(&live[i]);
    CALL(MPI_Waitall(LIVE, live, MPI_STATUSES_IGNORE));
}

/* The first receive's end is never seen, so only its handle's next user can be checked. */
CASE(handle_reused_after_a_pmpi_wait)
{
    MPI_Request request;
    MPI_Irecv(in, 99, MPI_BYTE, rank, 0, WORLD, &request);
    PMPI_Send(out, 0, MPI_BYTE, rank, 0, WORLD);
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
    SENDS(rank, 70000, MPI_Issend(out, 70000, MPI_BYTE, rank, 0, WORLD, &request));
    PMPI_Recv(in, 70000, MPI_BYTE, rank, 0, WORLD, MPI_STATUS_IGNORE);
    WAIT(&request);
}

static int describe(void *state, MPI_Status *status)
{
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, *(int *)state);
}

static int release(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int refuse_to_cancel(void *state, int complete)
{
    (void)complete;
    return release(state);
}

CASE(generalized_request_and_its_callbacks)
{
    int bytes = 123;
    expect_nothing_else();
    CALL(MPI_Grequest_start(describe, release, refuse_to_cancel, &bytes, requests));
    CALL(MPI_Grequest_complete(requests[0]));
    CALL(MPI_Wait(requests, statuses));
}

#if defined MPICH_NUMVERSION && !defined MPI_ABI
static int poll_receive(void *state, MPI_Status *status)
{
    int done;
    (void)state, (void)status;
    if (requests[2] == MPI_REQUEST_NULL)
        return MPI_SUCCESS;
    MPI_Test(&requests[2], &done, MPI_STATUS_IGNORE);
    return done ? MPI_Grequest_complete(requests[1]) : MPI_SUCCESS;
}

static int never_wait(int count, void **states, double timeout, MPI_Status *status)
{
    (void)count, (void)states, (void)timeout, (void)status;
    return MPI_ERR_OTHER;
}

CASE(receive_completed_by_a_callback_within_a_test)
{
    RECEIVES(11, MPI_Irecv(in, 99, MPI_BYTE, previous, 1, WORLD, &requests[0]));
    RECEIVES(22, MPI_Irecv(in + 99, 99, MPI_BYTE, previous, 2, WORLD, &requests[2]));
    CALL(MPIX_Grequest_start(describe, release, refuse_to_cancel, poll_receive, never_wait,
                             &(int){0}, &requests[1]));
    SENDS(next, 11, MPI_Send(out, 11, MPI_BYTE, next, 1, WORLD));
    SENDS(next, 22, MPI_Send(out, 22, MPI_BYTE, next, 2, WORLD));
    for (int done = 0; !done;)
        MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
}
#endif
