/* The source of RANKSCOPE_TRACE's window of events. The window waits for its trigger, is open until
 * it is full or paused, and then costs nothing more. */
#include "base/settings.h"
#include "core/arena.h"
#include "core/call.h"
#include "core/record.h"
#include "core/region.h"
#include "core/slow.h"
#include "core/warn.h"
#include "sources/trace/channels.h"
#include "sources/trace/log.h"
#include "sources/trace/start.h"

#include <string.h>

enum state { WAITING, OPEN, CLOSED };

struct tracer {
    struct rs_log log;
    struct rs_channels channels;
};

static struct rs_trace_window_block *window;
static struct rs_trace_start start;
static uint64_t due = UINT64_MAX; /* when a timed window opens */
static enum state state;
static bool has_transfer; /* in the open window */
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;

static void enter_state(enum state next);

static enum state current_state(void)
{
    return __atomic_load_n(&state, __ATOMIC_ACQUIRE);
}

static void open_window(enum rs_trace_trigger trigger, uint64_t now)
{
    RS_SLOW_PATH(&changing);
    if (state == WAITING) {
        window->trigger = trigger;
        window->opened = now;
        enter_state(OPEN);
    }
}

static void close_window(enum rs_trace_ending ending, uint64_t now)
{
    RS_SLOW_PATH(&changing);
    if (state != CLOSED) {
        window->closed = now;
        window->ending = ending;
        enter_state(CLOSED);
    }
}

/* A program that pauses before it has communicated is skipping its set-up. */
static void wait_for_resume(void)
{
    RS_SLOW_PATH(&changing);
    if (state == OPEN) {
        window->opened = 0;
        enter_state(WAITING);
    }
}

static struct tracer *new_tracer(struct rs_thread *thread)
{
    struct tracer *tracer = rs_arena_allocate(sizeof *tracer);
    if (tracer)
        rs_map_init(&tracer->channels.known);
    else
        close_window(RS_ENDING_FULL, rs_ticks());
    return thread->state[rs_trace_source.slot] = tracer;
}

RS_INLINE struct tracer *tracer_of(struct rs_thread *thread)
{
    struct tracer *tracer = thread->state[rs_trace_source.slot];
    return RS_LIKELY(tracer) ? tracer : new_tracer(thread);
}

RS_INLINE void log_region(struct rs_thread *thread, enum rs_entry_kind kind,
                          const struct rs_region *region, uint64_t now)
{
    struct tracer *tracer = tracer_of(thread);
    if (tracer && RS_UNLIKELY(!rs_log_region(&tracer->log, thread, kind, region, now)))
        close_window(RS_ENDING_FULL, now);
}

static void on_enter(struct rs_thread *thread, struct rs_region *region, uint64_t now)
{
    log_region(thread, RS_ENTRY_ENTER, region, now);
}

static void on_leave(struct rs_thread *thread, struct rs_region *region, uint64_t now)
{
    log_region(thread, RS_ENTRY_LEAVE, region, now);
}

static RS_NOINLINE void on_any_call(struct rs_thread *thread, struct rs_site *site, uint64_t began,
                                    uint64_t end)
{
    struct tracer *tracer = tracer_of(thread);
    if (tracer && RS_UNLIKELY(!rs_log_call(&tracer->log, thread, site, began, end)))
        close_window(RS_ENDING_FULL, began);
}

/* Each of these two hooks takes the usual case without a call, and so without saving registers. */
static void on_call(struct rs_thread *thread, struct rs_site *site, uint64_t began, uint64_t end)
{
    struct tracer *tracer = thread->state[rs_trace_source.slot];
    bool is_poll = site->function->category == RS_CATEGORY_POLL;
    if (RS_UNLIKELY(!tracer || !rs_log_try_call(&tracer->log, site->id, is_poll, began, end)))
        on_any_call(thread, site, began, end);
}

static bool paused(void)
{
    return __atomic_load_n(&rs_record->paused_since, __ATOMIC_RELAXED) != 0;
}

static void open_if_due(uint64_t now)
{
    if (now >= due && !paused())
        open_window(RS_TRIGGER_TIME, now);
}

/* Counts a transfer that precedes the window. False if it is the window's first after all. */
static bool count_transfer(struct tracer *tracer, const struct rs_thread *thread,
                           const struct rs_transfer *transfer)
{
    open_if_due(thread->row->call_start);
    if (current_state() == OPEN)
        return false;
    if (!rs_channels_count(&tracer->channels, thread->number, transfer))
        __atomic_store_n(&window->channels_lost, true, __ATOMIC_RELAXED);
    return true;
}

