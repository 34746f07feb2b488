/* A site keeps the samples with the smallest keys, in whatever order they come. */
#include "fixture.h"

#include "core/wait_sample.h"

enum { OFFERS = 10007 }; /* a prime, so that any stride visits every key */

int main(void)
{
    static struct rs_function reduce = {.name = "reduce", .category = RS_CATEGORY_COLLECTIVE};
    struct rs_thread *thread = open_record("32");
    for (uint32_t line = 1; line < 20; line++) {
        struct rs_site *site = site_at(thread, &reduce, line);
        uint64_t stride = 1 + random_below(OFFERS - 1);
        for (uint64_t offer = 1; offer <= OFFERS; offer++) {
            uint64_t key = offer * stride % OFFERS;
            if (rs_wait_sample_wanted(site, key))
                rs_wait_sample_keep(thread, site,
                                    &(struct rs_wait_sample){.key = key, .ticks = 2 * key});
        }
        CHECK_EQUAL(site->samples->offered, OFFERS);
        bool seen[RS_WAIT_SAMPLES_PER_SITE] = {false};
        for (int index = 0; index < RS_WAIT_SAMPLES_PER_SITE; index++) {
            const struct rs_wait_sample *sample = &site->samples->samples[index];
            CHECK(sample->key < RS_WAIT_SAMPLES_PER_SITE && !seen[sample->key]);
            CHECK_EQUAL(sample->ticks, 2 * sample->key);
            seen[sample->key] = true;
        }
    }
    return 0;
}
