#include "output/stages/roles/sketch.h"

#include "base/command/memory.h"
#include "output/stages/activities/activities.h"
#include "output/stages/analysis/work.h"
#include "output/stages/stacks/stacks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROUTINES_KEPT = 96, FEWEST_SAMPLES = 10 };

/* Of the work: the routines that make the signature, and the one more that it takes. */
static const double main_share = 0.6, next_share = 0.05;
static const double idle_share = 0.05; /* of the run */

struct rs_sketch_slot {
    uint64_t turn; /* of the latest stack that had the routine */
    uint32_t row;
    bool is_telling;
};

static bool starts_with(rs_text text, const char *start)
{
    return strncmp(rs_string(text), start, strlen(start)) == 0;
}

static bool is_telling(const struct rs_routine *routine)
{
    static const char *const runtimes[] = {"libm.so",      "libmvec",   "libgomp",     "libomp",
                                           "libiomp",      "libstdc++", "libgfortran", "libguile",
                                           "threading.py", "runpy.py",  "<frozen"};
    for (size_t i = 0; i < RS_COUNT_OF(runtimes); i++)
        if (starts_with(routine->module, runtimes[i]))
            return false;
    return routine->is_named && !routine->in_c_library && !starts_with(routine->name, "std::") &&
           !starts_with(routine->name, "__gnu_cxx::");
}

static uint32_t add_row(struct rs_sketch *sketch, struct rs_mix_row row)
{
    sketch->rows = rs_reserve(sketch->rows, &sketch->capacity, sketch->count + 1, sizeof row);
    sketch->rows[sketch->count] = row;
    return (uint32_t)sketch->count++;
}

static uint32_t add_routine(struct rs_sketch *sketch, uint32_t number, rs_text line, bool telling)
{
    const struct rs_routine *routine = rs_routine(number);
    return add_row(sketch, (struct rs_mix_row){0, routine->name, routine->module, line,
                                               .is_telling = telling});
}

static uint32_t line_row(struct rs_sketch *sketch, struct rs_script_place place)
{
    uint32_t *row = rs_index_at(&sketch->lines, &place, sizeof place);
    if (!*row)
        *row = 1 + add_routine(sketch, place.routine, place.line, true);
    return *row - 1;
}

static void add_stack(struct rs_sketch *sketch, const struct rs_stack *stack,
                      const uint32_t *routines)
{
    bool works = !stack->activity;
    uint32_t owner = UINT32_MAX;
    sketch->turn++;
    for (uint32_t i = !works; i < stack->depth; i++) {
        struct rs_sketch_slot *slot = &sketch->slots[routines[i]];
        if (slot->turn == sketch->turn)
            continue;
        if (!slot->turn)
            slot->is_telling = is_telling(rs_routine(routines[i]));
        if (slot->turn < sketch->first_turn)
            slot->row = add_routine(sketch, routines[i], 0, slot->is_telling);
        slot->turn = sketch->turn;
        struct rs_mix_row *row = &sketch->rows[slot->row];
        row->all += stack->time;
        row->work += works ? stack->time : 0;
        if (stack->time > row->heaviest) {
            row->heaviest = stack->time;
            row->caller = i + 1 < stack->depth ? rs_routine(routines[i + 1])->name : 0;
            row->depth = (int32_t)(stack->depth - i);
        }
        owner = owner == UINT32_MAX && slot->is_telling ? slot->row : owner;
    }
    if (!works)
        return;
    if (stack->script.line)
        owner = line_row(sketch, stack->script);
    else if (owner == UINT32_MAX)
        owner = sketch->slots[*routines].row;
    sketch->rows[owner].own += stack->time;
    sketch->sums.sampled += stack->time;
    sketch->sums.samples += (double)stack->samples;
}

/* A mere caller is worth less than a routine that takes the same time itself. */
static double worth(const struct rs_mix_row *row)
{
    return row->own + row->work / 4 + row->all / 16;
}

static int worthiest_first(const void *left, const void *right)
{
    double a = worth(left), b = worth(right);
    return a != b ? (a < b) - (a > b) : rs_mix_row_order(left, right);
}

static void keep_costliest(struct rs_sketch *sketch)
{
    if (sketch->count <= ROUTINES_KEPT)
        return;
    qsort(sketch->rows, sketch->count, sizeof *sketch->rows, worthiest_first);
    for (const struct rs_mix_row *row = sketch->rows + ROUTINES_KEPT;
         row < sketch->rows + sketch->count; row++)
        sketch->sums.left_out = fmax(sketch->sums.left_out, fmax(row->own, row->work));
    sketch->count = ROUTINES_KEPT;
}

