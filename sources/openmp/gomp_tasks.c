/* The runtime copies a task's argument and writes into it, so that cannot carry the body's address.
 * Each body gets one of many numbered functions instead. */
#include "sources/openmp/gomp_tasks.h"

#include "core/warn.h"
#include "sources/openmp/thread.h"

#include <stdatomic.h>

enum { BODIES = 512 };

static rs_gomp_body *_Atomic bodies[BODIES];

static RS_NOINLINE void run(void *data, unsigned number)
{
    struct rs_omp_thread *self = rs_omp_self();
    bool interrupts_wait = self && self->is_waiting;
    if (interrupts_wait)
        rs_omp_resume(self, rs_ticks());
    bodies[number](data);
    if (interrupts_wait)
        rs_omp_wait(self, rs_ticks());
}

/* clang-format off */
#define EACH_8(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7)
#define EACH_64(F, n) EACH_8(F, n##0) EACH_8(F, n##1) EACH_8(F, n##2) EACH_8(F, n##3) \
                      EACH_8(F, n##4) EACH_8(F, n##5) EACH_8(F, n##6) EACH_8(F, n##7)
#define EACH_OCTAL(F) EACH_64(F, 00) EACH_64(F, 01) EACH_64(F, 02) EACH_64(F, 03) \
                      EACH_64(F, 04) EACH_64(F, 05) EACH_64(F, 06) EACH_64(F, 07)
#define DEFINE(number) static void run_##number(void *data) { run(data, number); }
#define NAME(number) run_##number,
EACH_OCTAL(DEFINE)
static rs_gomp_body *const runners[BODIES] = {EACH_OCTAL(NAME)};
/* clang-format on */

rs_gomp_body *rs_gomp_task(rs_gomp_body *body)
{
    unsigned first = (unsigned)((uintptr_t)body * RS_GOLDEN >> 40);
    for (unsigned tries = 0; tries < BODIES; tries++) {
        unsigned number = (first + tries) % BODIES;
        rs_gomp_body *held = bodies[number];
        if ((!held && atomic_compare_exchange_strong(&bodies[number], &held, body)) || held == body)
            return runners[number];
    }
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_warned))
        rs_warn("openmp", "of more than %d task constructs, the later ones count as waiting",
                BODIES);
    return body;
}
