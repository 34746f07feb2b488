#include "core/slow.h"

#include <errno.h>

RS_THREAD_LOCAL unsigned rs_slow_depth;

struct rs_slow_path rs_slow_begin(pthread_mutex_t *mutex)
{
    struct rs_slow_path path = {.mutex = mutex, .error = errno};
    rs_slow_depth++;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &path.cancel_state);
    if (mutex)
        pthread_mutex_lock(mutex);
    return path;
}

void rs_slow_end(const struct rs_slow_path *path)
{
    if (path->mutex)
        pthread_mutex_unlock(path->mutex);
    pthread_setcancelstate(path->cancel_state, NULL);
    rs_slow_depth--;
    errno = path->error;
}
