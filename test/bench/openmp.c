/* openmp [unmeasured]: prints the nanoseconds of an empty region on one thread and on two, of a
 * barrier, of a lock and of a task. Each is the least of many short rounds. */
#include <math.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

enum { ROUNDS = 100, REPEATS = 500, KINDS = 5 };

static omp_lock_t lock;

static void nothing(void)
{
    __asm__ volatile("");
}

static void repeat(int kind)
{
    for (int i = 0; kind < 2 && i < REPEATS; i++) {
#pragma omp parallel num_threads(kind + 1)
        nothing();
    }
    if (kind < 2)
        return;
#pragma omp parallel num_threads(kind == 2 ? 2 : 1)
    for (int i = 0; i < REPEATS; i++)
        if (kind == 2) {
#pragma omp barrier
        } else if (kind == 3) {
            omp_set_lock(&lock);
            omp_unset_lock(&lock);
        } else {
#pragma omp task
            nothing();
#pragma omp taskwait
        }
}

int main(int count, char **arguments)
{
    int provided;
    if (count == 1)
        MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &provided);
    omp_init_lock(&lock);
    for (int kind = 0; kind < KINDS; kind++) {
        double least = INFINITY, begun = omp_get_wtime();
        for (int round = 0; round < ROUNDS && omp_get_wtime() < begun + 1; round++) {
            double start = omp_get_wtime();
            repeat(kind);
            least = fmin(least, omp_get_wtime() - start);
        }
        printf("%f\n", least / REPEATS * 1e9);
    }
    if (count == 1)
        MPI_Finalize();
}
