#include "sources/openmp/ompt.h"

#include "core/module.h"
#include "core/slow.h"
#include "core/symbol.h"
#include "core/warn.h"
#include "sources/openmp/team.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* What we need of OpenMP 5's omp-tools.h, which GCC does not install. */
union data {
    uint64_t value;
    void *pointer;
};
typedef void callback(void);
typedef int set_callback(int event, callback *function);
struct tool {
    int (*initialize)(callback *(*look_up)(const char *name), int device, union data *data);
    void (*finalize)(union data *data);
    union data data;
};
enum event {
    PARALLEL_BEGIN = 3,
    PARALLEL_END = 4,
    TASK_SCHEDULE = 6,
    IMPLICIT_TASK = 7,
    SYNC_REGION_WAIT = 16,
    MUTEX_ACQUIRE = 26,
    MUTEX_ACQUIRED = 27,
};
enum { BEGIN = 1, INITIAL_TASK = 1, LEAGUE = 0x40000000, TASK_YIELD = 2, TASK_SWITCH = 7 };
enum { LAST_BARRIER = 9, MUTEX_CRITICAL = 5, MUTEX_ATOMIC = 6, MUTEX_ORDERED = 7 };

extern void __tsan_init(void) __attribute__((weak));

static void parallel_begin(union data *task, const void *frame, union data *region,
                           unsigned threads, int flags, const void *caller)
{
    (void)task, (void)frame;
    struct rs_omp_thread *self = rs_omp_attach();
    region->pointer = NULL;
    if (!self)
        return;
    if (!self->unmeasured && !(flags & LEAGUE))
        region->pointer =
            rs_team_begin(self, threads, self->body ? self->caller : caller, self->body);
    self->unmeasured += !region->pointer;
    self->body = NULL;
}

static void parallel_end(union data *region, union data *task, int flags, const void *caller)
{
    (void)region, (void)task, (void)flags, (void)caller;
    struct rs_omp_thread *self = rs_omp_self();
    if (self && self->unmeasured)
        self->unmeasured--;
    else if (self && self->team)
        rs_team_end(self);
}

/* A worker hears of the end of its task, and of its last barrier, only at the next region. */
static void implicit_task(int endpoint, union data *region, union data *task, unsigned threads,
                          unsigned number, int flags)
{
    (void)task;
    if (endpoint != BEGIN || flags & INITIAL_TASK)
        return;
    struct rs_omp_thread *self = rs_omp_self();
    /* A primary thread knows its team; the runtime loses the pointer of some one-thread regions. */
    struct rs_team *team = number                      ? (region ? region->pointer : NULL)
                           : self && !self->unmeasured ? self->team
                                                       : NULL;
    if (team && (number || !team->threads))
        rs_team_join(team, number, threads);
    else if (self && number)
        self->member = NULL;
}

/* The state of a thread whose innermost region is measured. */
static struct rs_omp_thread *in_team(void)
{
    struct rs_omp_thread *self = rs_omp_self();
    return self && self->member && !self->unmeasured ? self : NULL;
}

static void sync_region_wait(int kind, int endpoint, union data *region, union data *task,
                             const void *caller)
{
    (void)task, (void)caller;
    struct rs_omp_thread *self = in_team();
    if (self && endpoint == BEGIN)
        rs_omp_wait(self, rs_ticks());
    else if (self && region && kind != LAST_BARRIER)
        rs_omp_resume(self, rs_ticks());
}

/* A task's value tells that it was waiting when its thread took up another. */
static void task_schedule(union data *prior, int status, union data *next)
{
    struct rs_omp_thread *self = next ? in_team() : NULL;
    if (!self)
        return;
    if (self->is_waiting && (status == TASK_SWITCH || status == TASK_YIELD)) {
        prior->value = true;
        rs_omp_resume(self, rs_ticks());
    }
    if (next->value) {
        next->value = false;
        rs_omp_wait(self, rs_ticks());
    }
}

/* A lock may only be tried, or be held already, and then nothing more is heard. So a wait for one
 * is shown only once it is over. */
