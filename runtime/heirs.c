/* Linux counts the processes that have a segment of shared memory. That takes no descriptor, and
 * reaches grandchildren whose parents have gone. */
#include "runtime/heirs.h"

#include <pthread.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

static int segment = -1;
static pid_t watcher;

static void attach(void)
{
    segment = shmget(IPC_PRIVATE, 1, S_IRUSR);
    if (segment < 0)
        return;
    if (shmat(segment, NULL, SHM_RDONLY) != (void *)-1)
        watcher = getpid();
    shmctl(segment, IPC_RMID, NULL); /* it goes with the last of them */
}

void rs_heirs_watch(void)
{
    static pthread_once_t attached = PTHREAD_ONCE_INIT;
    pthread_once(&attached, attach);
}

bool rs_heirs_remain(void)
{
    struct shmid_ds status;
    return watcher == getpid() && shmctl(segment, IPC_STAT, &status) == 0 && status.shm_nattch > 1;
}
