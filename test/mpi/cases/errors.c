/* A call that fails returns what it would have, runs its error handler once, and moves nothing. */
#include "cases.h"

static void handle_errors_with(MPI_Errhandler handler)
{
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
}

static int class_of(int code)
{
    int class;
    PMPI_Error_class(code, &class);
    return class;
}

/* The same call through PMPI tells what the library does without us. */
#define FAILS(call) \
    do { \
        handle_errors_with(MPI_ERRORS_RETURN); \
        int bare = class_of(P##call); \
        CHECK(bare != MPI_SUCCESS); \
        CHECK_EQUAL(class_of(call), bare); \
        expect(#call, 1, NONE, NONE); \
    } while (0)

static MPI_Request request;

CASE(bad_point_to_point_arguments)
{
    FAILS(MPI_Send(out, 10, MPI_INT, RANKS, 0, WORLD));
    FAILS(MPI_Send(out, 10, MPI_INT, 1 << 30, 0, WORLD));
    FAILS(MPI_Send(out, 10, MPI_INT, -77, 0, WORLD));
    FAILS(MPI_Send(out, -1, MPI_INT, next, 0, WORLD));
    FAILS(MPI_Send(out, 10, MPI_INT, next, -5, WORLD));
    FAILS(MPI_Isend(out, 10, MPI_INT, RANKS, 0, WORLD, &request));
    FAILS(MPI_Irecv(in, 10, MPI_INT, RANKS, 0, WORLD, &request));
    FAILS(MPI_Recv(in, 10, MPI_INT, RANKS, 0, WORLD, MPI_STATUS_IGNORE));
    FAILS(MPI_Send_init(out, 10, MPI_INT, RANKS, 0, WORLD, &request));
    FAILS(
        MPI_Sendrecv(out, 1, MPI_INT, next, 0, in, -1, MPI_INT, next, 0, WORLD, MPI_STATUS_IGNORE));
}

CASE(null_handles)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    request = MPI_REQUEST_NULL;
    FAILS(MPI_Send(out, 10, MPI_DATATYPE_NULL, next, 0, WORLD));
    FAILS(MPI_Send(out, 10, MPI_INT, 0, 0, MPI_COMM_NULL));
    FAILS(MPI_Barrier(MPI_COMM_NULL));
    FAILS(MPI_Bcast(in, 1, MPI_DATATYPE_NULL, 0, WORLD));
    FAILS(MPI_Comm_dup(MPI_COMM_NULL, &comm));
    FAILS(MPI_Comm_free(&comm));
    FAILS(MPI_Type_free(&type));
    FAILS(MPI_Request_free(&request));
    FAILS(MPI_Put(out, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_WIN_NULL));
}

CASE(null_pointers)
{
    int index;
    FAILS(MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, NULL));
    FAILS(MPI_Wait(NULL, MPI_STATUS_IGNORE));
    FAILS(MPI_Test(NULL, &index, MPI_STATUS_IGNORE));
#ifndef MPI_ABI /* MPICH's layer for the standard ABI crashes */
    FAILS(MPI_Waitall(3, NULL, MPI_STATUSES_IGNORE));
    FAILS(MPI_Waitany(3, NULL, &index, MPI_STATUS_IGNORE));
    FAILS(MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE));
#endif
#ifdef OPEN_MPI /* MPICH crashes */
    FAILS(MPI_Type_free(NULL));
#endif
}

CASE(bad_collective_arguments)
{
    FAILS(MPI_Bcast(in, 10, MPI_INT, RANKS, WORLD));
    FAILS(MPI_Allreduce(out, in, 10, MPI_INT, MPI_OP_NULL, WORLD));
    FAILS(MPI_Ialltoall(out, -1, MPI_INT, in, -1, MPI_INT, WORLD, &request));
}

