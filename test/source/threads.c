/* Rank R starts 3 + 20 R threads, one after another. */
#include <mpi.h>
#include <pthread.h>

static void *rest(void *nothing)
{
    return nothing;
}

int main(void)
{
    int rank, provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 3 + 20 * rank; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, rest, NULL) != 0 || pthread_join(thread, NULL) != 0)
            return 1;
    }
    return MPI_Finalize();
}
