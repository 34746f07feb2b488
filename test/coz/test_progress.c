/* Rates and Little's law, from records with round numbers. */
#include "base/formats/progress.h"
#include "test/analysis/near.h"
#include "test/output/inspect.h"
#include "test/output/synthetic.h"

static struct rs_progress_block *point(struct rs_record_header *record, const char *name,
                                       uint32_t kind, uint64_t finished)
{
    struct rs_progress_block *block =
        synthetic_text(record, RS_BLOCK_PROGRESS, sizeof *block, name, NULL);
    block->kind = kind;
    block->first_tick = SYNTHETIC_START + 1;
    block->finished.count = finished;
    return block;
}

int main(void)
{
    struct rs_record_header *records[2];
    for (int rank = 0; rank < 2; rank++) {
        records[rank] = synthetic_record(rank, 2, 10 * SYNTHETIC_SECOND);
        struct rs_progress_block *request =
            point(records[rank], "request", RS_PROGRESS_LATENCY, rank ? 300 : 99);
        request->begun.count = rank ? 300 : 100;
        request->in_flight_us = rank ? 3000000 : 5000000;
        request->busy_samples = rank ? 50 : 500;
    }
    point(records[1], "early", RS_PROGRESS_THROUGHPUT, 30)->first_tick =
        SYNTHETIC_START - 5 * SYNTHETIC_SECOND;
    point(records[1], "of no known kind", 9, 1);
    struct profile *profile = profile_merge(records, 2);

    CHECK_EQUAL(profile_rows(profile, "progress"), 3);
    CHECK_NEAR(profile_number(profile, "progress", "rate", 0), 9.9, 1e-9);
    CHECK_NEAR(profile_number(profile, "progress", "mean_latency", 0), 0.05, 1e-9);
    CHECK_NEAR(profile_number(profile, "progress", "mean_latency", 1), 0.01, 1e-9);
    CHECK_TEXT(profile_text(profile, "progress", "quality", 0), "sampled");
    CHECK_TEXT(profile_text(profile, "progress", "quality", 1), "few_samples");
    CHECK_NEAR(profile_number(profile, "progress", "rate", 2), 2, 1e-9);
    CHECK(isnan(profile_number(profile, "progress", "mean_latency", 2)));

    CHECK_EQUAL(profile_number(profile, "progress_totals", "count", 0), 399);
    CHECK_EQUAL(profile_number(profile, "progress_totals", "in_flight", 0), 1);
    CHECK_NEAR(profile_number(profile, "progress_totals", "rate", 0), 39.9, 1e-9);
    CHECK_NEAR(profile_number(profile, "progress_totals", "mean_latency", 0), 0.02, 1e-9);
    profile_close(profile);
    return 0;
}
