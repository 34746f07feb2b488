#include "output/stages/counters/totals.h"

#include "base/command/print.h"

#include <math.h>
#include <string.h>

enum { PRINTED_EVENTS = 12, PRINTED_REGIONS = 3, TITLE_LENGTH = 14 };

struct key {
    rs_text region, event;
};

struct sum {
    struct rs_fraction known;
    bool has_known, has_unavailable;
};

struct weight {
    rs_text path, name;
    double self_time;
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

void rs_counter_totals_add(struct rs_counter_totals *totals, rs_text region, rs_text event,
                           const struct rs_fraction *fraction)
{
    totals->sums.value_size = sizeof(struct sum);
    struct sum *sum = rs_index_at(&totals->sums, &(struct key){region, event}, sizeof(struct key));
    if (fraction->quality == RS_COUNT_UNAVAILABLE) {
        sum->has_unavailable = true;
        return;
    }
    sum->has_known = true;
    sum->known.numerator += fraction->numerator;
    sum->known.denominator += fraction->denominator;
    sum->known.mpi_numerator += fraction->mpi_numerator;
    sum->known.mpi_denominator += fraction->mpi_denominator;
    if (fraction->quality > sum->known.quality)
        sum->known.quality = fraction->quality;
}

void rs_counter_totals_weigh(struct rs_counter_totals *totals, const struct rs_region_stats *region)
{
    totals->regions.value_size = sizeof(struct weight);
    struct weight *weight = rs_index_at(&totals->regions, &region->path, sizeof region->path);
    *weight = (struct weight){region->path, region->name, weight->self_time + region->self_time};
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
    return row_of(key, rs_index_find(&totals->sums, &key, sizeof key));
}

void rs_counter_totals_write(const struct rs_counter_totals *totals, struct rs_job *job)
{
    struct rs_table *table =
        RS_JOB_TABLE(job, "counter_totals", "an event in a region, over the whole job", columns);
    for (uint32_t i = 0; i < totals->sums.count; i++) {
        const struct key *key = rs_index_key(&totals->sums, i);
        struct row row = row_of(*key, (const struct sum *)totals->sums.values + i);
        rs_table_append(table, &row);
    }
}

/* Returns how many there are. */
static size_t find_costliest(const struct rs_counter_totals *totals, struct weight *top)
{
    size_t count = 0;
    for (uint32_t i = 0; i < totals->regions.count; i++) {
        struct weight weight = ((const struct weight *)totals->regions.values)[i];
        size_t place = count < PRINTED_REGIONS ? count++ : PRINTED_REGIONS;
        for (; place > 0 && top[place - 1].self_time < weight.self_time; place--)
            top[place] = top[place - 1];
        top[place] = weight;
    }
    return count;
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
    struct weight regions[PRINTED_REGIONS + 1];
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
    const struct rs_job_event *all = events->all.values;
    const struct rs_job_event *first = NULL;
    size_t count = 0;
    for (uint32_t i = 0; i < events->all.count; i++)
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
    const struct rs_job_event *all = events->all.values;
    struct section section = {.totals = totals};
    section.region_count = find_costliest(totals, section.regions);
    for (uint32_t i = 0; i < events->all.count; i++)
        section.splits_mpi |= !isnan(find_row(totals, 0, all[i].event).value_outside_mpi);

    struct rs_grid *grid = begin_grid(&section);
    size_t count = 0;
    const rs_text kinds[] = {rs_intern("ratio"), rs_intern("counter")};
    for (size_t kind = 0; kind < RS_COUNT_OF(kinds); kind++)
        for (uint32_t i = 0; i < events->all.count; i++)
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

void rs_counter_totals_free(struct rs_counter_totals *totals)
{
    rs_index_free(&totals->sums);
    rs_index_free(&totals->regions);
}
