/* Moves a merge's totals and lists up the tree of nodes, and down again. On the way down, a subtree
 * gets only the keys that it sent and the ranks that it asked for. Start from zeroes and a link. */
#ifndef RS_OUTPUT_REDUCE_EXCHANGE_H
#define RS_OUTPUT_REDUCE_EXCHANGE_H

#include "output/reduce/list.h"
#include "output/reduce/totals.h"
#include "output/reduce/wire.h"

struct rs_cargo {
    struct rs_totals *totals; /* one of these is NULL */
    struct rs_list *list;
    enum rs_needed needed;
    bool returns;
};

struct rs_exchange {
    struct rs_link *link;
    struct rs_cargo *items;
    size_t count, capacity;
    struct rs_index asked; /* ranks */
    struct rs_wire wire;
    struct rs_parcel wanted[RS_TREE_FANOUT]; /* each child's ranks and keys */
};

/* Takes over the totals or the list. Every node adds the same ones, in the same order. */
void rs_exchange_add(struct rs_exchange *exchange, struct rs_cargo cargo);

/* The two halves of a round; between them, the root has everything. False if the link broke. */
bool rs_exchange_gather(struct rs_exchange *exchange, enum rs_needed needed);
bool rs_exchange_return(struct rs_exchange *exchange, enum rs_needed needed);

void rs_exchange_free(struct rs_exchange *exchange);

#endif