static void mutex_acquire(int kind, unsigned hint, unsigned method, uint64_t id, const void *caller)
{
    (void)hint, (void)method, (void)id, (void)caller;
    struct rs_omp_thread *self = kind == MUTEX_ATOMIC ? NULL : in_team();
    if (!self)
        return;
    self->asked = rs_ticks();
    if (kind == MUTEX_CRITICAL || kind == MUTEX_ORDERED)
        rs_omp_wait(self, self->asked);
}

static void mutex_acquired(int kind, uint64_t id, const void *caller)
{
    (void)id, (void)caller;
    struct rs_omp_thread *self = kind == MUTEX_ATOMIC ? NULL : in_team();
    if (!self || self->asked < self->resumed)
        return;
    rs_omp_wait(self, self->asked);
    rs_omp_acquire(self, rs_ticks());
}

enum { RUNTIMES = 4 };
static set_callback *_Atomic deaf_runtimes[RUNTIMES];
static atomic_bool is_listening, stands_back;

static void listen_to(set_callback *set)
{
    set(PARALLEL_END, (callback *)parallel_end);
    set(SYNC_REGION_WAIT, (callback *)sync_region_wait);
    set(TASK_SCHEDULE, (callback *)task_schedule);
    set(MUTEX_ACQUIRED, (callback *)mutex_acquired);
    set(MUTEX_ACQUIRE, (callback *)mutex_acquire);
    set(IMPLICIT_TASK, (callback *)implicit_task);
    set(PARALLEL_BEGIN, (callback *)parallel_begin); /* last: other threads may be running */
}

static void catch_up(void)
{
    for (size_t number = 0; is_listening && number < RUNTIMES; number++) {
        set_callback *set = atomic_exchange(&deaf_runtimes[number], NULL);
        if (set)
            listen_to(set);
    }
    if (is_listening && stands_back)
        rs_warn("openmp", "OpenMP is not measured, since its runtime reports to another tool");
}

void rs_ompt_listen(void)
{
    is_listening = true;
    catch_up();
}

static int initialize(callback *(*look_up)(const char *name), int device, union data *data)
{
    (void)device, (void)data;
    set_callback *set = (set_callback *)look_up("ompt_set_callback");
    for (size_t number = 0; set && number < RUNTIMES; number++)
        if (atomic_compare_exchange_strong(&deaf_runtimes[number], &(set_callback *){NULL}, set)) {
            catch_up();
            return true;
        }
    return false;
}

/* A runtime is about to be unloaded, and does not say which. */
static void finalize(union data *data)
{
    (void)data;
    for (size_t number = 0; number < RUNTIMES; number++)
        deaf_runtimes[number] = NULL;
}

/* The runtime may start long before Rankscope reads its settings. */
static bool is_off(enum rs_setting setting)
{
    RS_SLOW_PATH(NULL);
    return rs_setting_asks_for(setting, "off");
}

typedef struct tool *start_tool(unsigned version, const char *runtime);
RS_EXPORT __attribute__((weak)) start_tool ompt_start_tool;

/* If we decline, the runtime tries these libraries, and then ThreadSanitizer's tool. */
static bool is_other_tool_named(void)
{
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");
    return (libraries && *libraries) || __tsan_init;
}

bool rs_ompt_is_ours(const char *runtime)
{
    const char *next = rs_module_path(rs_next_symbol("ompt_start_tool"));
    return !stands_back && !is_other_tool_named() && (!next || next == runtime) &&
           rs_module_path(dlsym(RTLD_DEFAULT, "ompt_start_tool")) ==
               rs_module_path((const void *)rs_ompt_listen);
}

struct tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tool ours = {.initialize = initialize, .finalize = finalize};
    /* The next definition may be the runtime's own, which asks the one after it. */
    static RS_THREAD_LOCAL bool is_asking;
    if (is_asking)
        return NULL;
    is_asking = true;
    start_tool *next = (start_tool *)rs_next_symbol("ompt_start_tool");
    struct tool *theirs = next ? next(version, runtime) : NULL;
    is_asking = false;
    if (theirs || is_other_tool_named()) {
        stands_back = true;
        catch_up();
        return theirs;
    }
    return is_off(RS_SETTING_ENABLE) || is_off(RS_SETTING_OPENMP) ? NULL : &ours;
}
