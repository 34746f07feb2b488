/* Stands in front of the function that MPICH polls. A rank that sleeps costs the emulator nothing,
 * and lets the others have the CPU. */
#include <dlfcn.h>
#include <unistd.h>

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*real)(void *);
    if (!real)
        real = (unsigned (*)(void *))dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned events = real(worker);
    if (events == 0)
        usleep(500);
    return events;
}
