/* A full record stops growing, and loses no call, byte or entry. */
#include "fixture.h"

#include "base/proc.h"

enum { DISTINCT = 100000, BYTES = 10, MEGABYTE = 1 << 20 };

static void measure_distinct_things(struct rs_thread *thread, uint32_t first)
{
    static struct rs_function send = {.name = "send", .category = RS_CATEGORY_SEND};
    for (uint32_t number = first; number < first + DISTINCT; number++) {
        char name[32];
        size_t length = (size_t)snprintf(name, sizeof name, "step %u", number);
        rs_region_enter(thread, rs_region_child_named(thread, name, length), 1);
        struct rs_site *site = site_at(thread, &send, number);
        rs_site_credit(thread, site, RS_SENT, BYTES);
        rs_pair_count(rs_pair_of(thread, (int32_t)number, RS_PAIR_P2P), BYTES);
        rs_call_leave(thread, site, 1, 2);
        CHECK_EQUAL(rs_region_stop(thread, rs_name_find(name, length), 3), RS_STOP_CLEAN);
    }
}

int main(void)
{
    struct rs_thread *thread = open_record("1");
    measure_distinct_things(thread, 1);
    uint64_t used = rs_record->used;
    uint64_t resident = rs_proc_memory().resident;
    measure_distinct_things(thread, 1 + DISTINCT);
    CHECK_EQUAL(rs_record->used, used);
    CHECK(used <= MEGABYTE && rs_proc_memory().resident < resident + MEGABYTE);
    CHECK_EQUAL(rs_record->flags, RS_RECORD_FULL);

    uint64_t calls = 0;
    uint64_t entries = 0;
    uint64_t bytes = 0;
    for (const struct rs_call_row *row = NULL; (row = next_block(row, RS_BLOCK_CALL));)
        calls += row->count;
    for (const struct rs_region_row *row = NULL; (row = next_block(row, RS_BLOCK_REGION));)
        entries += row->count;
    for (const struct rs_pair_row *row = NULL; (row = next_block(row, RS_BLOCK_PAIR));)
        bytes += row->bytes;
    CHECK_EQUAL(calls, 2 * DISTINCT);
    CHECK_EQUAL(entries, 2 * DISTINCT);
    CHECK_EQUAL(bytes, 2 * DISTINCT * BYTES);
    const struct rs_warning_block *warning = next_block(NULL, RS_BLOCK_WARNING);
    CHECK_TEXT(warning->text, "memory");
    CHECK(!next_block(warning, RS_BLOCK_WARNING));
    return 0;
}
