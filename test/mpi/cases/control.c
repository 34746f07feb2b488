/* What is left out of the profile: calls while paused, and the program's own PMPI calls. */
#include "cases.h"

static void unstated_exchange(void)
{
    MPI_Sendrecv_replace(in, 9, MPI_INT, next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(out, in, 9, MPI_INT, MPI_SUM, WORLD);
}

CASE(pcontrol_pauses_and_resumes)
{
    MOVES(4, 4, MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD));
    MPI_Pcontrol(0);
    unstated_exchange();
    MPI_Pcontrol(0);
    unstated_exchange();
    MPI_Pcontrol(1);
    MOVES(8, 8, MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, WORLD));
}

CASE(one_rank_pauses)
{
    if (rank == 1) {
        MPI_Pcontrol(0);
        MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
        MPI_Pcontrol(1);
    } else {
        MOVES(4, 4, MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD));
    }
}

/* A transfer belongs to the call that started it, whenever it ends. */
CASE(transfers_across_a_pause)
{
    MPI_Request counted, uncounted;
    RECEIVES(20, MPI_Irecv(in, 99, MPI_BYTE, previous, 1, WORLD, &counted));
    MPI_Pcontrol(0);
    MPI_Irecv(in + 99, 99, MPI_BYTE, previous, 2, WORLD, &uncounted);
    MPI_Send(out, 20, MPI_BYTE, next, 1, WORLD);
    MPI_Wait(&counted, MPI_STATUS_IGNORE);
    MPI_Pcontrol(1);
    SENDS(next, 30, MPI_Send(out, 30, MPI_BYTE, next, 2, WORLD));
    WAIT(&uncounted);
}

CASE(objects_made_while_paused)
{
    MPI_Request requests[2];
    MPI_Datatype type = block_of(1);
    MOVES(1, NONE, MPI_Bcast(in, 1, type, 0, MPI_COMM_SELF));
    MPI_Pcontrol(0);
    MPI_Type_free(&type);
    type = block_of(25);
    MPI_Comm reversed = reversed_world();
    MPI_Send_init(out, 2, type, RANKS - 1 - next, 0, reversed, &requests[0]);
    MPI_Recv_init(in, 9, type, MPI_ANY_SOURCE, 0, reversed, &requests[1]);
    MPI_Pcontrol(1);
    MOVES(25, NONE, MPI_Bcast(in, 1, type, 0, MPI_COMM_SELF));
    EXCHANGES(next, 50, 50, MPI_Startall(2, requests));
    CALL(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Comm_free(&reversed);
    MPI_Type_free(&type);
}

CASE(own_pmpi_calls)
{
    expect_nothing_else();
    CALL(MPI_Barrier(WORLD));
    PMPI_Barrier(WORLD);
    PMPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    PMPI_Sendrecv_replace(in, 9, MPI_INT, next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE);
}

CASE(clocks_are_not_wrapped)
{
    expect_nothing_else();
    CHECK(MPI_Wtime() >= 0 && MPI_Wtick() > 0);
}

static int copy_with_mpi(MPI_Comm comm, int key, void *state, void *value, void *copy, int *keep)
{
    (void)key, (void)state, (void)value, (void)copy;
    *keep = 0;
    return MPI_Barrier(comm);
}

CASE(calls_inside_a_callback)
{
    int key;
    MPI_Comm copy;
    expect_nothing_else();
    CALL(MPI_Comm_create_keyval(copy_with_mpi, MPI_COMM_NULL_DELETE_FN, &key, NULL));
    CALL(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
    CALL(MPI_Comm_dup(MPI_COMM_SELF, &copy));
    CALL(MPI_Comm_free(&copy));
    CALL(MPI_Comm_delete_attr(MPI_COMM_SELF, key));
}
