#include "test/output/large_job.h"

#include "base/formats/placement.h"
#include "test/output/sampled.h"
#include "test/output/synthetic.h"

#include <dlfcn.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { FUNCTIONS = 10, COMMUNICATORS = 3, PHASES = 5, STEPS = 10000, MESSAGE_BYTES = 65536 };
enum { CPU_WORDS = JOB_RANKS_PER_HOST / 64 };
enum { ALLREDUCE, WAITALL }; /* each of their ten rows has a full block of samples */
enum { ADDRESSES = 1000, TRUNK_FRAMES = 8 };

int large_job_stacks = 2000;

static const struct {
    const char *name;
    enum rs_category category;
    bool sends, receives;
} functions[FUNCTIONS] = {
    {"MPI_Allreduce", RS_CATEGORY_COLLECTIVE, true, true},
    {"MPI_Waitall", RS_CATEGORY_WAIT, false, false},
    {"MPI_Isend", RS_CATEGORY_SEND, true, false},
    {"MPI_Irecv", RS_CATEGORY_RECEIVE, false, true},
    {"MPI_Send", RS_CATEGORY_SEND, true, false},
    {"MPI_Ibcast", RS_CATEGORY_COLLECTIVE_START, false, true},
    {"MPI_Test", RS_CATEGORY_POLL, false, false},
    {"MPI_Pack", RS_CATEGORY_OTHER, false, false},
    {"MPI_Unpack", RS_CATEGORY_OTHER, false, false},
    {"MPI_Comm_rank", RS_CATEGORY_OTHER, false, false},
};

static const uint64_t wall_ticks = 100 * SYNTHETIC_SECOND;
static const uint64_t delay_ticks = 20 * SYNTHETIC_SECOND; /* of the slow rank */

/* Laid out once; each rank gets other figures. */
static struct {
    struct rs_record_header *record;
    struct rs_region_row *regions[JOB_REGIONS];
    struct rs_call_row *calls[JOB_CALL_ROWS];
    struct rs_wait_samples_block *samples[JOB_CALL_ROWS];
    struct rs_sizes_row *sizes[FUNCTIONS];
    struct rs_pair_row *pairs[JOB_NEIGHBOURS];
    struct rs_comm_use_row *uses[COMMUNICATORS];
    struct rs_timeline_block *timeline;
    struct rs_place_row *place;
    struct sampled sampled;
} job;

static uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return value ^ value >> 32;
}

/* Up to an eighth more. */
static uint64_t about(uint64_t value)
{
    static uint64_t draws;
    return value + ((value >> 3) * (scramble(++draws) >> 44) >> 20);
}

/* Addresses in this program, so that the writer looks up real symbols. */
static uint32_t add_site(uint32_t module, int number)
{
    Dl_info self;
    dladdr(&job, &self);
    struct rs_site_block *site =
        synthetic_block(job.record, RS_BLOCK_SITE, 0, sizeof *site + sizeof *site->frames);
    site->frame_count = 1;
    site->frames[0].module = module;
    site->frames[0].address =
        (uintptr_t)large_job_record - (uintptr_t)self.dli_fbase + 1 + 8 * (unsigned)number;
    return site->block.id;
}

/* A trunk, then a random tree with frames all over this program's code. Frames 2n and 2n + 1 of its
 * last third are the two stacks that a rank's count n may have. */
static void lay_out_stacks(uint32_t module)
{
    extern const char code_start[] __asm__("_init"), code_end[] __asm__("etext");
    Dl_info self;
    dladdr(&job, &self);
    uint64_t first = (uintptr_t)code_start - (uintptr_t)self.dli_fbase;
    uint64_t length = (uintptr_t)code_end - (uintptr_t)code_start;
    uint32_t inner = (uint32_t)large_job_stacks;
    job.sampled = sampled_begin(job.record, 3 * (size_t)inner);
    for (uint32_t i = 0; i < 3 * inner; i++) {
        uint32_t choices = i < inner ? i : inner;
        uint32_t caller = i <= TRUNK_FRAMES ? i : choices - scramble(i) % (choices - TRUNK_FRAMES);
        uint64_t address = first + scramble(1 + scramble(~i) % ADDRESSES) % length;
        sampled_frame(&job.sampled,
                      (struct rs_frame){address, module, caller, RS_FRAME_INSTRUCTION});
    }
    for (uint32_t i = 0; i < inner; i++) {
        struct rs_stack_count *count = sampled_count(&job.sampled, 0, 0);
        const struct rs_call_row *call = job.calls[i / 10 % JOB_CALL_ROWS];
        count->region = call->region;
        count->call = i % 10 == 9 ? call->block.id : 0;
        count->activity = count->call ? RS_ACTIVITY_MPI : RS_ACTIVITY_COMPUTE;
    }
}

