/* One-sided calls, counted at their origin. Each goes to the next rank of the world. */
#include "cases.h"

/* A pair's bytes are all that the call moved, in either direction. */
#define ACCESSES(sent, received, call) \
    (MOVES(sent, received, call), \
     expect_pair("rma", next, \
                 ((sent) == NONE ? 0 : (sent)) + ((received) == NONE ? 0 : (received))))

static MPI_Win open_window(MPI_Comm comm)
{
    MPI_Win window;
    void *memory;
    MPI_Win_allocate(4096, 1, MPI_INFO_NULL, comm, &memory, &window);
    memset(memory, 0, 4096);
    MPI_Barrier(comm);
    MPI_Win_lock_all(0, window);
    return window;
}

static void close_window(MPI_Win window)
{
    CALL(MPI_Win_unlock_all(window));
    CALL(MPI_Win_free(&window));
}

CASE(put_get_and_accumulate)
{
    MPI_Win window = open_window(WORLD);
    ACCESSES(40, NONE, MPI_Put(out, 10, MPI_INT, next, 0, 10, MPI_INT, window));
    ACCESSES(NONE, 80, MPI_Get(in, 10, MPI_DOUBLE, next, 128, 10, MPI_DOUBLE, window));
    ACCESSES(12, NONE, MPI_Accumulate(out, 3, MPI_INT, next, 256, 3, MPI_INT, MPI_SUM, window));
    close_window(window);
}

CASE(fetching_atomics)
{
    MPI_Win window = open_window(WORLD);
    ACCESSES(
        20, 20,
        MPI_Get_accumulate(out, 5, MPI_INT, in, 5, MPI_INT, next, 0, 5, MPI_INT, MPI_SUM, window));
    ACCESSES(8, 8, MPI_Fetch_and_op(out, in + 64, MPI_INT64_T, next, 64, MPI_SUM, window));
    close_window(window);
}

/* The value to compare with is not data. */
CASE(compare_and_swap)
{
    MPI_Win window = open_window(WORLD);
    ACCESSES(4, 4, MPI_Compare_and_swap(out, out + 8, in, MPI_INT, next, 0, window));
    close_window(window);
}

CASE(no_op_sends_nothing)
{
    MPI_Win window = open_window(WORLD);
    ACCESSES(NONE, 20,
             MPI_Get_accumulate(out, 5, MPI_INT, in, 5, MPI_INT, next, 0, 5, MPI_INT, MPI_NO_OP,
                                window));
    ACCESSES(NONE, 20,
             MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, in + 32, 5, MPI_INT, next, 0, 5,
                                MPI_INT, MPI_NO_OP, window));
    ACCESSES(NONE, 4, MPI_Fetch_and_op(NULL, in + 64, MPI_INT, next, 64, MPI_NO_OP, window));
    close_window(window);
}

CASE(with_requests)
{
    MPI_Win window = open_window(WORLD);
    MPI_Request requests[4];
    ACCESSES(4, NONE, MPI_Rput(out, 1, MPI_INT, next, 0, 1, MPI_INT, window, &requests[0]));
    ACCESSES(NONE, 8, MPI_Rget(in, 2, MPI_INT, next, 64, 2, MPI_INT, window, &requests[1]));
    ACCESSES(
        12, NONE,
        MPI_Raccumulate(out, 3, MPI_INT, next, 128, 3, MPI_INT, MPI_SUM, window, &requests[2]));
    ACCESSES(16, 16,
             MPI_Rget_accumulate(out, 4, MPI_INT, in + 64, 4, MPI_INT, next, 192, 4, MPI_INT,
                                 MPI_SUM, window, &requests[3]));
    CALL(MPI_Waitall(4, requests, MPI_STATUSES_IGNORE));
    close_window(window);
}

CASE(proc_null)
{
    MPI_Win window = open_window(WORLD);
    CALL(MPI_Put(out, 10, MPI_INT, MPI_PROC_NULL, 0, 10, MPI_INT, window));
    CALL(MPI_Get(in, 10, MPI_INT, MPI_PROC_NULL, 0, 10, MPI_INT, window));
    CALL(MPI_Fetch_and_op(out, in, MPI_INT, MPI_PROC_NULL, 0, MPI_SUM, window));
    close_window(window);
}

/* The window outlives its communicator, and has the handle of one with another order. */
CASE(targets_are_world_ranks)
{
    MPI_Comm reversed = reversed_world();
    MPI_Win window = open_window(reversed);
#ifndef I_MPI_VERSION /* Intel MPI crashes in the put, with no tool loaded */
    MPI_Comm_free(&reversed);
#endif
    ACCESSES(1000, NONE, MPI_Put(out, 250, MPI_INT, RANKS - 1 - next, 0, 250, MPI_INT, window));
    close_window(window);
}

CASE(between_fences)
{
    MPI_Win window;
    CALL(MPI_Win_create(in, 4096, 1, MPI_INFO_NULL, WORLD, &window));
    CALL(MPI_Win_fence(0, window));
    ACCESSES(2000, NONE, MPI_Put(out, 500, MPI_INT, next, 0, 500, MPI_INT, window));
    CALL(MPI_Win_fence(0, window));
    CALL(MPI_Win_free(&window));
}
