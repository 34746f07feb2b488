#include "papi/meter.h"

#include "base/settings.h"
#include "core/node.h"
#include "core/record.h"
#include "core/warn.h"
#include "papi/perf_group.h"
#include "papi/places.h"
#include "papi/rows.h"
#include "papi/set.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { UNREGISTERED = -1 }; /* what a software-defined event reads before the program has it */

/* One of the plan's sets on a thread: our own group, or else PAPI's. */
struct counting {
    struct rs_open_set papi;
    struct rs_perf_group group;
};

/* The running set of one component. */
struct component {
    const struct rs_set *set;
    const struct counting *running; /* NULL once it has failed */
    uint64_t awaited;               /* a bit for each place in the set */
    uint64_t read_at;
    long long values[RS_MAX_COUNTERS];
};

struct rs_meter {
    atomic_bool locked;
    bool open, in_call;
    bool interrupted; /* closed by another thread, so its own runs on uncounted */
    uint64_t read_at;
    struct rs_counts_row *totals;
    size_t component_count, descriptors;
    struct component components[RS_MAX_SETS];
    struct counting sets[RS_MAX_SETS];
    long long first_energy[RS_MAX_COUNTERS]; /* by counter; see rs_energy_advance */
};

static RS_THREAD_LOCAL bool reading; /* an event's callback may itself enter a region */
static size_t open_descriptors;
static bool run_has_begun;

static bool is_open(const struct counting *counting)
{
    return counting->papi.is_open || counting->group.recipe;
}

static int start_set(const struct counting *counting)
{
    if (counting->papi.is_open)
        return rs_set_start(&counting->papi);
    return rs_perf_group_start(&counting->group) ? PAPI_OK : PAPI_ESYS;
}

static void stop_set(const struct counting *counting)
{
    if (counting->papi.is_open)
        rs_set_stop(&counting->papi);
    else
        rs_perf_group_stop(&counting->group);
}

RS_INLINE int read_set(const struct counting *counting, long long *values)
{
    if (RS_LIKELY(counting->papi.is_open))
        return rs_set_read(&counting->papi, values);
    return rs_perf_group_read(&counting->group, values) ? PAPI_OK : PAPI_ESYS;
}

/* Its own thread waits for as long as it takes. Others give up on a thread that was stopped, or
 * that left by longjmp, in the middle of a reading. */
RS_INLINE struct rs_meter *lock(struct rs_thread *thread)
{
    enum { PATIENCE_NANOSECONDS = 500000000 };
    struct rs_meter *meter =
        __atomic_load_n(&thread->state[rs_counters_source.slot], __ATOMIC_ACQUIRE);
    if (!meter || reading)
        return NULL;
    reading = true;
    uint64_t since = 0;
    while (RS_UNLIKELY(atomic_exchange_explicit(&meter->locked, true, memory_order_acquire))) {
        since = since ? since : rs_nanoseconds();
        if (thread != rs_self && rs_nanoseconds() - since > PATIENCE_NANOSECONDS) {
            reading = false;
            return NULL;
        }
        sched_yield();
    }
    return meter;
}

RS_INLINE void unlock(struct rs_meter *meter)
{
    atomic_store_explicit(&meter->locked, false, memory_order_release);
    reading = false;
}

void rs_meter_abandon_reading(struct rs_thread *thread)
{
    if (reading)
        unlock(thread->state[rs_counters_source.slot]);
}

static void note_first_counts(struct component *component, long long *values)
{
    for (uint64_t rest = component->awaited; rest; rest &= rest - 1) {
        int i = __builtin_ctzll(rest);
        unsigned counter = component->set->counters[i];
        if (values[i] == (rs_plan.counters[counter].is_hardware ? 0 : UNREGISTERED)) {
            values[i] = 0;
            continue;
        }
        component->awaited &= ~(UINT64_C(1) << i);
        rs_plan_note_counting(counter);
    }
}

static void give_up(struct component *component, int result)
{
    component->running = NULL;
    rs_warn("events-failed", "the events of PAPI's %s component stopped counting (%s)%s",
            rs_papi_component_name(component->set->component), rs_papi.strerror(result),
            component->set->scope == RS_SCOPE_PROCESS ? "; keep them registered until the end"
                                                      : "");
}

