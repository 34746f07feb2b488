/* The sampled time of polls against the truth, on a made-up clock. */
#include "fixture.h"

#include "core/poll.h"

static struct rs_thread *thread;
static struct rs_function test = {.name = "test", .category = RS_CATEGORY_POLL};
static uint64_t now = 1, timed_polls;

/* A timed poll holds the fenced clock's cost, and lacks the wrapper's, which the estimate adds. */
static void poll_once(struct rs_site *site, uint64_t gap, uint64_t ticks, bool empty)
{
    uint64_t start = now + gap;
    now = start + ticks;
    if (!site->polls_to_skip) {
        timed_polls++;
        now += site->polls_are_quick ? rs_clock_fenced_cost() : 0;
        rs_poll_leave(thread, site, start, now - rs_clock_cost() / 4, empty);
        return;
    }
    rs_poll_enter_untimed(thread, site, &(struct rs_in_flight){0});
    if (empty) {
        rs_poll_leave_untimed(thread, site, true);
    } else {
        site->row->count++;
        rs_poll_found_untimed(thread, site, now);
    }
}

static void check_close(const struct rs_site *site, uint64_t truth)
{
    CHECK_EQUAL(site->row->flags, RS_CALL_TIME_SAMPLED);
    CHECK(site->row->ticks > truth * 95 / 100 && site->row->ticks < truth * 105 / 100);
}

int main(void)
{
    enum { POLLS = 2000000, WAITS = 50, SPINS = 20000 };
    thread = open_record("32");
    rs_clock_uses_counter = false; /* so ticks are nanoseconds */

    /* Half of the loop is other work, and every eighth poll does MPI's housekeeping. */
    struct rs_site *site = site_at(thread, &test, 1);
    for (int poll = 0; poll < POLLS; poll++)
        poll_once(site, 150, poll % 8 ? 100 : 500, true);
    CHECK_EQUAL(site->row->count, POLLS);
    CHECK_EQUAL(site->row->empty_polls, POLLS);
    CHECK(timed_polls < POLLS / 50);
    CHECK(site->polls_are_quick);
    check_close(site, UINT64_C(150) * POLLS);

    /* Each wait ends with a poll that copies for long, and much work lies between the waits. */
    site = site_at(thread, &test, 2);
    for (int wait = 0; wait < WAITS; wait++) {
        for (int poll = 0; poll < SPINS; poll++)
            poll_once(site, poll ? 1 : 50000000, 100, true);
        poll_once(site, 1, 8000000, false);
    }
    check_close(site, WAITS * (UINT64_C(100) * SPINS + 8000000));

    /* Polls far apart are all timed, without the cost of fences. */
    site = site_at(thread, &test, 3);
    for (int poll = 0; poll < SPINS; poll++)
        poll_once(site, 5000, 100, true);
    CHECK_EQUAL(site->row->flags, 0);
    CHECK(!site->polls_are_quick);
    CHECK(thread->row->call_ticks < now);
    return 0;
}
