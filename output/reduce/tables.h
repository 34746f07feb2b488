/* A merge's tables. A node keeps its rows until the root has told it where in the file they go,
 * and which codes stand for their texts. Its ranks form "blocks" of consecutive ones, whose rows
 * are therefore adjacent. */
#ifndef RS_OUTPUT_REDUCE_TABLES_H
#define RS_OUTPUT_REDUCE_TABLES_H

#include "output/reduce/exchange.h"
#include "output/reduce/spill.h"
#include "output/reduce/table.h"

struct rs_held_column {
    const struct rs_table *refers_to;
    uint32_t *codes; /* by rs_text: 0 if this node has no such row; else the code, plus one */
    size_t code_capacity;
    const char **strings; /* on the root, by code */
    size_t string_count, string_capacity;
};

struct rs_table {
    const char *name, *description;
    const struct rs_column *columns;
    size_t column_count, row_size; /* rows are kept as their columns' values, with no padding */
    struct rs_tables *tables;
    uint32_t number;
    bool is_omitted;
    struct rs_digest_table *digest; /* NULL unless that has a copy */
    int64_t total;                  /* rows in the file; on the root */

    struct rs_spill *rows;
    int64_t count;
    int64_t *starts; /* of each block's rows, up to the latest */
    size_t block, start_capacity;
    struct rs_held_column held[];
};

/* Start from zeroes and the first two members. */
struct rs_tables {
    struct rs_exchange *exchange;
    struct rs_spills *spills;
    struct rs_table **items;
    size_t count, capacity;
    size_t by_rank;  /* the first so many are on every node */
    int64_t windows; /* on the root */
    struct rs_totals *codes;
    struct rs_list *blocks; /* this node's: an int32, the last rank, under the first */
    struct rs_list *places; /* under a block's first rank: its window, and its first rows */
};

/* Adjacent rows of a table. */
struct rs_row_run {
    uint32_t table;
    uint32_t window; /* rows reach the root in windows, so that it never holds many */
    int64_t first, count;
    size_t position; /* in the table's spill */
    size_t block;    /* for a run of this node's own; else SIZE_MAX */
};

struct rs_table *rs_tables_add(struct rs_tables *tables, const char *name, const char *description,
                               const struct rs_column *columns, size_t column_count);

/* In this order: after the tables by rank; before each rank; before RS_FOR_END is gathered; on the
 * root before it returns; and after that, which lists this node's runs. */
void rs_tables_begin(struct rs_tables *tables);
void rs_tables_add_rank(struct rs_tables *tables, int32_t rank);
void rs_tables_announce(struct rs_tables *tables);
void rs_tables_lay_out(struct rs_tables *tables);
void rs_tables_list_runs(struct rs_tables *tables, struct rs_list *runs);

/* Reads some of a run's rows, as the file will have them. */
void rs_tables_read(const struct rs_tables *tables, const struct rs_row_run *run, int64_t skipped,
                    int64_t count, char *rows);

void rs_tables_free(struct rs_tables *tables);

#endif
