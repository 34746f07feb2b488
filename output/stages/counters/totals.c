#include "output/stages/counters/totals.h"

#include "base/command/print.h"

#include <math.h>
#include <string.h>

enum { PRINTED_EVENTS = 12, PRINTED_REGIONS = 3, TITLE_LENGTH = 14 };

struct key {
    rs_text region, event;
};

struct sum {
    struct key key;
    struct rs_fraction known;
    bool has_known, has_unavailable;
};

struct weight {
    rs_text path, name;
    double self_time;
};

static const struct rs_field sum_fields[] = {
    RS_TEXT_FIELD(struct sum, key.region, KEY),
    RS_TEXT_FIELD(struct sum, key.event, KEY),
    RS_FIELD(struct sum, known.numerator, SUM),
    RS_FIELD(struct sum, known.denominator, SUM),
    RS_FIELD(struct sum, known.mpi_numerator, SUM),
    RS_FIELD(struct sum, known.mpi_denominator, SUM),
    RS_FIELD(struct sum, known.quality, MOST),
    RS_FIELD(struct sum, has_known, OR),
    RS_FIELD(struct sum, has_unavailable, OR),
};

static const struct rs_field weight_fields[] = {
    RS_TEXT_FIELD(struct weight, path, KEY),
    RS_TEXT_FIELD(struct weight, name, FIRST),
    RS_FIELD(struct weight, self_time, SUM),
};

struct row {
    rs_text region, event;
    double value, value_outside_mpi;
    rs_text quality;
};

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct row, region, "its path; empty for the whole run"),
    RS_TEXT_COLUMN(struct row, event, "a row of events"),
    RS_COLUMN(struct row, value, "", "the sum over threads; of a derived event, a ratio of sums"),
    RS_COLUMN(struct row, value_outside_mpi, "", "the same without MPI calls, where measured"),
    RS_TEXT_COLUMN(struct row, quality, "exact, estimated, partial or unavailable"),
};

rs_text rs_count_quality_text(enum rs_count_quality quality)
{
    static const char *const names[] = {"exact", "estimated", "partial", "unavailable"};
    return rs_intern(names[quality]);
}

double rs_fraction_value(const struct rs_fraction *fraction)
{
    if (fraction->quality == RS_COUNT_UNAVAILABLE || fraction->denominator == 0)
        return NAN;
    return fraction->numerator / (isnan(fraction->denominator) ? 1 : fraction->denominator);
}

void rs_counter_totals_begin(struct rs_counter_totals *totals, struct rs_job *job)
{
    totals->sums = RS_JOB_TOTALS(job, struct sum, sum_fields, RS_FOR_END);
    totals->regions = RS_JOB_TOTALS(job, struct weight, weight_fields, RS_FOR_END);
}

void rs_counter_totals_add(struct rs_counter_totals *totals, int32_t rank, rs_text region,
                           rs_text event, const struct rs_fraction *fraction)
{
    bool known = fraction->quality != RS_COUNT_UNAVAILABLE;
    rs_totals_add(
        totals->sums, rank,
        &(struct sum){{region, event}, known ? *fraction : (struct rs_fraction){0}, known, !known});
}

void rs_counter_totals_weigh(struct rs_counter_totals *totals, const struct rs_region_stats *region)
{
    rs_totals_add(totals->regions, region->rank,
                  &(struct weight){region->path, region->name, region->self_time});
}

static struct row row_of(struct key key, const struct sum *sum)
{
    struct rs_fraction whole = {.quality = RS_COUNT_UNAVAILABLE};
    if (sum && sum->has_known)
        whole = sum->known;
    if (sum && sum->has_known && sum->has_unavailable)
        whole.quality = RS_COUNT_PARTIAL;
    struct rs_fraction outside = {.numerator = whole.numerator - whole.mpi_numerator,
                                  .denominator = whole.denominator - whole.mpi_denominator,
                                  .quality = whole.quality};
    return (struct row){key.region, key.event, rs_fraction_value(&whole),
                        rs_fraction_value(&outside), rs_count_quality_text(whole.quality)};
}

static struct row find_row(const struct rs_counter_totals *totals, rs_text region, rs_text event)
{
    struct key key = {region, event};
    return row_of(key, rs_totals_find(totals->sums, &key));
}

void rs_counter_totals_write(const struct rs_counter_totals *totals, struct rs_job *job)
{
    struct rs_table *table =
        RS_JOB_TABLE(job, "counter_totals", "an event in a region, over the whole job", columns);
    RS_EACH (totals->sums, struct sum, sum) {
        struct row row = row_of(sum->key, sum);
        rs_table_append(table, &row);
    }
}

static int costliest_first(const void *left, const void *right)
{
    const struct weight *a = left, *b = right;
    return (a->self_time < b->self_time) - (a->self_time > b->self_time);
}

struct cell {
    char text[32];
};

