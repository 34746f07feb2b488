/* A few calls often hold most of the waiting, and a sample misses or overweights them. Transfers
 * vary far less. So this scales up the transfers, and takes them from the row's exact time. */
#include "output/stages/analysis/split.h"

#include <math.h>

enum {
    SAMPLES_TO_SPARE_ONE = 4,
    SAMPLING_ERROR = 2, /* the factor by which scaled-up waits may fall short by chance */
};

struct sums {
    double count, seconds, transfer, weight, doubtful, missed;
    double slowest_transfer, slowest_weight; /* of the sample with most transfer for its weight */
};

static struct sums sum_up(const struct rs_sampled_row *row, const struct rs_kept_sample *samples,
                          const struct rs_wait_verdict *verdicts, enum rs_basis basis)
{
    struct sums sums = {0};
    for (uint32_t i = 0; i < row->sample_count; i++) {
        if (verdicts[i].basis != basis)
            continue;
        double transfer = verdicts[i].transfer, weight = rs_transfer_weight(samples[i].bytes);
        sums.count++;
        sums.seconds += samples[i].seconds;
        sums.transfer += transfer;
        sums.weight += weight;
        sums.doubtful += verdicts[i].doubtful;
        sums.missed += verdicts[i].missed;
        if (transfer * sums.slowest_weight >= sums.slowest_transfer * weight) {
            sums.slowest_transfer = transfer;
            sums.slowest_weight = weight;
        }
    }
    return sums;
}

/* The slowest sample may be one of a kind, such as the call that set up the connections. */
static double usual_pace(const struct sums *sums)
{
    if (sums->count < SAMPLES_TO_SPARE_ONE)
        return sums->transfer / sums->weight;
    return (sums->transfer - sums->slowest_transfer) / (sums->weight - sums->slowest_weight);
}

struct rs_split rs_split_row(const struct rs_sampled_row *row, const struct rs_kept_sample *samples,
                             const struct rs_wait_verdict *verdicts)
{
    struct rs_split split = {.basis = RS_BASIS_NONE, .wait = NAN, .missed = row->seconds};
    for (uint32_t i = 0; i < row->sample_count; i++)
        split.basis = verdicts[i].basis > split.basis ? verdicts[i].basis : split.basis;
    if (split.basis == RS_BASIS_NONE)
        return split;

    struct sums sums = sum_up(row, samples, verdicts, split.basis);
    double seen = sums.seconds - sums.transfer;
    split.extrapolated = sums.count < row->calls;
    split.wait = seen;
    double rest = split.extrapolated ? fmax(0, row->seconds - sums.seconds) : 0;
    double growth = row->calls / sums.count;
    if (row->has_irregular_transfers) {
        growth = sums.seconds > 0 ? 1 + rest / sums.seconds : 1;
        split.wait *= growth;
    } else if (split.extrapolated) {
        double weight = row->calls * rs_transfer_weight(row->bytes / row->calls);
        double other_transfers = usual_pace(&sums) * fmax(0, weight - sums.weight);
        split.wait += fmax(0, rest - other_transfers);
    }
    double explained = fmin(split.wait, SAMPLING_ERROR * seen * growth);
    split.scale = seen > 0 ? explained / seen : 0;
    split.unseen = split.wait - explained;
    split.doubtful = fmin(split.wait, sums.doubtful * growth);
    split.missed = fmax(0, row->seconds - split.wait);
    if (split.basis == RS_BASIS_WHOLE)
        split.missed = fmin(split.missed, sums.missed * growth);
    return split;
}
