/* As a LIBRARY, it waits in its constructor for a thread, as a licence check or a pool may.
 * The loader is locked meanwhile. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>

#ifdef NVTX
#include <nvtx3/nvToolsExt.h>
#endif

#ifdef LIBRARY
static void *ask(void *unused)
{
#ifdef NVTX
    nvtxRangeEnd(nvtxRangeStartA("ask"));
#endif
    printf("connect gives %d\n", connect(-1, NULL, 0));
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, ask, NULL);
    pthread_join(thread, NULL);
}
#else
int main(int argc, char **argv)
{
    return argc < 2 || !dlopen(argv[1], RTLD_NOW);
}
#endif