static RS_NOINLINE void on_any_transfer(struct rs_thread *thread,
                                        const struct rs_transfer *transfer)
{
    struct tracer *tracer = tracer_of(thread);
    if (!tracer ||
        (RS_UNLIKELY(current_state() == WAITING) && count_transfer(tracer, thread, transfer)))
        return;
    __atomic_store_n(&has_transfer, true, __ATOMIC_RELAXED);
    if (RS_UNLIKELY(!rs_log_transfer(&tracer->log, thread, transfer)))
        close_window(RS_ENDING_FULL, thread->row->call_start);
}

static void on_transfer(struct rs_thread *thread, const struct rs_transfer *transfer)
{
    /* Until the window's first transfer, which is to be noted, it may have room from other entries.
     */
    struct tracer *tracer = thread->state[rs_trace_source.slot];
    if (RS_UNLIKELY(!tracer || !__atomic_load_n(&has_transfer, __ATOMIC_RELAXED) ||
                    !rs_log_try_transfer(&tracer->log, transfer)))
        on_any_transfer(thread, transfer);
}

static void on_control(struct rs_thread *thread, int level)
{
    (void)thread;
    static bool resumes;
    if (level == 0 && current_state() == OPEN) {
        __atomic_store_n(&resumes, true, __ATOMIC_RELAXED);
        if (__atomic_load_n(&has_transfer, __ATOMIC_RELAXED))
            close_window(RS_ENDING_PCONTROL, rs_ticks());
        else
            wait_for_resume();
    } else if (level == 1 && (start.trigger == RS_TRIGGER_PCONTROL ||
                              __atomic_load_n(&resumes, __ATOMIC_RELAXED))) {
        open_window(RS_TRIGGER_PCONTROL, rs_ticks());
    }
}

static void watch_region(struct rs_thread *thread, struct rs_region *region, uint64_t now)
{
    (void)thread;
    if (start.region && strcmp(region->name->text, start.region) == 0 && !paused())
        open_window(RS_TRIGGER_REGION, now);
    else
        open_if_due(now);
}

static void watch_time(struct rs_thread *thread)
{
    open_if_due(thread->row->call_end);
}

/* Each state has the hooks that it needs, and no more. A window that has been open waits for
 * nothing but MPI_Pcontrol. */
static void enter_state(enum state next)
{
    bool open = next == OPEN;
    bool watches = next == WAITING && state == WAITING && start.trigger != RS_TRIGGER_PCONTROL;
    if (!open)
        __atomic_store_n(&state, next, __ATOMIC_RELEASE);
    RS_SET_HOOK(rs_trace_source, region_enter, open ? on_enter : watches ? watch_region : NULL);
    RS_SET_HOOK(rs_trace_source, region_leave, open ? on_leave : NULL);
    RS_SET_HOOK(rs_trace_source, call_leave, open ? on_call : NULL);
    RS_SET_HOOK(rs_trace_source, tick, watches ? watch_time : NULL);
    RS_SET_HOOK(rs_trace_source, transfer, next != CLOSED ? on_transfer : NULL);
    RS_SET_HOOK(rs_trace_source, control, next != CLOSED ? on_control : NULL);
    __atomic_store_n(&state, next, __ATOMIC_RELEASE);
}

/* Setting the window's memory aside takes milliseconds. */
static void prepare(void)
{
    const char *when = rs_setting_text(RS_SETTING_TRACE_START);
    if (!rs_trace_parse_start(when, &start))
        rs_warn("RANKSCOPE_TRACE_START",
                "RANKSCOPE_TRACE_START=%s is not a time (90, 5m), region:NAME or pcontrol; "
                "the trace starts at MPI_Init",
                when);
    struct rs_trace_window_block initial = {.block.kind = RS_BLOCK_TRACE_WINDOW,
                                            .trigger = start.trigger};
    window = rs_record_append(&initial, sizeof initial, sizeof initial, RS_ROOM_RESERVE);
    if (window)
        rs_log_supply(rs_setting_number(RS_SETTING_TRACE_EVENTS));
}

static void begin_run(void)
{
    if (!window)
        return;
    uint64_t delay;
    if (start.trigger == RS_TRIGGER_TIME &&
        !__builtin_mul_overflow(rs_ticks_per_second() / 1000, start.milliseconds, &delay) &&
        delay < UINT64_MAX - rs_record->start_tick)
        due = rs_record->start_tick + delay;
    if (start.trigger == RS_TRIGGER_INIT)
        open_window(RS_TRIGGER_INIT, rs_record->start_tick);
    else
        enter_state(WAITING);
}

static size_t window_bytes(void)
{
    return (size_t)rs_setting_number(RS_SETTING_TRACE_EVENTS) * RS_TRACE_BYTES_PER_EVENT;
}

struct rs_source rs_trace_source = {
    .name = "trace",
    .setting = RS_SETTING_TRACE,
    .extra_bytes = window_bytes,
    .join = prepare,
    .begin_run = begin_run,
};