static void lay_out_calls(void)
{
    char *program = realpath("/proc/self/exe", NULL);
    struct rs_block *module = synthetic_text(job.record, RS_BLOCK_MODULE,
                                             offsetof(struct rs_module_block, path), program, NULL);
    free(program);
    for (int i = 0; i < FUNCTIONS; i++) {
        uint32_t id = synthetic_function(job.record, functions[i].name, functions[i].category);
        job.sizes[i] = synthetic_block(job.record, RS_BLOCK_SIZES, 0, sizeof *job.sizes[i]);
        job.sizes[i]->function = id;
    }
    for (int i = 0; i < JOB_CALL_ROWS; i++) {
        int function = i % FUNCTIONS, region = (i / FUNCTIONS + 3 * function) % JOB_REGIONS;
        job.calls[i] =
            synthetic_call(job.record, 0, job.sizes[function]->function, add_site(module->id, i),
                           job.regions[region]->block.id, STEPS, 0);
        if (function == ALLREDUCE || function == WAITALL)
            job.samples[i] = synthetic_samples(job.record, job.calls[i], RS_WAIT_SAMPLES_PER_SITE);
    }
    lay_out_stacks(module->id);
}

static void lay_out_placement(void)
{
    struct rs_cpus_block *node = synthetic_block(
        job.record, RS_BLOCK_CPUS, 0, sizeof *node + JOB_RANKS_PER_HOST * sizeof *node->cpus);
    for (int cpu = 0; cpu < JOB_RANKS_PER_HOST; cpu++)
        node->cpus[cpu] =
            (struct rs_cpu){(int16_t)cpu, (int16_t)(cpu / 64), (int16_t)(cpu / 16), 1};
    job.place = synthetic_block(job.record, RS_BLOCK_PLACE, 0,
                                sizeof *job.place + CPU_WORDS * sizeof *job.place->words);
}

static void lay_out(int world_size)
{
    job.record = synthetic_record(0, world_size, wall_ticks);
    for (int i = 0; i < JOB_REGIONS; i++) {
        char name[32];
        snprintf(name, sizeof name, i < PHASES ? "phase_%d" : "kernel_%d", i);
        uint32_t parent = i < PHASES ? 0 : job.regions[i % PHASES]->block.id;
        job.regions[i] = synthetic_region(job.record, 0, parent, name, STEPS, 0);
    }
    lay_out_calls();
    lay_out_placement();
    for (int i = 0; i < JOB_NEIGHBOURS; i++)
        job.pairs[i] = synthetic_pair(job.record, 0, STEPS, 0);
    for (int i = 0; i < COMMUNICATORS; i++) {
        struct rs_comm_block *comm = synthetic_block(job.record, RS_BLOCK_COMM, 0, sizeof *comm);
        comm->id = (uint64_t)i;
        comm->size = world_size;
        job.uses[i] = synthetic_block(job.record, RS_BLOCK_COMM_USE, 0, sizeof *job.uses[i]);
        job.uses[i]->comm = comm->block.id;
    }
    job.timeline = synthetic_timeline(job.record, 0, UINT64_C(1) << 30, JOB_TIMELINE_BINS);
}

static void fill_samples(int row, int rank, int world_size)
{
    bool collective = row % FUNCTIONS == ALLREDUCE;
    uint64_t mean = job.calls[row]->ticks / STEPS;
    for (uint64_t i = 0; i < RS_WAIT_SAMPLES_PER_SITE; i++) {
        uint64_t sequence = 1 + (uint64_t)row * STEPS + i;
        job.samples[row]->samples[i] = (struct rs_wait_sample){
            .key = scramble(collective ? sequence : sequence + ((uint64_t)rank << 32)) /
                   (STEPS / RS_WAIT_SAMPLES_PER_SITE),
            .ticks = about(mean - mean / 16),
            .bytes = MESSAGE_BYTES,
            .members = collective ? world_size : 0,
            .peer = collective ? RS_PEER_NONE : job.pairs[i % JOB_NEIGHBOURS]->peer,
        };
    }
}

