#ifndef RS_TEST_ANALYSIS_NEAR_H
#define RS_TEST_ANALYSIS_NEAR_H

#include "test/check.h"

#include <math.h>

#define CHECK_NEAR(actual, expected, tolerance) \
    check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)

static inline void check_near(double actual, double expected, double tolerance, const char *what,
                              const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance)
        return;
    fprintf(stderr, "got %.9g, expected %.9g within %.3g\n", actual, expected, tolerance);
    check_failed(what, file, line);
}

#endif
