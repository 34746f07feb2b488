/* Loads two plugins in turn, and runs each on the main thread and on one that outlives both. Says
 * whether they ever had the same address. Usage: host FIRST SECOND ROUNDS */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_barrier_t step;
static void (*run)(int);
static int count;

static void *work(void *unused)
{
    for (pthread_barrier_wait(&step); run; pthread_barrier_wait(&step)) {
        run(count);
        pthread_barrier_wait(&step);
    }
    return unused;
}

static void *use(const char *path, int calls)
{
    void *plugin = dlopen(path, RTLD_NOW), *address = dlsym(plugin, "run");
    run = (void (*)(int))address;
    count = calls;
    run(count);
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    if (dlclose(plugin) != 0 || dlerror())
        abort();
    return address;
}

int main(int argc, char **argv)
{
    int provided, reused = 0;
    pthread_t worker;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    pthread_barrier_init(&step, NULL, 2);
    pthread_create(&worker, NULL, work, NULL);
    for (long round = strtol(argv[3], NULL, 10); round > 0; round--) {
        const void *first = use(argv[1], 3);
        reused |= first == use(argv[2], 7);
    }
    run = NULL;
    pthread_barrier_wait(&step);
    pthread_join(worker, NULL);
    puts(reused ? "reused" : "apart");
    return MPI_Finalize();
}
