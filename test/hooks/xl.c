/* Calls the hooks as IBM XL's code does, in both forms and with its known faults. */
#include <pthread.h>
#include <stddef.h>
#include <string.h>

void __func_trace_enter(const char *name, const char *file, int line, void **user_data);
void __func_trace_exit(const char *name, const char *file, int line, void **user_data);
void __func_trace_catch(const char *name, const char *file, int line, void **user_data);
void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);

#define RUBBISH ((void **)8) /* what the older form leaves as a fourth argument */

static void call(const char *name, const char *file, int line)
{
    __func_trace_enter(name, file, line, RUBBISH);
    __func_trace_exit(name, "another.f90", line + 9, RUBBISH);
}

static void *outlined_body(void *unused)
{
    __func_trace_enter("solve@OL@1", "solve.f90", 25, RUBBISH);
    call("kernel", "solve.f90", 50);
    __func_trace_exit("solve@OL@1", "solve.f90", 29, RUBBISH);
    return unused;
}

int main(void)
{
    static void *slot;
    __func_trace_enter("program", "main.f90", 1, &slot);

    __func_trace_enter("solve", "solve.f90", 20, &slot);
    pthread_t worker;
    pthread_create(&worker, NULL, outlined_body, NULL);
    outlined_body(NULL);
    pthread_join(worker, NULL);
    __func_trace_exit("solve", "solve.f90", 30, &slot);

    char reused[8] = "first";
    call(reused, "a.c", 3);
    strcpy(reused, "second");
    call(reused, NULL, 0);
    call(NULL, "a.c", 1);
    call("\x01\xff", "a.c", 1);
    __func_trace_exit("never entered", "a.c", 1, RUBBISH);

    __func_trace_enter("catcher", "a.cpp", 5, &slot);
    __func_trace_enter("thrower", "a.cpp", 15, &slot);
    __func_trace_catch("catcher", "a.cpp", 8, &slot);
    call("cleanup", "a.cpp", 25);
    __func_trace_exit("catcher", "a.cpp", 10, &slot);

    for (int i = 0; i < 2; i++) {
        __cyg_profile_func_enter((void *)outlined_body, NULL);
        __cyg_profile_func_enter((void *)call, NULL);
        __cyg_profile_func_exit((void *)call, NULL);
        __cyg_profile_func_exit((void *)outlined_body, NULL);
    }
    for (int i = 0; i < 200000; i++)
        call("tiny", "a.c", 7);
    __func_trace_exit("program", "main.f90", 99, &slot);
    return slot != NULL;
}
