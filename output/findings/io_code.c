#include "output/findings/io_code.h"

#include "output/findings/io_routines.h"
#include "output/findings/losses.h"
#include "output/stages/stacks/stacks.h"

#include <math.h>

/* What may be conversion counts up to this many times what the same code is seen to convert. */
static const double most_inferred = 10;
static const double least_share_kept = 0.05;
/* A caller stands for its callee if that is most of its time, and it is not the whole program. */
static const double callee_share = 0.8, program_share = 0.95;

/* The program's code above the libraries: a function, or a line of a script. */
struct place {
    rs_text function, line, region, caller, caller_module;
    double seconds[RS_IO_CODES];
    double indirect; /* of all, the time in which `function` called code without a name */
};

static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct place, function, KEY),
    RS_TEXT_FIELD(struct place, line, KEY),
    RS_TEXT_FIELD(struct place, region, KEY),
    RS_TEXT_FIELD(struct place, caller, KEY),
    RS_TEXT_FIELD(struct place, caller_module, KEY),
    RS_FIELD(struct place, seconds[RS_FORMATTING_CODE], SUM),
    RS_FIELD(struct place, seconds[RS_PARSING_CODE], SUM),
    RS_FIELD(struct place, seconds[RS_CALLING_CODE], SUM),
    RS_FIELD(struct place, indirect, SUM),
};

struct tally {
    struct place place;
    int32_t thread;
    double times[RS_IO_PURPOSES], in_calls;
};

struct state {
    struct rs_list *times;
    struct rs_totals *places;
    struct rs_io_routines routines;
    struct rs_index tallies; /* of the latest rank */
};

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->times = RS_JOB_LIST(job, struct rs_io_code_time, RS_FOR_END);
    state->places = RS_JOB_TOTALS(job, struct place, fields, RS_FOR_END);
    state->tallies.value_size = sizeof(struct tally);
}

static double time_of(const struct place *place)
{
    const double *seconds = place->seconds;
    return seconds[RS_FORMATTING_CODE] + seconds[RS_PARSING_CODE] + seconds[RS_CALLING_CODE];
}

/* `from` is the first routine outside the libraries. */
static struct place place_of(const struct rs_stack *stack, const uint32_t *routines, uint32_t from)
{
    struct place place = {.region = stack->region};
    uint32_t at = rs_first_telling(routines, from, stack->depth);
    if (stack->script.line && (at == stack->depth || rs_routine(routines[at])->is_interpreted)) {
        place.function = rs_routine(stack->script.routine)->name;
        place.line = stack->script.line;
    } else if (at < stack->depth) {
        place.function = rs_routine(routines[at])->name;
        at = rs_first_telling(routines, at + 1, stack->depth);
        if (at < stack->depth) {
            place.caller = rs_routine(routines[at])->name;
            place.caller_module = rs_routine(routines[at])->module;
        }
    }
    return place;
}

/* A stripped library's own functions lie between. The one with a name may only call them back. */
static bool is_indirect(const struct rs_stack *stack, const uint32_t *routines, uint32_t from)
{
    uint32_t at = rs_first_telling(routines, from, stack->depth);
    return at > from && !rs_routine(routines[at - 1])->in_c_library;
}

static void add_stack(struct state *state, const struct rs_stack *stack, const uint32_t *routines)
{
    bool in_call = stack->activity == RS_ACTIVITY_IO;
    enum rs_io_purpose purpose = RS_NO_IO;
    uint32_t from = in_call;
    for (uint32_t i = in_call; i < stack->depth; i++) {
        enum rs_io_purpose own = rs_io_purpose(&state->routines, routines[i]);
        /* A runtime also starts threads and calls back, so it counts only at the innermost end. */
        if (!own || (own == RS_MAYBE_IO && rs_first_telling(routines, from, i) < i))
            continue;
        purpose = own > purpose ? own : purpose;
        from = i + 1;
    }
    if (!purpose && !in_call) {
        uint32_t first = 0;
        while (first + 1 < stack->depth && rs_routine(routines[first])->in_c_library)
            first++;
        if (!stack->script.line || routines[first] != stack->script.routine)
            return;
        purpose = RS_MAYBE_IO;
    }
    struct place place = place_of(stack, routines, from);
    const uint32_t key[] = {place.function, place.line, place.region, place.caller,
                            (uint32_t)stack->thread};
    struct tally *tally = rs_index_at(&state->tallies, key, sizeof key);
    place.indirect = tally->place.indirect + (is_indirect(stack, routines, from) ? stack->time : 0);
    tally->place = place;
    tally->thread = stack->thread;
    *(in_call ? &tally->in_calls : &tally->times[purpose]) += stack->time;
}

