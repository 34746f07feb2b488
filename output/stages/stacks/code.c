#include "output/stages/stacks/code.h"

#include "base/command/memory.h"
#include "output/stages/tables/columns.h"

#include <math.h>
#include <stdlib.h>

enum { ROW_BUDGET = 2 << 20 };

/* Where more of a rank's time is in cut stacks, its callers' times are marked as too low. */
static const double harmless_cut_share = 0.05;

struct rs_code_row {
    int32_t rank, thread;
    rs_text region, function, module, quality;
    struct rs_code_times sum;
    uint32_t routine, group, arrival;
    unsigned flags;
};

struct rs_code_slot {
    uint64_t turn; /* of the latest stack that had the routine */
    uint32_t row;
    struct rs_code_times sum; /* of the rank's rows, while they are added to the totals */
    unsigned flags;
};

/* A routine's self time on one line, or under one caller. */
struct part {
    rs_text function, module, name;
    uint64_t samples;
    double time;
    rs_text quality;
};

/* clang-format off */
#define NAMED(name, row, member, units, description) \
    {name, RS_COLUMN_TYPE(((row *)0)->member), offsetof(row, member), units, description}
/* clang-format on */
#define ROUTINE_COLUMNS(row) \
    RS_TEXT_COLUMN(row, function, "without parameters; [MODULE] for code with no symbol"), \
        RS_TEXT_COLUMN(row, module, "the program, library or script that it is in")
#define TIME_COLUMNS(row) \
    NAMED("self_time", row, sum.self_time, "s", "CPU time in the function itself"), \
        NAMED("time", row, sum.time, "s", "with its callees, outside MPI; recursion counts once"), \
        NAMED("mpi_time", row, sum.mpi_time, "s", "CPU time in the MPI calls beneath it"), \
        NAMED("samples", row, sum.samples, "", "that self_time comes from")

static const struct rs_column row_columns[] = {
    RS_RANK_COLUMN(struct rs_code_row),
    RS_THREAD_COLUMN(struct rs_code_row),
    RS_TEXT_COLUMN(struct rs_code_row, region, "path of the innermost region; empty outside all"),
    ROUTINE_COLUMNS(struct rs_code_row),
    TIME_COLUMNS(struct rs_code_row),
    RS_QUALITY_COLUMN(struct rs_code_row),
};

static const struct rs_column total_columns[] = {
    ROUTINE_COLUMNS(struct rs_code_total),
    TIME_COLUMNS(struct rs_code_total),
    NAMED("rank_self_min", struct rs_code_total, least, "s", "least self time, of all ranks"),
    NAMED("rank_self_mean", struct rs_code_total, mean, "s", "mean self time of all ranks"),
    NAMED("rank_self_max", struct rs_code_total, self.max, "s", "most self time on one rank"),
    NAMED("max_rank", struct rs_code_total, self.max_rank, "", "the first rank with that most"),
    NAMED("rank_time_max", struct rs_code_total, inclusive.max, "s", "most `time` on one rank"),
    RS_TEXT_COLUMN(struct rs_code_total, line, "its hottest line; empty if none is known"),
    RS_TEXT_COLUMN(struct rs_code_total, caller,
                   "the named function that most self time was under"),
    RS_QUALITY_COLUMN(struct rs_code_total),
};

static const struct rs_column line_columns[] = {
    {"line", RS_TEXT, offsetof(struct part, name), "", "file:line"},
    ROUTINE_COLUMNS(struct part),
    RS_COLUMN(struct part, time, "s", "CPU time on the line itself, summed over ranks and threads"),
    RS_COLUMN(struct part, samples, "", "that the time comes from"),
    RS_QUALITY_COLUMN(struct part),
};

static const struct rs_column module_columns[] = {
    RS_TEXT_COLUMN(struct rs_module_total, module, "a file; or MPI, (kernel), (not sampled) etc."),
    RS_SPREAD_COLUMNS(struct rs_module_total),
    RS_COLUMN(struct rs_module_total, samples, "", "that the time comes from"),
    RS_QUALITY_COLUMN(struct rs_module_total),
};

static const struct rs_field total_fields[] = {
    RS_TEXT_FIELD(struct rs_code_total, function, KEY),
    RS_TEXT_FIELD(struct rs_code_total, module, KEY),
    RS_FIELD(struct rs_code_total, sum.self_time, SUM),
    RS_FIELD(struct rs_code_total, sum.time, SUM),
    RS_FIELD(struct rs_code_total, sum.mpi_time, SUM),
    RS_FIELD(struct rs_code_total, sum.samples, SUM),
    RS_FIELD(struct rs_code_total, sum.all_samples, SUM),
    RS_SPREAD_FIELD(struct rs_code_total, self),
    RS_SPREAD_FIELD(struct rs_code_total, inclusive),
    RS_FIELD(struct rs_code_total, flags, OR),
};

