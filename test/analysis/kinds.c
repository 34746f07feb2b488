#include "test/analysis/kinds.h"

#include "base/formats/placement.h"
#include "base/formats/scheduler.h"

#include <unistd.h>

struct simulation *run;
struct sampled samples[MOST_RANKS];
char program[PATH_MAX];

/* Names for samples. The test is linked at fixed addresses, so that these are its file's. */
static volatile int differs;
#define ROUTINE(name) \
    __attribute__((noinline)) void name(void) \
    { \
        differs = __LINE__; \
    }
ROUTINE(dgemm_)
ROUTINE(dgemm_kernel)
ROUTINE(for_read_seq_lis)
ROUTINE(for_write_seq_fmt)
ROUTINE(H5Dwrite_rows)
ROUTINE(load_mesh)
ROUTINE(save_field)
ROUTINE(solve)

struct rs_record_header *record_of(int rank)
{
    return run->ranks[rank].record;
}

void begin(int ranks)
{
    CHECK(readlink("/proc/self/exe", program, sizeof program - 1) > 0);
    run = simulation_begin(ranks, 1);
    for (int rank = 0; rank < ranks; rank++)
        samples[rank] = sampled_begin(record_of(rank), 16);
}

void play(double others)
{
    for (int rank = 0; rank < run->size; rank++)
        simulate_work(run, rank, NULL, (uint64_t)((rank ? others : 10) * SECOND));
    simulate_collective(run, (struct collective){0});
}

struct profile *profile;

void expect(const char *kinds, const char *ranks, double seconds, const char *words)
{
    if (profile)
        profile_close(profile);
    profile = simulation_end(run, -1);
    free(run);
    char found[200] = "";
    for (size_t row = 0; row < profile_rows(profile, "findings"); row++)
        sprintf(found + strlen(found), "%s%s", row ? " " : "",
                profile_text(profile, "findings", "kind", row));
    if (strcmp(found, kinds) != 0 || getenv("SHOW"))
        fputs(profile_summary(profile), stderr);
    CHECK_TEXT(found, kinds);
    if (!*kinds) {
        CHECK(strstr(profile_summary(profile), words));
        return;
    }
    CHECK_TEXT(profile_text(profile, "findings", "ranks", 0), ranks);
    CHECK_NEAR(profile_number(profile, "findings", "seconds", 0), seconds, 0.02);
    CHECK(strstr(profile_text(profile, "findings", "text", 0), words));
}

void expect_none(const char *words)
{
    expect("", "", 0, words);
}

void expect_column(const char *column, const char *text)
{
    CHECK_TEXT(profile_text(profile, "findings", column, 0), text);
}

uint32_t module_named(int rank, const char *path)
{
    return ((struct rs_block *)synthetic_text(record_of(rank), RS_BLOCK_MODULE,
                                              offsetof(struct rs_module_block, path), path, NULL))
        ->id;
}

void sample(int rank, routine *caller, routine *callee, double seconds)
{
    uint32_t module = module_named(rank, program), frame = 0;
    routine *const routines[] = {caller, callee};
    for (size_t i = 0; i < 2 && routines[i]; i++)
        frame = sampled_frame(&samples[rank], (struct rs_frame){(uintptr_t)routines[i], module,
                                                                frame, RS_FRAME_FUNCTION});
    sampled_count(&samples[rank], frame, (uint64_t)(seconds * 100));
}

struct rs_file_use_row *use(int rank, const char *path)
{
    const struct rs_block *file = synthetic_text(record_of(rank), RS_BLOCK_FILE,
                                                 offsetof(struct rs_file_block, path), path, NULL);
    struct rs_file_use_row *row =
        synthetic_block(record_of(rank), RS_BLOCK_FILE_USE, 0, sizeof *row);
    row->file = file->id;
    row->opens = row->meta_calls = 1;
    return row;
}

struct rs_file_use_row *transfer(int rank, const char *path, enum rs_io_way way, uint64_t calls,
                                 uint64_t each, double seconds)
{
    struct rs_file_use_row *row = use(rank, path);
    row->traffic[way].bytes = calls * each;
    row->traffic[way].ticks = (uint64_t)(seconds * SECOND);
    row->traffic[way].requests[rs_request_class(each)] = calls;
    return row;
}

void schedule(int rank, unsigned thread, uint64_t running, uint64_t asleep, uint64_t ready)
{
    synthetic_thread(record_of(rank), thread);
    struct rs_schedule_row *row =
        synthetic_block(record_of(rank), RS_BLOCK_SCHEDULE, thread, sizeof *row);
    row->lived = 10 * SECOND;
    row->cpu_ns = running * SECOND;
    row->outside_ns = (running + asleep + ready) * SECOND;
    row->absent_ns[RS_ASLEEP] = asleep * SECOND;
    row->ready_ns = row->absent_ns[RS_READY] = ready * SECOND;
}

uint64_t *place(int rank, int cores, uint64_t running, uint64_t ready)
{
    struct rs_cpus_block *node = synthetic_block(record_of(rank), RS_BLOCK_CPUS, 0,
                                                 sizeof *node + (size_t)cores * sizeof *node->cpus);
    for (int cpu = 0; cpu < cores; cpu++)
        node->cpus[cpu] = (struct rs_cpu){(int16_t)cpu, 0, 0, true};
    struct rs_place_row *row =
        synthetic_block(record_of(rank), RS_BLOCK_PLACE, 0, sizeof *row + sizeof *row->words);
    row->words[0] = (struct rs_place_word){(1U << cores) - 1, 1};
    row->usage[RS_USAGE_USER_NS] = running * SECOND;
    row->usage[RS_USAGE_WAIT_NS] = ready * SECOND;
    return row->usage;
}

void allocate(int rank, uint64_t peak_percent)
{
    struct rs_allocation_block *block =
        synthetic_block(record_of(rank), RS_BLOCK_ALLOCATION, 0, sizeof *block);
    block->memory = 1000000000;
    record_of(rank)->max_rss = peak_percent * 10000000;
}
