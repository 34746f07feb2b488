/* The arithmetic between records and tables, with a fake clock. */
#include "base/command/memory.h"
#include "base/command/print.h"
#include "test/check.h"
#include "test/output/inspect.h"
#include "test/output/synthetic.h"

#include <math.h>

#define SECOND SYNTHETIC_SECOND
#define CHECK_NEAR(actual, expected) CHECK(fabs((actual) - (expected)) < 1e-9)
#define CHECK_SAYS(profile, text) CHECK(strstr(profile_summary(profile), text))

static struct profile *merge_one(struct rs_record_header *record)
{
    return profile_merge(&record, 1);
}

static struct rs_call_row *call(struct rs_record_header *record, const char *function,
                                enum rs_category category, uint32_t region, uint64_t count,
                                uint64_t ticks)
{
    return synthetic_call(record, 0, synthetic_function(record, function, category),
                          synthetic_site(record, "src/solver.c", 88), region, count, ticks);
}

static void rows_of_one_line_are_merged(void)
{
    struct rs_record_header *record = synthetic_record(0, 1, 10 * SECOND);
    call(record, "MPI_Init", RS_CATEGORY_LIFECYCLE, 0, 1, 7 * SECOND);
    call(record, "MPI_Irecv", RS_CATEGORY_RECEIVE, 0, 4, SECOND)->bytes_recv = 3;
    struct rs_call_row *copy = call(record, "MPI_Irecv", RS_CATEGORY_RECEIVE, 0, 1, 2 * SECOND);
    copy->bytes_recv_elsewhere = UINT64_C(3) << 30;
    call(record, "MPI_Send", RS_CATEGORY_SEND, 0, 0, 0);
    call(record, "upc_alloc", RS_CATEGORY_ALLOCATION, 0, 1, 0)->bytes_recv = 1000;

    struct profile *profile = merge_one(record);
    CHECK_EQUAL(profile_rows(profile, "calls"), 3);
    CHECK_TEXT(profile_text(profile, "calls", "site", 1), "solver.c:88");
    CHECK_TEXT(profile_text(profile, "calls", "quality", 1), "exact");
    CHECK_EQUAL(profile_number(profile, "calls", "count", 1), 5);
    CHECK_NEAR(profile_number(profile, "calls", "time_min", 1), 0.25);
    CHECK_NEAR(profile_number(profile, "calls", "time_max", 1), 2);
    CHECK_EQUAL(profile_number(profile, "calls", "bytes_recv", 2), 1000);
    CHECK_EQUAL(profile_number(profile, "ranks", "bytes_recv", 0), 3221225475);
    CHECK_NEAR(profile_number(profile, "ranks", "mpi_time", 0), 3);
    CHECK_NEAR(profile_attribute(profile, "mpi_share"), 0.3);
    CHECK(!strstr(profile_summary(profile), "MPI_Init"));
    profile_close(profile);
}

static void regions_nest_and_close_at_the_end(void)
{
    struct rs_record_header *record = synthetic_record(0, 1, 10 * SECOND);
    struct rs_region_row *outer = synthetic_region(record, 0, 0, "a/b%", 1, 0);
    outer->started = SYNTHETIC_START + 2 * SECOND;
    uint32_t inner = synthetic_region(record, 0, outer->block.id, "inner", 3, 3 * SECOND)->block.id;
    synthetic_region(record, 0, inner, "never entered", 0, 0);
    call(record, "MPI_Send", RS_CATEGORY_SEND, inner, 2, SECOND)->bytes_sent = 64;

    struct profile *profile = merge_one(record);
    CHECK_EQUAL(profile_rows(profile, "regions"), 2);
    CHECK_TEXT(profile_text(profile, "regions", "name", 0), "a/b%");
    CHECK_TEXT(profile_text(profile, "regions", "path", 1), "a%2Fb%25/inner");
    CHECK_TEXT(profile_text(profile, "calls", "region", 0), "a%2Fb%25/inner");
    CHECK_NEAR(profile_number(profile, "regions", "time", 0), 8);
    CHECK_NEAR(profile_number(profile, "regions", "time_min", 0), 8);
    CHECK_NEAR(profile_number(profile, "regions", "self_time", 0), 5);
    CHECK_NEAR(profile_number(profile, "regions", "mpi_time", 0), 1);
    CHECK_EQUAL(profile_number(profile, "regions", "bytes_sent", 0), 64);
    CHECK_TEXT(profile_text(profile, "regions", "quality", 0), "exact");
    profile_close(profile);
}