static void settle_doubt(struct state *state, const struct rs_rank *rank, struct tally *tally)
{
    double *times = tally->times, doubtful = times[RS_MAYBE_IO];
    if (tally->place.line && rs_is_noticeable(rank, doubtful) &&
        rs_script_line_writes(&state->routines, rank, tally->place.line)) {
        times[RS_IO_TEXT] += doubtful;
        return;
    }
    double seen = times[RS_IO_TEXT] + times[RS_IO_PREPARING];
    if (times[RS_IO_PARSING] > seen)
        times[RS_IO_PARSING] += fmin(doubtful, most_inferred * times[RS_IO_PARSING]);
    else
        times[times[RS_IO_TEXT] > 0 ? RS_IO_TEXT : RS_IO_PREPARING] +=
            fmin(doubtful, most_inferred * seen);
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    const struct rs_samples *samples = &rs_stacks(job)->samples;
    rs_io_routines_learn(&state->routines, rank);
    rs_index_clear(&state->tallies);
    for (const struct rs_stack *stack = samples->stacks; stack < samples->stacks + samples->count;
         stack++)
        if (stack->activity == RS_ACTIVITY_COMPUTE || stack->activity == RS_ACTIVITY_IO)
            add_stack(state, stack, samples->routines + stack->first);
    if (!state->tallies.count)
        return;

    struct rs_thread_loss losses[RS_IO_PURPOSES] = {0};
    struct tally *first = state->tallies.values, *end = first + state->tallies.count;
    double all = 0;
    for (struct tally *tally = first; tally < end; tally++) {
        settle_doubt(state, rank, tally);
        for (enum rs_io_purpose purpose = RS_IO_LIBRARY; purpose < RS_IO_PURPOSES; purpose++)
            rs_thread_loss_add(&losses[purpose], tally->thread, tally->times[purpose]);
        double *seconds = tally->place.seconds;
        seconds[RS_PARSING_CODE] = tally->times[RS_IO_PARSING];
        seconds[RS_FORMATTING_CODE] = tally->times[RS_IO_TEXT] + tally->times[RS_IO_PREPARING];
        seconds[RS_CALLING_CODE] = tally->times[RS_IO_LIBRARY] + tally->in_calls;
        all += time_of(&tally->place);
    }
    if (!rs_is_noticeable(rank, all))
        return;
    for (struct tally *tally = first; tally < end; tally++)
        if (time_of(&tally->place) >= least_share_kept * all)
            rs_totals_add(state->places, rank->rank, &tally->place);
    rs_list_add(state->times, rank->rank,
                &(struct rs_io_code_time){rs_rank_loss(job, losses[RS_IO_LIBRARY]),
                                          rs_rank_loss(job, losses[RS_IO_PREPARING]),
                                          rs_rank_loss(job, losses[RS_IO_TEXT]),
                                          rs_rank_loss(job, losses[RS_IO_PARSING])});
}

const struct rs_list *rs_io_code_times(const struct rs_job *job)
{
    return ((const struct state *)rs_job_state(job, &rs_io_code_stage))->times;
}

static bool caller_stands_for(const struct rs_job *job, const struct place *place)
{
    const struct rs_stacks *stacks = rs_stacks(job);
    const struct rs_code_total *caller =
        rs_totals_find(stacks->code.totals, (const rs_text[]){place->caller, place->caller_module});
    double work = ((const struct rs_sampling *)stacks->sampling->items)->work_time;
    return caller && caller->sum.time < program_share * work &&
           time_of(place) >= callee_share * caller->sum.time;
}

const char *rs_io_code_locate(const struct rs_job *job, struct rs_finding *finding,
                              enum rs_io_code kind)
{
    const struct state *state = rs_job_state(job, &rs_io_code_stage);
    const struct place *top = NULL;
    double most = 0, all = 0;
    RS_EACH (state->places, struct place, place) {
        double seconds = place->seconds[kind];
        all += seconds;
        if (place->function && seconds > most) {
            most = seconds;
            top = place;
        }
    }
    if (!top)
        return "";
    const char *lead = most > all * 0.9 ? "" : " above all";
    const char *function = rs_string(top->function);
    bool climbs = caller_stands_for(job, top);
    finding->function = climbs ? top->caller : top->function;
    finding->region = finding->region ? finding->region : top->region;
    if (top->line) {
        finding->site = top->line;
        return rs_string(*function == '<' ? rs_intern_format("%s at %s", lead, rs_string(top->line))
                                          : rs_intern_format("%s in %s at %s", lead, function,
                                                             rs_string(top->line)));
    }
    bool is_unnamed = top->indirect > time_of(top) / 2;
    return rs_string(
        rs_intern_format("%s in %s%s%s%s", lead, is_unnamed ? "unnamed code under " : "", function,
                         climbs ? ", under " : "", climbs ? rs_string(top->caller) : ""));
}

static void release(void *memory)
{
    struct state *state = memory;
    rs_io_routines_free(&state->routines);
    rs_index_free(&state->tallies);
}

const struct rs_stage rs_io_code_stage = {sizeof(struct state), .begin = begin, .rank = add_rank,
                                          .release = release};
