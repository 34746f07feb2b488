/* OpenMP threads, threads that come and go, a forked child, and the calls about CPU and memory. */
#include "test/check.h"

#include <gptl.h>
#include <gptlmpi.h>
#include <omp.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 3, MEGABYTE = 1 << 20 };

static void time_a_team(void)
{
    static int handle;
#pragma omp parallel num_threads(THREADS)
    for (int turn = THREADS - 1; turn >= 0; turn--) { /* the highest number comes first */
        if (turn == omp_get_thread_num()) {
            CHECK_EQUAL(GPTLstart_handle("team", &handle), 0);
            CHECK_EQUAL(GPTLstartstop_val("work", turn + 1), 0);
            CHECK_EQUAL(GPTLstop_handle("team", &handle), 0);
        }
#pragma omp barrier
    }
    double seconds, imbalance;
    for (int thread = 0; thread < THREADS; thread++)
        CHECK(GPTLget_wallclock("work", thread, &seconds) == 0 && seconds == thread + 1);
    CHECK(GPTLget_threadwork("work", &seconds, &imbalance) == 0 && seconds == 3 && imbalance == 1);
}

static void *visit(void *result)
{
    *(int *)result = GPTLstart("visit") || GPTLstop("visit") || GPTLstart("left");
    return NULL;
}

static int result_of_visitor(void)
{
    pthread_t thread;
    int result;
    CHECK(pthread_create(&thread, NULL, visit, &result) == 0 && pthread_join(thread, NULL) == 0);
    return result;
}

static void use_cpu_and_memory(void)
{
    double wall, user, system, first_wall, first_cpu;
    float size, before, resident, peak;
    CHECK_EQUAL(GPTLget_procsiz(&size, &before), 0);
    CHECK_EQUAL(GPTLstart("grow"), 0);
    CHECK_EQUAL(GPTLstamp(&first_wall, &user, &system), 0);
    first_cpu = user + system;
    volatile char *memory = malloc(64 * MEGABYTE);
    for (int i = 0; memory && i < 64 * MEGABYTE; i += 4096)
        memory[i] = 1;
    while (user + system < first_cpu + 0.011)
        GPTLstamp(&wall, &user, &system);
    CHECK(GPTLstop("grow") == 0 && GPTLstamp(&wall, &user, &system) == 0 && wall > first_wall);

    int count, on;
    CHECK_EQUAL(GPTLquery("grow", 0, &count, &on, &wall, &user, &system, NULL, 0), 0);
    CHECK(user + system >= 0.01);
    CHECK(GPTLget_procsiz(&size, &resident) == 0 && resident > before + 60 && size >= resident);
    CHECK(GPTLget_memusage(&peak) == 0 && peak > before + 60);
    CHECK(GPTLprint_memusage("here") == 0 && GPTLprint_rusage("there") == 0);
    free((void *)memory);
}

static void time_in_a_child(void)
{
    int count, status;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        _exit(GPTLstart("child") || GPTLstop("child") || GPTLstop("all") ||
              GPTLget_count("child", 0, &count) || count != 1 || GPTLpr_file("child"));
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(void)
{
    CHECK(GPTLsetoption(GPTLcpu, 1) == 0 && GPTLsetoption(GPTLdopr_memusage, 1) == 0);
    CHECK(GPTLsetoption(GPTLmem_growth, 50) == 0 && GPTLinitialize() == 0);
    CHECK_EQUAL(GPTLstart("all"), 0);
    time_a_team();
    for (int i = 0; i < 20; i++)
        CHECK_EQUAL(result_of_visitor(), 0);
    use_cpu_and_memory();
    time_in_a_child();
    CHECK(GPTLbarrier(MPI_COMM_WORLD, "alone") == 0 && GPTLstop("all") == 0);
    CHECK(GPTLpr(0) == 0 && GPTLpr_summary(MPI_COMM_WORLD) == 0 && GPTLfinalize() == 0);

    CHECK(GPTLsetoption(GPTLmaxthreads, 1) == 0 && GPTLinitialize() == 0);
    CHECK_EQUAL(result_of_visitor(), 1);
    return 0;
}
