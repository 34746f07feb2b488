/* Clang UPC forks its processes. Under this, PROCESS_n=NAME=VALUE sets a variable in one. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static int forks;

static void count_fork(void)
{
    forks++;
}

static void set_own_variable(void)
{
    char name[32];
    snprintf(name, sizeof name, "PROCESS_%d", forks);
    if (getenv(name))
        putenv(getenv(name));
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, count_fork, set_own_variable);
}
