/* The region tree's arithmetic, and what wrong nesting leaves of it. */
#include "fixture.h"

enum { NAMES = 3, DEPTH = 6, PATHS = 4096, STEPS = 200000 };

static struct rs_thread *thread;

static struct rs_region *start(const char *name, uint64_t now)
{
    struct rs_region *region = rs_region_child_named(thread, name, strlen(name));
    rs_region_enter(thread, region, now);
    return region;
}

static enum rs_stop stop(const char *name, uint64_t now)
{
    return rs_region_stop(thread, rs_name_find(name, strlen(name)), now);
}

static void direct_recursion_is_one_row(void)
{
    const struct rs_region *outer = start("solve", 100);
    CHECK(start("solve", 110) == outer);
    CHECK_EQUAL(stop("solve", 120), RS_STOP_CLEAN);
    CHECK_EQUAL(stop("solve", 150), RS_STOP_CLEAN);
    start("solve", 200);
    stop("solve", 220);
    CHECK_EQUAL(outer->row->count, 3);
    CHECK_EQUAL(outer->row->ticks, 70);
    CHECK_EQUAL(outer->row->min, 20);
    CHECK_EQUAL(outer->row->max, 50);
}

static void wrong_stops_leave_the_rest_intact(void)
{
    const struct rs_region *outer = start("outer", 100);
    const struct rs_region *inner = start("inner", 110);
    CHECK_EQUAL(stop("never started", 115), RS_STOP_NOT_OPEN);
    CHECK_EQUAL(stop("outer", 130), RS_STOP_CROSSED);
    CHECK_EQUAL(stop("inner", 140), RS_STOP_NOT_OPEN);
    CHECK_EQUAL(inner->row->ticks, 20);
    CHECK_EQUAL(outer->row->ticks, 30);
    CHECK(!thread->region->parent);
}

static void too_deep_is_summed(void)
{
    enum { LEVELS = 3 * RS_REGION_DEPTH_LIMIT };
    for (int level = 0; level < LEVELS; level++)
        start(level % 2 ? "odd" : "even", 10);
    CHECK_TEXT(thread->region->name->text, "(other)");
    CHECK_EQUAL(thread->region->row->count, LEVELS - RS_REGION_DEPTH_LIMIT);
    for (int level = LEVELS - 1; level >= 0; level--)
        CHECK_EQUAL(stop(level % 2 ? "odd" : "even", 20), RS_STOP_CLEAN);
    CHECK(!thread->region->parent);
}

/* The model numbers a path by its names as digits; a repeated name adds none. */
static void random_walk_matches_a_model(void)
{
    static const char *const names[NAMES + 1] = {NULL, "a", "b", "c"};
    static struct {
        const struct rs_region *region;
        uint64_t count, ticks;
    } model[PATHS];
    struct {
        unsigned path;
        uint64_t start;
    } stack[DEPTH + 1] = {{0}};
    int depth = 0;
    for (uint64_t now = 1; now < STEPS || depth; now += 1 + random_below(5)) {
        unsigned path = stack[depth].path;
        if (depth == 0 || (now < STEPS && depth < DEPTH && random_below(2))) {
            unsigned name = 1 + (unsigned)random_below(NAMES);
            path = name == path % 4 ? path : path * 4 + name;
            const struct rs_region *region = start(names[name], now);
            CHECK(!model[path].region || model[path].region == region);
            model[path].region = region;
            model[path].count++;
            stack[++depth].path = path;
            stack[depth].start = now;
        } else {
            CHECK_EQUAL(stop(names[path % 4], now), RS_STOP_CLEAN);
            depth--;
            model[path].ticks += stack[depth].path == path ? 0 : now - stack[depth + 1].start;
        }
    }
    for (int path = 0; path < PATHS; path++) {
        if (model[path].region) {
            CHECK_EQUAL(model[path].region->row->count, model[path].count);
            CHECK_EQUAL(model[path].region->row->ticks, model[path].ticks);
        }
    }
}

int main(void)
{
    thread = open_record("32");
    direct_recursion_is_one_row();
    wrong_stops_leave_the_rest_intact();
    too_deep_is_summed();
    random_walk_matches_a_model();
    return 0;
}
