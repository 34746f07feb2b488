/* Splits a row's time into transfer and waiting, given a verdict on each of its samples. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_SPLIT_H
#define RS_OUTPUT_STAGES_ANALYSIS_SPLIT_H

#include "output/stages/analysis/wait_samples.h"

struct rs_split {
    enum rs_basis basis; /* only the samples with this basis, the best, are used */
    bool extrapolated;   /* some calls were not among them */
    double wait;         /* NaN with RS_BASIS_NONE */
    double scale;        /* from a used sample's wait to the part of `wait` that it stands for */
    double unseen;       /* the rest of `wait`: long waits that the sample missed */
    double doubtful;     /* of `wait`, what may be transfer */
    double missed;       /* beyond `wait`, what may be waiting */
};

struct rs_split rs_split_row(const struct rs_sampled_row *row, const struct rs_kept_sample *samples,
                             const struct rs_wait_verdict *verdicts);

#endif
