/* The totals and lists of a merge. Start from zeroes. */
#ifndef RS_OUTPUT_REDUCE_EXCHANGE_H
#define RS_OUTPUT_REDUCE_EXCHANGE_H

#include "output/reduce/list.h"
#include "output/reduce/totals.h"

struct rs_cargo {
    struct rs_totals *totals; /* one of these is NULL */
    struct rs_list *list;
    enum rs_needed needed;
    bool returns;
};

struct rs_exchange {
    struct rs_cargo *items;
    size_t count, capacity;
    struct rs_index asked; /* ranks */
};

/* Takes over the totals or the list. */
void rs_exchange_add(struct rs_exchange *exchange, struct rs_cargo cargo);

/* Makes ready what a step needs. */
void rs_exchange_gather(struct rs_exchange *exchange, enum rs_needed needed);

void rs_exchange_free(struct rs_exchange *exchange);

#endif
