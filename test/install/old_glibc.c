/* Enters a region on each of two threads, and prints the release of glibc that it runs under. */
#include <gnu/libc-version.h>
#include <pthread.h>
#include <rankscope.h>
#include <stdio.h>

static void *work(void *unused)
{
    rankscope_start("worker");
    rankscope_stop("worker");
    return unused;
}

int main(void)
{
    pthread_t worker;
    rankscope_start("main");
    pthread_create(&worker, NULL, work, NULL);
    pthread_join(worker, NULL);
    rankscope_stop("main");
    puts(gnu_get_libc_version());
    return 0;
}
