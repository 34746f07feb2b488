/* The energy that the nodes used: the table energy, and a line of the summary. */
#include "output/stages/stage.h"
#include "base/command/print.h"
#include "base/formats/energy.h"

#include <math.h>

struct row {
    rs_text host, part;
    double joules, time;
};

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct row, host, "the node"),
    RS_TEXT_COLUMN(struct row, part, "node, processors or memory; none includes another"),
    RS_COLUMN(struct row, joules, "", "the energy that it used, for other jobs too"),
    RS_COLUMN(struct row, time, "s", "for how long it was measured"),
};

/* Ranks that had no spool to agree in have all read the meters. */
static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct row, host, KEY),
    RS_TEXT_FIELD(struct row, part, KEY),
    RS_FIELD(struct row, joules, MOST),
    RS_FIELD(struct row, time, ALONG),
};

static const char *const parts[RS_ENERGY_PARTS] = {"node", "processors", "memory"};

struct energy {
    struct rs_totals *totals;
    rs_text note;
};

static void begin(void *state, struct rs_job *job)
{
    ((struct energy *)state)->totals = RS_JOB_TOTALS(job, struct row, fields, RS_FOR_END);
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    RS_VIEW_EACH (rank->view, RS_BLOCK_ENERGY, struct rs_energy_row, row)
        for (int part = 0; part < RS_ENERGY_PARTS; part++)
            if (row->microjoules[part] && row->ticks)
                rs_totals_add(((struct energy *)state)->totals, rank->rank,
                              &(struct row){rank->host, rs_intern(parts[part]),
                                            1e-6 * (double)row->microjoules[part],
                                            rs_rank_seconds(rank, row->ticks)});
}

static uint32_t count_hosts(const struct rs_job *job)
{
    struct rs_index hosts = {0};
    for (size_t i = 0; i < job->rank_count; i++)
        rs_index_add(&hosts, &job->ranks[i].host, sizeof(rs_text));
    uint32_t count = hosts.count;
    rs_index_free(&hosts);
    return count;
}

static void end(void *state, struct rs_job *job)
{
    struct energy *energy = state;
    struct rs_table *table = RS_JOB_TABLE(job, "energy", "what a part of a node used", columns);
    if (!energy->totals->count)
        return;
    struct rs_index hosts = {0};
    double joules = 0, watts = 0;
    bool has[RS_ENERGY_PARTS] = {0};
    RS_EACH (energy->totals, struct row, row) {
        rs_table_append(table, row);
        rs_index_add(&hosts, &row->host, sizeof row->host);
        joules += row->joules;
        watts += row->joules / row->time;
        for (int part = 0; part < RS_ENERGY_PARTS; part++)
            has[part] |= row->part == rs_intern(parts[part]);
    }
    uint32_t all = count_hosts(job);
    const char *whose = !has[RS_ENERGY_PROCESSORS] ? ""
                        : has[RS_ENERGY_MEMORY]    ? "the processors and memory of "
                                                   : "the processors of ";
    rs_text nodes = hosts.count < all ? rs_intern_format("%u of %u nodes", hosts.count, all)
                                      : rs_intern_format("%u node%s", all, all == 1 ? "" : "s");
    int power = joules >= 1e7 ? 2 : joules >= 1e4 ? 1 : 0;
    energy->note = rs_intern_format(
        "%.*f %s (%.0f W a node) used by %s%s, with any other jobs there.", joules < 10 ? 2 : 0,
        joules / pow(1000, power), (const char *[]){"J", "kJ", "MJ"}[power], watts / hosts.count,
        whose, rs_string(nodes));
    rs_job_note(job, "energy", rs_string(energy->note));
    rs_index_free(&hosts);
}

static void summary(void *state, const struct rs_job *job, FILE *out)
{
    (void)job;
    const struct energy *energy = state;
    if (!energy->note)
        return;
    fputc('\n', out);
    rs_print_wrapped(out, "Energy     ", "%s", rs_string(energy->note));
}

const struct rs_stage rs_energy_stage = {
    sizeof(struct energy), .begin = begin,      .rank = add_rank, .end = end,
    .summary = summary,    .summary_place = 72,
};
