/* Ranks that do equal work, on a cluster whose node n2 has a stray process. With an argument, they
 * only sleep. Whoever is early sleeps too, so that a busy machine delays n2 far more than n1. */
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WORK_US = 60000, NAP_US = 50000, IDLE_US = 500000, NICENESS = 10 };

static long cpu_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

/* The fake nodes share the machine's CPUs, so the stray process has to follow the rank. */
static pid_t start_stray_process(void)
{
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET(sched_getcpu(), &here);
    sched_setaffinity(0, sizeof here, &here);
    pid_t stray = 0;
    char *loop[] = {"sh", "-c", "while :; do :; done", NULL};
    posix_spawn(&stray, "/bin/sh", NULL, NULL, loop, (char *[]){NULL});
    setpriority(PRIO_PROCESS, 0, NICENESS);
    return stray;
}

static void meet(void)
{
    MPI_Request request;
    int done;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (MPI_Test(&request, &done, MPI_STATUS_IGNORE); !done;
         MPI_Test(&request, &done, MPI_STATUS_IGNORE))
        usleep(NAP_US);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    if (argc > 1) {
        usleep(IDLE_US);
        return MPI_Finalize();
    }
    meet();
    pid_t stray = strcmp(host, "n2") == 0 ? start_stray_process() : 0;
    for (long end = cpu_us() + WORK_US; cpu_us() < end;)
        continue;
    if (stray && kill(stray, SIGKILL) == 0)
        waitpid(stray, NULL, 0);
    meet();
    return MPI_Finalize();
}
