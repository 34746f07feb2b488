/* Prints what each way of completing a truncated receive does. Run it on 2 ranks. */
#include <mpi.h>
#include <stdio.h>

enum way { WAIT, WAITALL, WAITANY, WAITSOME, TEST, TESTALL, TESTANY, TESTSOME, FREE, WAYS };

static int rank, handled;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    handled++;
}

/* The first request is null. */
static int complete(enum way way, MPI_Request requests[2], MPI_Status *one, MPI_Status *all)
{
    int flag, indices[2];
    switch (way) {
    case WAIT:
        return MPI_Wait(&requests[1], one);
    case WAITALL:
        return MPI_Waitall(2, requests, all);
    case WAITANY:
        return MPI_Waitany(2, requests, indices, one);
    case WAITSOME:
        return MPI_Waitsome(2, requests, &flag, indices, all);
    case TEST:
        return MPI_Test(&requests[1], &flag, one);
    case TESTALL:
        return MPI_Testall(2, requests, &flag, all);
    case TESTANY:
        return MPI_Testany(2, requests, indices, &flag, one);
    case TESTSOME:
        return MPI_Testsome(2, requests, &flag, indices, all);
    default:
        return MPI_Request_free(&requests[1]);
    }
}

static void truncate_message(MPI_Comm comm, enum way way, int persistent, int ignoring)
{
    static char out[100], in[100];
    MPI_Request requests[2] = {MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    if (rank == 1) {
        MPI_Barrier(comm);
        MPI_Send(out, 100, MPI_BYTE, 0, 0, comm);
        MPI_Send(NULL, 0, MPI_BYTE, 0, 1, comm); /* the first has arrived when this has */
        return;
    }
    if (persistent) {
        MPI_Recv_init(in, 10, MPI_BYTE, 1, 0, comm, &requests[1]);
        MPI_Start(&requests[1]);
    } else {
        MPI_Irecv(in, 10, MPI_BYTE, 1, 0, comm, &requests[1]);
    }
    MPI_Barrier(comm);
    MPI_Recv(NULL, 0, MPI_BYTE, 1, 1, comm, MPI_STATUS_IGNORE);
    handled = 0;
    int class = complete(way, requests, ignoring ? MPI_STATUS_IGNORE : statuses,
                         ignoring ? MPI_STATUSES_IGNORE : statuses);
    MPI_Error_class(class, &class);
    printf("way %d, persistent %d, ignoring %d: class %d, handled %d, null %d\n", way, persistent,
           ignoring, class, handled, requests[1] == MPI_REQUEST_NULL);
    if (requests[1] != MPI_REQUEST_NULL)
        MPI_Request_free(&requests[1]);
}

int main(void)
{
    MPI_Errhandler handler;
    MPI_Comm comm;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    for (enum way way = WAIT; way < WAYS; way++)
        for (int persistent = 0; persistent < (way == FREE ? 1 : 2); persistent++)
            for (int ignoring = 0; ignoring < 2; ignoring++)
                truncate_message(comm, way, persistent, ignoring);
    return MPI_Finalize();
}
