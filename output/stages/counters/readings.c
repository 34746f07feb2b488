#include "output/stages/counters/readings.h"

#include "base/command/print.h"
#include "base/counter_roles.h"
#include "output/stages/counters/bound.h"
#include "output/stages/stacks/stacks.h"

#include <math.h>
#include <string.h>

enum { SHOWN_OF_A_KIND = 3 };

/* Where more of a rank's samples have no known place, its functions' counts are partial. */
static const double harmless_lost_share = 0.05;

struct reading {
    rs_text name, module; /* a region has no module */
    double time, self_time, waiting_time, instructions, cycles;
    /* These two may be known on some ranks only, so each has its own denominator. */
    double misses, instructions_with_misses, flops, time_with_flops;
    double miss_cycles;
    rs_text miss_event, flop_event;
    enum rs_count_quality worst;
    /* From `end` on; without a kind, it is left out. */
    rs_text kind, bound_by, quality;
    double ipc, misses_per_instruction, flop_rate;
};

static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct reading, name, KEY),
    RS_TEXT_FIELD(struct reading, module, KEY),
    RS_FIELD(struct reading, time, SUM),
    RS_FIELD(struct reading, self_time, SUM),
    RS_FIELD(struct reading, waiting_time, SUM),
    RS_FIELD(struct reading, instructions, SUM),
    RS_FIELD(struct reading, cycles, SUM),
    RS_FIELD(struct reading, misses, SUM),
    RS_FIELD(struct reading, instructions_with_misses, SUM),
    RS_FIELD(struct reading, flops, SUM),
    RS_FIELD(struct reading, time_with_flops, SUM),
    RS_FIELD(struct reading, miss_cycles, LEAST),
    RS_TEXT_FIELD(struct reading, miss_event, MOST),
    RS_TEXT_FIELD(struct reading, flop_event, MOST),
    RS_FIELD(struct reading, worst, MOST),
};

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct reading, kind, "region, with those inside it; or function, by itself"),
    RS_TEXT_COLUMN(struct reading, name, "the region's path, or the function"),
    RS_TEXT_COLUMN(struct reading, module, "the program or library that a function is in"),
    RS_COLUMN(struct reading, time, "s", "that the figures are of, summed over ranks and threads"),
    RS_COLUMN(struct reading, instructions, "", "how many it ran"),
    RS_COLUMN(struct reading, ipc, "", "instructions per cycle"),
    RS_COLUMN(struct reading, misses_per_instruction, "", "of the outermost cache that is counted"),
    RS_COLUMN(struct reading, flop_rate, "1/s", "floating-point events in a second of a thread"),
    RS_TEXT_COLUMN(struct reading, miss_event, "the event that counted the misses"),
    RS_TEXT_COLUMN(struct reading, flop_event, "the event that counted floating point"),
    RS_TEXT_COLUMN(struct reading, bound_by, "memory or computing; empty if the events cannot say"),
    RS_TEXT_COLUMN(struct reading, quality, "exact, estimated or partial"),
};

void rs_readings_begin(struct rs_readings *readings, struct rs_job *job)
{
    readings->totals = RS_JOB_TOTALS(job, struct reading, fields, RS_FOR_END);
}

/* `counts` are by role, and NaN where unknown. */
static void add(struct rs_readings *readings, int32_t rank, struct reading row,
                const double counts[RS_COUNTED_ROLES])
{
    row.instructions = counts[RS_ROLE_INSTRUCTIONS];
    row.cycles = counts[RS_ROLE_CYCLES];
    row.miss_cycles = NAN;
    if (!isnan(counts[RS_ROLE_MISSES])) {
        row.misses = counts[RS_ROLE_MISSES];
        row.instructions_with_misses = row.instructions;
        row.miss_cycles = readings->miss_cycles;
        row.miss_event = readings->events[RS_ROLE_MISSES];
    }
    if (!isnan(counts[RS_ROLE_FLOPS])) {
        row.flops = counts[RS_ROLE_FLOPS];
        row.time_with_flops = row.time;
        row.flop_event = readings->events[RS_ROLE_FLOPS];
    }
    if (!isnan(row.instructions) && !isnan(row.cycles))
        rs_totals_add(readings->totals, rank, &row);
}

