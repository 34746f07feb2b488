/* Uses two overlapping sessions and never MPI_Init. Ends with 77 where there are none.
 * An argument names the function by which it ends. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
/* Its ranks are those of mpi://WORLD, reversed. */
static MPI_Comm reversed_world(MPI_Session session, const char *tag)
{
    MPI_Group world, reversed;
    MPI_Comm comm;
    int size;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_size(world, &size);
    MPI_Group_range_incl(world, 1, (int[][3]){{size - 1, 0, -1}}, &reversed);
    MPI_Comm_create_from_group(reversed, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&reversed);
    MPI_Group_free(&world);
    return comm;
}

static void pass_around(MPI_Session session, const char *tag)
{
    char message[100] = "";
    int rank, size;
    MPI_Comm comm = reversed_world(session, tag);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Sendrecv_replace(message, 100, MPI_CHAR, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    MPI_Session first, second;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &first);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &second);
    pass_around(first, "first");
    MPI_Session_finalize(&first);
    pass_around(second, "second");
    int result = MPI_Session_finalize(&second);
    if (argc > 1 && strcmp(argv[1], "pthread_exit") == 0)
        pthread_exit(NULL);
    if (argc > 1)
        (strcmp(argv[1], "_exit") == 0 ? _exit : quick_exit)(result);
    return result;
}
#else
int main(void)
{
    return 77;
}
#endif
