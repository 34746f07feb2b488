/* A library with a region. Its result is wrong if the team comes from another copy of the runtime
 * than the one that it asks for its numbers. */
#include <omp.h>

int sum_of_numbers(void);
int sum_of_numbers(void)
{
    int sum = 0;
#pragma omp parallel num_threads(3) /* module */
    {
#pragma omp critical
        sum += 100 + omp_get_thread_num();
#pragma omp barrier
    }
    return sum;
}

/* As GCC before 4.9 compiled a region. */
void GOMP_parallel_start(void (*body)(void *), void *data, unsigned threads);
void GOMP_parallel_end(void);

static void body(void *sum)
{
    __atomic_fetch_add((int *)sum, 100 + omp_get_thread_num(), __ATOMIC_RELAXED);
}

int sum_as_of_old(void);
int sum_as_of_old(void)
{
    int sum = 0;
    GOMP_parallel_start(body, &sum, 2);
    body(&sum);
    GOMP_parallel_end();
    return sum;
}