/* All but the slow rank wait for it in the first row. */
static void fill_calls(int rank, int world_size, bool slow)
{
    struct rs_thread_row *thread = synthetic_thread(job.record, 0);
    thread->call_ticks = thread->bytes = 0;
    for (int i = 0; i < JOB_CALL_ROWS; i++) {
        struct rs_call_row *call = job.calls[i];
        call->ticks = about(wall_ticks / 1000) + (i == 0 && !slow ? delay_ticks : 0);
        call->min = about(call->ticks / STEPS / 2);
        call->max = about(call->ticks / STEPS * 20);
        call->ticks_before = about(wall_ticks / 160) + (i == 0 && slow ? delay_ticks : 0);
        call->bytes_sent = functions[i % FUNCTIONS].sends ? about(MESSAGE_BYTES) * STEPS : 0;
        call->bytes_recv = functions[i % FUNCTIONS].receives ? about(MESSAGE_BYTES) * STEPS : 0;
        thread->call_ticks += call->ticks;
        thread->bytes += call->bytes_sent + call->bytes_recv;
        if (job.samples[i])
            fill_samples(i, rank, world_size);
    }
    for (int i = 0; i < FUNCTIONS; i++) {
        for (int bucket = 15; bucket < 18; bucket++) {
            job.sizes[i]->sent[bucket] = functions[i].sends ? about(3 * STEPS) : 0;
            job.sizes[i]->received[bucket] = functions[i].receives ? about(3 * STEPS) : 0;
        }
    }
    for (int i = 0; i < COMMUNICATORS; i++) {
        job.uses[i]->count = 20 * STEPS;
        job.uses[i]->ticks = about(thread->call_ticks / 4);
        job.uses[i]->bytes_sent = about(thread->bytes / 8);
        job.uses[i]->bytes_recv = about(thread->bytes / 8);
    }
    for (uint64_t i = 0; i < JOB_TIMELINE_BINS; i++) {
        uint64_t ticks = thread->call_ticks / JOB_TIMELINE_BINS;
        uint64_t bytes = thread->bytes / JOB_TIMELINE_BINS;
        job.timeline->bins[i] = (struct rs_timeline_bin){
            i * ticks + about(ticks / 2), i * bytes + about(bytes / 2), job.record->max_rss};
    }
}

static void fill_regions(void)
{
    for (int i = 0; i < JOB_REGIONS; i++) {
        struct rs_region_row *region = job.regions[i];
        region->ticks = about(i < PHASES ? wall_ticks / 7 : wall_ticks / 48);
        region->ticks += i == 0 ? delay_ticks : 0;
        region->min = about(region->ticks / STEPS / 2);
        region->max = about(region->ticks / STEPS * 4);
    }
}

/* The cells around this one, in a periodic cube. */
static void fill_pairs(int rank, int world_size)
{
    int side = (int)lround(cbrt(world_size));
    for (int i = 0; i < JOB_NEIGHBOURS; i++) {
        int cell = i + (i >= JOB_NEIGHBOURS / 2);
        int step = cell % 3 - 1 + (cell / 3 % 3 - 1) * side + (cell / 9 - 1) * side * side;
        job.pairs[i]->peer = ((rank + step) % world_size + world_size) % world_size;
        job.pairs[i]->bytes = about(MESSAGE_BYTES) * STEPS;
    }
}

/* The nth hottest stack has an nth of the hottest one's samples. */
static void fill_stacks(void)
{
    struct rs_sampled_thread_row *thread = job.sampled.thread;
    thread->samples = 0;
    for (uint32_t i = 0, stacks = (uint32_t)large_job_stacks; i < stacks; i++) {
        struct rs_stack_count *count = &job.sampled.counts->counts[i];
        count->frame = stacks + 1 + 2 * i + (i >= stacks / 10 && about(1 << 20) % 2);
        count->samples = 1 + about(1000) / (i + 1);
        count->nanoseconds = count->samples * SAMPLE_NS;
        thread->samples += count->samples;
    }
    thread->cpu_ns = thread->sampled_ns = thread->samples * SAMPLE_NS;
}

static void fill_place(int cpu)
{
    job.place->cpu = cpu;
    job.place->usage[RS_USAGE_USER_NS] = about(wall_ticks - wall_ticks / 8);
    job.place->usage[RS_USAGE_MINOR_FAULTS] = about(250000);
    for (int word = 0; word < CPU_WORDS; word++) {
        uint64_t bit = word == cpu / 64 ? UINT64_C(1) << cpu % 64 : 0;
        job.place->words[word] = (struct rs_place_word){bit, bit};
    }
}

const struct rs_record_header *large_job_record(int rank, int world_size)
{
    if (!job.record)
        lay_out(world_size);
    job.record->rank = rank;
    job.record->world_size = world_size;
    job.record->pid = 1000 + rank % JOB_RANKS_PER_HOST;
    job.record->end_tick = SYNTHETIC_START + wall_ticks + about(SYNTHETIC_SECOND / 100);
    job.record->max_rss = about(250000) * 4096;
    snprintf(job.record->host, sizeof job.record->host, "node%05d", rank / JOB_RANKS_PER_HOST);
    fill_place(rank % JOB_RANKS_PER_HOST);
    fill_regions();
    fill_stacks();
    fill_pairs(rank, world_size);
    fill_calls(rank, world_size, rank == world_size / 3 % JOB_RANKS_PER_HOST);
    return job.record;
}
