/* Each kind of construct, a known number of times. It prints a sum that all of them add to. */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 100, NAP = 20000 };

static long sum;

static void add(long value)
{
#pragma omp atomic
    sum += value;
}

static void plain(void)
{
#pragma omp parallel num_threads(3) /* plain */
    add(omp_get_thread_num());
}

static void loops(void)
{
#pragma omp parallel for num_threads(2) schedule(dynamic, 3) /* dynamic */
    for (int i = 0; i < ITEMS; i++)
        add(i);
#pragma omp parallel for num_threads(2) schedule(guided) /* guided */
    for (int i = 0; i < ITEMS; i++)
        add(i);
#pragma omp parallel for num_threads(2) schedule(runtime) ordered /* ordered */
    for (int i = 0; i < ITEMS; i++) {
#pragma omp ordered
        sum = (sum * 3 + i) % 100003;
    }
#pragma omp parallel sections num_threads(2) /* sections */
    {
#pragma omp section
        add(1);
#pragma omp section
        add(2);
    }
#pragma omp parallel if (sum < 0) /* alone */
    add(1);
}

static void nested(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2) /* outer */
    {
        add(1);
#pragma omp parallel num_threads(2) /* inner */
        add(omp_get_level());
        add(1);
    }
}

/* Nearly all of them run in a barrier. */
static void tasks(void)
{
    long total = 0;
#pragma omp parallel num_threads(2) /* tasks */
#pragma omp single nowait
    for (int i = 0; i < 4; i++) {
#pragma omp task firstprivate(i)
        {
#pragma omp task
            usleep(NAP);
#pragma omp taskwait
            add(i);
        }
    }
#pragma omp parallel num_threads(2) reduction(task, + : total) /* reduction */
#pragma omp single
#pragma omp taskloop in_reduction(+ : total) grainsize(7)
    for (int i = 0; i < ITEMS; i++)
        total += i;
    add(total);
}

/* The second thread cannot have the lock until the first has slept. */
static void locks(void)
{
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
    int asks = 0;
#pragma omp parallel num_threads(2) /* locks */
    {
        int number = omp_get_thread_num();
        if (number == 0)
            omp_set_lock(&lock);
#pragma omp barrier
        if (number == 1) {
            add(omp_test_lock(&lock));
            usleep(NAP);
            __atomic_store_n(&asks, 1, __ATOMIC_SEQ_CST);
            omp_set_lock(&lock);
        }
        while (!__atomic_load_n(&asks, __ATOMIC_SEQ_CST))
            usleep(100);
        usleep(number ? 0 : 5 * NAP);
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nest);
        omp_set_nest_lock(&nest);
#pragma omp critical
        sum++;
        omp_unset_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
    }
}

static void cancelled(void)
{
#pragma omp parallel num_threads(2) /* cancelled */
    {
        if (omp_get_thread_num() == 0) {
#pragma omp cancel parallel
        }
#pragma omp barrier
        add(1000);
    }
}

/* libgomp's team does not survive a fork, so the child's region has one thread. */
static void forked(void)
{
    int status = 1;
    if (fork() == 0) {
#pragma omp parallel num_threads(1)
        add(1);
        _exit(0);
    }
    wait(&status);
    add(status);
}

int main(void)
{
    int provided;
    plain(); /* before the run */
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    for (int round = 0; round < 10; round++)
        plain();
    loops();
    nested();
    tasks();
    locks();
    cancelled();
    forked();
    MPI_Pcontrol(0);
    plain();
    MPI_Pcontrol(1);
    plain();
    MPI_Finalize();
    plain();
    printf("%ld\n", sum);
}