static const struct rs_field part_fields[] = {
    RS_TEXT_FIELD(struct part, function, KEY), RS_TEXT_FIELD(struct part, module, KEY),
    RS_TEXT_FIELD(struct part, name, KEY),     RS_FIELD(struct part, samples, SUM),
    RS_FIELD(struct part, time, SUM),
};

static const struct rs_field module_fields[] = {
    RS_TEXT_FIELD(struct rs_module_total, module, KEY),
    RS_SPREAD_FIELD(struct rs_module_total, spread),
    RS_FIELD(struct rs_module_total, samples, SUM),
};

void rs_code_begin(struct rs_code_part *code, struct rs_job *job)
{
    code->table =
        RS_JOB_TABLE(job, "code", "a function of the program or a library, by sample", row_columns);
    code->totals = RS_JOB_TOTALS(job, struct rs_code_total, total_fields, RS_FOR_SHARED);
    code->lines = RS_JOB_TOTALS(job, struct part, part_fields, RS_FOR_END);
    code->callers = RS_JOB_TOTALS(job, struct part, part_fields, RS_FOR_END);
    code->modules = RS_JOB_TOTALS(job, struct rs_module_total, module_fields, RS_FOR_END);
}

static void add_times(struct rs_code_times *sum, struct rs_code_times more)
{
    sum->self_time += more.self_time;
    sum->time += more.time;
    sum->mpi_time += more.mpi_time;
    sum->samples += more.samples;
    sum->all_samples += more.all_samples;
}

static struct rs_code_row *add_row(struct rs_code_part *code, struct rs_code_row like,
                                   uint32_t routine)
{
    code->rows = rs_reserve(code->rows, &code->row_capacity, code->row_count + 1, sizeof like);
    like.function = rs_routine(routine)->name;
    like.module = rs_routine(routine)->module;
    like.routine = routine;
    like.arrival = (uint32_t)code->row_count;
    code->rows[code->row_count] = like;
    return &code->rows[code->row_count++];
}

/* `group_turn` is the turn of the first stack with this thread and region. */
static void add_stack(struct rs_code_part *code, const struct rs_stack *stack,
                      const uint32_t *routines, const struct rs_code_row *like, uint64_t group_turn)
{
    for (uint32_t i = stack->communicates; i < stack->depth; i++) {
        struct rs_code_slot *slot = &code->slots[routines[i]];
        if (slot->turn == code->turn)
            continue;
        if (slot->turn < group_turn)
            slot->row = add_row(code, *like, routines[i])->arrival;
        slot->turn = code->turn;
        struct rs_code_row *row = &code->rows[slot->row];
        if (stack->communicates) {
            row->sum.mpi_time += stack->time;
            continue;
        }
        row->sum.time += stack->time;
        row->sum.all_samples += stack->samples;
        row->sum.self_time += i ? 0 : stack->time;
        row->sum.samples += i ? 0 : stack->samples;
        row->flags |= stack->quality & (i ? RS_QUALITY_GUESSED : RS_QUALITY_FOLDED);
    }
}

static void add_module(struct rs_code_part *code, int32_t rank, rs_text module, double time,
                       uint64_t samples)
{
    rs_totals_add(code->modules, rank,
                  &(struct rs_module_total){module, rs_spread_of(rank, time), samples, 0});
}

static bool is_glue(const struct rs_routine *routine)
{
    const char *module = rs_string(routine->module);
    return !routine->is_interpreted && (strstr(module, "python") || strstr(module, ".abi3."));
}

static void add_parts(struct rs_code_part *code, int32_t rank, const struct rs_stack *stack,
                      const uint32_t *routines)
{
    const struct rs_routine *own = rs_routine(*routines);
    if (stack->communicates) {
        add_module(code, rank, own->module, stack->time, stack->samples);
        return;
    }
    struct part part = {own->name, own->module, stack->line, stack->samples, stack->time, 0};
    if (part.name)
        rs_totals_add(code->lines, rank, &part);
    uint32_t caller = rs_first_telling(routines, 1, stack->depth);
    /* A library's own function says more than the script's, and the interpreter's says less. */
    for (uint32_t i = caller; i < stack->depth && is_glue(rs_routine(routines[caller])); i++)
        if (rs_routine(routines[i])->is_interpreted)
            caller = i;
    part.name = caller < stack->depth ? rs_routine(routines[caller])->name : 0;
    rs_totals_add(code->callers, rank, &part);
}

