/* A mix is what some ranks spent their time on, summed over their leading threads. */
#ifndef RS_OUTPUT_STAGES_ROLES_MIX_H
#define RS_OUTPUT_STAGES_ROLES_MIX_H

#include "output/stages/counters/pace.h"
#include "output/stages/stage.h"

struct rs_mix_sums {
    uint32_t cohort; /* see cohorts.h; 0 within a mix */
    rs_text program;
    double ranks;
    double work;                           /* with MPI's file calls */
    double compute, io, blocked, cpu_wait; /* parts of that */
    double sampled, samples;               /* of the computing */
    double left_out;                       /* no routine without a row took longer */
    double sends, message_time;            /* point to point */
    double memory;                         /* peaks, in bytes */
    struct rs_pace pace;
};

/* One of three things: a routine; a line of the user's script, which has only `own`; or a site that
 * passes messages repeatedly, which has only `line` and `all`. */
struct rs_mix_row {
    uint32_t cohort;
    rs_text function, module, line;
    double own;  /* in it, and in the system's and nameless code that it calls */
    double work; /* with its callees */
    double all;  /* and with MPI's calls */
    /* Of the heaviest stack that has it. */
    double heaviest;
    rs_text caller;
    int32_t depth;
    bool is_telling; /* its name means something to the user */
};

enum { RS_MIX_SUM_FIELDS = 17, RS_MIX_ROW_FIELDS = 11 };
extern const struct rs_field rs_mix_sum_fields[RS_MIX_SUM_FIELDS];
extern const struct rs_field rs_mix_row_fields[RS_MIX_ROW_FIELDS];

struct rs_mix {
    struct rs_totals *sums, *rows;
};

struct rs_mix rs_mix_new(void);
void rs_mix_add_sums(struct rs_mix *mix, struct rs_mix_sums sums);
void rs_mix_add_row(struct rs_mix *mix, struct rs_mix_row row);
void rs_mix_add(struct rs_mix *mix, const struct rs_mix *more);
void rs_mix_free(struct rs_mix *mix);

static inline const struct rs_mix_sums *rs_mix_sums(const struct rs_mix *mix)
{
    return mix->sums->items;
}

/* The mean rank's seconds in the mix's row for the same thing as `like`; zeroes if it has none. */
struct rs_mix_row rs_mix_mean(const struct rs_mix *mix, const struct rs_mix_row *like);

/* The seconds that one sample adds to such a mean. */
double rs_mix_grain(const struct rs_mix *mix);

/* For choosing among rows of equal times, in the same way whatever their order. */
int rs_mix_row_order(const struct rs_mix_row *a, const struct rs_mix_row *b);

#endif
