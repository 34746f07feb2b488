/* What every slow path owes the program's thread that it runs on. */
#ifndef RS_CORE_SLOW_H
#define RS_CORE_SLOW_H

#include "core/compiler.h"

#include <pthread.h>

/* Nonzero within a slow path. An entry point that a signal handler or the program's own malloc can
 * reach must then do nothing: the thread may hold our locks. */
extern RS_THREAD_LOCAL unsigned rs_slow_depth RS_SHARED(slow_depth);

struct rs_slow_path {
    pthread_mutex_t *mutex;
    int error;
    int cancel_state;
};

struct rs_slow_path rs_slow_begin(pthread_mutex_t *mutex) RS_SHARED(slow_begin);
void rs_slow_end(const struct rs_slow_path *path) RS_SHARED(slow_end);

/* Until the block ends: holds the mutex (may be NULL) and defers cancellation. Restores errno. */
#define RS_SLOW_PATH(mutex) \
    __attribute__((cleanup(rs_slow_end), unused)) const struct rs_slow_path slow_path_ = \
        rs_slow_begin(mutex)

#endif
