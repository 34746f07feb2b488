/* Spawns two copies of itself, and rank 0 sends the first of them 64 bytes. */
#include <mpi.h>

int main(int argc, char **argv)
{
    char message[64] = "";
    int rank;
    MPI_Comm others;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_get_parent(&others);
    if (others == MPI_COMM_NULL) {
        /* The arguments are the children's command, which preloads the library. */
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        if (MPI_Comm_spawn(argv[1], argv + 2, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &others,
                           MPI_ERRCODES_IGNORE) != MPI_SUCCESS)
            return 77;
        if (rank == 0)
            MPI_Send(message, 64, MPI_CHAR, 0, 0, others);
    } else if (rank == 0) {
        MPI_Recv(message, 64, MPI_CHAR, 0, 0, others, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(others);
    MPI_Comm_disconnect(&others);
    return MPI_Finalize();
}
