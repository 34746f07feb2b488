#include "adapters/gptl/options.h"

#include <limits.h>

const struct rs_gptl_option_rule rs_gptl_option_rules[RS_GPTL_OPTIONS] = {
#define ANY INT_MIN, INT_MAX
    [RS_GPTL_SYNC_MPI] = {"sync_mpi", 0, ANY, true},
    [RS_GPTL_WALL] = {"wall", 1, ANY, true},
    [RS_GPTL_CPU] = {"cpu", 0, ANY, true},
    [RS_GPTL_ABORT_ON_ERROR] = {"abort_on_error", 0, ANY, true},
    [RS_GPTL_OVERHEAD] = {"overhead", 1, ANY, true},
    [RS_GPTL_DEPTH_LIMIT] = {"depthlimit", 99999, ANY, false},
    [RS_GPTL_VERBOSE] = {"verbose", 0, ANY, false},
    [RS_GPTL_NARROW_PRINT] = {"narrowprint", 1, ANY, false},
    [RS_GPTL_PERCENT] = {"percent", 0, ANY, false},
    [RS_GPTL_PER_SECOND] = {"persec", 1, ANY, true},
    [RS_GPTL_MULTIPLEX] = {"multiplex", 0, ANY, false},
    [RS_GPTL_PREAMBLE] = {"dopr_preamble", 1, ANY, false},
    [RS_GPTL_THREAD_SORT] = {"dopr_threadsort", 1, ANY, false},
    [RS_GPTL_PARENTS] = {"dopr_multparent", 1, ANY, false},
    [RS_GPTL_COLLISIONS] = {"dopr_collision", 0, ANY, false},
    [RS_GPTL_METHOD] = {"print_method", RS_GPTL_MOST_FREQUENT, 1, RS_GPTL_FULL_TREE, true},
    [RS_GPTL_MEMORY_USAGE] = {"dopr_memusage", 0, ANY, true},
    [RS_GPTL_MEMORY_GROWTH] = {"mem_growth", 0, 0, 100, true},
    [RS_GPTL_TABLE_SIZE] = {"tablesize", 1023, 1, INT_MAX, false},
    [RS_GPTL_MAX_THREADS] = {"maxthreads", INT_MAX, 1, INT_MAX, false},
    [RS_GPTL_ONLY_RANK_0] = {"onlyprint_rank0", 0, ANY, true},
    [RS_GPTL_PROFILE_OVERHEAD] = {"profile_ovhd", 0, ANY, true},
    [RS_GPTL_QUOTES] = {"dopr_quotes", 0, ANY, false},
    [RS_GPTL_PRINT_MODE] = {"print_mode", RS_GPTL_WRITE, 1, RS_GPTL_APPEND, false},
    [RS_GPTL_CLOCK] = {"utr", 1, 1, RS_GPTL_PLACEBO, false},
#undef ANY
};

int rs_gptl_options[RS_GPTL_OPTIONS];
int rs_gptl_event_count;

/* Ahead of the constructors of a program that is linked with the library. */
__attribute__((constructor)) static void set_defaults(void)
{
    for (int option = 0; option < RS_GPTL_OPTIONS; option++)
        rs_gptl_options[option] = rs_gptl_option_rules[option].fallback;
}

void rs_gptl_options_finalize(void)
{
    for (int option = 0; option < RS_GPTL_OPTIONS; option++)
        if (!rs_gptl_option_rules[option].kept)
            rs_gptl_options[option] = rs_gptl_option_rules[option].fallback;
}