/* `marks` collects whether any figure is estimated or partial. */
static const char *show(struct cell *cell, double value, rs_text quality, bool marks[2])
{
    bool estimated = !isnan(value) && quality == rs_count_quality_text(RS_COUNT_ESTIMATED);
    bool partial = !isnan(value) && quality == rs_count_quality_text(RS_COUNT_PARTIAL);
    marks[0] |= estimated;
    marks[1] |= partial;
    const char *mark = estimated ? "~" : partial ? "*" : "";
    if (value < 0 || (value < 100 && value != floor(value)))
        snprintf(cell->text, sizeof cell->text, "%s%.3g", mark, value);
    else
        snprintf(cell->text, sizeof cell->text, "%s%s", mark, rs_show_count(value).text);
    return cell->text;
}

struct section {
    const struct rs_counter_totals *totals;
    const struct weight *regions;
    size_t region_count;
    bool splits_mpi;
    bool marks[2];
    char layout[sizeof "prrr" + PRINTED_REGIONS];
};

static struct rs_grid *begin_grid(struct section *section)
{
    const char *titles[4 + PRINTED_REGIONS] = {"Counters", "whole run", "per thread-second"};
    size_t count = 3;
    if (section->splits_mpi)
        titles[count++] = "outside MPI";
    for (size_t i = 0; i < section->region_count; i++) {
        const char *name = rs_string(section->regions[i].name);
        size_t length = strnlen(name, TITLE_LENGTH);
        while ((name[length] & 0xc0) == 0x80) /* not in the middle of a character */
            length--;
        titles[count++] =
            rs_string(rs_intern_format("%.*s%s", (int)length, name, name[length] ? ".." : ""));
    }
    memset(section->layout, 'r', count);
    section->layout[0] = 'p';
    return rs_grid_begin(section->layout, titles);
}

static void add_line(struct section *section, struct rs_grid *grid, rs_text event)
{
    struct cell cells[4 + PRINTED_REGIONS];
    const char *line[4 + PRINTED_REGIONS] = {rs_string(event)};
    struct row whole = find_row(section->totals, 0, event);
    struct row rate = find_row(section->totals, 0, rs_intern_format("%s/s", rs_string(event)));
    line[1] = show(&cells[1], whole.value, whole.quality, section->marks);
    line[2] = isnan(rate.value) ? "" : show(&cells[2], rate.value, rate.quality, section->marks);
    size_t count = 3;
    if (section->splits_mpi)
        line[count++] = show(&cells[3], whole.value_outside_mpi, whole.quality, section->marks);
    for (size_t i = 0; i < section->region_count; i++, count++) {
        struct row row = find_row(section->totals, section->regions[i].path, event);
        line[count] = show(&cells[count], row.value, row.quality, section->marks);
    }
    rs_grid_row(grid, line);
}

static void print_uncounted(const struct rs_events *events, bool alone, FILE *out)
{
    const struct rs_job_event *all = events->all->items;
    const struct rs_job_event *first = NULL;
    size_t count = 0;
    for (uint32_t i = 0; i < events->all->count; i++)
        if (all[i].reason && !all[i].ranks && count++ == 0)
            first = &all[i];
    if (!first)
        return;
    if (alone)
        fputc('\n', out);
    rs_text others = count > 1 ? rs_intern_format(" and %zu more", count - 1) : 0;
    rs_print_wrapped(out, alone ? "Counters   " : "  ",
                     "not counted: %s%s; the table events says why", rs_string(first->event),
                     rs_string(others));
}

void rs_counter_totals_print(const struct rs_counter_totals *totals, const struct rs_events *events,
                             FILE *out)
{
    const struct rs_job_event *all = events->all->items;
    rs_totals_sort(totals->regions, costliest_first);
    struct section section = {.totals = totals,
                              .regions = totals->regions->items,
                              .region_count =
                                  (size_t)fmin(totals->regions->count, PRINTED_REGIONS)};
    for (uint32_t i = 0; i < events->all->count; i++)
        section.splits_mpi |= !isnan(find_row(totals, 0, all[i].event).value_outside_mpi);

    struct rs_grid *grid = begin_grid(&section);
    size_t count = 0;
    const rs_text kinds[] = {rs_intern("ratio"), rs_intern("counter")};
    for (size_t kind = 0; kind < RS_COUNT_OF(kinds); kind++)
        for (uint32_t i = 0; i < events->all->count; i++)
            if (all[i].kind == kinds[kind] && count++ < PRINTED_EVENTS)
                add_line(&section, grid, all[i].event);
    rs_grid_print(grid, out);

    if (count > PRINTED_EVENTS)
        fprintf(out, "  and %zu more in the file\n", count - PRINTED_EVENTS);
    if (section.marks[0])
        fputs("  ~ estimated, as the events took turns on the hardware\n", out);
    if (section.marks[1])
        fputs("  * counted for a part of the time or of the threads only\n", out);
    print_uncounted(events, count == 0, out);
}
