/* Without MPI: bad arguments, a point that never ends, and a main thread that leaves early. */
#include <coz.h>
#include <pthread.h>
#include <stdlib.h>

int main(void)
{
    if (_call_coz_get_counter(7, "odd") || _call_coz_get_counter(0, "odd") ||
        _call_coz_get_counter(COZ_COUNTER_TYPE_THROUGHPUT, NULL))
        exit(1);
    COZ_PROGRESS_NAMED("same\033[2J");
    COZ_BEGIN("same\033[2J");
    COZ_END(""); /* never begun */
    pthread_exit(NULL);
}
