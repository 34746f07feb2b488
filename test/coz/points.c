/* Built with Coz's own header. Rank r passes "step" 100 (r + 1) times, 10 of them before MPI_Init,
 * and serves 41 requests, most of them in threads at once. It prints the requests' true mean
 * latency. */
#include <coz.h>
#include <errno.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 4 };

static long requests = 10;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void *serve(void *seconds)
{
    for (long i = 0; i < requests; i++) {
        double start = now();
        COZ_BEGIN("request");
        usleep(3000 + 2000 * (i % 5));
        COZ_END("request");
        *(double *)seconds += now() - start;
        usleep(2000);
    }
    return NULL;
}

static double serve_in_threads(void)
{
    pthread_t threads[THREADS];
    double seconds[THREADS] = {0}, total = 0;
    /* coz.h finds its counter without a lock, so the first visit must not be a race. */
    long each = requests;
    requests = 1;
    serve(&total);
    requests = each;
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, serve, &seconds[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        total += seconds[i];
    }
    return total / (double)(THREADS * requests + 1);
}

static void step(void)
{
    COZ_PROGRESS_NAMED("step");
}

int main(int argc, char **argv)
{
    errno = EDOM;
    for (int i = 0; i < 10; i++)
        step();
    if (errno != EDOM)
        return 1;
    if (fork() == 0) {
        step();
        COZ_PROGRESS_NAMED("in a child");
        _exit(0);
    }
    wait(NULL);

    MPI_Init(&argc, &argv);
    if (argc > 1)
        requests = strtol(argv[1], NULL, 10);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 10; i < 100 * (rank + 1); i++) {
        COZ_PROGRESS_NAMED("step");
    }
    COZ_PROGRESS;
    printf("%d %.9f\n", rank, serve_in_threads());
    MPI_Finalize();
    step();
    return 0;
}
