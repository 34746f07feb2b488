/* The table pairs. Rows wait in a spill, since folding them needs their peers' hosts. */
#include "base/command/memory.h"
#include "output/stages/stage.h"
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

static const struct rs_field pair_fields[] = {
    RS_FIELD(struct pair, dst, KEY),
    RS_FIELD(struct pair, kind, KEY),
    RS_FIELD(struct pair, messages, SUM),
    RS_FIELD(struct pair, bytes, SUM),
};

struct head {
    unsigned quality;
    uint32_t count;
};

struct state {
    struct rs_table *table;
    struct rs_spill *spill; /* for each rank, a head and its pairs, the heaviest first */
    struct rs_totals *sums;
    struct rs_list *homes; /* the first rank of each rank's host */
};

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->table = RS_JOB_TABLE(job, "pairs", "who sent to whom; no collectives", columns);
    state->spill = rs_job_spill(job);
    state->sums = RS_JOB_TOTALS(job, struct pair, pair_fields, RS_FOR_THIS_NODE);
    state->homes = RS_JOB_LIST(job, int32_t, RS_FOR_SHARED);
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

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    rs_totals_clear(state->sums);
    RS_VIEW_EACH (rank->view, RS_BLOCK_PAIR, struct rs_pair_row, row) {
        bool known = row->peer >= RS_PEER_OTHER_WORLD && row->peer < job->world_size;
        if (row->messages || row->bytes)
            rs_totals_add(state->sums, rank->rank,
                          &(struct pair){known ? row->peer : RS_PEER_FOLDED, row->kind,
                                         row->messages, row->bytes});
    }
    struct head head = {rank->quality & RS_QUALITY_TOO_LOW, state->sums->count};
    struct pair *pairs = state->sums->items;
    if (head.count > PAIR_LIMIT)
        qsort(pairs, head.count, sizeof *pairs, heaviest_first);
    for (size_t i = PAIR_LIMIT; i < head.count; i++)
        rs_job_ask(job, pairs[i].dst);
    rs_spill_write(state->spill, &head, sizeof head);
    rs_spill_write(state->spill, pairs, head.count * sizeof *pairs);
}

static void list_homes(void *memory, struct rs_job *job)
{
    struct rs_index hosts = {.value_size = sizeof(int32_t)};
    for (const struct rs_rank_brief *at = job->ranks; at < job->ranks + job->rank_count; at++) {
        if (!rs_index_find(&hosts, &at->host, sizeof at->host))
            *(int32_t *)rs_index_at(&hosts, &at->host, sizeof at->host) = at->rank;
        rs_list_add(((struct state *)memory)->homes, at->rank,
                    rs_index_at(&hosts, &at->host, sizeof at->host));
    }
    rs_index_free(&hosts);
}

static void write_pairs(struct state *state, int32_t src, struct pair *pairs, size_t count,
                        unsigned quality)
{
    const rs_text kinds[] = {[RS_PAIR_P2P] = rs_intern("p2p"), [RS_PAIR_RMA] = rs_intern("rma")};
    qsort(pairs, count, sizeof *pairs, by_destination);
    for (const struct pair *pair = pairs; count--; pair++) {
        rs_text text = rs_quality_text(pair->dst == RS_PEER_FOLDED ? RS_QUALITY_FOLDED : quality);
        rs_table_append(state->table, &(struct row){src, pair->dst, kinds[pair->kind], text,
                                                    pair->messages, pair->bytes});
    }
}

/* Sums pairs by the host of their destination, which its first rank stands for. */
static void write_folded(struct state *state, int32_t src, const struct pair *pairs, size_t count,
                         unsigned quality)
{
    rs_totals_clear(state->sums);
    for (size_t i = 0; i < count; i++) {
        struct pair pair = pairs[i];
        const int32_t *home = rs_list_find(state->homes, pair.dst, NULL);
        if (pair.dst >= 0)
            pair.dst = home ? *home : RS_PEER_FOLDED;
        rs_totals_add(state->sums, src, &pair);
    }
    write_pairs(state, src, state->sums->items, state->sums->count, quality | RS_QUALITY_BY_NODE);
}

static void write_ranks(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    struct head head;
    rs_spill_seek(state->spill, 0);
    for (size_t i = 0; rs_spill_read(state->spill, &head, sizeof head); i++) {
        struct pair *pairs = rs_allocate(head.count, sizeof *pairs);
        rs_spill_read(state->spill, pairs, head.count * sizeof *pairs);
        size_t kept = head.count < PAIR_LIMIT ? head.count : PAIR_LIMIT;
        write_pairs(state, job->ranks[i].rank, pairs, kept, head.quality);
        if (kept < head.count) {
            write_folded(state, job->ranks[i].rank, pairs + kept, head.count - kept, head.quality);
            rs_job_note_quality(job, RS_QUALITY_BY_NODE);
        }
        free(pairs);
    }
    rs_list_clear(state->homes);
}

const struct rs_stage rs_pairs_stage = {sizeof(struct state), .begin = begin, .rank = add_rank,
                                        .node = list_homes, .shared = write_ranks};
