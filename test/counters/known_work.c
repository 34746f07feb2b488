/* Thread t of each rank touches 500 (t + 1) new pages and computes for 30 (t + 1) ms, once in a
 * region and once outside any. With "silent", workers never call Rankscope. */
#include <mpi.h>
#include <omp.h>
#include <rankscope.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void work(int share)
{
    const char *scale = getenv("WORK_SCALE");
    double end = cpu_seconds() + 0.03 * share * (scale ? strtod(scale, NULL) : 1);
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = 500 * page * (size_t)share;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < size; offset += page)
        ((volatile char *)memory)[offset] = 1;
    munmap(memory, size);
    while (cpu_seconds() < end)
        for (volatile int i = 0; i < 10000; i++)
            ;
}

static int child_survives_a_region(void)
{
    rankscope_start("fork");
    pid_t child = fork();
    if (child == 0) {
        rankscope_start("child");
        rankscope_stop("child");
        rankscope_stop("fork");
        _exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    rankscope_stop("fork");
    return status == 0;
}

int main(int argc, char **argv)
{
    int provided, early_threads = 0;
    if (getenv("START_THREADS_EARLY")) {
#pragma omp parallel reduction(+ : early_threads)
        early_threads++;
    }
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    int silent = argc > 1 && strcmp(argv[1], "silent") == 0;
#pragma omp parallel
    {
        int thread = omp_get_thread_num();
        if (thread == 0 || !silent)
            rankscope_start("work");
        work(thread + 1);
        if (thread == 0 || !silent)
            rankscope_stop("work");
        work(thread + 1);
    }
    rankscope_start("instant");
    rankscope_stop("instant");
    rankscope_start("sleep");
    for (int i = 0; i < 10; i++)
        usleep(100);
    rankscope_stop("sleep");
    int survived = child_survives_a_region();
    MPI_Finalize();
    return !survived;
}