/* Where a counter wraps, moves its last reading so that the difference is what was really used. */
static void unwrap(const struct rs_meter *meter, struct component *component, long long *values)
{
    for (size_t i = 0; i < component->set->size; i++) {
        unsigned counter = component->set->counters[i];
        struct rs_wrap wrap = rs_plan.counters[counter].wrap;
        if (!wrap.range)
            continue;
        long long last = component->values[i];
        int64_t used = rs_energy_advance(wrap, meter->first_energy[counter], &last, values[i]);
        values[i] = last;
        component->values[i] = rs_wrapping_difference(last, used);
    }
}

RS_INLINE void read_component(struct rs_meter *meter, struct component *component, uint64_t now)
{
    long long values[RS_MAX_COUNTERS];
    int result = read_set(component->running, values);
    if (RS_UNLIKELY(result != PAPI_OK)) {
        give_up(component, result);
        return;
    }
    if (RS_UNLIKELY(component->awaited))
        note_first_counts(component, values);

    const struct rs_set *set = component->set;
    if (RS_UNLIKELY(set->is_energy))
        unwrap(meter, component, values);
    uint64_t ticks = rs_elapsed(component->read_at, now);
    component->read_at += ticks;
    for (size_t i = 0; i < set->size; i++) {
        struct rs_count *count = &meter->totals->counts[set->counters[i]].total;
        int64_t change = rs_wrapping_difference(values[i], component->values[i]);
        component->values[i] = values[i];
        rs_count_add(count, (struct rs_count){change, meter->in_call ? change : 0, ticks});
    }
}

/* Other components run the program's callbacks, which do not expect a thread of ours. */
RS_INLINE bool may_read(const struct rs_thread *thread, const struct component *component)
{
    return thread == rs_self || component->running->papi.shared ||
           component->running->group.recipe || component->set->is_energy ||
           (component->set->scope != RS_SCOPE_THREAD && rs_self);
}

RS_INLINE void advance(const struct rs_thread *thread, struct rs_meter *meter, uint64_t now)
{
    if (RS_UNLIKELY(!meter->open))
        return;
    int saved_errno = errno;
    uint64_t ticks = rs_elapsed(meter->read_at, now);
    meter->read_at += ticks;
    for (size_t i = 0; i < meter->component_count; i++) {
        struct component *component = &meter->components[i];
        if (RS_LIKELY(component->running && may_read(thread, component)))
            read_component(meter, component, meter->read_at);
    }
    meter->totals->ticks += ticks;
    errno = saved_errno;
}

void rs_meter_enter_region(struct rs_thread *thread, struct rs_region *region, uint64_t now)
{
    struct rs_meter *meter = lock(thread);
    if (!meter)
        return;
    struct rs_counts_row *row = rs_region_counts(thread, region, meter->totals->width);
    advance(thread, meter, now);
    if (RS_LIKELY(row))
        rs_counts_enter(row, meter->totals);
    unlock(meter);
}

void rs_meter_leave_region(struct rs_thread *thread, struct rs_region *region, uint64_t now)
{
    struct rs_meter *meter = lock(thread);
    if (!meter)
        return;
    advance(thread, meter, now);
    struct rs_counts_row *row = rs_region_counts(thread, region, meter->totals->width);
    if (RS_LIKELY(row && row->flags & RS_COUNTS_OPEN))
        rs_counts_leave(row, meter->totals);
    else if (row) /* it was entered before anything was counted */
        row->ticks += rs_elapsed(region->row->started, now);
    unlock(meter);
}

void rs_meter_cross_call(struct rs_thread *thread, bool entering)
{
    struct rs_meter *meter = lock(thread);
    if (!meter)
        return;
    advance(thread, meter, rs_ticks());
    meter->in_call = entering;
    unlock(meter);
}