static void choose_counters(struct rs_readings *readings, const struct rs_events *events)
{
    memset(readings->counters, RS_NO_COUNTER, sizeof readings->counters);
    for (size_t i = RS_COUNT_OF(rs_role_events); i--;) {
        const struct rs_role_event *choice = &rs_role_events[i];
        for (unsigned counter = 0; counter < RS_MAX_COUNTERS; counter++) {
            const struct rs_counter_event *event = &events->counters[counter];
            if (event->scope != RS_SCOPE_THREAD ||
                strcmp(rs_string(event->name), choice->name) != 0)
                continue;
            readings->counters[choice->role] = (uint8_t)counter;
            readings->events[choice->role] = event->name;
            if (choice->role == RS_ROLE_MISSES)
                readings->miss_cycles = choice->miss_cycles;
        }
    }
}

static bool has_module(const struct rs_rank *rank, const struct rs_counted_place *place)
{
    return rs_view_block(rank->view, place->code.module, RS_BLOCK_MODULE, 0);
}

static bool has_lost_much(const struct rs_rank *rank)
{
    double excess = 0;
    RS_VIEW_EACH (rank->view, RS_BLOCK_COUNTED_PLACES, struct rs_places_block, block)
        for (size_t i = 0; i < RS_BLOCK_ITEMS(block, places); i++)
            excess += (double)block->places[i].counts[RS_ROLE_TIME] *
                      (!block->places[i].code.address - harmless_lost_share);
    return excess > 0;
}

static void add_place(struct rs_readings *readings, const struct rs_rank *rank,
                      const struct rs_places_block *block, const struct rs_counted_place *place,
                      enum rs_count_quality quality)
{
    struct rs_instruction named =
        rs_routines_at(rank->resolved[place->code.module], place->code.address, rank->wall_time);
    const struct rs_routine *routine = rs_routine(named.routines[0]);
    double counts[RS_COUNTED_ROLES], time = 1e-9 * (double)place->counts[RS_ROLE_TIME];
    for (int role = 0; role < RS_COUNTED_ROLES; role++) {
        uint8_t counter = readings->counters[role];
        bool is_known = counter != RS_NO_COUNTER && counter == block->counters[role];
        counts[role] = is_known ? (double)place->counts[role] : NAN;
    }
    add(readings, rank->rank,
        (struct reading){routine->name, routine->module, time, time, .worst = quality}, counts);
}

void rs_readings_add_rank(struct rs_readings *readings, const struct rs_events *events,
                          const struct rs_rank *rank)
{
    choose_counters(readings, events);
    enum rs_count_quality quality = has_lost_much(rank) ? RS_COUNT_PARTIAL : RS_COUNT_ESTIMATED;
    RS_VIEW_EACH (rank->view, RS_BLOCK_COUNTED_PLACES, struct rs_places_block, block)
        for (size_t i = 0; i < RS_BLOCK_ITEMS(block, places); i++)
            if (has_module(rank, &block->places[i]))
                add_place(readings, rank, block, &block->places[i], quality);
}

void rs_readings_add_region(struct rs_readings *readings, const struct rs_region_stats *region,
                            const struct rs_fraction *counts, double idle_time)
{
    struct reading row = {.name = region->path, .self_time = region->self_time};
    double by_role[RS_COUNTED_ROLES], left_out = 0;
    for (int role = 0; role < RS_COUNTED_ROLES; role++) {
        by_role[role] = NAN;
        if (readings->counters[role] == RS_NO_COUNTER)
            continue;
        const struct rs_fraction *count = &counts[readings->counters[role]];
        if (count->quality == RS_COUNT_UNAVAILABLE)
            continue;
        bool splits_mpi = !isnan(count->mpi_numerator);
        by_role[role] = count->numerator - (splits_mpi ? count->mpi_numerator : 0);
        left_out = splits_mpi ? region->mpi_time : 0;
        row.worst = count->quality > row.worst ? count->quality : row.worst;
    }
    row.time = region->time - left_out;
    row.waiting_time = region->call_time - left_out + idle_time;
    add(readings, region->rank, row, by_role);
}

/* A function's samples do not tell who called it. The stacks do, and leave out what MPI runs. */
static bool is_hot_function(const struct rs_job *job, const struct reading *row)
{
    const struct rs_code_total *total = rs_totals_find(rs_stacks(job)->code.totals, row);
    return total && total->sum.self_time >= row->time / 2 &&
           row->cycles >= (double)RS_FEW_SAMPLES * rs_role_periods[RS_ROLE_CYCLES];
}

