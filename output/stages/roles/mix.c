#include "output/stages/roles/mix.h"

#include <string.h>

static const double usual_period = 0.01; /* seconds between samples */

#define SUM(member) RS_FIELD(struct rs_mix_sums, member, SUM)
const struct rs_field rs_mix_sum_fields[] = {
    RS_FIELD(struct rs_mix_sums, cohort, KEY),
    RS_TEXT_FIELD(struct rs_mix_sums, program, MOST),
    SUM(ranks),
    SUM(work),
    SUM(compute),
    SUM(io),
    SUM(blocked),
    SUM(cpu_wait),
    SUM(sampled),
    SUM(samples),
    SUM(left_out),
    SUM(sends),
    SUM(message_time),
    SUM(memory),
    SUM(pace.seconds),
    SUM(pace.instructions),
    SUM(pace.cycles),
};

const struct rs_field rs_mix_row_fields[] = {
    RS_FIELD(struct rs_mix_row, cohort, KEY),
    RS_TEXT_FIELD(struct rs_mix_row, function, KEY),
    RS_TEXT_FIELD(struct rs_mix_row, module, KEY),
    RS_TEXT_FIELD(struct rs_mix_row, line, KEY),
    RS_FIELD(struct rs_mix_row, own, SUM),
    RS_FIELD(struct rs_mix_row, work, SUM),
    RS_FIELD(struct rs_mix_row, all, SUM),
    RS_FIELD(struct rs_mix_row, heaviest, MOST),
    RS_TEXT_FIELD(struct rs_mix_row, caller, ALONG),
    RS_FIELD(struct rs_mix_row, depth, ALONG),
    RS_FIELD(struct rs_mix_row, is_telling, OR),
};

struct rs_mix rs_mix_new(void)
{
    struct rs_mix mix = {
        rs_totals_new(sizeof(struct rs_mix_sums), rs_mix_sum_fields, RS_MIX_SUM_FIELDS),
        rs_totals_new(sizeof(struct rs_mix_row), rs_mix_row_fields, RS_MIX_ROW_FIELDS)};
    rs_mix_add_sums(&mix, (struct rs_mix_sums){0});
    return mix;
}

void rs_mix_add_sums(struct rs_mix *mix, struct rs_mix_sums sums)
{
    sums.cohort = 0;
    rs_totals_add(mix->sums, 0, &sums);
}

void rs_mix_add_row(struct rs_mix *mix, struct rs_mix_row row)
{
    row.cohort = 0;
    rs_totals_add(mix->rows, 0, &row);
}

void rs_mix_add(struct rs_mix *mix, const struct rs_mix *more)
{
    rs_mix_add_sums(mix, *rs_mix_sums(more));
    RS_EACH (more->rows, struct rs_mix_row, row)
        rs_mix_add_row(mix, *row);
}

void rs_mix_free(struct rs_mix *mix)
{
    rs_totals_free(mix->sums);
    rs_totals_free(mix->rows);
}

struct rs_mix_row rs_mix_mean(const struct rs_mix *mix, const struct rs_mix_row *like)
{
    const struct rs_mix_row *row = rs_totals_find(mix->rows, like);
    double ranks = rs_mix_sums(mix)->ranks;
    if (!row)
        return (struct rs_mix_row){0};
    return (struct rs_mix_row){
        .own = row->own / ranks, .work = row->work / ranks, .all = row->all / ranks};
}

double rs_mix_grain(const struct rs_mix *mix)
{
    const struct rs_mix_sums *sums = rs_mix_sums(mix);
    return (sums->samples > 0 ? sums->sampled / sums->samples : usual_period) / sums->ranks;
}

int rs_mix_row_order(const struct rs_mix_row *a, const struct rs_mix_row *b)
{
    int order = strcmp(rs_string(a->function), rs_string(b->function));
    order = order ? order : strcmp(rs_string(a->line), rs_string(b->line));
    return order ? order : strcmp(rs_string(a->module), rs_string(b->module));
}
