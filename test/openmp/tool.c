/* A user's own OMPT tool, which prints how many parallel regions it has heard of. */
#include <omp-tools.h>
#include <stdio.h>

static int regions;

static void count_region(void)
{
    __atomic_fetch_add(&regions, 1, __ATOMIC_RELAXED);
}

static int initialize(ompt_function_lookup_t look_up, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    ((ompt_set_callback_t)look_up("ompt_set_callback"))(ompt_callback_parallel_begin, count_region);
    return 1;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
    printf("the tool saw %d\n", regions);
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static ompt_start_tool_result_t tool = {initialize, finalize, {0}};
    return &tool;
}
