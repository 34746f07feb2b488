/* Systematic sampling with probability in proportion to size. */
#include "output/stages/stacks/thin.h"

#include <math.h>

/* The weight that each of the places gets that heavier items leave free. */
static double step_for(const double *weights, size_t count, size_t limit, size_t *places)
{
    double step = INFINITY;
    for (*places = 0;;) {
        double light = 0;
        size_t free_places = limit;
        for (size_t i = 0; i < count; i++) {
            light += weights[i] <= step ? weights[i] : 0;
            free_places -= weights[i] > step && free_places;
        }
        if (free_places == *places || !free_places)
            return step;
        *places = free_places;
        step = light / (double)free_places;
    }
}

double rs_thin(double *weights, size_t count, size_t limit, uint32_t seed)
{
    if (count <= limit)
        return 0;
    size_t places;
    double step = step_for(weights, count, limit, &places);
    /* Multiples of the golden ratio spread consecutive seeds evenly. */
    double passed = step * (seed * UINT32_C(0x9e3779b9) + UINT32_C(0x40000000)) / 0x1p32;
    for (size_t i = 0; i < count; i++) {
        if (weights[i] > step)
            continue;
        passed += weights[i];
        weights[i] = passed >= step && places ? step : 0;
        passed -= weights[i];
        places -= weights[i] > 0;
    }
    return step;
}