void rs_meter_read(struct rs_thread *thread, struct rs_count *totals, uint64_t *ticks)
{
    struct rs_meter *meter = lock(thread);
    if (!meter)
        return;
    advance(thread, meter, rs_ticks());
    for (size_t i = 0; totals && i < meter->totals->width; i++)
        totals[i] = meter->totals->counts[i].total;
    if (totals)
        *ticks = meter->totals->ticks;
    unlock(meter);
}

void rs_meter_begin_run(struct rs_thread *thread)
{
    struct rs_meter *meter = lock(thread);
    if (!meter)
        return;
    advance(thread, meter, rs_ticks());
    rs_counts_mark(meter->totals, meter->totals);
    for (size_t i = 0; i < rs_plan.set_count; i++)
        rs_perf_group_drain(&meter->sets[i].group, NULL);
    run_has_begun = true;
    unlock(meter);
}

void rs_meter_collect(const struct rs_thread *thread)
{
    const struct rs_meter *meter = thread->state[rs_counters_source.slot];
    for (size_t i = 0; meter && run_has_begun && i < rs_plan.set_count; i++)
        rs_perf_group_drain(&meter->sets[i].group, rs_places_add);
}

static void start_component(struct rs_meter *meter, struct component *component,
                            const struct rs_set *set)
{
    *component = (struct component){
        .set = set, .running = &meter->sets[set - rs_plan.sets], .read_at = meter->read_at};
    for (size_t i = 0; i < set->size; i++) {
        unsigned counter = set->counters[i];
        bool awaited = rs_plan.counters[counter].is_software_defined || rs_plan_awaits(counter);
        component->awaited |= (uint64_t)awaited << i;
    }
    int result = start_set(component->running);
    if (result == PAPI_OK && set->is_energy) {
        long long values[RS_MAX_COUNTERS];
        result = read_set(component->running, values);
        for (size_t i = 0; result == PAPI_OK && i < set->size; i++)
            meter->first_energy[set->counters[i]] = values[i];
    }
    if (result != PAPI_OK)
        give_up(component, result);
}

void rs_meter_switch_set(struct rs_thread *thread)
{
    struct rs_meter *meter = lock(thread);
    if (!meter)
        return;
    advance(thread, meter, rs_ticks());
    for (size_t i = 0; meter->open && i < meter->component_count; i++) {
        struct component *component = &meter->components[i];
        if (component->set->scope != RS_SCOPE_THREAD || !component->running)
            continue;
        size_t next = (size_t)(component->set - rs_plan.sets);
        do
            next = (next + 1) % rs_plan.set_count;
        while (rs_plan.sets[next].scope != RS_SCOPE_THREAD || !is_open(&meter->sets[next]));
        stop_set(component->running);
        start_component(meter, component, &rs_plan.sets[next]);
        component->read_at = rs_ticks(); /* nothing counted during the switch */
    }
    unlock(meter);
}

/* Each event of each thread is an open file. Most of those are the program's to use. */
static bool take_descriptors(struct rs_meter *meter, size_t count)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && open_descriptors + count > limit.rlim_cur / 2) {
        rs_warn("events-files", "some threads are not counted: their events would take more than "
                                "half of the files that the process may open; raise ulimit -n");
        return false;
    }
    open_descriptors += count;
    meter->descriptors += count;
    return true;
}

static bool is_to_count(const struct rs_thread *thread, const struct rs_set *set)
{
    static enum { UNDECIDED, OURS, THEIRS } owners[RS_MAX_SETS];
    if (set->scope == RS_SCOPE_THREAD || thread->number != 0)
        return set->scope == RS_SCOPE_THREAD;
    size_t number = (size_t)(set - rs_plan.sets);
    if (owners[number] == UNDECIDED) {
        char topic[32];
        snprintf(topic, sizeof topic, "events%d", set->component);
        owners[number] = set->scope == RS_SCOPE_PROCESS || rs_node_is_first(topic) ? OURS : THEIRS;
    }
    return owners[number] == OURS;
}

/* Whether it has what to sample; `cast` then tells. */
static bool cast_of(const struct rs_set *set, struct rs_cast *cast)
{
    for (int role = 0; role < RS_COUNTED_ROLES; role++) {
        const uint8_t *place = memchr(set->counters, rs_plan.role_counters[role], set->size);
        cast->events[role] = place ? (uint8_t)(place - set->counters) : RS_NO_COUNTER;
    }
    return rs_plan.samples && !rs_plan.multiplexed;
}