/* The cycles of a busy nanosecond. Functions are timed only while they run, and regions are not. */
static double clock_rate(const struct rs_totals *totals)
{
    double cycles = 0, time = 0, fastest_region = 1;
    RS_EACH (totals, struct reading, row) {
        cycles += row->module ? row->cycles : 0;
        time += row->module ? row->time : 0;
        if (!row->module && row->time >= 0.1)
            fastest_region = fmax(fastest_region, 1e-9 * row->cycles / row->time);
    }
    return time >= 0.5 ? 1e-9 * cycles / time : fastest_region;
}

static void judge(struct reading *row, double rate)
{
    row->kind = rs_intern(row->module ? "function" : "region");
    row->quality = rs_count_quality_text(row->worst);
    row->ipc = row->instructions / row->cycles;
    row->misses_per_instruction =
        row->instructions_with_misses > 0 ? row->misses / row->instructions_with_misses : NAN;
    row->flop_rate = row->time_with_flops > 0 ? row->flops / row->time_with_flops : NAN;
    bool misses_speak_for_all = row->instructions_with_misses >= 0.9 * row->instructions;
    const struct rs_processor_use use = {
        .counts = {[RS_ROLE_INSTRUCTIONS] = row->instructions,
                   [RS_ROLE_CYCLES] = row->cycles,
                   [RS_ROLE_MISSES] =
                       misses_speak_for_all ? row->misses_per_instruction * row->instructions : NAN,
                   [RS_ROLE_TIME] = 1e9 * row->time},
        .is_sampled = row->module,
        .waiting = row->waiting_time / row->time,
        .miss_cycles = row->miss_cycles,
        .clock_rate = rate,
    };
    row->bound_by = row->worst == RS_COUNT_PARTIAL ? 0 : rs_intern(rs_bound_by(&use));
}

static int regions_then_costliest(const void *left, const void *right)
{
    const struct reading *a = left, *b = right;
    int order = !b->module - !a->module;
    return order ? order : rs_longer_first(a->self_time, b->self_time);
}

void rs_readings_write(struct rs_readings *readings, struct rs_job *job)
{
    struct rs_table *table = RS_JOB_TABLE(
        job, "readings", "how a region or hot function used the processor, over the job", columns);
    rs_totals_sort(readings->totals, regions_then_costliest);
    double rate = clock_rate(readings->totals);
    rs_text misses = 0, flops = 0;
    bool any = false;
    RS_EACH (readings->totals, struct reading, row) {
        if (!(row->cycles > 0 && row->time > 0) || (row->module && !is_hot_function(job, row)))
            continue;
        judge(row, rate);
        rs_table_append(table, row);
        misses = misses ? misses : row->miss_event;
        flops = flops ? flops : row->flop_event;
        any = true;
    }
    if (!any)
        return;
    readings->note = rs_intern_format(
        "%s%s, and %s%s.",
        misses ? "Misses are " : "Without cache misses, nothing tells what bounds the code",
        rs_string(misses), flops ? "flops are " : "flops were not counted", rs_string(flops));
}

static struct rs_figure show(double value, const struct reading *row)
{
    struct rs_figure figure = rs_show_count(value), plain = figure;
    if (value < 100)
        snprintf(plain.text, sizeof plain.text, "%.2f", value);
    const char *mark = row->worst == RS_COUNT_PARTIAL ? "*" : row->worst ? "~" : "";
    if (!isnan(value))
        snprintf(figure.text, sizeof figure.text, "%s%.22s", mark, plain.text);
    return figure;
}

void rs_readings_print(const struct rs_readings *readings, const struct rs_job *job, FILE *out)
{
    if (!readings->note)
        return;
    struct rs_grid *grid =
        rs_grid_begin("plrrrl", (const char *[]){"Processor", "", "IPC", "misses/1000 instr.",
                                                 "flops/thread-second", "bound by"});
    size_t shown[2] = {0};
    RS_EACH (readings->totals, struct reading, row) {
        if (!row->kind || shown[!row->module]++ >= rs_job_rows(job, SHOWN_OF_A_KIND))
            continue;
        struct rs_figure ipc = show(row->ipc, row), flops = show(row->flop_rate, row);
        struct rs_figure misses = show(1000 * row->misses_per_instruction, row);
        rs_grid_row(grid,
                    (const char *[]){rs_string(row->module ? rs_short_name(row->name) : row->name),
                                     rs_string(row->kind), ipc.text, misses.text, flops.text,
                                     rs_string(row->bound_by)});
    }
    rs_grid_print(grid, out);
    rs_print_wrapped(out, "  ", "%s", rs_string(readings->note));
}
