/* A site keeps the collectives with the smallest keys, and a fair sample of its messages. */
#include "fixture.h"

#include "core/wait_sample.h"

enum { OFFERS = 4000, SITES = 200, PARTS = 8 };

static struct rs_function wait = {.name = "wait", .category = RS_CATEGORY_WAIT};

static void check_collectives(struct rs_thread *thread, struct rs_site *site, uint64_t comm)
{
    for (uint64_t number = 0; number < OFFERS; number++)
        if (rs_wait_sample_is_wanted(site, comm, number))
            rs_wait_sample_collective(thread, site, number,
                                      &(struct rs_transfer){.comm = comm, .order = number});
    CHECK_EQUAL(site->samples->offered, OFFERS);
    static bool kept[OFFERS];
    memset(kept, 0, sizeof kept);
    for (int index = 0; index < RS_WAIT_SAMPLES_PER_SITE; index++)
        kept[site->samples->samples[index].ticks] = true;
    for (uint64_t number = 0; number < OFFERS; number++)
        CHECK_EQUAL(kept[number], rs_collective_key(comm, number) <= site->sample_below);
}

int main(void)
{
    struct rs_thread *thread = open_record("32");
    thread->draws = 1;
    int by_time[PARTS] = {0}, by_phase[PARTS] = {0};
    for (uint32_t line = 1; line <= SITES; line++) {
        check_collectives(thread, site_at(thread, &wait, SITES + line), line);
        struct rs_site *site = site_at(thread, &wait, line);
        for (uint64_t offer = 0; offer < OFFERS; offer++)
            if (rs_wait_sample_is_due(site))
                rs_wait_sample_message(thread, site, (struct rs_wait_sample){.ticks = offer});
        CHECK_EQUAL(site->samples->offered, OFFERS);
        for (int index = 0; index < RS_WAIT_SAMPLES_PER_SITE; index++) {
            by_time[site->samples->samples[index].ticks * PARTS / OFFERS]++;
            by_phase[site->samples->samples[index].ticks % PARTS]++;
        }
    }
    int fair = SITES * RS_WAIT_SAMPLES_PER_SITE / PARTS;
    for (int part = 0; part < PARTS; part++)
        CHECK(abs(by_time[part] - fair) < fair / 16 && abs(by_phase[part] - fair) < fair / 16);
    return 0;
}
