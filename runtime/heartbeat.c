#include "runtime/heartbeat.h"

#include "core/clock.h"
#include "core/observer.h"
#include "core/placement/placement.h"
#include "core/proc.h"
#include "core/record.h"
#include "core/warn.h"
#include "runtime/marker.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static const uint64_t SECOND = 1000000000;
enum { NOTICE_SECONDS = 60, BEATS_A_SECOND_AT_FIRST = 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stop_asked;
static pthread_t beater;
static bool beating;
static _Atomic uint64_t awaiting_since;

void rs_heartbeat_now(void)
{
    fenv_t environment;
    feholdexcept(&environment);
    *(volatile double *)&rs_record->ticks_per_second = (double)rs_ticks_per_second();
    fesetenv(&environment);
    uint64_t peak = rs_proc_memory().peak;
    if (peak)
        __atomic_store_n(&rs_record->max_rss, peak, __ATOMIC_RELAXED);
    __atomic_store_n(&rs_record->alive_tick, rs_ticks(), __ATOMIC_RELAXED);
}

static void notice_long_wait(void)
{
    uint64_t since = awaiting_since;
    if (!since || rs_nanoseconds() - since < NOTICE_SECONDS * SECOND)
        return;
    awaiting_since = 0;
    if (rs_is_spokesman("waiting"))
        rs_say("rank %d has waited a minute in MPI_Finalize. If other ranks are still at work, all "
               "is well. If some were started without Rankscope, the wait will not end: give them "
               "the library too, or set RANKSCOPE_TIMEOUT. rankscope-collect shows where each is",
               rs_record->rank);
}

/* Often at first, so that a short life is measured as well as a long one. */
static struct timespec next_beat(uint64_t born)
{
    uint64_t now = rs_nanoseconds();
    uint64_t age = now - born > SECOND ? now - born : SECOND;
    uint64_t pause = age / BEATS_A_SECOND_AT_FIRST;
    uint64_t due = now + (pause < SECOND ? pause : SECOND);
    return (struct timespec){.tv_sec = (time_t)(due / SECOND), .tv_nsec = (long)(due % SECOND)};
}

static void *beat(void *unused)
{
    fesetenv(FE_DFL_ENV);
    pthread_setname_np(pthread_self(), "rankscope");
    uint64_t born = rs_nanoseconds();
    pthread_mutex_lock(&lock);
    while (beating) {
        struct timespec due = next_beat(born);
        if (pthread_cond_timedwait(&stop_asked, &lock, &due) == 0)
            continue;
        rs_heartbeat_now();
        if (__atomic_load_n(&rs_record->state, __ATOMIC_RELAXED) != RS_STATE_FINISHED)
            RS_NOTIFY(heartbeat, ());
        notice_long_wait();
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

void rs_heartbeat_start(void)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&stop_asked, &attributes);
    pthread_condattr_destroy(&attributes);

    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&lock);
    rs_placement_enter_mpi_init(); /* so that it is neither counted nor pinned */
    beating = pthread_create(&beater, NULL, beat, NULL) == 0;
    rs_placement_leave_mpi_init();
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void rs_heartbeat_stop(void)
{
    pthread_mutex_lock(&lock);
    bool was_beating = beating;
    beating = false;
    pthread_mutex_unlock(&lock);
    if (was_beating) {
        pthread_cond_signal(&stop_asked);
        pthread_join(beater, NULL);
    }
}

void rs_heartbeat_await_ranks(bool awaiting)
{
    awaiting_since = awaiting ? rs_nanoseconds() : 0;
}
