/* Takes the steps that its arguments name. "await" is for the test to do something meanwhile: it
 * makes the file "ready", and counts in the region "spin", until "go" exists. */
#include <mpi.h>

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

int rankscope_start(const char *name) __attribute__((weak));
int rankscope_stop(const char *name) __attribute__((weak));

enum { NAMES = 3000, DESCRIPTORS = 256 };

static _Atomic long spins;

static void visit(const char *name)
{
    rankscope_start(name);
    rankscope_stop(name);
}

static void *spin(void *with_mpi)
{
    while (access("go", F_OK) != 0) {
        for (int i = 0; i < 1000; i++, spins++)
            visit("spin");
        if (with_mpi)
            MPI_Barrier(MPI_COMM_SELF);
        usleep(100);
    }
    return NULL;
}

static void await(void)
{
    pthread_t second;
    int threaded = getenv("SECOND_THREAD") && pthread_create(&second, NULL, spin, NULL) == 0;
    close(creat("ready", 0600));
    spin(&second);
    if (threaded)
        pthread_join(second, NULL);
    printf("%ld\n", spins);
    fflush(stdout);
}

static void grow(void)
{
    for (int i = 0; i < NAMES; i++) {
        char name[32];
        snprintf(name, sizeof name, "name%d", i);
        visit(name);
    }
}

static void exhaust_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS});
    while (dup(STDOUT_FILENO) >= 0)
        continue;
}

int main(int argc, char **argv)
{
    alarm(120); /* in case the test fails meanwhile */
    MPI_Init(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "await") == 0)
            await();
        else if (strcmp(argv[i], "grow") == 0)
            grow();
        else if (strcmp(argv[i], "exhaust") == 0)
            exhaust_descriptors();
        else if (strcmp(argv[i], "kill") == 0)
            raise(SIGKILL);
    }
    MPI_Finalize();
    return 0;
}