/* Returns how many pairs of thread and region there are. */
static uint32_t make_rows(struct rs_code_part *code, const struct rs_samples *samples)
{
    const struct rs_stack *end = samples->stacks + samples->count;
    double excess_cut = 0;
    for (const struct rs_stack *stack = samples->stacks; stack < end; stack++)
        excess_cut += stack->time * (!!(stack->quality & RS_QUALITY_CUT) - harmless_cut_share) *
                      !stack->communicates;
    struct rs_code_row like = {.rank = samples->rank,
                               .thread = -1,
                               .group = UINT32_MAX,
                               .flags = RS_QUALITY_SAMPLED | (excess_cut > 0 ? RS_QUALITY_CUT : 0)};
    code->slots =
        rs_reserve(code->slots, &code->slot_capacity, rs_routine_count(), sizeof *code->slots);
    code->row_count = 0;
    uint64_t group_turn = 0;
    for (const struct rs_stack *stack = samples->stacks; stack < end; stack++) {
        code->turn++;
        if (stack->thread != like.thread || stack->region != like.region) {
            like.thread = stack->thread;
            like.region = stack->region;
            like.group++;
            group_turn = code->turn;
        }
        add_stack(code, stack, samples->routines + stack->first, &like, group_turn);
        add_parts(code, samples->rank, stack, samples->routines + stack->first);
    }
    return like.group + 1;
}

static void add_total(struct rs_code_part *code, const struct rs_code_row *row)
{
    const struct rs_routine *routine = rs_routine(row->routine);
    rs_totals_add(code->totals, row->rank,
                  &(struct rs_code_total){
                      .function = row->function,
                      .module = row->module,
                      .sum = row->sum,
                      .self = rs_spread_of(row->rank, row->sum.self_time),
                      .inclusive = rs_spread_of(row->rank, row->sum.time),
                      .flags = row->flags,
                      .is_opaque = !routine->is_named || routine->in_c_library,
                  });
    if (row->sum.self_time > 0)
        add_module(code, row->rank, row->module, row->sum.self_time, row->sum.samples);
}

/* A routine has a row for each thread and region, and its slot names the last. */
static void add_totals(struct rs_code_part *code)
{
    for (uint32_t i = 0; i < code->row_count; i++) {
        struct rs_code_slot *slot = &code->slots[code->rows[i].routine];
        add_times(&slot->sum, code->rows[i].sum);
        slot->flags |= code->rows[i].flags;
        if (slot->row != i)
            continue;
        struct rs_code_row whole = code->rows[i];
        whole.sum = slot->sum;
        whole.flags = slot->flags;
        add_total(code, &whole);
        *slot = (struct rs_code_slot){0};
    }
}

/* A mere caller is worth less than a function that takes the same time itself. */
static double worth(const struct rs_code_times *sum)
{
    return sum->self_time + (sum->time + sum->mpi_time) / 16;
}

