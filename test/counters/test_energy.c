/* Energy through random wraps, against readings made as each release of PAPI makes them. */
#include "papi/energy.h"
#include "test/check.h"

#include <stdlib.h>

static long long reading_of(struct rs_wrap wrap, int64_t start, int64_t used)
{
    int64_t counter = (start + used) % wrap.range;
    if (counter == start)
        return counter;
    return counter - start + (counter < start ? wrap.assumed_range : 0);
}

static int64_t random_below(int64_t limit)
{
    return ((int64_t)lrand48() << 31 | lrand48()) % limit;
}

int main(void)
{
    const int64_t package = 262143328850, memory = 65712999613, old = INT64_C(1) << 32;
    const struct rs_wrap wraps[] = {
        {package, package}, {memory, package}, {package, memory}, {package, old}, {memory, old}};
    srand48(1);
    for (int trial = 0; trial < 500; trial++) {
        struct rs_wrap wrap = wraps[trial % 5];
        int64_t start = random_below(wrap.range), used = 0;
        long long first = reading_of(wrap, start, 0), last = 0;
        for (int step = 0; step < 2000; step++) {
            int64_t more = step < 3 || step % 7 == 0 ? 0 : random_below(1000000000);
            used += more;
            CHECK(rs_energy_advance(wrap, first, &last, reading_of(wrap, start, used)) == more);
        }
    }
    return 0;
}
