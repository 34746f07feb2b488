/* A user's own tool for each of the three. It prints when it is used. */
#include <stdio.h>

void kokkosp_push_profile_region(const char *name)
{
    printf("own tool: %s\n", name);
}

int InitializeInjectionNvtx2(const void *(*table_of)(unsigned))
{
    (void)table_of;
    puts("own tool: NVTX");
    return 1;
}

#ifdef LINKED
int (*InitializeInjectionNvtx2_fnptr)(const void *(*)(unsigned)) = InitializeInjectionNvtx2;
#endif

void ps_tool_initialize(void)
{
    puts("own tool: PerfStubs");
}