static void add_stacks(struct rs_sketch *sketch, const struct rs_samples *samples, int32_t thread)
{
    sketch->slots = rs_reserve(sketch->slots, &sketch->slot_capacity, rs_routine_count() + 1,
                               sizeof *sketch->slots);
    sketch->first_turn = sketch->turn + 1;
    sketch->lines.value_size = sizeof(uint32_t);
    rs_index_clear(&sketch->lines);
    for (size_t i = 0; i < samples->count; i++)
        if (samples->stacks[i].thread == thread)
            add_stack(sketch, &samples->stacks[i], samples->routines + samples->stacks[i].first);
    keep_costliest(sketch);
}

static bool passes_messages(const struct rs_call *call)
{
    return call->category == RS_CATEGORY_SEND || call->category == RS_CATEGORY_RECEIVE ||
           call->category == RS_CATEGORY_WAIT || call->category == RS_CATEGORY_POLL;
}

/* Returns the site with the most time. */
static rs_text add_calls(struct rs_sketch *sketch, const struct rs_job *job,
                         const struct rs_rank *rank)
{
    struct rs_mix_sums *sums = &sketch->sums;
    struct rs_mix_row longest = {0};
    for (const struct rs_call *call = rank->calls; call < rank->calls + rank->call_count; call++) {
        if (call->thread != rank->leading_thread)
            continue;
        double pause = rs_polling_pause(job, rank, call);
        sums->work +=
            (call->category == RS_CATEGORY_FILE && call->traits & RS_TRAIT_MPI ? call->time : 0) -
            pause;
        if (!passes_messages(call) || call->count < 2 || !call->place.site)
            continue;
        struct rs_mix_row site = {.line = call->place.site, .all = call->time + pause};
        add_row(sketch, site);
        sums->message_time += site.all;
        sums->sends +=
            call->bytes_sent || call->category == RS_CATEGORY_SEND ? (double)call->count : 0;
        longest = site.all > longest.all ? site : longest;
    }
    sums->work = fmax(0, sums->work);
    return longest.line;
}

static void add_activities(struct rs_mix_sums *sums, const struct rs_job *job, int32_t thread)
{
    size_t count;
    const struct rs_thread_times *threads = rs_activities_of_rank(job, &count);
    for (size_t i = 0; i < count; i++) {
        if (threads[i].thread != thread)
            continue;
        sums->compute = threads[i].times[RS_ACTIVITY_COMPUTE];
        sums->io = threads[i].times[RS_ACTIVITY_IO];
        sums->blocked = threads[i].times[RS_ACTIVITY_BLOCKED];
        sums->cpu_wait = threads[i].times[RS_ACTIVITY_CPU_WAIT];
    }
}

static uint32_t hash_of(rs_text text)
{
    uint32_t hash = UINT32_C(0x811c9dc5);
    for (const char *at = rs_string(text); *at; at++)
        hash = (hash ^ (unsigned char)*at) * UINT32_C(0x01000193);
    return hash ^ hash >> 15;
}

static uint32_t sign_code(const struct rs_sketch *sketch)
{
    uint32_t hash = 0;
    const struct rs_mix_row *next = NULL;
    double most = next_share * sketch->sums.sampled;
    for (const struct rs_mix_row *row = sketch->rows; row < sketch->rows + sketch->count; row++) {
        double time = fmax(row->own, row->work);
        if (time >= main_share * sketch->sums.sampled) {
            hash += hash_of(row->line ? row->line : row->function);
        } else if (time > most) {
            most = time;
            next = row;
        }
    }
    return hash + (next ? 3 * hash_of(next->line ? next->line : next->function) : 0);
}

void rs_sketch_load(struct rs_sketch *sketch, const struct rs_job *job, const struct rs_rank *rank)
{
    struct rs_mix_sums *sums = &sketch->sums;
    *sums = (struct rs_mix_sums){.program = rs_intern(rs_view_fact(rank->view, "program")),
                                 .ranks = 1,
                                 .work = rank->work_time,
                                 .memory = (double)rank->view->header->max_rss,
                                 .pace = rs_pace_of_rank(job)};
    sketch->count = 0;
    add_activities(sums, job, rank->leading_thread);
    add_stacks(sketch, &rs_stacks(job)->samples, rank->leading_thread);
    rs_text site = add_calls(sketch, job, rank);
    bool is_idle = sums->samples < FEWEST_SAMPLES || sums->sampled < idle_share * rank->wall_time;
    sketch->signature = hash_of(sums->program) ^ (is_idle ? hash_of(site) : sign_code(sketch));
}

void rs_sketch_free(struct rs_sketch *sketch)
{
    free(sketch->rows);
    free(sketch->slots);
    rs_index_free(&sketch->lines);
}
