/* Threads that all start small sends at once, which Open MPI answers with one shared request.
 *
 *     crowd SENDS
 *
 * Thread t sends t + 1 bytes with tag t. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4 };

static int sends;

static void *send_to_self(void *argument)
{
    int tag = *(int *)argument;
    char out[THREADS] = {0}, in[THREADS];
    for (int i = 0; i < sends; i++) {
        MPI_Request requests[2];
        MPI_Isend(out, tag + 1, MPI_BYTE, 0, tag, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, 1, MPI_BYTE, MPI_PROC_NULL, tag, MPI_COMM_WORLD, &requests[1]);
        MPI_Recv(in, THREADS, MPI_BYTE, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int provided, tags[THREADS];
    pthread_t threads[THREADS];
    sends = atoi(argv[1]);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        pthread_create(&threads[i], NULL, send_to_self, &tags[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    MPI_Finalize();
    return 0;
}
