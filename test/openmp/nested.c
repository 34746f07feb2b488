/* Four threads at a time, of which libgomp makes two anew in each round. */
#include <mpi.h>
#include <omp.h>
#include <unistd.h>

int main(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    omp_set_max_active_levels(2);
    for (int round = 0; round < 20; round++) {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
        usleep(20000);
    }
    return MPI_Finalize();
}
