/* Finds and greets its tool as PerfStubs does, and uses the forms that PETSc does not. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#define TOOL(name, type, ...) ((type(*)(__VA_ARGS__))dlsym(RTLD_DEFAULT, "ps_tool_" name))

static void use_timers(void)
{
    void *timer = TOOL("timer_create", void *, const char *)("timer");
    for (int step = 0; step < 3; step++) {
        TOOL("dynamic_phase_start", void, const char *, int)("phase", step);
        TOOL("timer_start", void, void *)(timer);
        TOOL("start_string", void, const char *)("string");
        TOOL("stop_string", void, const char *)("string");
        TOOL("start_string", void, const char *)("string");
        TOOL("stop_current", void, void)();
        TOOL("timer_stop", void, void *)(timer);
        TOOL("dynamic_phase_stop", void, const char *, int)("phase", step);
    }
    for (int step = 0; step < 40; step++) {
        char name[16];
        sprintf(name, "%d", step);
        TOOL("start_string", void, const char *)(name);
        TOOL("stop_string", void, const char *)(name);
    }
    TOOL("set_metadata", void, const char *, const char *)("key", "value");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    void (*initialize)(void) = TOOL("initialize", void, void);
    if (initialize) {
        printf("Found ps_tool_initialize(), registering tool\n");
        initialize();
    }
    if (TOOL("timer_create", void *, const char *))
        use_timers();
    int (*volatile print)(const char *) = puts;
    print("done");
    MPI_Finalize();
}
