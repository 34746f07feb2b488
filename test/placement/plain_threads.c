/* Starts threads, without MPI. With an argument it first times a region, if Rankscope is there. */
#include <pthread.h>
#include <stddef.h>

int rankscope_start(const char *name) __attribute__((weak));

static void *echo(void *argument)
{
    return argument;
}

int main(int argc, char **argv)
{
    if (argc > 1 && rankscope_start)
        rankscope_start("all");
    pthread_t thread;
    void *answer = NULL;
    for (int i = 0; i < 3; i++)
        if (pthread_create(&thread, NULL, echo, (void *)argv) || pthread_join(thread, &answer))
            return 1;
    return answer != (void *)argv;
}
