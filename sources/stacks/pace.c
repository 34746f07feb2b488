#include "sources/stacks/pace.h"

#include "core/map.h"

static const uint64_t SECOND = 1000000000;
enum { FIRST_RATE = 100, LAST_RATE = 10, SECONDS_AT_FIRST_RATE = 60, THREADS_AT_FULL_RATE = 4 };

_Atomic uint64_t rs_period;

uint64_t rs_pace_period(unsigned rate, uint64_t age, unsigned busy_threads)
{
    if (rate)
        return SECOND / rate;
    uint64_t period = age / ((uint64_t)FIRST_RATE * SECONDS_AT_FIRST_RATE);
    period = period < SECOND / FIRST_RATE  ? SECOND / FIRST_RATE
             : period > SECOND / LAST_RATE ? SECOND / LAST_RATE
                                           : period;
    uint64_t shared = SECOND / FIRST_RATE * busy_threads / THREADS_AT_FULL_RATE;
    return shared > period ? shared : period;
}

uint64_t rs_pace_random(uint64_t *state, uint64_t limit)
{
    return rs_mix(*state += RS_GOLDEN) % limit;
}

uint64_t rs_pace_draw(uint64_t *state)
{
    uint64_t mean = rs_period;
    uint64_t distance = mean / 10 + rs_pace_random(state, mean / 4);
    return rs_pace_random(state, 2) ? mean + distance : mean - distance;
}