static void totals_span_ranks_and_threads(void)
{
    struct rs_record_header *records[3];
    for (int rank = 0; rank < 3; rank++)
        records[rank] = synthetic_record(rank, 3, 10 * SECOND);
    uint32_t function =
        call(records[0], "MPI_Recv", RS_CATEGORY_RECEIVE, 0, 1, 8 * SECOND)->function;
    synthetic_call(records[0], 1, function, synthetic_site(records[0], "b.c", 1), 0, 1, 6 * SECOND);
    call(records[2], "MPI_Recv", RS_CATEGORY_RECEIVE, 0, 1, 2 * SECOND);
    synthetic_region(records[0], 0, 0, "cheap", 1, SECOND);
    uint32_t costly = synthetic_region(records[1], 0, 0, "costly", 1, 5 * SECOND)->block.id;
    synthetic_region(records[1], 0, costly, "child", 1, SECOND / 2);

    struct profile *profile = profile_merge(records, 3);
    CHECK_NEAR(profile_number(profile, "ranks", "mpi_time", 0), 14);
    CHECK_NEAR(profile_number(profile, "ranks", "thread_mpi_time", 0), 8);
    CHECK_EQUAL(profile_number(profile, "function_totals", "ranks", 0), 2);
    CHECK_NEAR(profile_number(profile, "function_totals", "rank_time_min", 0), 2);
    CHECK_NEAR(profile_number(profile, "function_totals", "rank_time_mean", 0), 8);
    CHECK_NEAR(profile_number(profile, "function_totals", "rank_time_max", 0), 14);
    CHECK_NEAR(profile_number(profile, "site_totals", "time", 0), 10);
    CHECK_TEXT(profile_text(profile, "region_totals", "path", 1), "costly/child");
    CHECK_TEXT(profile_text(profile, "region_totals", "path", 2), "cheap");
    CHECK_EQUAL(profile_number(profile, "region_totals", "max_rank", 0), 1);
    CHECK_EQUAL(profile_attribute(profile, "complete"), 1);
    profile_close(profile);
}

static void sizes_and_communicators_sum_threads(void)
{
    struct rs_record_header *record = synthetic_record(0, 1, SECOND);
    uint32_t function = synthetic_function(record, "MPI_Send", RS_CATEGORY_SEND);
    struct rs_comm_block *comm = synthetic_block(record, RS_BLOCK_COMM, 0, sizeof *comm);
    comm->id = 77;
    for (unsigned thread = 0; thread < 2; thread++) {
        struct rs_sizes_row *sizes = synthetic_block(record, RS_BLOCK_SIZES, thread, sizeof *sizes);
        sizes->function = function;
        sizes->sent[0] = sizes->sent[11] = 5;
        struct rs_comm_use_row *use =
            synthetic_block(record, RS_BLOCK_COMM_USE, thread, sizeof *use);
        use->comm = comm->block.id;
        use->bytes_recv = use->bytes_recv_elsewhere = 10;
        synthetic_pair(record, 0, 1, 100);
    }

    struct profile *profile = merge_one(record);
    CHECK_EQUAL(profile_rows(profile, "sizes"), 2);
    CHECK_EQUAL(profile_number(profile, "sizes", "max_bytes", 0), 0);
    CHECK_EQUAL(profile_number(profile, "sizes", "min_bytes", 1), 1024);
    CHECK_EQUAL(profile_number(profile, "sizes", "max_bytes", 1), 2047);
    CHECK_EQUAL(profile_number(profile, "size_totals", "messages", 1), 10);
    CHECK_EQUAL(profile_rows(profile, "communicators"), 1);
    CHECK_EQUAL(profile_number(profile, "communicators", "bytes_recv", 0), 40);
    CHECK_EQUAL(profile_rows(profile, "pairs"), 1);
    CHECK_EQUAL(profile_number(profile, "pairs", "bytes", 0), 200);
    profile_close(profile);
}

