/* Each moment of a thread belongs to one activity, however calls nest. */
#include "core/activity.h"
#include "fixture.h"

enum { DEPTH = 5, ROUNDS = 2000 };

static struct rs_function send = {
    .name = "send", .activity = RS_ACTIVITY_MPI, .traits = RS_TRAIT_MPI};
static struct rs_thread *thread;
static struct rs_site *site;
static uint64_t now, truth[RS_ACTIVITIES];

static void pass(enum rs_activity activity)
{
    CHECK_EQUAL(thread->row->in_flight.activity, activity);
    uint64_t ticks = random_below(100);
    now += ticks;
    truth[activity] += ticks;
}

static void make_calls(enum rs_activity outer, int depth)
{
    pass(outer);
    while (depth < DEPTH && random_below(2)) {
        uint64_t start = now;
        if (outer != RS_ACTIVITY_MPI && random_below(2)) {
            rs_call_enter(thread, site, RS_PEER_NONE);
            make_calls(RS_ACTIVITY_MPI, depth + 1);
            rs_call_leave(thread, site, start, now);
        } else {
            enum rs_activity own = random_below(2) ? RS_ACTIVITY_IO : RS_ACTIVITY_OPENMP;
            struct rs_span span;
            rs_span_begin(thread, &span, (struct rs_in_flight){.activity = own}, now);
            make_calls(outer == RS_ACTIVITY_MPI ? outer : own, depth + 1);
            rs_span_end(thread, &span, now);
        }
        pass(outer);
    }
}

int main(void)
{
    thread = open_record("32");
    site = rs_site_add_source(thread, &send, 1, "activities.c", 1);
    now = 1;
    for (int round = 0; round < ROUNDS; round++)
        make_calls(RS_ACTIVITY_COMPUTE, 0);
    for (int activity = RS_ACTIVITY_MPI; activity < RS_ACTIVITIES; activity++)
        CHECK_EQUAL(thread->row->ticks[activity], truth[activity]);
    CHECK_EQUAL(thread->row->call_ticks, truth[RS_ACTIVITY_MPI]);
    CHECK(truth[RS_ACTIVITY_MPI] && truth[RS_ACTIVITY_IO] && truth[RS_ACTIVITY_OPENMP]);
}
