/* The events that tell how well code uses the processor, and which may stand in for which. */
#ifndef RS_BASE_COUNTER_ROLES_H
#define RS_BASE_COUNTER_ROLES_H

#include "base/formats/counters.h"

struct rs_role_event {
    const char *name;
    enum rs_counter_role role;
    /* Of a cache miss: the most cycles that one surely explains. A level 2 miss may hit in level 3,
     * and the kernel's generic event is of level 1 on some processors. */
    unsigned miss_cycles;
};

/* Of each role, the best comes first. */
static const struct rs_role_event rs_role_events[] = {
    {"PAPI_TOT_INS", RS_ROLE_INSTRUCTIONS, 0}, {"perf::INSTRUCTIONS", RS_ROLE_INSTRUCTIONS, 0},
    {"PAPI_TOT_CYC", RS_ROLE_CYCLES, 0},       {"perf::CYCLES", RS_ROLE_CYCLES, 0},
    {"PAPI_L3_TCM", RS_ROLE_MISSES, 400},      {"PAPI_L2_TCM", RS_ROLE_MISSES, 80},
    {"PAPI_L2_DCM", RS_ROLE_MISSES, 80},       {"perf::CACHE-MISSES", RS_ROLE_MISSES, 0},
    {"PAPI_FP_OPS", RS_ROLE_FLOPS, 0},         {"PAPI_DP_OPS", RS_ROLE_FLOPS, 0},
    {"PAPI_FP_INS", RS_ROLE_FLOPS, 0},
};

/* Events between two samples. Each is a prime, and gives at most some hundred samples a second:
 * at a high rate the kernel would stop the counter for a while, which regions also read. */
static const uint32_t rs_role_periods[RS_ROLES] = {
    [RS_ROLE_INSTRUCTIONS] = 20000003, [RS_ROLE_CYCLES] = 15485863, [RS_ROLE_MISSES] = 500009,
    [RS_ROLE_FLOPS] = 17000023,        [RS_ROLE_TIME] = 7919003,
};

#endif