static void light_pairs_are_folded_by_node(void)
{
    enum { RANKS = 1200, PER_HOST = 100, KEPT = 1024 };
    static struct rs_record_header *records[RANKS];
    struct rs_record_header *first = records[0] = synthetic_record(0, RANKS, SECOND);
    for (int rank = 1; rank < RANKS; rank++) {
        records[rank] = memcpy(rs_allocate(first->used, 1), first, first->used);
        records[rank]->rank = rank;
        snprintf(records[rank]->host, sizeof first->host, "node%d", rank / PER_HOST);
    }
    for (int peer = 0; peer < RANKS; peer++)
        synthetic_pair(first, peer, 1, (uint64_t)peer);
    struct profile *profile = profile_merge(records, RANKS);
    CHECK_EQUAL(profile_rows(profile, "pairs"), KEPT + 2);
    CHECK_EQUAL(profile_number(profile, "pairs", "dst", 0), RANKS - KEPT);
    CHECK_TEXT(profile_text(profile, "pairs", "quality", KEPT - 1), "exact");
    CHECK_TEXT(profile_text(profile, "pairs", "quality", KEPT), "folded_by_node");
    CHECK_EQUAL(profile_number(profile, "pairs", "bytes", KEPT), 99 * 100 / 2);
    CHECK_EQUAL(profile_number(profile, "pairs", "dst", KEPT + 1), PER_HOST);
    CHECK_EQUAL(profile_number(profile, "pairs", "messages", KEPT + 1), RANKS - KEPT - PER_HOST);
    CHECK_SAYS(profile, "summed by node");
    profile_close(profile);
}

static void doubts_reach_the_file_and_the_summary(void)
{
    struct rs_record_header *record = synthetic_record(0, 1, 10 * SECOND);
    record->flags |= RS_RECORD_FULL;
    record->max_rss = 0;
    struct rs_call_row *poll = call(record, "MPI_Test", RS_CATEGORY_POLL, 0, 9, 2 * SECOND);
    poll->flags = RS_CALL_TIME_SAMPLED | RS_CALL_BYTES_ESTIMATED;
    synthetic_call(record, 0, poll->function, 0, 0, 1, SECOND);
    struct rs_name_block *name =
        synthetic_text(record, RS_BLOCK_NAME, sizeof *name, "tiny", "tiny.c");
    name->flags = RS_NAME_THROTTLED;
    synthetic_region(record, 0, 0, "unused", 500, SECOND)->name = name->block.id;

    struct profile *profile = merge_one(record);
    CHECK_TEXT(profile_text(profile, "calls", "quality", 0), "time_estimated,bytes_estimated");
    CHECK_TEXT(profile_text(profile, "calls", "site", 1), "(other)");
    CHECK_TEXT(profile_text(profile, "calls", "quality", 1), "folded");
    CHECK_TEXT(profile_text(profile, "regions", "quality", 0), "throttled");
    CHECK_TEXT(profile_text(profile, "regions", "file", 0), "tiny.c");
    CHECK_EQUAL(profile_number(profile, "ranks", "max_rss", 0), -1);
    CHECK_SAYS(profile, "~3.00 s");
    CHECK_SAYS(profile, ">500");
    CHECK_SAYS(profile, "RANKSCOPE_POLLS");
    CHECK_SAYS(profile, "RANKSCOPE_MEMORY");
    profile_close(profile);
}

static void estimated_polls_fit_in_their_region(void)
{
    struct rs_record_header *record = synthetic_record(0, 1, 10 * SECOND);
    uint32_t region = synthetic_region(record, 0, 0, "spin", 1, 5 * SECOND)->block.id;
    call(record, "MPI_Test", RS_CATEGORY_POLL, region, 9, 3 * SECOND)->flags = RS_CALL_TIME_SAMPLED;
    call(record, "MPI_Iprobe", RS_CATEGORY_POLL, region, 9, 3 * SECOND);

    struct profile *profile = merge_one(record);
    CHECK_EQUAL(profile_number(profile, "regions", "mpi_time", 0), 5);
    profile_close(profile);
}

