/* Damaged records are refused with a reason, or else are safe for every stage. */
#include "output/merge/merge.h"
#include "test/check.h"
#include "test/output/large_job.h"
#include "test/output/synthetic.h"

#include <unistd.h>

enum { ROUNDS = 1500, RECORDS_PER_MERGE = 100 };

static void check_refused(struct rs_record_header *record, size_t length, const char *reason)
{
    struct rs_view view;
    CHECK(!rs_view_open(&view, record, length));
    CHECK(strstr(view.problem, reason));
    free(record);
}

static void refusals_name_the_cause(void)
{
    struct rs_record_header *record = synthetic_record(0, 1, 1);
    check_refused(record, record->used - 1, "truncated");
    check_refused(synthetic_record(0, 1, 1), 20, "truncated");
    check_refused(synthetic_record(0, 1, 1), 0, "not a Rankscope record");
    record = synthetic_record(1, 1, 1);
    check_refused(record, record->used, "header");

    record = synthetic_record(0, 1, 1);
    record->version = 7;
    check_refused(record, record->used, "version 7");

    record = synthetic_record(0, 1, 1);
    struct rs_region_row *region = synthetic_region(record, 0, 0, "own parent", 1, 1);
    region->parent = region->block.id;
    check_refused(record, record->used, "corrupt");

    record = synthetic_record(0, 1, 1);
    synthetic_call(record, 0, synthetic_name(record, "no function"), 0, 0, 1, 1);
    check_refused(record, record->used, "corrupt");

    record = synthetic_record(0, 1, 1);
    struct rs_block *fact = synthetic_text(record, RS_BLOCK_FACT, sizeof *fact, "endless", NULL);
    fact->filled--;
    check_refused(record, record->used, "corrupt");
}

static void optional_kinds_are_bounded(void)
{
    struct optional {
        struct rs_block block;
        uint64_t head, items[];
    };
    const unsigned kind = RS_BLOCK_KINDS - 1;
    struct rs_record_header *record = synthetic_record(0, 1, 1);
    struct rs_block *cut = synthetic_block(record, kind, 0, sizeof *cut);
    struct optional *whole = synthetic_block(record, kind, 0, sizeof *whole + 20);
    struct rs_view view;
    CHECK(rs_view_open(&view, record, record->used));
    CHECK(!RS_VIEW_GET(&view, cut->id, kind, struct optional));
    CHECK(!RS_VIEW_GET(&view, whole->block.id + 1, kind, struct optional));
    CHECK(rs_view_next(&view, NULL, kind, sizeof *whole) == whole);
    CHECK_EQUAL(RS_BLOCK_ITEMS(whole, items), 2);
    rs_view_close(&view);
    free(record);
}

static uint64_t draw(void)
{
    static uint64_t state = 2024;
    state = state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return state >> 24;
}

/* Changes words near the starts of blocks, where ids, counts and flags are. */
static void damage(struct rs_record_header *record)
{
    static const uint32_t values[] = {0, 1, 2, 7, 48, 300, INT32_MAX, 0x80000000, UINT32_MAX};
    size_t length = record->used;
    for (size_t offset = sizeof *record; offset < length;) {
        uint32_t *words = (void *)((char *)record + offset), size = words[0];
        if (draw() % 100 == 0)
            words[draw() % (size < 160 ? size / 4 : 40)] = values[draw() % 9];
        offset += size;
    }
    record->state = draw() % (RS_STATE_ABORTED + 1);
    record->end_tick = draw() % 4 ? record->end_tick : draw() % 2 * UINT64_MAX;
}

static void damaged_records_are_safe(void)
{
    int accepted = 0;
    for (int round = 0; round < ROUNDS / RECORDS_PER_MERGE; round++) {
        struct rs_merge *merge =
            rs_merge_begin(&(struct rs_merge_options){.output = "./", .summary = "off"}, NULL);
        for (int rank = 0; rank < RECORDS_PER_MERGE; rank++) {
            const struct rs_record_header *sound = large_job_record(rank, RECORDS_PER_MERGE);
            void *copy = malloc(sound->used);
            CHECK(copy);
            damage(memcpy(copy, sound, sound->used));
            struct rs_view view;
            if (rs_view_open(&view, copy, sound->used)) {
                CHECK(!rs_merge_add(merge, &view, false));
                CHECK(rs_merge_add(merge, &view, false));
                accepted++;
            }
            rs_view_close(&view);
            free(copy);
        }
        char *path = rs_merge_end(merge);
        CHECK(path && unlink(path) == 0);
        free(path);
    }
    CHECK(accepted > ROUNDS / 10 && accepted < ROUNDS);
}

int main(void)
{
    large_job_stacks = 20;
    refusals_name_the_cause();
    optional_kinds_are_bounded();
    damaged_records_are_safe();
    return 0;
}