static int open_set(struct counting *counting, const struct rs_set *set,
                    const struct rs_thread *thread)
{
    struct rs_cast cast;
    bool samples = cast_of(set, &cast);
    /* PAPI's own set can be much quicker to read, and the main thread is there at the end. */
    bool reads_itself = thread->number == 0 && thread->tid == gettid() && !rs_plan.multiplexed &&
                        !samples && rs_kernel_allows_quick_reads();
    if (set->scope != RS_SCOPE_THREAD || reads_itself)
        return rs_set_open(&counting->papi, set->codes, set->size, 0);
    if (rs_perf_group_open(&counting->group, &set->recipe, thread->tid, samples ? &cast : NULL))
        return PAPI_OK;
    return rs_set_open(&counting->papi, set->codes, set->size, thread->tid);
}

static void open_sets(struct rs_thread *thread, struct rs_meter *meter)
{
    bool has_thread_component = false;
    for (size_t i = 0; i < rs_plan.set_count; i++) {
        const struct rs_set *set = &rs_plan.sets[i];
        bool of_thread = set->scope == RS_SCOPE_THREAD;
        size_t natives = set->recipe.is_unknown ? set->size : set->recipe.native_count;
        if (!is_to_count(thread, set) ||
            (of_thread && !take_descriptors(meter, natives + rs_plan.samples)))
            continue;
        int result = open_set(&meter->sets[i], set, thread);
        if (result != PAPI_OK)
            rs_warn("events-thread", "some threads are not counted: PAPI answered '%s'",
                    rs_papi.strerror(result));
        if (result != PAPI_OK || (of_thread && has_thread_component))
            continue;
        has_thread_component |= of_thread;
        meter->components[meter->component_count++].set = set;
    }
}

static struct rs_meter *new_meter(struct rs_thread *thread)
{
    struct rs_meter *meter = calloc(1, sizeof *meter);
    if (!meter)
        return NULL;
    meter->totals = rs_counts_widen(NULL, thread, 0, rs_plan.counter_count);
    if (!meter->totals) {
        free(meter);
        return NULL;
    }
    if (rs_setting_number(RS_SETTING_EVENTS_IN_MPI))
        meter->totals->flags |= RS_COUNTS_IN_CALLS;
    return meter;
}

void rs_meter_open(struct rs_thread *thread)
{
    if (!thread->state[rs_counters_source.slot])
        __atomic_store_n(&thread->state[rs_counters_source.slot], new_meter(thread),
                         __ATOMIC_RELEASE);
    struct rs_meter *meter = lock(thread);
    if (!meter)
        return;
    struct rs_counts_row *totals = rs_counts_widen(meter->totals, thread, 0, rs_plan.counter_count);
    if (!meter->open && totals) {
        meter->totals = totals;
        totals->flags |= RS_COUNTS_OPEN;
        meter->open = true;
        open_sets(thread, meter);
        uint64_t now = rs_ticks();
        totals->ticks += meter->interrupted ? rs_elapsed(meter->read_at, now) : 0;
        meter->read_at = now;
        for (size_t i = 0; i < meter->component_count; i++)
            start_component(meter, &meter->components[i], meter->components[i].set);
    }
    unlock(meter);
}

void rs_meter_close(struct rs_thread *thread)
{
    struct rs_meter *meter = lock(thread);
    if (!meter)
        return;
    advance(thread, meter, rs_ticks());
    rs_meter_collect(thread);
    for (size_t i = 0; i < rs_plan.set_count; i++) {
        rs_set_close(&meter->sets[i].papi);
        rs_perf_group_close(&meter->sets[i].group);
    }
    open_descriptors -= meter->descriptors;
    meter->descriptors = meter->component_count = 0;
    meter->interrupted = thread != rs_self && (meter->open || meter->interrupted);
    meter->open = false;
    meter->totals->flags &= ~RS_COUNTS_OPEN;
    unlock(meter);
}
