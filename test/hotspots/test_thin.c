#include "output/stages/stacks/thin.h"
#include "test/check.h"

#include <math.h>

enum { MOST = 300, SEEDS = 2000 };

static uint32_t draw(void)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (uint32_t)(state >> 33);
}

static void check_case(size_t count, size_t limit, unsigned skew)
{
    double given[MOST], mean[MOST] = {0}, whole = 0, step = 0;
    for (size_t i = 0; i < count; i++)
        whole += given[i] = 0.01 * pow(1 + draw() % 4, draw() % (skew + 1));
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        double weights[MOST], sum = 0;
        size_t kept = 0;
        step = rs_thin(memcpy(weights, given, count * sizeof *given), count, limit, seed);
        for (size_t i = 0; i < count; i++) {
            CHECK(given[i] > step ? weights[i] == given[i] : weights[i] == 0 || weights[i] == step);
            kept += weights[i] > 0;
            sum += weights[i];
            mean[i] += weights[i] / SEEDS;
        }
        CHECK(kept == (count < limit ? count : limit));
        CHECK(fabs(sum - whole) < 1e-9 * whole);
    }
    for (size_t i = 0; i < count; i++)
        CHECK(fabs(mean[i] - given[i]) <= 0.005 * step + 1e-9 * whole);
}

int main(void)
{
    for (unsigned round = 0; round < 60; round++)
        check_case(1 + draw() % MOST, 1 + draw() % 40, round % 12);
    return 0;
}
