#include "output/stages/roles/cohorts.h"

#include "base/command/memory.h"
#include "output/stages/roles/sketch.h"
#include "output/stages/stacks/samples.h"

#include <math.h>
#include <stdlib.h>

enum { SMALL_JOB = 128, MOST_COHORTS = 256, MOST_SIGNATURES = 128 };

/* A cohort's key is its signature, times SLOTS, plus its level of work. Where cohorts are too many,
 * rare ones get a coarse level. Where signatures are too, rare ones become the rest, which has
 * none. The census counts whole signatures as well. */
enum { LEVELS = 32, COARSENESS = 8, SLOTS = 64, ANY_LEVEL = SLOTS - 1 };

struct census {
    uint32_t cohort;
    double ranks;
};

static const struct rs_field census_fields[] = {RS_FIELD(struct census, cohort, KEY),
                                                RS_FIELD(struct census, ranks, SUM)};

struct tally {
    double cohorts, signatures;
};

static const struct rs_field tally_fields[] = {RS_FIELD(struct tally, cohorts, SUM),
                                               RS_FIELD(struct tally, signatures, SUM)};

struct state {
    struct rs_cohorts cohorts;
    struct rs_sketch sketch;
    struct rs_totals *census, *tally;
    struct rs_totals *own_sums, *own_rows; /* before rare cohorts are pooled */
    struct rs_totals *sums, *rows;
    struct rs_list *members; /* until `end`, with keys */
};

const struct rs_cohorts *rs_cohorts(const struct rs_job *job)
{
    return &((struct state *)rs_job_state(job, &rs_cohorts_stage))->cohorts;
}

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->census = RS_JOB_TOTALS(job, struct census, census_fields, RS_FOR_SHARED);
    state->tally = RS_JOB_TOTALS(job, struct tally, tally_fields, RS_FOR_ANSWERED);
    state->own_sums = RS_JOB_TOTALS(job, struct rs_mix_sums, rs_mix_sum_fields, RS_FOR_THIS_NODE);
    state->own_rows = RS_JOB_TOTALS(job, struct rs_mix_row, rs_mix_row_fields, RS_FOR_THIS_NODE);
    state->sums = RS_JOB_TOTALS(job, struct rs_mix_sums, rs_mix_sum_fields, RS_FOR_END);
    state->rows = RS_JOB_TOTALS(job, struct rs_mix_row, rs_mix_row_fields, RS_FOR_END);
    state->members = RS_JOB_LIST(job, struct rs_cohort_member, RS_FOR_END);
}

static uint32_t key_of(const struct rs_sketch *sketch, const struct rs_job *job,
                       const struct rs_rank *rank)
{
    if (job->world_size <= SMALL_JOB)
        return SLOTS * (1 + (uint32_t)rank->rank);
    double level = fmin(LEVELS - 1, fmax(0, LEVELS * sketch->sums.work / rank->wall_time));
    return (sketch->signature | 1) * SLOTS + (uint32_t)level;
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    struct rs_sketch *sketch = &state->sketch;
    rs_sketch_load(sketch, job, rank);
    uint32_t key = sketch->sums.cohort = key_of(sketch, job, rank);
    rs_totals_add(state->census, rank->rank, &(struct census){key, 1});
    rs_totals_add(state->census, rank->rank, &(struct census){key | ANY_LEVEL, 1});
    rs_totals_add(state->own_sums, rank->rank, &sketch->sums);
    for (size_t i = 0; i < sketch->count; i++) {
        sketch->rows[i].cohort = key;
        rs_totals_add(state->own_rows, rank->rank, &sketch->rows[i]);
    }
    rs_list_add(state->members, rank->rank,
                &(struct rs_cohort_member){key, (float)sketch->sums.work});
}

static double ranks_of(const struct state *state, uint32_t key)
{
    const struct census *census = rs_totals_find(state->census, &key);
    return census ? census->ranks : 1;
}

/* A node learns only of its own cohorts. So each counts its share of them. */
static void count_cohorts(void *memory, struct rs_job *job)
{
    (void)job;
    struct state *state = memory;
    RS_EACH (state->own_sums, struct rs_mix_sums, sums)
        rs_totals_add(state->tally, 0,
                      &(struct tally){sums->ranks / ranks_of(state, sums->cohort),
                                      sums->ranks / ranks_of(state, sums->cohort | ANY_LEVEL)});
}

static uint32_t pooled(const struct state *state, const struct rs_job *job, uint32_t key)
{
    const struct tally *tally = state->tally->items;
    uint32_t level = key % SLOTS;
    if (tally->cohorts < MOST_COHORTS + 0.5 ||
        ranks_of(state, key) * MOST_COHORTS >= job->world_size)
        return key;
    if (tally->signatures < MOST_SIGNATURES + 0.5 ||
        ranks_of(state, key | ANY_LEVEL) * MOST_SIGNATURES >= job->world_size)
        return key - level + LEVELS + level / COARSENESS;
    return level;
}

static void pool(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    RS_EACH (state->own_sums, struct rs_mix_sums, sums) {
        sums->cohort = pooled(state, job, sums->cohort);
        rs_totals_add(state->sums, 0, sums);
    }
    RS_EACH (state->own_rows, struct rs_mix_row, row) {
        row->cohort = pooled(state, job, row->cohort);
        rs_totals_add(state->rows, 0, row);
    }
    RS_EACH (state->members, struct rs_cohort_member, member)
        member->cohort = pooled(state, job, member->cohort);
    rs_totals_clear(state->own_rows);
}

static int most_work_first(const void *left, const void *right)
{
    const struct rs_mix_sums *a = left, *b = right;
    int order = (a->cohort < SLOTS) - (b->cohort < SLOTS);
    order = order ? order : rs_longer_first(a->work, b->work);
    return order ? order : (a->cohort > b->cohort) - (a->cohort < b->cohort);
}

static uint32_t place_of(const struct state *state, uint32_t key)
{
    const struct rs_mix_sums *sums = rs_totals_find(state->sums, &key);
    return sums ? (uint32_t)(sums - (struct rs_mix_sums *)state->sums->items) : 0;
}

static void end(void *memory, struct rs_job *job)
{
    (void)job;
    struct state *state = memory;
    struct rs_cohorts *cohorts = &state->cohorts;
    rs_totals_sort(state->sums, most_work_first);
    cohorts->items = rs_allocate(state->sums->count, sizeof *cohorts->items);
    RS_EACH (state->sums, struct rs_mix_sums, sums) {
        struct rs_cohort *cohort = &cohorts->items[cohorts->count++];
        *cohort = (struct rs_cohort){rs_mix_new(), sums->cohort < SLOTS};
        sums->program = cohort->is_rest ? 0 : sums->program;
        rs_mix_add_sums(&cohort->mix, *sums);
    }
    RS_EACH (state->rows, struct rs_mix_row, row)
        rs_mix_add_row(&cohorts->items[place_of(state, row->cohort)].mix, *row);
    RS_EACH (state->members, struct rs_cohort_member, member)
        member->cohort = place_of(state, member->cohort);
    cohorts->members = state->members->items;
}

static void release(void *memory)
{
    struct state *state = memory;
    rs_sketch_free(&state->sketch);
    for (size_t i = 0; i < state->cohorts.count; i++)
        rs_mix_free(&state->cohorts.items[i].mix);
    free(state->cohorts.items);
}

const struct rs_stage rs_cohorts_stage = {
    sizeof(struct state), .begin = begin, .rank = add_rank,  .shared = count_cohorts,
    .answered = pool,     .end = end,     .release = release};
