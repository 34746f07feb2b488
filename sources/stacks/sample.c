#include "sources/stacks/sample.h"

#include "core/clock.h"
#include "core/wrappers.h"
#include "sources/stacks/calls.h"
#include "sources/stacks/objects.h"
#include "sources/stacks/tree.h"

#include <string.h>
#include <sys/auxv.h>

void (*rs_stacks_interpreter)(const struct rs_sample *sample, struct rs_unwound_stack *stack);

static const uint64_t SECOND = 1000000000;

/* The ticks of the latest pauses (even) and resumptions (odd). */
static uint64_t switches[512], switch_count;

static uint64_t batch_time, batch_tick, ticks_per_second;

void rs_samples_note_pause(void)
{
    static bool busy;
    if (__atomic_exchange_n(&busy, true, __ATOMIC_ACQUIRE))
        return;
    if ((rs_record->paused_since != 0) != switch_count % 2) {
        switches[switch_count % RS_COUNT_OF(switches)] = rs_ticks();
        __atomic_store_n(&switch_count, switch_count + 1, __ATOMIC_RELEASE);
    }
    __atomic_store_n(&busy, false, __ATOMIC_RELEASE);
}

/* Also if that is too many switches ago to tell. */
static bool was_paused(uint64_t tick)
{
    uint64_t count = __atomic_load_n(&switch_count, __ATOMIC_ACQUIRE);
    for (size_t looked = 0; count && switches[(count - 1) % RS_COUNT_OF(switches)] > tick; count--)
        if (++looked == RS_COUNT_OF(switches))
            return true;
    return count % 2;
}

void rs_samples_begin(void)
{
    batch_time = rs_nanoseconds();
    batch_tick = rs_ticks();
    ticks_per_second = rs_ticks_per_second();
    rs_objects_doubt(batch_time);
}

static uint64_t tick_of(uint64_t time)
{
    return batch_tick -
           (uint64_t)((__int128)(int64_t)(batch_time - time) * ticks_per_second / SECOND);
}

/* In a program that holds librankscope.a, only the wrappers can be told from its own code. */
static bool is_ours(const struct rs_stack_frame *frame)
{
    static struct rs_address_range own;
    static bool is_library;
    if (frame->frame.kind == RS_FRAME_SCRIPT)
        return false;
    const struct rs_object *object = own.end ? NULL : rs_object_at((uintptr_t)is_ours, true);
    if (object) {
        own = object->code;
        is_library = !rs_range_has(own, getauxval(AT_ENTRY));
    }
    return rs_range_has(own, frame->address) &&
           (is_library || rs_is_in_wrapper((const void *)frame->address));
}

/* The outermost call that the stack shows, and how many frames lie beneath it. */
static unsigned find_call(const struct rs_sample *sample, const struct rs_unwound_stack *stack,
                          struct rs_in_flight *call)
{
    for (unsigned depth = stack->depth; depth-- > 1;) {
        if (!is_ours(&stack->frames[depth - 1]) || is_ours(&stack->frames[depth]))
            continue;
        rs_calls_catch_up();
        struct rs_in_flight found =
            rs_call_returning_to(stack, depth, sample->sampled->thread->number, sample->region);
        if (found.call && !(call->call && call->communicating))
            *call = found;
        if (found.call)
            return depth;
    }
    return 0;
}

/* For a call that only the thread's row tells of. */
static unsigned frames_beneath_wrapper(const struct rs_unwound_stack *stack,
                                       struct rs_in_flight call)
{
    unsigned depth = 0;
    while (depth < stack->depth && !is_ours(&stack->frames[depth]))
        depth++;
    if (depth == stack->depth && call.activity == RS_ACTIVITY_OPENMP)
        return 0;
    while (depth < stack->depth && is_ours(&stack->frames[depth]))
        depth++;
    return depth;
}

/* Removes the innermost frames, and ours above the first that is not. */
static void prune(struct rs_unwound_stack *stack, unsigned innermost)
{
    unsigned kept = 0;
    bool is_above = false;
    for (unsigned depth = innermost; depth < stack->depth; depth++) {
        bool ours = is_ours(&stack->frames[depth]);
        is_above |= !ours;
        if (!ours || !is_above)
            stack->frames[kept++] = stack->frames[depth];
    }
    stack->depth = kept;
    if (!kept)
        stack->flags = RS_STACK_CUT;
}

static void show_as_latest(const struct rs_sample *sample, const struct rs_unwound_stack *stack,
                           uint64_t tick)
{
    struct rs_sampled_thread_row *row = sample->sampled->row;
    struct rs_latest_stack *latest = &row->latest;
    if (!stack->depth || tick < latest->tick)
        return;
    size_t room = (row->block.filled - sizeof *row) / sizeof *row->frames;
    __atomic_store_n(&latest->changes, latest->changes + 1, __ATOMIC_RELAXED);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    latest->depth = 0;
    latest->flags = (uint8_t)stack->flags;
    latest->blocked = !sample->weight;
    latest->tick = tick;
    for (unsigned depth = 0; depth < stack->depth; depth++) {
        if (depth && is_ours(&stack->frames[depth]))
            continue;
        if (latest->depth < room)
            row->frames[latest->depth++] = stack->frames[depth].frame;
        else
            latest->flags |= RS_STACK_CUT;
    }
    __atomic_store_n(&latest->changes, latest->changes + 1, __ATOMIC_RELEASE);
}

void rs_sample_take(const struct rs_sample *sample)
{
    static struct rs_unwound_stack stack;
    struct rs_sampled *sampled = sample->sampled;
    uint64_t tick = tick_of(sample->time), end = rs_record->end_tick;
    rs_unwind(&sample->registers, &sample->copy, &stack);

    struct rs_in_flight call = sample->call;
    const struct rs_thread_row *now = sampled->thread->row;
    unsigned beneath = find_call(sample, &stack, &call);
    /* A cut stack hides its call, but one that is still in flight gives itself away. */
    if (!beneath && !call.activity && stack.flags & RS_STACK_CUT && now->call_start <= tick &&
        now->call_start > now->call_end)
        call = now->in_flight;
    if (!beneath && call.activity)
        beneath = frames_beneath_wrapper(&stack, call);
    /* The interpreter may move frames, but the stack pointer marks the place. */
    uintptr_t wrapper = beneath ? stack.frames[beneath - 1].stack_pointer : 0;
    if (rs_stacks_interpreter)
        rs_stacks_interpreter(sample, &stack);
    show_as_latest(sample, &stack, tick);
    if (!sample->weight)
        return;
    sampled->seen_at = batch_time;
    if ((end && tick > end) || was_paused(tick)) {
        rs_sampled_leave_out(sampled, sample->weight);
        return;
    }

    for (beneath = wrapper ? stack.depth : 0; beneath; beneath--)
        if (stack.frames[beneath - 1].stack_pointer == wrapper)
            break;
    prune(&stack, beneath);
    const struct rs_stack_count count = {.region = sample->region,
                                         .call = call.call,
                                         .thread = sampled->thread->number,
                                         .activity = (uint8_t)call.activity,
                                         .samples = 1,
                                         .nanoseconds = sample->weight};
    if (rs_tree_add(&stack, count, rs_stacks_source.room)) {
        sampled->row->samples++;
        sampled->row->sampled_ns += sample->weight;
    }
}
