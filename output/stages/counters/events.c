#include "output/stages/counters/events.h"

#include <string.h>

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct rs_job_event, event, "its name"),
    RS_TEXT_COLUMN(struct rs_job_event, kind,
                   "counter, ratio or rate; empty if no rank counted it"),
    RS_TEXT_COLUMN(struct rs_job_event, scope, "whose activity it counts: thread, process or node"),
    RS_TEXT_COLUMN(struct rs_job_event, formula, "of a derived event, as numerator/denominator"),
    RS_TEXT_COLUMN(struct rs_job_event, description, "what it means"),
    RS_COLUMN(struct rs_job_event, ranks, "", "how many ranks counted it"),
    RS_TEXT_COLUMN(struct rs_job_event, reason, "why some or all ranks could not count it"),
};

static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct rs_job_event, event, KEY),
    RS_TEXT_FIELD(struct rs_job_event, kind, MOST),
    RS_TEXT_FIELD(struct rs_job_event, scope, MOST),
    RS_TEXT_FIELD(struct rs_job_event, formula, MOST),
    RS_TEXT_FIELD(struct rs_job_event, description, MOST),
    RS_FIELD(struct rs_job_event, ranks, SUM),
    RS_TEXT_FIELD(struct rs_job_event, reason, MOST),
};

void rs_events_begin(struct rs_events *events, struct rs_job *job)
{
    events->all = RS_JOB_TOTALS(job, struct rs_job_event, fields, RS_FOR_END);
    events->by_nodes.value_size = sizeof(bool);
}

static void refuse(struct rs_events *events, rs_text name, rs_text reason)
{
    rs_totals_add(events->all, events->rank,
                  &(struct rs_job_event){.event = name, .reason = reason});
}

static void count_rank(struct rs_events *events, struct rs_job_event event, enum rs_scope scope)
{
    static const char *const scopes[RS_SCOPES] = {"thread", "process", "node"};
    event.scope = rs_intern(scopes[scope]);
    event.ranks = 1;
    rs_totals_add(events->all, events->rank, &event);
}

static rs_text description_of(const struct rs_event_block *block)
{
    return rs_intern(rs_block_second_text(&block->block, block->text));
}

/* Ranks that had no spool to agree in have all read the node's event. */
static bool speaks_for_node(struct rs_events *events, const struct rs_rank *rank, rs_text name,
                            unsigned counter, const struct rs_counts_row *totals)
{
    if (!totals || counter >= RS_BLOCK_ITEMS(totals, counts) ||
        !totals->counts[counter].total.ticks)
        return false;
    rs_text key[] = {rank->host, name};
    bool *taken = rs_index_at(&events->by_nodes, key, sizeof key);
    bool first = !*taken;
    *taken = true;
    return first;
}

static void add_counter(struct rs_events *events, rs_text name, const struct rs_event_block *block)
{
    rs_text rate_name = rs_intern_format("%s/s", rs_string(name));
    events->counters[block->counter] =
        (struct rs_counter_event){name, rate_name, block->scope, block->multiplexed != 0};
    count_rank(events,
               (struct rs_job_event){.event = name,
                                     .kind = rs_intern("counter"),
                                     .description = description_of(block)},
               block->scope);
    count_rank(events,
               (struct rs_job_event){.event = rate_name,
                                     .kind = rs_intern("rate"),
                                     .formula = rate_name,
                                     .description = rs_intern("per second of a thread's time")},
               block->scope);
}

static void add_ratio(struct rs_events *events, rs_text name, const struct rs_event_block *block)
{
    const struct rs_counter_event *numerator = &events->counters[block->counter];
    const struct rs_counter_event *denominator = &events->counters[block->denominator];
    if (!numerator->name || !denominator->name || events->ratio_count == RS_MAX_EVENTS) {
        refuse(events, name, rs_intern("one of its two events was not counted"));
        return;
    }
    events->ratios[events->ratio_count++] =
        (struct rs_ratio_event){name, block->counter, block->denominator};
    rs_text formula =
        rs_intern_format("%s/%s", rs_string(numerator->name), rs_string(denominator->name));
    count_rank(events,
               (struct rs_job_event){.event = name,
                                     .kind = rs_intern("ratio"),
                                     .formula = formula,
                                     .description = description_of(block)},
               numerator->scope > denominator->scope ? numerator->scope : denominator->scope);
}

/* By name, the last block. */
static struct rs_index find_latest(const struct rs_rank *rank)
{
    struct rs_index latest = {.value_size = sizeof(void *)};
    RS_VIEW_EACH (rank->view, RS_BLOCK_EVENT, struct rs_event_block, block) {
        rs_text name = rs_intern(rs_block_text(&block->block, block->text));
        if (name && block->scope < RS_SCOPES && block->counter < RS_MAX_COUNTERS &&
            block->denominator < RS_MAX_COUNTERS)
            *(const void **)rs_index_at(&latest, &name, sizeof name) = block;
    }
    return latest;
}

void rs_events_load(struct rs_events *events, const struct rs_rank *rank,
                    const struct rs_counts_row *main_totals)
{
    events->rank = rank->rank;
    memset(events->counters, 0, sizeof events->counters);
    events->ratio_count = 0;
    struct rs_index latest = find_latest(rank);

    /* A ratio comes after its two counters. */
    for (uint32_t i = 0; i < latest.count; i++) {
        rs_text name = *(const rs_text *)rs_index_key(&latest, i);
        const struct rs_event_block *block = ((const void **)latest.values)[i];
        if (block->kind == RS_EVENT_REFUSED)
            refuse(events, name, description_of(block));
        else if (block->kind == RS_EVENT_RATIO)
            add_ratio(events, name, block);
        else if (block->scope != RS_SCOPE_NODE ||
                 speaks_for_node(events, rank, name, block->counter, main_totals))
            add_counter(events, name, block);
    }
    rs_index_free(&latest);
}

void rs_events_write(const struct rs_events *events, struct rs_job *job)
{
    struct rs_table *table = RS_JOB_TABLE(job, "events", "an event that was asked for", columns);
    RS_EACH (events->all, struct rs_job_event, event)
        rs_table_append(table, event);
}