static int worthiest_first(const void *left, const void *right)
{
    const struct rs_code_row *a = left, *b = right;
    double x = worth(&a->sum), y = worth(&b->sum);
    return x != y ? (x < y) - (x > y) : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

/* Puts the `limit` worthiest rows first. A part is sorted to find a bar, which few others pass. */
static void choose_rows(struct rs_code_row *rows, size_t count, size_t limit)
{
    size_t chosen = count <= limit ? count : (size_t)sqrt((double)count * (double)limit);
    qsort(rows, chosen, sizeof *rows, worthiest_first);
    if (chosen == count)
        return;
    for (size_t i = chosen; i < count; i++) {
        if (worthiest_first(&rows[i], &rows[limit - 1]) > 0)
            continue;
        struct rs_code_row passed = rows[i];
        rows[i] = rows[chosen];
        rows[chosen++] = passed;
    }
    qsort(rows, chosen, sizeof *rows, worthiest_first);
}

static rs_text quality_of(unsigned flags, uint64_t samples)
{
    return rs_quality_text(flags | RS_QUALITY_SAMPLED |
                           (samples < RS_FEW_SAMPLES ? RS_QUALITY_FEW_SAMPLES : 0));
}

static void write_row(struct rs_code_part *code, struct rs_code_row *row)
{
    row->quality = quality_of(row->flags, row->sum.all_samples);
    rs_table_append(code->table, row);
}

/* Where regions are too many for a row each, a thread's rest is in none. */
static void leave_regions(struct rs_code_part *code, size_t first)
{
    struct rs_index threads = {0};
    for (struct rs_code_row *row = code->rows + first; row < code->rows + code->row_count; row++) {
        row->region = 0;
        row->group = rs_index_add(&threads, &row->thread, sizeof row->thread);
    }
    rs_index_free(&threads);
}

static void write_rest(struct rs_code_part *code, size_t first, uint32_t groups)
{
    if (groups > first / 2)
        leave_regions(code, first);
    struct rs_code_row *others = rs_allocate(groups, sizeof *others);
    rs_text name = rs_intern("(other)");
    for (const struct rs_code_row *row = code->rows + first; row < code->rows + code->row_count;
         row++) {
        struct rs_code_row *other = &others[row->group];
        if (!other->function)
            *other = (struct rs_code_row){row->rank, row->thread, row->region,
                                          name,      name,        .flags = RS_QUALITY_FOLDED};
        add_times(&other->sum, (struct rs_code_times){row->sum.self_time, row->sum.self_time, 0,
                                                      row->sum.samples, row->sum.samples});
    }
    for (uint32_t group = 0; group < groups; group++)
        if (others[group].sum.self_time > 0)
            write_row(code, &others[group]);
    free(others);
}

void rs_code_add(struct rs_code_part *code, const struct rs_job *job,
                 const struct rs_samples *samples)
{
    uint32_t groups = make_rows(code, samples);
    if (!code->row_count)
        return;
    add_totals(code);
    size_t limit = rs_rows_for_rank(ROW_BUDGET, job->world_size);
    choose_rows(code->rows, code->row_count, limit);
    for (size_t i = 0; i < code->row_count && i < limit; i++)
        write_row(code, &code->rows[i]);
    if (code->row_count > limit)
        write_rest(code, limit, groups);
}

void rs_code_add_rest(struct rs_code_part *code, int32_t rank, const char *name, double time)
{
    if (time > 0)
        add_module(code, rank, rs_intern(name), time, 0);
}

struct rs_code_total *rs_code_total(const struct rs_code_part *code, uint32_t routine)
{
    const rs_text key[] = {rs_routine(routine)->name, rs_routine(routine)->module};
    return rs_totals_find(code->totals, key);
}

static int most_self_time_first(const void *left, const void *right)
{
    const struct rs_code_times *a = &((const struct rs_code_total *)left)->sum;
    const struct rs_code_times *b = &((const struct rs_code_total *)right)->sum;
    int order = rs_longer_first(a->self_time, b->self_time);
    return order ? order : rs_longer_first(a->time, b->time);
}

static int longest_part_first(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    return rs_longer_first(a->time, b->time);
}

static int largest_module_first(const void *left, const void *right)
{
    const struct rs_module_total *a = left, *b = right;
    return rs_longer_first(a->spread.sum, b->spread.sum);
}

static void write_lines(struct rs_code_part *code, struct rs_job *job)
{
    struct rs_table *table =
        RS_JOB_TABLE(job, "line_totals", "each sampled source line, hottest first", line_columns);
    rs_totals_sort(code->lines, longest_part_first);
    RS_EACH (code->lines, struct part, line) {
        struct rs_code_total *total = rs_totals_find(code->totals, line);
        if (total && !total->line)
            total->line = line->name;
        line->quality = quality_of(0, line->samples);
        rs_table_append(table, line);
    }
}

void rs_code_end(struct rs_code_part *code, struct rs_job *job)
{
    write_lines(code, job);
    RS_EACH (code->callers, struct part, caller) {
        struct rs_code_total *total = rs_totals_find(code->totals, caller);
        if (total && rs_longer_first(caller->time, total->caller_time) < 0) {
            total->caller = caller->name;
            total->caller_time = caller->time;
        }
    }

    struct rs_table *table = RS_JOB_TABLE(
        job, "code_totals", "each sampled function over the job, hottest first", total_columns);
    rs_totals_sort(code->totals, most_self_time_first);
    RS_EACH (code->totals, struct rs_code_total, total) {
        total->least = (size_t)total->self.ranks < job->recorded ? 0 : total->self.min;
        total->mean = total->sum.self_time / (double)job->recorded;
        total->quality = quality_of(total->flags, total->sum.all_samples);
        rs_table_append(table, total);
    }

    table = RS_JOB_TABLE(job, "module_totals", "the job's CPU time by library, largest first",
                         module_columns);
    rs_totals_sort(code->modules, largest_module_first);
    RS_EACH (code->modules, struct rs_module_total, module) {
        module->quality = quality_of(0, module->samples ? module->samples : RS_FEW_SAMPLES);
        rs_table_append(table, module);
    }
}

void rs_code_release(struct rs_code_part *code)
{
    free(code->rows);
    free(code->slots);
}
