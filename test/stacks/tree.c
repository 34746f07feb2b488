/* However many stacks there are, the record stays bounded and no time is lost. */
#include "sources/stacks/tree.h"
#include "sources/stacks/pace.h"
#include "test/core/fixture.h"

static const uint64_t SECOND = 1000000000;

static struct rs_unwound_stack stack;
static enum rs_room room;

static void add(uint64_t path, unsigned depth, uint32_t region)
{
    stack.depth = depth;
    for (unsigned index = 0; index < depth; index++) {
        uintptr_t function = 4096 * (1 + (path >> index) % 3000);
        uintptr_t address = function + (index ? 8 : random_below(50));
        stack.frames[index] = (struct rs_stack_frame){
            {.address = address, .kind = index ? RS_FRAME_RETURN : RS_FRAME_INSTRUCTION},
            address,
            function,
            0};
    }
    const struct rs_stack_count sample = {.region = region, .samples = 1, .nanoseconds = 7};
    CHECK(rs_tree_add(&stack, sample, room));
}

struct totals {
    uint64_t frames, samples, nanoseconds, folded, nameless;
};

static struct totals read_back(void)
{
    struct totals totals = {0};
    for (const struct rs_frames_block *block = NULL;
         (block = next_block(block, (enum rs_block_kind)RS_BLOCK_FRAMES));)
        for (size_t at = 0; at < (block->block.filled - sizeof *block) / sizeof *block->frames;
             at++)
            CHECK(block->frames[at].caller <= totals.frames++);
    for (const struct rs_stack_counts_block *block = NULL;
         (block = next_block(block, (enum rs_block_kind)RS_BLOCK_STACK_COUNTS));)
        for (const struct rs_stack_count *count = block->counts;
             (const char *)count < (const char *)block + block->block.filled; count++) {
            CHECK(count->frame <= totals.frames);
            totals.samples += count->samples;
            totals.nanoseconds += count->nanoseconds;
            totals.folded += count->flags & RS_STACK_FOLDED ? count->samples : 0;
            totals.nameless += count->frame ? 0 : count->samples;
        }
    return totals;
}

static void check_tree(void)
{
    for (int sample = 0; sample < 100000; sample++)
        add(random_below(2000), 12, 0);
    CHECK_EQUAL(read_back().folded, 0);
    for (int sample = 0; sample < 100000; sample++)
        add(random_below(UINT64_MAX), 1 + (unsigned)random_below(40), (uint32_t)random_below(9000));
    struct totals full = read_back();
    CHECK_EQUAL(full.samples, 200000);
    CHECK_EQUAL(full.nanoseconds, 7 * 200000);
    CHECK(full.folded > full.nameless && full.nameless > 0);
    CHECK(rs_record->used < RS_TREE_BYTES + 4096 && !rs_record->flags);
    /* What it knows keeps its callers. */
    for (int sample = 0; sample < 1000; sample++)
        add(random_below(2000), 12, 0);
    CHECK_EQUAL(read_back().folded, full.folded);
}

static void check_pace(void)
{
    CHECK_EQUAL(rs_pace_period(0, 0, 0), SECOND / 100);
    CHECK_EQUAL(rs_pace_period(0, 60 * SECOND, 4), SECOND / 100);
    CHECK_EQUAL(rs_pace_period(0, 120 * SECOND, 1), SECOND / 50);
    CHECK_EQUAL(rs_pace_period(0, 1000000 * SECOND, 1), SECOND / 10);
    CHECK_EQUAL(rs_pace_period(0, 0, 80), SECOND / 5);
    CHECK_EQUAL(rs_pace_period(250, 1000000 * SECOND, 80), SECOND / 250);
    rs_period = 1000000;
    uint64_t state = 0, sum = 0;
    for (int draw = 0; draw < 100000; draw++) {
        uint64_t period = rs_pace_draw(&state);
        CHECK(period > 600000 && period < 1400000 && (period <= 900000 || period >= 1100000));
        sum += period;
    }
    CHECK(sum / 100000 > 995000 && sum / 100000 < 1005000);
}

int main(void)
{
    room = rs_record_share(0, RS_TREE_BYTES);
    open_record("1");
    check_tree();
    check_pace();
}
