/* Stands in for a UPC runtime: starts THREADS threads, as processes and pthreads, and raises GASP's
 * events around the program in the order that real runtimes do.
 *
 *     driver SCENARIO THREADS_PER_PROCESS [SHARED_FILE MPI_START]
 *
 * PROCESS_n=NAME=VALUE sets a variable in process n alone.
 * With the last two, an MPI launcher has made the processes, and MPI starts "before" or "after"
 * GASP. Its ranks then run against the order of the UPC threads. */
#include "program.h"
#include "test/check.h"

#include <fcntl.h>
#include <gasp_upc.h>
#include <mpi.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* This makes the array a pointer to one, which main points at memory that the processes share. */
#define rankscope_mailboxes (*mailboxes)
#include "adapters/gasp/source/rankscope_upcalls.upc" /* NOLINT(bugprone-suspicious-include) */
#undef getenv

static struct segment {
    atomic_int arrivals, next_process;
    struct rankscope_mailbox mailboxes[THREADS];
} * segment;

_Thread_local int MYTHREAD;
static _Thread_local gasp_context_t context;
static const char *scenario, *mpi_start = "";

/* Like a runtime whose upcalls are instrumented, it raises an event that is not the program's. */
void wait_for_all(void)
{
    if (strcmp(scenario, "events") == 0)
        gasp_event_notify(context, GASP_UPC_FREE, GASP_ATOMIC, "upcall", 1, 0, NULL);
    int round = segment->arrivals++ / THREADS;
    while (segment->arrivals < (round + 1) * THREADS)
        usleep(100);
}

/* LAUNCH_X stands for an X that the user set, and that the processes were started without. */
const char *launch_environment(const char *name)
{
    char launched[64];
    snprintf(launched, sizeof launched, "LAUNCH_%s", name);
    return getenv(launched);
}

static void reduce_slowly(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    usleep(20000);
}

/* As a runtime does that is built on MPI. */
static void call_mpi_within_an_event(void)
{
    MPI_Op slow;
    int in = 0, out = 0;
    MPI_Op_create(reduce_slowly, 1, &slow);
    gasp_event_notify(context, GASP_C_FUNC, GASP_START, NULL, 0, 0, "over_mpi");
    gasp_event_notify(context, GASP_UPC_WAIT, GASP_START, NULL, 0, 0, 0, 0);
    MPI_Reduce_local(&in, &out, 1, MPI_INT, slow);
    gasp_event_notify(context, GASP_UPC_WAIT, GASP_END, NULL, 0, 0, 0, 0);
    gasp_event_notify(context, GASP_C_FUNC, GASP_END, NULL, 0, 0, "over_mpi");
    MPI_Op_free(&slow);
}

/* What exit() becomes in Clang UPC. Its barrier would meet one of the tool's. */
void runtimes_exit(int status)
{
    wait_for_all();
    exit(status);
}

static void *run_thread(void *number)
{
    MYTHREAD = (int)(intptr_t)number;
    context = gasp_init(GASP_MODEL_UPC, NULL, NULL);
    if (strcmp(mpi_start, "after") == 0)
        MPI_Init(NULL, NULL);
    run_program(context, scenario);
    if (strcmp(mpi_start, "after") == 0) {
        call_mpi_within_an_event();
        MPI_Finalize();
    }
    gasp_event_notify(context, GASP_UPC_FREE, GASP_ATOMIC, "last", 1, 0, NULL);
    gasp_event_notify(context, GASP_UPC_COLLECTIVE_EXIT, GASP_START, NULL, 0, 0, 0);
    gasp_event_notify(context, GASP_UPC_COLLECTIVE_EXIT, GASP_END, NULL, 0, 0, 0);
    wait_for_all();
    return NULL;
}

static void run_process(int process, int threads_each)
{
    pthread_t threads[THREADS];
    intptr_t first = (intptr_t)process * threads_each;
    char variable[32];
    snprintf(variable, sizeof variable, "PROCESS_%d", process);
    if (getenv(variable))
        putenv(getenv(variable));
    int count = THREADS - first < threads_each ? THREADS - (int)first : threads_each;
    for (int i = 1; i < count; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, run_thread, (void *)(first + i)), 0);
    run_thread((void *)first);
    for (int i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void run_under_mpi(int threads_each)
{
    if (strcmp(mpi_start, "after") == 0) {
        run_process(segment->next_process++, threads_each);
        return;
    }
    int rank, size;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    run_process(size - 1 - rank, threads_each);
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    CHECK(argc == 3 || argc == 5);
    scenario = argv[1];
    int threads_each = (int)strtol(argv[2], NULL, 10), status;
    int file = argc == 5 ? open(argv[3], O_RDWR | O_CREAT, 0600) : memfd_create("segment", 0);
    CHECK(file >= 0 && ftruncate(file, sizeof *segment) == 0);
    segment = mmap(NULL, sizeof *segment, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(segment != MAP_FAILED);
    mailboxes = &segment->mailboxes;
    if (argc == 5) {
        mpi_start = argv[4];
        run_under_mpi(threads_each);
        return 0;
    }
    for (int process = 0; process * threads_each < THREADS; process++) {
        if (fork() == 0) {
            run_process(process, threads_each);
            return 0;
        }
    }
    while (wait(&status) > 0)
        CHECK_EQUAL(status, 0);
    return 0;
}
