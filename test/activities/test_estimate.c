/* The estimate of absence outside calls, on made-up threads whose truth is known. */
#include "sources/scheduler/estimate.h"
#include "test/analysis/near.h"

enum { ON_CPU = RS_ABSENCES, WINDOW = 500, WINDOWS = 200, SAMPLE_GAP = 40, MOST_PHASES = 6 };

struct phase {
    int state, steps;
    bool is_inside;
};

static unsigned seed = 1;

static int below(int limit)
{
    return rand_r(&seed) % limit;
}

/* Runs the phases in a loop, and returns the worst error as a share of the run. */
static double error_of(const struct phase *phases, int count, int *samples)
{
    struct rs_estimate estimate = {0};
    double truth[RS_ABSENCES] = {0}, absent[RS_ABSENCES], on_cpu = 0;
    int current = 0, done = 0;
    for (int number = 0; number < WINDOWS; number++) {
        struct rs_window window = {.length = WINDOW};
        for (int step = 0; step < WINDOW; step++) {
            const struct phase *phase = &phases[current];
            window.inside += phase->is_inside;
            if (++done == phase->steps)
                current = (current + 1) % count, done = 0;
            if (phase->state == ON_CPU) {
                on_cpu++;
                continue;
            }
            window.absent[phase->state]++;
            truth[phase->state] += !phase->is_inside;
            if (estimate.of[phase->state].curiosity && below(SAMPLE_GAP) == 0) {
                rs_estimate_sample(&estimate, phase->state, !phase->is_inside, 1);
                ++*samples;
            }
        }
        rs_estimate_close_window(&estimate, &window);
    }
    rs_estimate_split(&estimate, absent);
    double computing = estimate.outside - absent[RS_ASLEEP] - absent[RS_READY];
    CHECK(computing >= -1e-6 && computing <= on_cpu + 1e-6);
    return fmax(fabs(absent[RS_ASLEEP] - truth[RS_ASLEEP]),
                fabs(absent[RS_READY] - truth[RS_READY])) /
           (WINDOW * WINDOWS);
}

static void test_clear_cases_need_no_samples(void)
{
    int samples = 0;
    CHECK_NEAR(error_of((struct phase[]){{RS_ASLEEP, 9, false}}, 1, &samples), 0, 1e-9);
    CHECK_NEAR(error_of((struct phase[]){{RS_ASLEEP, 9, true}}, 1, &samples), 0, 1e-9);
    CHECK_NEAR(error_of((struct phase[]){{ON_CPU, 3, true}, {ON_CPU, 5, false}}, 2, &samples), 0,
               1e-9);
    const struct phase no_calls[] = {
        {RS_ASLEEP, 3, false}, {RS_READY, 2, false}, {ON_CPU, 5, false}};
    CHECK_NEAR(error_of(no_calls, 3, &samples), 0, 1e-9);
    CHECK_EQUAL(samples, 0);
}

static void test_random_loops_are_within_three_points(void)
{
    for (int round = 0; round < 100; round++) {
        struct phase phases[MOST_PHASES];
        int count = 2 + below(MOST_PHASES - 1), samples = 0;
        for (int i = 0; i < count; i++)
            phases[i] = (struct phase){below(ON_CPU + 1), 1 + below(1 << below(14)), below(2)};
        CHECK_NEAR(error_of(phases, count, &samples), 0, 0.03);
    }
}

/* As when a worker's wait for its first region becomes known only in that region. */
static void test_late_news_of_a_call_takes_its_sleep_back(void)
{
    struct rs_estimate estimate = {0};
    double absent[RS_ABSENCES];
    for (int number = 0; number < 4; number++)
        rs_estimate_close_window(&estimate, &(struct rs_window){10, 0, {[RS_ASLEEP] = 10}});
    rs_estimate_close_window(&estimate, &(struct rs_window){.length = 10, .inside = 50});
    rs_estimate_close_window(&estimate, &(struct rs_window){.length = 10});
    rs_estimate_split(&estimate, absent);
    CHECK_NEAR(estimate.outside, 10, 1e-9);
    CHECK_NEAR(absent[RS_ASLEEP], 0, 1e-9);
}

int main(void)
{
    test_clear_cases_need_no_samples();
    test_random_loops_are_within_three_points();
    test_late_news_of_a_call_takes_its_sleep_back();
}
