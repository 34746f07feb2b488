/* Drives two energy counters through several wraps, for power_meter.c to pass off as powercap's. */
#include <mpi.h>
#include <rankscope.h>
#include <sde_lib.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

/* As on a Xeon: the package, its memory, and the range of a further subzone. */
static const long long ranges[] = {262143328850, 65712999613, 262143328850};
static const long long per_step[] = {50000000000, 11000000000};
static atomic_llong steps, last_seen;

static long long read_event(void *argument)
{
    long number = (long)argument;
    if (number >= 2)
        return ranges[number - 2];
    long long now = steps;
    if (number == 1) /* the last of a reading */
        last_seen = now;
    return (12345678901 + now * per_step[number]) % ranges[number];
}

int main(int argc, char **argv)
{
    papi_handle_t library = papi_sde_init("Model");
    for (long i = 0; i < 5; i++) {
        char name[16];
        snprintf(name, sizeof name, "event%ld", i);
        papi_sde_register_counter_cb(library, name, PAPI_SDE_RO | PAPI_SDE_INSTANT,
                                     PAPI_SDE_long_long, read_event, (void *)i);
    }
    MPI_Init(&argc, &argv);
    rankscope_start("idle");
    rankscope_stop("idle");
    for (int i = 0; i < 100; i++) {
        rankscope_start("step");
        steps++;
        rankscope_stop("step");
    }
    /* Two laps and more without a call, so some other thread has to read the counters. */
    rankscope_start("one long computation");
    for (int i = 0; i < 6; i++) {
        steps += 2;
        for (int waited = 0; last_seen != steps && waited < 1000; waited++)
            usleep(10000);
    }
    rankscope_stop("one long computation");
    MPI_Finalize();
    return 0;
}
