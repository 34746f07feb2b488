#include "core/poll.h"

#include "core/arena.h"
#include "core/record.h"
#include "core/slow.h"

enum {
    ALWAYS_TIMED = 1000, /* a site's first polls */
    MEAN_SKIP = 96,
    QUICK_STREAK = 16,        /* quick polls in a row before any goes untimed */
    QUICKS_A_SECOND = 500000, /* slower polls are all timed, which costs about 1% */
    SHARE_SCALE = 1024,
    SMOOTHING = 128,    /* timed polls in the running mean */
    OUTLIER_QUICKS = 4, /* a poll longer than this many quick ones was probably preempted */
};

/* A stretch runs from the end of one timed poll of a site to the start of its next. */
struct rs_poll_history {
    uint64_t quick_ticks;
    uint64_t stretch_start; /* 0 after a poll that found something: other work follows that */
    uint64_t timed_at_start;
    uint64_t cost;          /* of a poll, lately, times SMOOTHING */
    uint64_t inside, total; /* over the stretches so far: ticks in these polls, and all ticks */
    uint32_t planned;       /* untimed polls in this stretch */
    uint32_t streak;
};

bool rs_polls_sampled = true;

static uint64_t timed_ticks(const struct rs_thread *thread)
{
    return thread->row->call_ticks - thread->estimated_ticks;
}

/* The stretch up to `now`, less the timed calls within it. */
static uint64_t unexplained(const struct rs_thread *thread, const struct rs_poll_history *history,
                            uint64_t now)
{
    return rs_elapsed(timed_ticks(thread) - history->timed_at_start,
                      rs_elapsed(history->stretch_start, now));
}

static uint64_t smaller(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

/* Adds the time of untimed polls that ended by `now`, as far as it fits. Returns what did. */
static uint64_t credit(struct rs_thread *thread, struct rs_site *site, uint64_t ticks, uint64_t now)
{
    struct rs_thread_row *state = thread->row;
    ticks = smaller(ticks, unexplained(thread, site->polls, now));
    ticks = smaller(ticks, rs_elapsed(state->call_ticks, rs_elapsed(rs_record->start_tick, now)));
    site->row->flags |= RS_CALL_TIME_SAMPLED;
    site->row->ticks += ticks;
    state->call_ticks += ticks;
    state->ticks[RS_ACTIVITY_MPI] += ticks;
    thread->estimated_ticks += ticks;
    state->call_end = smaller(state->call_end + ticks, now); /* so it is not also time before */
    return ticks;
}

void rs_poll_found_untimed(struct rs_thread *thread, struct rs_site *site, uint64_t now)
{
    /* This poll may have copied a large message, so it is no sample of the empty ones. The stretch
     * is shared out as the earlier ones were, unless other calls show that it was no plain loop. */
    struct rs_poll_history *history = site->polls;
    uint64_t ticks = (history->planned - site->polls_to_skip) * history->cost / SMOOTHING;
    if (timed_ticks(thread) == history->timed_at_start) {
        uint64_t share = history->inside / (history->total / SHARE_SCALE + 1);
        uint64_t by_share = unexplained(thread, history, now) / SHARE_SCALE * share;
        ticks = by_share > ticks ? by_share : ticks;
    }
    ticks = credit(thread, site, ticks, now);
    site->row->ticks_before += rs_elapsed(thread->row->call_end, now);
    thread->row->call_end = now;
    site->polls_to_skip = history->planned = 0;
    history->stretch_start = 0;
    if (now >= thread->row->next_tick)
        rs_timeline_tick(thread, now - ticks, now);
}

static void learn_cost(struct rs_poll_history *history, uint64_t fenced_ticks)
{
    /* Our wrapper's time counts as polling, or a rank that only waits would seem to work. In an
     * untimed poll it is about a quarter of a clock read. */
    uint64_t ticks = rs_elapsed(rs_clock_fenced_cost(), fenced_ticks) + rs_clock_cost() / 4;
    uint64_t cost = smaller(ticks, OUTLIER_QUICKS * history->quick_ticks);
    history->cost += history->cost ? cost - history->cost / SMOOTHING : cost * SMOOTHING;
}

static void close_stretch(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                          uint64_t end)
{
    struct rs_poll_history *history = site->polls;
    uint64_t ticks = rs_elapsed(start, end);
    if (site->polls_are_quick)
        learn_cost(history, ticks);
    uint64_t stretch = unexplained(thread, history, start);
    uint64_t untimed = history->planned - site->polls_to_skip;
    uint64_t estimate =
        untimed ? credit(thread, site, untimed * history->cost / SMOOTHING, start) : 0;

    bool quick = stretch + ticks < (untimed + 1) * history->quick_ticks;
    history->streak = quick ? history->streak + (history->streak < QUICK_STREAK) : 0;
    site->polls_are_quick = quick;
    history->inside += estimate + ticks;
    history->total += stretch + ticks;
}

static struct rs_poll_history *new_history(void)
{
    RS_SLOW_PATH(NULL);
    struct rs_poll_history *history = rs_arena_allocate(sizeof *history);
    if (history)
        history->quick_ticks = rs_ticks_per_second() / QUICKS_A_SECOND;
    return history;
}

void rs_poll_leave(struct rs_thread *thread, struct rs_site *site, uint64_t start, uint64_t end,
                   bool empty)
{
    struct rs_poll_history *history = site->polls;
    if (history && history->stretch_start)
        close_stretch(thread, site, start, end);
    if (site->row->empty_polls == site->empty_polls_at_find)
        site->row->ticks_before_loops += rs_elapsed(thread->row->call_end, start);
    site->row->empty_polls += empty;
    rs_call_leave(thread, site, start, end);

    if (rs_observed.calls) {
        if (history)
            history->stretch_start = history->planned = 0;
        site->polls_are_quick = false;
        return;
    }
    if (!history && rs_polls_sampled && site->row->empty_polls > QUICK_STREAK)
        history = site->polls = new_history();
    if (!history)
        return;
    history->stretch_start = empty ? end : 0;
    history->timed_at_start = timed_ticks(thread);
    bool may_skip = empty && history->streak == QUICK_STREAK && site->row->count >= ALWAYS_TIMED;
    /* At random, so that the sample cannot fall in step with MPI's own periodic work. */
    history->planned =
        may_skip ? (uint32_t)(rs_thread_random(thread) >> 32) % (2 * MEAN_SKIP + 1) : 0;
    site->polls_to_skip = history->planned;
}
