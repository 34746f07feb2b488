#include "test/analysis/simulation.h"

#include "base/command/memory.h"
#include "test/check.h"

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

struct simulation *simulation_begin(int size, uint64_t seed)
{
    CHECK(size <= MOST_RANKS);
    struct simulation *simulation = rs_allocate(1, sizeof *simulation);
    simulation->size = size;
    simulation->random = seed;
    for (int rank = 0; rank < size; rank++)
        simulation->ranks[rank].record = synthetic_record(rank, size, 0);
    return simulation;
}

uint64_t simulation_random(struct simulation *simulation, uint64_t limit)
{
    uint64_t value = simulation->random += UINT64_C(0x9e3779b97f4a7c15);
    for (int round = 0; round < 2; round++)
        value = (value ^ value >> 31) * UINT64_C(0xd6e8feb86659fd93);
    return (value ^ value >> 32) % limit;
}

static struct simulated_row *row_of(struct simulated_rank *rank, const char *name, uint32_t line)
{
    struct simulated_row *row = rank->rows;
    while (row->name && (row->line != line || strcmp(row->name, name) != 0))
        CHECK(++row < rank->rows + MOST_ROWS);
    row->name = name;
    row->line = line;
    return row;
}

void simulate_work(struct simulation *simulation, int rank, const char *region, uint64_t ticks)
{
    struct simulated_rank *self = &simulation->ranks[rank];
    self->now += ticks;
    self->away += ticks;
    if (!region)
        return;
    struct simulated_row *row = row_of(self, region, 0);
    if (!row->region.row) {
        struct rs_region_row *added = synthetic_region(self->record, 0, 0, region, 0, 0);
        row->region = (struct rs_region){.row = added,
                                         .parent = &self->root,
                                         .id = added->block.id,
                                         .best_own_ticks = UINT64_MAX};
    }
    self->thread.row = synthetic_thread(self->record, 0);
    rs_region_open(&self->thread, &row->region, SYNTHETIC_START + self->now - ticks);
    rs_region_close(&self->thread, SYNTHETIC_START + self->now);
}

struct rs_call_row *simulate_calls(struct simulation *simulation, int rank, const char *function,
                                   enum rs_category category, uint32_t line, uint64_t count,
                                   uint64_t ticks)
{
    struct simulated_rank *self = &simulation->ranks[rank];
    struct simulated_row *row = row_of(self, function, line);
    if (!row->call)
        row->call =
            synthetic_call(self->record, 0, synthetic_function(self->record, function, category),
                           synthetic_site(self->record, "app.c", line), 0, 0, 0);
    struct rs_call_row *call = row->call;
    call->count += count;
    call->ticks += ticks;
    call->min = ticks / count < call->min ? ticks / count : call->min;
    call->max = later(call->max, ticks / count);
    call->ticks_before += self->now - self->call_end;
    synthetic_thread(self->record, 0)->call_ticks += ticks;
    self->call_end = self->now += ticks;
    return call;
}

static void offer(struct simulated_rank *rank, struct simulated_row *row,
                  struct rs_wait_sample sample)
{
    if (!row->samples) {
        row->samples = synthetic_samples(rank->record, row->call, RS_WAIT_SAMPLES_PER_SITE);
        row->samples->offered = 0;
    }
    struct rs_wait_samples_block *block = row->samples;
    block->offered++;
    if (block->offered <= RS_WAIT_SAMPLES_PER_SITE) {
        block->samples[block->offered - 1] = sample;
        block->block.filled = (uint32_t)(sizeof *block + block->offered * sizeof sample);
        return;
    }
    struct rs_wait_sample *largest = block->samples;
    for (size_t i = 0; i < RS_WAIT_SAMPLES_PER_SITE; i++)
        largest = block->samples[i].key > largest->key ? &block->samples[i] : largest;
    if (sample.key < largest->key)
        *largest = sample;
}

