#include "output/stages/stacks/samples.h"

#include "base/command/memory.h"

#include <stdlib.h>

enum {
    ROUTINE_LIMIT = 1 << 24, /* in all of a rank's stacks; later ones keep only their innermost */
    FEWEST_ROWS = 10,
    MOST_ROWS = 16384,
};

static uint32_t routine_of(const char *name, const char *module)
{
    return rs_routine_named(rs_intern(name), rs_intern(module));
}

/* What a sample in a wrapped call has in place of the frames beneath the wrapper. */
static void push_call(const struct rs_call *call, struct rs_stack *stack, struct rs_path *path)
{
    static const char *const labels[RS_ACTIVITIES][2] = {
        [RS_ACTIVITY_MPI] = {"(MPI)", "MPI"},
        [RS_ACTIVITY_IO] = {"(file I/O)", "file I/O"},
        [RS_ACTIVITY_OPENMP] = {"(idle in OpenMP)", "OpenMP"},
        [RS_ACTIVITY_UPC] = {"(UPC)", "UPC"},
    };
    enum rs_activity kind = call && call->traits & RS_TRAIT_MPI ? RS_ACTIVITY_MPI : stack->activity;
    stack->communicates = kind == RS_ACTIVITY_MPI || kind == RS_ACTIVITY_UPC;
    stack->site = call ? call->place.site : 0;
    rs_path_push(path,
                 routine_of(call ? rs_string(call->function) : labels[kind][0], labels[kind][1]));
}

/* The function that made a tail call is not among the frames. */
static void insert_caller(struct rs_path *path, rs_text caller)
{
    if (path->depth < 2 || path->depth == RS_PATH_LIMIT)
        return;
    uint32_t routine = rs_routine_named(caller, rs_routine(path->routines[1])->module);
    if (routine == path->routines[1])
        return;
    for (uint32_t i = path->depth++; i > 1; i--)
        path->routines[i] = path->routines[i - 1];
    path->routines[1] = routine;
}

static void keep_path(struct rs_samples *samples, struct rs_stack *stack, struct rs_path *path)
{
    if (samples->routine_count > ROUTINE_LIMIT && path->depth > 1) {
        path->depth = 1;
        path->is_cut = true;
    }
    samples->routines = rs_reserve(samples->routines, &samples->routine_capacity,
                                   samples->routine_count + path->depth, sizeof *path->routines);
    stack->first = (uint32_t)samples->routine_count;
    stack->depth = path->depth;
    stack->line = path->line;
    stack->script = path->script;
    stack->quality |= path->is_cut ? RS_QUALITY_CUT : 0;
    uint64_t hash = path->is_cut;
    for (uint32_t i = 0; i < path->depth; i++) {
        samples->routines[samples->routine_count++] = path->routines[i];
        hash = (hash ^ hash >> 29) * UINT64_C(0x9e3779b97f4a7c15) +
               rs_routine(path->routines[i])->hash;
    }
    stack->hash = hash;
}

static void add_count(struct rs_samples *samples, const struct rs_rank *rank,
                      struct rs_frames *frames, const struct rs_stack_count *count)
{
    struct rs_stack stack = {
        .thread = count->thread,
        .region = rs_rank_path(rank, count->region),
        .activity = count->activity,
        .quality = RS_QUALITY_SAMPLED | (count->flags & RS_STACK_GUESSED ? RS_QUALITY_GUESSED : 0) |
                   (count->flags & RS_STACK_FOLDED ? RS_QUALITY_FOLDED : 0),
        .samples = count->samples,
        .time = (double)count->nanoseconds * 1e-9,
    };
    struct rs_path path; /* too large to be zeroed each time */
    path.depth = path.line = path.is_cut = 0;
    path.script = (struct rs_script_place){0};
    const struct rs_call *call = count->activity ? rs_rank_call(rank, count->call) : NULL;
    if (count->activity)
        push_call(call, &stack, &path);
    rs_frames_follow(frames, count, &path);
    if (call && call->place.is_tail_call && call->place.caller)
        insert_caller(&path, call->place.caller);
    if (!path.depth)
        rs_path_push(&path, routine_of("(other)", "(other)"));
    keep_path(samples, &stack, &path);
    samples->stacks =
        rs_reserve(samples->stacks, &samples->capacity, samples->count + 1, sizeof stack);
    samples->stacks[samples->count++] = stack;
}

/* Groups and their stacks keep the order of the record, which no other rank can change. */
static void group_stacks(struct rs_samples *samples)
{
    struct rs_index groups = {.value_size = sizeof(size_t)};
    uint32_t *group_of = rs_allocate(samples->count, sizeof *group_of);
    for (size_t i = 0; i < samples->count; i++) {
        const uint32_t key[] = {(uint32_t)samples->stacks[i].thread, samples->stacks[i].region};
        group_of[i] = rs_index_add(&groups, key, sizeof key);
        ((size_t *)groups.values)[group_of[i]]++;
    }
    size_t *next = groups.values, end = samples->count;
    for (uint32_t group = groups.count; group--;)
        next[group] = end -= next[group];
    struct rs_stack *grouped = rs_allocate(samples->count, sizeof *grouped);
    for (size_t i = 0; i < samples->count; i++)
        grouped[next[group_of[i]]++] = samples->stacks[i];
    free(samples->stacks);
    samples->stacks = grouped;
    samples->capacity = samples->count;
    free(group_of);
    rs_index_free(&groups);
}

void rs_samples_load(struct rs_samples *samples, const struct rs_rank *rank)
{
    samples->rank = rank->rank;
    samples->count = samples->routine_count = 0;
    struct rs_frames *frames = rs_frames_open(rank);
    RS_VIEW_EACH (rank->view, RS_BLOCK_STACK_COUNTS, struct rs_stack_counts_block, block) {
        const struct rs_stack_count *end = block->counts + RS_BLOCK_ITEMS(block, counts);
        for (const struct rs_stack_count *count = block->counts; count < end; count++)
            if (count->nanoseconds && count->activity < RS_ACTIVITIES)
                add_count(samples, rank, frames, count);
    }
    rs_frames_close(frames);
    group_stacks(samples); /* which leaves an array, even of none */
}

void rs_samples_free(struct rs_samples *samples)
{
    free(samples->stacks);
    free(samples->routines);
}

uint32_t rs_first_telling(const uint32_t *routines, uint32_t from, uint32_t depth)
{
    while (from < depth &&
           (!rs_routine(routines[from])->is_named || rs_routine(routines[from])->in_c_library))
        from++;
    return from < depth ? from : depth;
}

int rs_longer_first(double a, double b)
{
    double margin = 1e-12 * (a + b);
    return (a + margin < b) - (b + margin < a);
}

size_t rs_rows_for_rank(size_t budget, int32_t world_size)
{
    size_t rows = budget / (size_t)world_size;
    return rows < FEWEST_ROWS ? FEWEST_ROWS : rows > MOST_ROWS ? MOST_ROWS : rows;
}
