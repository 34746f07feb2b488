/* The table pairs. Rows wait in a spill, since folding them needs every rank's host. */
#include "base/command/memory.h"
#include "output/stages/stages.h"
#include "output/stages/tables/columns.h"

#include <stdlib.h>

enum { PAIR_LIMIT = 1024 }; /* rows of one rank that are never folded */

struct pair {
    int32_t dst;
    uint32_t kind;
    uint64_t messages, bytes;
};

struct row {
    int32_t src, dst;
    rs_text kind, quality;
    uint64_t messages, bytes;
};

static const struct rs_column columns[] = {
    RS_COLUMN(struct row, src, "", "the sender or origin, as a rank in the world"),
    RS_COLUMN(struct row, dst, "", "the receiver or target; -1 in another world, -2 for many"),
    RS_TEXT_COLUMN(struct row, kind, "p2p, or rma for one-sided transfers"),
    RS_COLUMN(struct row, messages, "", "messages, empty ones included"),
    RS_COLUMN(struct row, bytes, "B", "their bytes"),
    RS_QUALITY_COLUMN(struct row),
};

struct state {
    struct rs_spill *spill; /* for each rank, a uint32_t count and its pairs */
    struct rs_index sums;   /* of struct pair */
    struct rs_index first_rank_of_host;
    struct rs_table *table;
};

static void begin(void *memory, struct rs_job *job, const struct rs_rank *first)
{
    (void)first;
    struct state *state = memory;
    state->spill = rs_job_spill(job);
    state->sums.value_size = sizeof(struct pair);
    state->first_rank_of_host.value_size = sizeof(int32_t);
}

static void add_pair(struct rs_index *sums, struct pair pair)
{
    struct pair *sum = rs_index_at(sums, &pair, offsetof(struct pair, messages));
    pair.messages += sum->messages;
    pair.bytes += sum->bytes;
    *sum = pair;
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    if (!rs_index_find(&state->first_rank_of_host, &rank->host, sizeof rank->host))
        *(int32_t *)rs_index_at(&state->first_rank_of_host, &rank->host, sizeof rank->host) =
            rank->rank;
    rs_index_clear(&state->sums);
    RS_VIEW_EACH (rank->view, RS_BLOCK_PAIR, struct rs_pair_row, row) {
        bool known = row->peer >= RS_PEER_OTHER_WORLD && row->peer < job->world_size;
        if (row->messages || row->bytes)
            add_pair(&state->sums, (struct pair){known ? row->peer : RS_PEER_FOLDED, row->kind,
                                                 row->messages, row->bytes});
    }
    unsigned quality = rank->quality & RS_QUALITY_TOO_LOW;
    rs_spill_write(state->spill, &quality, sizeof quality);
    rs_spill_write(state->spill, &state->sums.count, sizeof state->sums.count);
    rs_spill_write(state->spill, state->sums.values, state->sums.count * sizeof(struct pair));
}

static int by_destination(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    return a->dst != b->dst ? a->dst - b->dst : (int)a->kind - (int)b->kind;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return by_destination(left, right);
}

static void write_pairs(struct state *state, int32_t src, struct pair *pairs, size_t count,
                        unsigned quality)
{
    const rs_text kinds[] = {[RS_PAIR_P2P] = rs_intern("p2p"), [RS_PAIR_RMA] = rs_intern("rma")};
    if (count)
        qsort(pairs, count, sizeof *pairs, by_destination);
    for (const struct pair *pair = pairs; count--; pair++) {
        rs_text text = rs_quality_text(pair->dst == RS_PEER_FOLDED ? RS_QUALITY_FOLDED : quality);
        rs_table_append(state->table, &(struct row){src, pair->dst, kinds[pair->kind], text,
                                                    pair->messages, pair->bytes});
    }
}

/* Sums pairs by the host of their destination, which its first rank stands for. */
static void write_folded(struct state *state, const struct rs_job *job, int32_t src,
                         const struct pair *pairs, size_t count, unsigned quality)
{
    rs_index_clear(&state->sums);
    for (size_t i = 0; i < count; i++) {
        struct pair pair = pairs[i];
        const struct rs_rank_brief *peer = rs_job_rank(job, pair.dst);
        if (peer)
            pair.dst =
                *(int32_t *)rs_index_at(&state->first_rank_of_host, &peer->host, sizeof peer->host);
        else if (pair.dst >= 0)
            pair.dst = RS_PEER_FOLDED;
        add_pair(&state->sums, pair);
    }
    write_pairs(state, src, state->sums.values, state->sums.count, quality | RS_QUALITY_BY_NODE);
}

static void end(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->table = RS_JOB_TABLE(job, "pairs", "who sent to whom; no collectives", columns);
    struct pair *pairs = NULL;
    size_t capacity = 0;
    uint32_t count = 0;
    rs_spill_rewind(state->spill);
    for (size_t i = 0; i < job->rank_count; i++) {
        unsigned quality = 0;
        if (!rs_spill_read(state->spill, &quality, sizeof quality) ||
            !rs_spill_read(state->spill, &count, sizeof count))
            break;
        pairs = rs_reserve(pairs, &capacity, count, sizeof *pairs);
        if (!rs_spill_read(state->spill, pairs, count * sizeof *pairs))
            break;
        size_t kept = count < PAIR_LIMIT ? count : PAIR_LIMIT;
        if (kept < count)
            qsort(pairs, count, sizeof *pairs, heaviest_first);
        write_pairs(state, job->ranks[i].rank, pairs, kept, quality);
        if (kept < count) {
            write_folded(state, job, job->ranks[i].rank, pairs + kept, count - kept, quality);
            rs_job_note_quality(job, RS_QUALITY_BY_NODE);
        }
    }
    free(pairs);
}

static void release(void *memory)
{
    struct state *state = memory;
    rs_index_free(&state->sums);
    rs_index_free(&state->first_rank_of_host);
}

const struct rs_stage rs_pairs_stage = {sizeof(struct state), begin, add_rank, end, NULL, release};
