/* Threads that all start small sends at once, which Open MPI answers with one shared request.
 *
 *     crowd SENDS
 *
 * There are SENDS messages of t + 1 bytes with tag t. Thread t sends all but the last. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4 };

static int sends;

static void *send_to_self(void *argument)
{
    int tag = *(int *)argument;
    char out[THREADS] = {0}, in[THREADS];
    for (int i = 0; i < sends - 1; i++) {
        MPI_Request requests[2];
        MPI_Isend(out, tag + 1, MPI_BYTE, 0, tag, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, 1, MPI_BYTE, MPI_PROC_NULL, tag, MPI_COMM_WORLD, &requests[1]);
        MPI_Recv(in, THREADS, MPI_BYTE, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    }
    return NULL;
}

/* In the crowd, the send to MPI_PROC_NULL takes the shared request over, so whether any wait
 * completes a real send is up to the scheduler. This one always does. */
static void send_alone(int tag)
{
    char out[THREADS] = {0}, in[THREADS];
    MPI_Request request;
    MPI_Isend(out, tag + 1, MPI_BYTE, 0, tag, MPI_COMM_WORLD, &request);
    MPI_Recv(in, THREADS, MPI_BYTE, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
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
    for (int i = 0; i < THREADS; i++)
        send_alone(tags[i]);
    MPI_Finalize();
    return 0;
}
