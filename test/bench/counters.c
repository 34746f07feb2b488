/* The cost of a region, of an MPI call and, given events, of two bare PAPI_read calls. */
#include "test/bench/turns.h"

#include <mpi.h>
#include <papi.h>
#include <rankscope.h>
#include <sde_lib.h>

static rankscope_handle region;
static int set = PAPI_NULL;

static void time_region(void)
{
    for (int i = 0; i < ITERATIONS; i++) {
        rankscope_start_handle(region);
        rankscope_stop_handle(region);
    }
}

static void call_mpi(void)
{
    double in = 1, out;
    for (int i = 0; i < ITERATIONS; i++)
        MPI_Allreduce(&in, &out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
}

static void read_twice(void)
{
    long long values[16];
    for (int i = 0; i < 2 * ITERATIONS; i++)
        PAPI_read(set, values);
}

static int start_events(char **names)
{
    PAPI_library_init(PAPI_VER_CURRENT);
    int result = PAPI_create_eventset(&set);
    for (; *names && result == PAPI_OK; names++)
        result = PAPI_add_named_event(set, *names);
    return result == PAPI_OK ? PAPI_start(set) : result;
}

int main(int argc, char **argv)
{
    static long long first, second;
    papi_handle_t library = papi_sde_init("bench");
    papi_sde_register_counter(library, "a", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                              &first);
    papi_sde_register_counter(library, "b", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                              &second);
    MPI_Init(&argc, &argv);
    region = rankscope_register("region");
    const struct timed_case cases[] = {
        {"region", time_region}, {"mpi", call_mpi}, {"reads", read_twice}};
    int counts_itself = argc > 1 && start_events(argv + 1) == PAPI_OK;
    time_by_turns(cases, counts_itself ? 3 : 2);
    MPI_Finalize();
    return 0;
}
