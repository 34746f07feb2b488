/* The clock keeps time with the kernel's, whichever source it reads. */
#include "core/clock.h"

#include "test/check.h"

#include <unistd.h>

enum { SLEEP_US = 100000, BILLION = 1000000000 };

/* However long the process is held up, the ticks lie between the inner and outer readings. */
static void check_rate(void)
{
    uint64_t outer_start = rs_nanoseconds();
    uint64_t start = rs_ticks();
    uint64_t inner_start = rs_nanoseconds();
    usleep(SLEEP_US);
    uint64_t inner = rs_nanoseconds() - inner_start;
    uint64_t ticks = rs_ticks() - start;
    uint64_t outer = rs_nanoseconds() - outer_start;
    double nanoseconds = (double)ticks * BILLION / (double)rs_ticks_per_second();
    CHECK(nanoseconds > 0.99 * (double)inner && nanoseconds < 1.01 * (double)outer);
}

int main(void)
{
    rs_clock_start();
    printf("%s\n", rs_clock_uses_counter ? "counter" : "clock_gettime");
    check_rate();
    rs_clock_uses_counter = false;
    CHECK_EQUAL(rs_ticks_per_second(), BILLION);
    check_rate();
    CHECK_EQUAL(rs_elapsed(5, 3), 0);
    return 0;
}
