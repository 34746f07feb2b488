#include "output/read/listeners.h"

#include "base/formats/scheduler.h"

static const double little = 0.1;

enum { FEWEST_EXCHANGES = 8 }; /* more than a thread makes that only sets up and joins others */

void rs_thread_calls_add(struct rs_thread_calls *thread, const struct rs_call *call, double time)
{
    bool receives = call->category == RS_CATEGORY_RECEIVE || call->category == RS_CATEGORY_WAIT ||
                    call->category == RS_CATEGORY_POLL;
    thread->mpi += call->traits & RS_TRAIT_MPI ? time : 0;
    thread->calls += time;
    thread->receiving += receives ? time : 0;
}

static void add_counts(struct rs_thread_calls *thread, const struct rs_call *call)
{
    if (call->category == RS_CATEGORY_LIFECYCLE)
        return;
    thread->outside += call->time_before;
    thread->empty_polls += call->empty_polls;
    if (call->category != RS_CATEGORY_OTHER && call->count > call->empty_polls)
        thread->exchanges += call->count - call->empty_polls;
    thread->has_collectives |= call->category == RS_CATEGORY_COLLECTIVE;
}

/* It may sleep between polls, but the main thread is taken to work there. */
static bool only_listens(const struct rs_thread_calls *thread, bool is_main)
{
    if (!(thread->receiving > (1 - little) * thread->calls) ||
        (thread->has_collectives && !is_main))
        return false;
    return thread->outside < little * thread->calls ||
           (!is_main && (double)thread->exchanges < little * (double)thread->empty_polls);
}

/* Beside a main thread, CPU time alone proves nothing: OpenMP's workers spin while it waits. */
static bool gets_on(const struct rs_thread_calls *other, const struct rs_thread_calls *listener,
                    bool listener_is_main)
{
    return other->exchanges >= FEWEST_EXCHANGES ||
           (!listener_is_main && (other->exchanges > listener->exchanges ||
                                  other->cpu_time - other->calls > little * listener->calls));
}

void rs_find_listeners(const struct rs_view *view, struct rs_call *calls, size_t call_count,
                       struct rs_thread_calls *threads, size_t count)
{
    if (count < 2)
        return;
    for (size_t i = 0; i < call_count; i++)
        add_counts(&threads[calls[i].thread], &calls[i]);
    RS_VIEW_EACH (view, RS_BLOCK_SCHEDULE, struct rs_schedule_row, row)
        if (row->block.thread < count)
            threads[row->block.thread].cpu_time = (double)row->cpu_ns * 1e-9;

    /* Of the others, those with most exchanges and most CPU time stand for all. */
    struct rs_thread_calls none = {0}, *talker = &none, *worker = &none;
    for (struct rs_thread_calls *each = threads; each < threads + count; each++) {
        if (only_listens(each, each == threads))
            continue;
        talker = each->exchanges > talker->exchanges ? each : talker;
        worker = each->cpu_time - each->calls > worker->cpu_time - worker->calls ? each : worker;
    }
    for (size_t i = 0; i < count; i++)
        threads[i].listens =
            only_listens(&threads[i], i == 0) &&
            (gets_on(talker, &threads[i], i == 0) || gets_on(worker, &threads[i], i == 0));
    for (size_t i = 0; i < call_count; i++)
        calls[i].listens =
            threads[calls[i].thread].listens && calls[i].category != RS_CATEGORY_COLLECTIVE;
}