static struct rs_record_header *killed_in(int rank, const char *function, enum rs_category category,
                                          int peer)
{
    struct rs_record_header *record = synthetic_record(rank, 8, 350 * SECOND);
    record->state = RS_STATE_RUNNING;
    record->end_tick = 0;
    struct rs_region_row *region = synthetic_region(record, 0, 0, "solve", 1, 0);
    region->started = SYNTHETIC_START + SECOND;
    struct rs_thread_row *thread = synthetic_thread(record, 0);
    thread->in_flight.call = call(record, function, category, region->block.id, 0, 0)->block.id;
    thread->in_flight.peer = peer;
    thread->region = region->block.id;
    thread->call_start = SYNTHETIC_START + 10 * SECOND;
    return record;
}

static void a_killed_job_shows_where_ranks_were(void)
{
    struct rs_record_header *records[] = {
        killed_in(0, "MPI_Allreduce", RS_CATEGORY_COLLECTIVE, RS_PEER_NONE),
        killed_in(1, "MPI_Allreduce", RS_CATEGORY_COLLECTIVE, RS_PEER_NONE),
        killed_in(3, "MPI_Recv", RS_CATEGORY_RECEIVE, 1),
        synthetic_record(4, 8, SECOND),
    };
    struct profile *profile = profile_merge(records, 4);
    CHECK_EQUAL(profile_attribute(profile, "complete"), 0);
    CHECK_TEXT(profile_text_attribute(profile, "ending"), "killed");
    CHECK_TEXT(profile_text_attribute(profile, "missing_ranks"), "2,5-7");
    CHECK_TEXT(profile_text(profile, "ranks", "current_call", 2), "MPI_Recv");
    CHECK_TEXT(profile_text(profile, "ranks", "current_call", 3), "");
    CHECK_NEAR(profile_number(profile, "ranks", "wall_time", 0), 350);
    CHECK_NEAR(profile_number(profile, "ranks", "mpi_time", 0), 340);
    CHECK_NEAR(profile_number(profile, "regions", "time", 0), 349);
    CHECK_TEXT(profile_text(profile, "regions", "quality", 0), "open");
    CHECK_EQUAL(profile_rows(profile, "calls"), 0);
    CHECK_SAYS(profile, "2 ranks (0-1) in MPI_Allreduce at solver.c:88 for 340 s, in region solve");
    CHECK_SAYS(profile, "rank 3 in MPI_Recv from 1 at solver.c:88");
    CHECK_SAYS(profile, "rank 4 reached MPI_Finalize");
    CHECK_SAYS(profile, "4 ranks (2,5-7) are missing");
    profile_close(profile);
}

static void hostile_names_stay_text(void)
{
    char name[600] = "\033[2J\n\xff\xc2\x9b";
    memset(name + strlen(name), 'x', 500);
    struct rs_record_header *record = synthetic_record(0, 2, SECOND);
    synthetic_fact(record, "command", name);
    synthetic_fact(record, "program", name);
    uint32_t region = synthetic_region(record, 0, 0, name, 1, SECOND)->block.id;
    synthetic_call(record, 0, synthetic_function(record, name, RS_CATEGORY_SEND),
                   synthetic_site(record, name, 1), region, 1, SECOND);
    record->state = RS_STATE_ABORTED;
    synthetic_thread(record, 0)->region = region;

    struct profile *profile = merge_one(record);
    CHECK(strncmp(profile_text(profile, "regions", "name", 0), "\033[2J\n\\xff\xc2\x9bx", 12) == 0);
    CHECK_SAYS(profile, "\\x1b[2J\\x0a\\xff\\xc2\\x9bx");
    size_t width = 0;
    for (const char *letter = profile_summary(profile); *letter; letter++) {
        width = *letter == '\n' ? 0 : width + 1;
        CHECK(width <= RS_SUMMARY_WIDTH && (*letter == '\n' || (*letter >= ' ' && *letter <= '~')));
    }
    profile_close(profile);
}

int main(void)
{
    rows_of_one_line_are_merged();
    regions_nest_and_close_at_the_end();
    totals_span_ranks_and_threads();
    sizes_and_communicators_sum_threads();
    light_pairs_are_folded_by_node();
    doubts_reach_the_file_and_the_summary();
    estimated_polls_fit_in_their_region();
    a_killed_job_shows_where_ranks_were();
    hostile_names_stay_text();
    return 0;
}