static void take_part(struct simulation *simulation, int rank, const struct collective *call,
                      uint64_t ready, uint64_t key)
{
    struct simulated_rank *self = &simulation->ranks[rank];
    bool is_root = call->flow != ALL_TO_ALL && rank == call->root;
    bool only_sends = call->flow != ALL_TO_ALL && is_root == (call->flow == FROM_ROOT);
    uint64_t wait = only_sends ? 0 : later(ready, self->now) - self->now;
    uint32_t line = is_root && call->root_line ? call->root_line : call->line;
    uint64_t own = rank == call->root ? call->root_transfer : 0;
    self->waited += wait;
    simulate_calls(simulation, rank, call->function,
                   call->is_file_call ? RS_CATEGORY_FILE : RS_CATEGORY_COLLECTIVE, line, 1,
                   wait + call->transfer + own)
        ->bytes_sent += call->bytes;
    offer(self, row_of(self, call->function, line),
          (struct rs_wait_sample){.key = key,
                                  .ticks = wait + call->transfer + own,
                                  .bytes = call->bytes,
                                  .members = call->members,
                                  .peer = call->flow == ALL_TO_ALL ? RS_PEER_NONE : call->root,
                                  .came_from = self->thread.came_from,
                                  .outside_kiloticks = (uint32_t)(self->away >> 10)});
    self->away = self->thread.overrun = self->thread.came_from = 0;
}

void simulate_collective(struct simulation *simulation, struct collective call)
{
    call.function = call.function ? call.function : "MPI_Allreduce";
    call.line = call.line ? call.line : 10;
    call.members = call.members ? call.members : simulation->size;
    call.bytes = call.bytes ? call.bytes : 8;
    call.transfer = call.transfer ? call.transfer : 10 * US;

    uint64_t ready = simulation->ranks[call.flow == FROM_ROOT ? call.root : call.first].now;
    for (int i = 0; call.flow != FROM_ROOT && i < call.members; i++)
        ready = later(ready, simulation->ranks[call.first + i].now);
    uint64_t key = simulation_random(simulation, UINT64_MAX);
    for (int i = 0; i < call.members; i++)
        take_part(simulation, call.first + i, &call, ready, key);
}

/* One side's blocking call, which may have waited for the peer. */
static void exchange(struct simulation *simulation, int rank, int peer, const char *function,
                     uint32_t line, uint64_t bytes, uint64_t wait, uint64_t transfer)
{
    bool receives = strcmp(function, "MPI_Recv") == 0;
    struct rs_call_row *call = simulate_sampled(
        simulation, rank, function, receives ? RS_CATEGORY_RECEIVE : RS_CATEGORY_SEND, line, wait,
        (struct rs_wait_sample){.ticks = transfer, .bytes = bytes, .peer = peer});
    *(receives ? &call->bytes_recv : &call->bytes_sent) += bytes;
}

static void pass_message(struct simulation *simulation, int from, int to, uint64_t bytes,
                         uint64_t transfer, bool synchronous)
{
    uint64_t sent = simulation->ranks[from].now, posted = simulation->ranks[to].now;
    uint64_t both = later(sent, posted);
    exchange(simulation, from, to, synchronous ? "MPI_Ssend" : "MPI_Send", synchronous ? 22 : 20,
             bytes, synchronous ? both - sent : 0, transfer);
    exchange(simulation, to, from, "MPI_Recv", 21, bytes, both - posted, transfer);
}

void simulate_message(struct simulation *simulation, int from, int to, uint64_t bytes,
                      uint64_t transfer)
{
    pass_message(simulation, from, to, bytes, transfer, false);
}

void simulate_handshake(struct simulation *simulation, int from, int to, uint64_t bytes,
                        uint64_t transfer)
{
    pass_message(simulation, from, to, bytes, transfer, true);
}

struct rs_call_row *simulate_sampled(struct simulation *simulation, int rank, const char *function,
                                     enum rs_category category, uint32_t line, uint64_t wait,
                                     struct rs_wait_sample sample)
{
    struct simulated_rank *self = &simulation->ranks[rank];
    sample.key = simulation_random(simulation, UINT64_MAX);
    sample.ticks += wait;
    self->waited += wait;
    struct rs_call_row *call =
        simulate_calls(simulation, rank, function, category, line, 1, sample.ticks);
    offer(self, row_of(self, function, line), sample);
    return call;
}

void simulate_host(struct simulation *simulation, int rank, int node)
{
    snprintf(simulation->ranks[rank].record->host, RS_HOST_LENGTH, "node%d", node);
}

struct profile *simulation_end(struct simulation *simulation, int missing)
{
    struct rs_record_header *records[MOST_RANKS];
    size_t count = 0;
    for (int rank = 0; rank < simulation->size; rank++) {
        struct rs_record_header *record = simulation->ranks[rank].record;
        record->end_tick = record->alive_tick = SYNTHETIC_START + simulation->ranks[rank].now;
        if (rank == missing)
            free(record);
        else
            records[count++] = record;
    }
    return profile_merge(records, count);
}
