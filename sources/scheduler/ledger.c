#include "sources/scheduler/ledger.h"

#include "core/arena.h"
#include "core/clock.h"
#include "core/record.h"

#include <math.h>

/* Of a window. So little is taken for waiting, without asking the kernel. */
static const double negligible_absence = 0.002;

struct rs_ledger *rs_ledger_new(const struct rs_thread *thread, unsigned room)
{
    const struct rs_schedule_row empty = {
        .block = {.kind = RS_BLOCK_SCHEDULE, .thread = thread->number}};
    struct rs_schedule_row *row = rs_record_append(&empty, sizeof empty, sizeof empty, room);
    struct rs_ledger *ledger = row ? rs_arena_allocate(sizeof *ledger) : NULL;
    if (ledger)
        *ledger = (struct rs_ledger){.activity = thread->row, .row = row};
    return ledger;
}

/* The thread goes on meanwhile. An error in one copy is made good by the next. */
__attribute__((no_sanitize("thread"))) static struct rs_thread_row
copy_of(const volatile struct rs_thread_row *row)
{
    struct rs_thread_row copy = *row;
    /* An untimed poll is taken to cost what others did, so its absence is in no total. */
    if (copy.in_flight.communicating && copy.call_start < copy.call_end)
        copy.in_flight.activity = RS_ACTIVITY_COMPUTE;
    return copy;
}

static uint64_t ticks_in_flight(const struct rs_thread_row *row, uint64_t now)
{
    uint64_t since = row->call_start > row->call_end ? row->call_start : row->call_end;
    return row->in_flight.activity == RS_ACTIVITY_COMPUTE ? 0 : rs_elapsed(since, now);
}

static uint64_t paused_since(void)
{
    return __atomic_load_n(&rs_record->paused_since, __ATOMIC_RELAXED);
}

bool rs_ledger_is_outside(const struct rs_ledger *ledger)
{
    return copy_of(ledger->activity).in_flight.activity == RS_ACTIVITY_COMPUTE && !paused_since();
}

static bool take_reading(const struct rs_ledger *ledger, struct rs_reading *reading)
{
    bool is_alive = rs_kernel_cpu_time(ledger->tid, &reading->cpu_ns);
    struct rs_thread_row row = copy_of(ledger->activity);
    reading->ns = rs_nanoseconds();
    reading->tick = rs_ticks();
    reading->inside_ticks = ticks_in_flight(&row, reading->tick);
    for (unsigned activity = RS_ACTIVITY_MPI; activity < RS_ACTIVITIES; activity++)
        reading->inside_ticks += row.ticks[activity];
    uint64_t since = paused_since();
    reading->paused_ticks = __atomic_load_n(&rs_record->paused_ticks, __ATOMIC_RELAXED) +
                            (since ? rs_elapsed(since, reading->tick) : 0);
    return is_alive;
}

void rs_ledger_open(struct rs_ledger *ledger, pid_t tid, bool is_newborn)
{
    ledger->tid = tid;
    ledger->account =
        is_newborn ? (struct rs_kernel_account){.is_runnable = true} : rs_kernel_account(tid);
    ledger->unexplained = 0;
    take_reading(ledger, &ledger->last);
    ledger->row->born = ledger->last.tick;
}

void rs_ledger_restart(struct rs_ledger *ledger)
{
    struct rs_schedule_row *row = ledger->row;
    struct rs_thread_row now = copy_of(ledger->activity);
    *row = (struct rs_schedule_row){row->block, .born = ledger->tid ? rs_record->start_tick : 0};
    for (unsigned activity = RS_ACTIVITY_MPI; activity < RS_ACTIVITIES; activity++)
        row->ticks_before[activity] = now.ticks[activity];
    ledger->estimate = (struct rs_estimate){0};
    if (!ledger->tid)
        return;
    take_reading(ledger, &ledger->last);
    /* A call of MPI that is in flight now initializes it, and will be in no total. */
    if (now.in_flight.communicating)
        ledger->last.inside_ticks -= ticks_in_flight(&now, ledger->last.tick);
    else if (now.in_flight.activity < RS_ACTIVITIES)
        row->ticks_before[now.in_flight.activity] += ticks_in_flight(&now, rs_record->start_tick);
}

/* The part of a window's absence in which the thread slept. If it never did, the rest is not only
 * the kernel's run queue, but also time that a hypervisor took. */
static double ask_for_sleep(struct rs_ledger *ledger, double absent)
{
    struct rs_kernel_account before = ledger->account, now = rs_kernel_account(ledger->tid);
    bool has_slept = !before.is_runnable || !now.is_runnable || before.sleeps != now.sleeps;
    ledger->account = now;
    ledger->unexplained -= (double)rs_elapsed(before.ready_ns, now.ready_ns);
    double asleep = has_slept ? fmin(fmax(0, ledger->unexplained), absent) : 0;
    /* A wait is told when it ends. What was taken for sleep meanwhile is owed. */
    ledger->unexplained = fmin(0, ledger->unexplained - asleep);
    return asleep;
}

static void publish(const struct rs_ledger *ledger, uint64_t cpu_ns)
{
    double absent[RS_ABSENCES];
    rs_estimate_split(&ledger->estimate, absent);
    ledger->row->cpu_ns += cpu_ns;
    ledger->row->ready_ns = (uint64_t)ledger->estimate.of[RS_READY].absent;
    ledger->row->outside_ns = (uint64_t)ledger->estimate.outside;
    for (enum rs_absence absence = 0; absence < RS_ABSENCES; absence++)
        ledger->row->absent_ns[absence] = (uint64_t)absent[absence];
}

static void end_life(struct rs_ledger *ledger)
{
    uint64_t born = ledger->row->born;
    ledger->row->born = 0;
    ledger->row->lived += rs_elapsed(born, ledger->last.tick);
    ledger->tid = 0;
}

bool rs_ledger_update(struct rs_ledger *ledger)
{
    struct rs_reading last = ledger->last, now;
    if (!take_reading(ledger, &now)) {
        end_life(ledger);
        return false;
    }
    if (now.tick <= last.tick)
        return false;
    now.inside_ticks = now.inside_ticks > last.inside_ticks ? now.inside_ticks : last.inside_ticks;
    ledger->last = now;

    double length = (double)(now.ns - last.ns), ticks = (double)(now.tick - last.tick);
    double inside = (double)(now.inside_ticks - last.inside_ticks);
    inside +=
        fmin((double)rs_elapsed(last.paused_ticks, now.paused_ticks), fmax(0, ticks - inside));
    uint64_t cpu_ns = rs_elapsed(last.cpu_ns, now.cpu_ns);
    double absent = fmax(0, length - (double)cpu_ns), asleep = 0;
    bool sleeps_on = !cpu_ns && !ledger->account.is_runnable;
    bool asks = !sleeps_on && absent > negligible_absence * length;
    if (sleeps_on)
        asleep = absent;
    else
        ledger->unexplained += absent;
    if (asks)
        asleep = ask_for_sleep(ledger, absent);
    else if (cpu_ns)
        ledger->account.is_runnable = true;
    rs_estimate_close_window(
        &ledger->estimate,
        &(struct rs_window){length, length * inside / ticks, {asleep, absent - asleep}});
    publish(ledger, cpu_ns);
    return asks;
}

void rs_ledger_close(struct rs_ledger *ledger)
{
    rs_ledger_update(ledger);
    if (ledger->tid)
        end_life(ledger);
}