CASE(truncated_receives)
{
    handle_errors_with(MPI_ERRORS_RETURN);
    MPI_Request sends[3], receives[2];
    MPI_Status statuses[2];
    for (int tag = 0; tag < 3; tag++)
        SENDS(next, 100, MPI_Isend(out, 100, MPI_BYTE, next, tag, WORLD, &sends[tag]));

    int code = MPI_Recv(in, 10, MPI_BYTE, previous, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK_EQUAL(class_of(code), MPI_ERR_TRUNCATE);
    expect("MPI_Recv", 1, NONE, NONE);

    /* One of the two fails, and the other still counts. */
    RECEIVES(100, MPI_Irecv(in, 500, MPI_BYTE, previous, 1, WORLD, &receives[0]));
    CALL(MPI_Irecv(in + 500, 10, MPI_BYTE, previous, 2, WORLD, &receives[1]));
    for (int done = 0; !done;)
        PMPI_Request_get_status(receives[0], &done, MPI_STATUS_IGNORE);
    CHECK_EQUAL(class_of(MPI_Waitall(2, receives, statuses)), MPI_ERR_IN_STATUS);
    CHECK_EQUAL(class_of(statuses[1].MPI_ERROR), MPI_ERR_TRUNCATE);
    MPI_Waitall(3, sends, MPI_STATUSES_IGNORE);
}

#ifdef HAVE_MPI_4
CASE(partitioned_receive_of_the_wrong_size)
{
#ifdef OPEN_MPI
    skip("Open MPI does not check the sizes of a partitioned transfer");
    return;
#endif
    handle_errors_with(MPI_ERRORS_RETURN);
    if (rank == 0) {
        CALL(MPI_Psend_init(out, 1, 100, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request));
        SENDS(1, 400, MPI_Start(&request));
        CALL(MPI_Pready(0, request));
        WAIT(&request);
    } else if (rank == 1) {
        CALL(MPI_Precv_init(in, 1, 200, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request));
        CALL(MPI_Start(&request));
        CHECK(MPI_Wait(&request, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    }
    if (rank < 2)
        CALL(MPI_Request_free(&request));
}
#endif

CASE(collective_that_fails_in_its_wait)
{
#ifdef OPEN_MPI
    skip("Open MPI cannot go on after a nonblocking collective has failed");
    return;
#endif
    handle_errors_with(MPI_ERRORS_RETURN);
    MPI_Ibcast(in, rank == 1 ? 10 : 100, MPI_BYTE, 0, WORLD, &request);
    int code = MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(code != MPI_SUCCESS, rank == 1);
    expect("MPI_Ibcast", 1, rank == 0 ? 100 : NONE, rank == 2 ? 100 : NONE);
}

CASE(matched_message_outlives_a_refused_receive)
{
    MPI_Message message;
    handle_errors_with(MPI_ERRORS_RETURN);
    SENDS(next, 60, MPI_Isend(out, 60, MPI_BYTE, next, 0, WORLD, &request));
    CALL(MPI_Mprobe(previous, 0, WORLD, &message, MPI_STATUS_IGNORE));
    FAILS(MPI_Mrecv(in, -1, MPI_BYTE, &message, MPI_STATUS_IGNORE));
    RECEIVES(60, MPI_Mrecv(in, 99, MPI_BYTE, &message, MPI_STATUS_IGNORE));
    WAIT(&request);
}

CASE(window_outlives_a_refused_free)
{
#ifdef OPEN_MPI
    skip("Open MPI frees a window although it is locked");
    return;
#endif
    MPI_Win win;
    MPI_Win_create(in, 100, 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win);
    FAILS(MPI_Win_free(&win));
    MOVES(9, NONE, MPI_Put(out, 9, MPI_BYTE, next, 0, 9, MPI_BYTE, win));
    expect_pair("rma", next, 9);
    MPI_Win_unlock(next, win);
    CALL(MPI_Win_free(&win));
}

static int handled;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    handled++;
}

CASE(the_programs_handler_runs_once)
{
    handled = 0;
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(count_error, &handler);
    handle_errors_with(handler);
    MPI_Errhandler_free(&handler);
    if (PMPI_Send(out, 10, MPI_INT, RANKS, 0, WORLD) == MPI_SUCCESS) {
        skip("this MPI library reports success once a program's own error handler has returned");
        return;
    }
    CHECK(MPI_Send(out, 10, MPI_DATATYPE_NULL, next, 0, WORLD) != MPI_SUCCESS);
    CHECK(MPI_Send(out, 10, MPI_INT, RANKS, 0, WORLD) != MPI_SUCCESS);
    expect("MPI_Send", 2, NONE, NONE);
    CHECK_EQUAL(handled, 3);
}

CASE(calls_count_again_after_errors)
{
    MOVES(4, 4, MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD));
}
