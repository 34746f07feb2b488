/* What every slow path owes the program's thread that it runs on. */
#ifndef RS_CORE_SLOW_H
#define RS_CORE_SLOW_H

#include "base/compiler.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* The one guard for "inside Rankscope": nonzero within a slow path, and on our own threads. An
 * entry point that our code, the program's malloc or a signal handler can reach must then only pass
 * the call on: the thread may hold our locks. Threads that are made meanwhile are not the
 * program's. */
extern RS_THREAD_LOCAL unsigned rs_slow_depth RS_SHARED(slow_depth);

struct rs_slow_path {
    pthread_mutex_t *mutex;
    int error;
    int cancel_state;
    bool restores_signals;
};

struct rs_slow_path rs_slow_begin(pthread_mutex_t *mutex, bool defer_signals) RS_SHARED(slow_begin);
void rs_slow_end(const struct rs_slow_path *path) RS_SHARED(slow_end);

/* A number that changes when another thread enters a slow path, or 0 while one is within. */
uint64_t rs_slow_stamp(void);

#define RS_SLOW_SCOPE(mutex, defer_signals) \
    __attribute__((cleanup(rs_slow_end), unused)) const struct rs_slow_path slow_path_ = \
        rs_slow_begin(mutex, defer_signals)

/* Until the block ends: holds the mutex (may be NULL), and defers cancellation and signals, so that
 * no handler can enter Rankscope or jump out of it meanwhile. Restores errno. */
#define RS_SLOW_PATH(mutex) RS_SLOW_SCOPE(mutex, true)

/* The same for a wait for other processes, which the program's signals must be able to end. Nothing
 * that a handler may call can need the mutex. */
#define RS_WAITING_PATH(mutex) RS_SLOW_SCOPE(mutex, false)

/* Until the block ends: floating point raises no trap, and then it has left no flag. */
#define RS_KEEP_FLOATING_POINT \
    __attribute__((cleanup(fesetenv))) fenv_t floating_point_; \
    feholdexcept(&floating_point_)

#endif
