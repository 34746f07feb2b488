#include "core/slow.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

RS_THREAD_LOCAL unsigned rs_slow_depth;

static RS_THREAD_LOCAL bool signals_deferred;
static RS_THREAD_LOCAL uint64_t programs_mask; /* the part of a sigset_t that Linux uses */

/* The upper half counts the slow paths that have begun, and the lower those that are open. */
static const uint64_t BEGUN = (UINT64_C(1) << 32) + 1;
static _Atomic uint64_t all_paths = UINT64_C(1) << 32;
static RS_THREAD_LOCAL uint64_t own_paths;

uint64_t rs_slow_stamp(void)
{
    uint64_t others = all_paths - own_paths;
    return (uint32_t)others ? 0 : others;
}

/* A fault while its signal is blocked would end the program without its handler. */
static void defer_all_but_faults(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t deferred, before;
    sigfillset(&deferred);
    for (size_t index = 0; index < RS_COUNT_OF(faults); index++)
        sigdelset(&deferred, faults[index]);
    pthread_sigmask(SIG_BLOCK, &deferred, &before);
    memcpy(&programs_mask, &before, sizeof programs_mask);
    signals_deferred = true;
}

static void restore_signals(void)
{
    sigset_t mask;
    sigemptyset(&mask);
    memcpy(&mask, &programs_mask, sizeof programs_mask);
    signals_deferred = false;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

struct rs_slow_path rs_slow_begin(pthread_mutex_t *mutex, bool defer_signals)
{
    struct rs_slow_path path = {
        .mutex = mutex, .error = errno, .restores_signals = defer_signals && !signals_deferred};
    if (path.restores_signals)
        defer_all_but_faults();
    rs_slow_depth++;
    all_paths += BEGUN;
    own_paths += BEGUN;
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
    all_paths--;
    own_paths--;
    rs_slow_depth--;
    if (path->restores_signals)
        restore_signals();
    errno = path->error;
}
