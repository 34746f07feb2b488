/* Threads that come and go lose no count, and the later ones add nothing to the record. */
#include "fixture.h"

#include <pthread.h>

enum { WAVES = 50, AT_ONCE = 4, CALLS = 200, LINES = 8 };

static struct rs_function receive = {.name = "receive", .category = RS_CATEGORY_RECEIVE};
static struct rs_site *main_site;
static pthread_barrier_t together;

static void *work(void *unused)
{
    struct rs_thread *thread = rs_thread_attach();
    CHECK(thread && thread->number >= 1 && thread->number <= AT_ONCE);
    pthread_barrier_wait(&together);
    rs_region_enter(thread, rs_region_child_named(thread, "left open", 9), rs_ticks());
    for (uint32_t call = 0; call < CALLS; call++) {
        struct rs_site *site = site_at(thread, &receive, 1 + call % LINES);
        uint64_t start = rs_call_enter(thread, site, 0);
        rs_site_received_elsewhere(thread, main_site, 1);
        rs_call_leave(thread, site, start, rs_ticks());
    }
    rs_warn("topic", "once");
    return unused;
}

static void run_wave(void)
{
    pthread_t threads[AT_ONCE];
    for (int index = 0; index < AT_ONCE; index++)
        CHECK_EQUAL(pthread_create(&threads[index], NULL, work, NULL), 0);
    for (int index = 0; index < AT_ONCE; index++)
        pthread_join(threads[index], NULL);
}

int main(void)
{
    main_site = site_at(open_record("32"), &receive, LINES + 1);
    pthread_barrier_init(&together, NULL, AT_ONCE);
    run_wave();
    uint64_t used = rs_record->used;
    for (int wave = 1; wave < WAVES; wave++)
        run_wave();
    CHECK_EQUAL(rs_record->used, used);
    CHECK_EQUAL(main_site->row->bytes_recv_elsewhere, WAVES * AT_ONCE * CALLS);

    uint64_t calls = 0;
    for (const struct rs_call_row *row = NULL; (row = next_block(row, RS_BLOCK_CALL));)
        calls += row->count;
    CHECK_EQUAL(calls, WAVES * AT_ONCE * CALLS);
    for (const struct rs_region_row *row = NULL; (row = next_block(row, RS_BLOCK_REGION));)
        CHECK(row->count == WAVES && !row->started);
    return 0;
}
