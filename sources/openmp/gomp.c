#include "sources/openmp/gomp.h"

#include "sources/openmp/gomp_tasks.h"
#include "sources/openmp/team.h"

struct rs_gomp_runtime rs_gomp_runtimes[RS_GOMP_RUNTIMES];

/* Arguments and results are forwarded as machine words, as many as the longest function has. A
 * region's first three are its body, the body's argument and the number of threads. */
typedef intptr_t word;
#define FEW word a, word b
#define MANY word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k

struct call {
    const struct rs_gomp_runtime *runtime;
    void *function;
    const void *caller;
    word words[11];
};

RS_INLINE word forward(const struct call *call, word a, word b)
{
    const word *w = call->words;
    return ((word(*)(MANY))call->function)(a, b, w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
                                           w[10]);
}

static void run_body(void *argument)
{
    struct rs_team *team = argument;
    unsigned number = (unsigned)team->runtime->thread_number();
    struct rs_omp_thread *self =
        rs_team_join(team, number, number ? 0 : (unsigned)team->runtime->threads());
    team->body(team->data);
    if (self)
        rs_omp_wait(self, rs_ticks());
}

RS_INLINE struct rs_team *begin_team(struct rs_omp_thread *self, const struct call *call)
{
    const void *body = (const void *)call->words[0];
    if (!self)
        return NULL;
    if (call->runtime->has_ompt) {
        self->caller = call->caller;
        self->body = body;
        return NULL;
    }
    unsigned threads = (unsigned)call->words[2];
    threads = threads ? threads : (unsigned)call->runtime->most_threads();
    struct rs_team *team = rs_team_begin(self, threads, call->caller, body);
    if (team) {
        team->body = (void (*)(void *))call->words[0];
        team->data = (void *)call->words[1];
        team->runtime = call->runtime;
        team->level = 0;
    }
    return team;
}

static word region(const struct call *call, bool has_reductions)
{
    struct rs_omp_thread *self = rs_omp_attach();
    struct rs_team *team = begin_team(self, call);
    if (!team)
        return forward(call, call->words[0], call->words[1]);
    team->reductions = has_reductions ? *(void **)team->data : NULL;
    word result = forward(call, (word)run_body, (word)team);
    rs_team_end(self);
    return result;
}

static word run_region(const struct call *call)
{
    return region(call, false);
}

static word run_region_with_reductions(const struct call *call)
{
    return region(call, true);
}

static word begin_region(const struct call *call)
{
    struct rs_team *team = begin_team(rs_omp_attach(), call);
    if (!team)
        return forward(call, call->words[0], call->words[1]);
    word result = forward(call, (word)run_body, (word)team);
    team->level = call->runtime->level();
    rs_team_join(team, 0, (unsigned)call->runtime->threads());
    return result;
}

static word end_region(const struct rs_gomp_runtime *runtime, word (*function)(FEW), FEW)
{
    struct rs_omp_thread *self = rs_omp_self();
    if (!self || !self->team || self->team->runtime != runtime ||
        self->team->level != runtime->level())
        return function(a, b);
    rs_omp_wait(self, rs_ticks());
    word result = function(a, b);
    rs_team_end(self);
    return result;
}

/* The state of a thread that is at work in a region. */
RS_INLINE struct rs_omp_thread *working(void)
{
    struct rs_omp_thread *self = rs_omp_self();
    return self && self->member && !self->is_waiting ? self : NULL;
}

static word make_task(const struct call *call)
{
    word body = call->words[0];
    return forward(call, working() ? (word)rs_gomp_task((rs_gomp_body *)body) : body,
                   call->words[1]);
}

static word make_tasks_and_wait(const struct call *call)
{
    struct rs_omp_thread *self = working();
    if (!self)
        return forward(call, call->words[0], call->words[1]);
    rs_omp_wait(self, rs_ticks());
    word result = forward(call, (word)rs_gomp_task((rs_gomp_body *)call->words[0]), call->words[1]);
    rs_omp_resume(self, rs_ticks());
    return result;
}

static word wait_for_team(const struct rs_gomp_runtime *runtime, word (*function)(FEW), FEW)
{
    (void)runtime;
    struct rs_omp_thread *self = working();
    if (!self)
        return function(a, b);
    rs_omp_wait(self, rs_ticks());
    word result = function(a, b);
    rs_omp_resume(self, rs_ticks());
    return result;
}

static word wait_for_turn(const struct rs_gomp_runtime *runtime, word (*function)(FEW), FEW)
{
    (void)runtime;
    struct rs_omp_thread *self = working();
    if (!self)
        return function(a, b);
    rs_omp_wait(self, rs_ticks());
    word result = function(a, b);
    rs_omp_acquire(self, rs_ticks());
    return result;
}

/* Programs take millions of locks that nobody holds. Those are not timed. */
static word set_lock(const struct rs_gomp_runtime *runtime, word (*function)(FEW), FEW)
{
    return runtime->test_lock((void *)a) ? 0 : wait_for_turn(runtime, function, a, b);
}

static word set_fortran_lock(const struct rs_gomp_runtime *runtime, word (*function)(FEW), FEW)
{
    return runtime->test_fortran_lock((void *)a) ? 0 : wait_for_turn(runtime, function, a, b);
}

#define LONG_ENTRY(number, name, measure) \
    static word entry_##number##_##name(MANY) \
    { \
        const struct rs_gomp_runtime *runtime = &rs_gomp_runtimes[number]; \
        return measure(&(const struct call){runtime, \
                                            runtime->functions[RS_##name], \
                                            __builtin_return_address(0), \
                                            {a, b, c, d, e, f, g, h, i, j, k}}); \
    }
#define SHORT_ENTRY(number, name, measure) \
    static word entry_##number##_##name(FEW) \
    { \
        const struct rs_gomp_runtime *runtime = &rs_gomp_runtimes[number]; \
        return measure(runtime, (word(*)(FEW))runtime->functions[RS_##name], a, b); \
    }
#define ENTRY_run_region LONG_ENTRY
#define ENTRY_run_region_with_reductions LONG_ENTRY
#define ENTRY_begin_region LONG_ENTRY
#define ENTRY_make_task LONG_ENTRY
#define ENTRY_make_tasks_and_wait LONG_ENTRY
#define ENTRY_end_region SHORT_ENTRY
#define ENTRY_wait_for_team SHORT_ENTRY
#define ENTRY_wait_for_turn SHORT_ENTRY
#define ENTRY_set_lock SHORT_ENTRY
#define ENTRY_set_fortran_lock SHORT_ENTRY

#define RS_GOMP(name, measure) \
    ENTRY_##measure(0, name, measure) ENTRY_##measure(1, name, measure) \
        ENTRY_##measure(2, name, measure) ENTRY_##measure(3, name, measure)
#include "sources/openmp/gomp.def"
#undef RS_GOMP

void *rs_gomp_entry(const struct rs_gomp_runtime *runtime, enum rs_gomp_function function)
{
    static void *const entries[RS_GOMP_FUNCTIONS][RS_GOMP_RUNTIMES] = {
#define RS_GOMP(name, measure) {entry_0_##name, entry_1_##name, entry_2_##name, entry_3_##name},
#include "sources/openmp/gomp.def"
#undef RS_GOMP
    };
    return entries[function][runtime - rs_gomp_runtimes];
}
