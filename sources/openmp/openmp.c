/* OpenMP as a source. */
#include "sources/openmp/construct.h"
#include "sources/openmp/gomp_imports.h"
#include "sources/openmp/ompt.h"

static void stop(void)
{
    __atomic_store_n(&rs_omp_is_measuring, false, __ATOMIC_RELAXED);
}

static void start(void)
{
    __atomic_store_n(&rs_omp_is_measuring, true, __ATOMIC_RELAXED);
    rs_gomp_follow();
    rs_ompt_listen();
}

/* The parent's workers are not in the child. */
static void resume(void)
{
    for (const struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        if (rs_omp_state(thread) && !thread->tid)
            rs_omp_state(thread)->block->is_worker = false;
    start();
}

static void end_thread(struct rs_thread *thread)
{
    struct rs_omp_thread *self = rs_omp_state(thread);
    if (!self)
        return;
    rs_omp_resume(self, rs_ticks());
    self->member = NULL;
    self->team = NULL;
    self->unmeasured = 0;
}

static void unloaded(uintptr_t start_address, uintptr_t end_address)
{
    (void)start_address, (void)end_address;
    rs_constructs_forget_addresses();
}

struct rs_source rs_openmp_source = {
    .name = "openmp",
    .setting = RS_SETTING_OPENMP,
    .percent = 10,
    .start = start,
    .join = rs_constructs_restart,
    .finish = stop,
    .forked = stop,
    .resume = resume,
    .thread_end = end_thread,
    .unloaded = unloaded,
};
