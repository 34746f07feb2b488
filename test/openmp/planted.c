/* planted ROUNDS SERIAL FIRST SECOND [barrier|tasks|critical|kill]: in a round, the main thread
 * works alone for SERIAL microseconds, and then two threads work for FIRST and for SECOND. It
 * prints POP's three efficiencies, as it has measured them itself. */
#include <math.h>
#include <mpi.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double worked[2][16];

static void work(double microseconds)
{
    double start = omp_get_wtime(), now = start;
    while (now < start + microseconds * 1e-6)
        now = omp_get_wtime();
    worked[omp_get_thread_num()][0] += now - start;
}

static void share(const char *how, const double lengths[2])
{
    int number = omp_get_thread_num();
    if (strcmp(how, "tasks") == 0) {
        for (int i = 0; number == 0 && i < 2; i++) {
#pragma omp task
            work(lengths[i]);
        }
    } else if (strcmp(how, "critical") == 0) {
#pragma omp critical
        work(lengths[number]);
    } else {
        work(lengths[number]);
    }
    if (strcmp(how, "barrier") == 0) {
#pragma omp barrier
        work(lengths[1 - number]);
    }
    if (strcmp(how, "kill") == 0 && number == 0) {
        usleep(300000);
        raise(SIGKILL);
    }
}

int main(int count, char **arguments)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    double serial = strtod(arguments[2], NULL), start = omp_get_wtime();
    double lengths[] = {strtod(arguments[3], NULL), strtod(arguments[4], NULL)};
    double inside = 0, uneven = 0, even_waiting = 0;
    for (long round = strtol(arguments[1], NULL, 10); round > 0; round--) {
        work(serial);
        worked[0][0] = worked[1][0] = 0;
        double begun = omp_get_wtime();
#pragma omp parallel num_threads(2) /* planted */
        share(count > 5 ? arguments[5] : "", lengths);
        double length = omp_get_wtime() - begun;
        inside += length;
        uneven += fabs(worked[0][0] - worked[1][0]) / 2;
        even_waiting += length - fmax(worked[0][0], worked[1][0]);
    }
    double time = omp_get_wtime() - start, parallel = time - (time - inside) / 2;
    MPI_Finalize();
    printf("%f %f %f\n", parallel / time, (parallel - uneven) / parallel,
           (parallel - uneven - even_waiting) / (parallel - uneven));
}
