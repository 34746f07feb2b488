/* Prints "RANK WHO CPUS" for its threads, as sched_getaffinity gives them. Arguments:
 *   early   the OpenMP threads start before MPI_Init
 * alone   it is built with OpenMP, but runs one thread
 *   churn   2,000 threads come and go
 *   within  a thread starts inside an MPI call, as MPI's own do
 *   late    libgomp is loaded after MPI_Init
 *   move    the main thread visits two CPUs
 *   die     it is killed after half a second */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank;
static const char *mode;

static void *report(void *who)
{
    cpu_set_t cpus;
    char list[256] = "";
    sched_getaffinity(0, sizeof cpus, &cpus);
    for (int cpu = 0; cpu < CPU_SETSIZE && strlen(list) < 200; cpu++)
        if (CPU_ISSET(cpu, &cpus))
            sprintf(list + strlen(list), "%s%d", *list ? "," : "", cpu);
    if (who)
        printf("%d %s %s\n", rank, (const char *)who, list);
    return NULL;
}

static void in_new_thread(const char *who)
{
    pthread_t thread;
    pthread_create(&thread, NULL, report, (void *)who);
    pthread_join(thread, NULL);
}

static void within_mpi(void *in, void *out, int *length, MPI_Datatype *type)
{
    (void)in, (void)out, (void)length, (void)type;
    in_new_thread("within");
}

static void in_team(const char *who)
{
#ifdef _OPENMP
#pragma omp parallel if (strcmp(mode, "alone") != 0)
#endif
    report((void *)who);
}

static long resident_pages(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (file && fgets(line, sizeof line, file))
        fclose(file);
    return strtol(line + strcspn(line, " "), NULL, 10);
}

static void churn(void)
{
    long before = 0;
    for (int i = 0; i < 2000; i++) {
        before = i == 200 ? resident_pages() : before;
        in_new_thread(NULL);
    }
    printf("%d pages %ld\n", rank, resident_pages() - before);
}

static void move(void)
{
    cpu_set_t allowed, one;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        if (CPU_ISSET(cpu, &allowed))
            sched_setaffinity(0, sizeof one, &one);
    }
}

static int is(const char *name)
{
    return strcmp(mode, name) == 0;
}

int main(int argc, char **argv)
{
    mode = argc > 1 ? argv[1] : "";
    if (is("early"))
        in_team(NULL);
    int provided, number = 0, sum = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    in_team(NULL);
    usleep(is("die") ? 500000 : 5000);
    MPI_Barrier(MPI_COMM_WORLD);
    in_team("team");
    if (is("within")) {
        MPI_Op operation;
        MPI_Op_create(within_mpi, 1, &operation);
        MPI_Reduce_local(&number, &sum, 1, MPI_INT, operation);
    }
    if (is("late")) {
        void *runtime = dlopen("libgomp.so.1", RTLD_NOW);
        printf("%d late %d\n", rank, ((int (*)(void))dlsym(runtime, "omp_get_max_threads"))());
    }
    if (is("churn"))
        churn();
    if (is("move"))
        move();
    if (is("die"))
        raise(SIGKILL);
    MPI_Finalize();
    return 0;
}
