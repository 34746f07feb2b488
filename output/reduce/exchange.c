#include "output/reduce/exchange.h"

#include "base/command/memory.h"

#include <stdlib.h>

void rs_exchange_add(struct rs_exchange *exchange, struct rs_cargo cargo)
{
    exchange->items =
        rs_reserve(exchange->items, &exchange->capacity, exchange->count + 1, sizeof cargo);
    exchange->items[exchange->count++] = cargo;
}

void rs_exchange_gather(struct rs_exchange *exchange, enum rs_needed needed)
{
    RS_EACH (exchange, struct rs_cargo, cargo) {
        if (cargo->needed == needed && cargo->list) {
            rs_list_sort(cargo->list);
        } else if (cargo->needed == needed) {
            rs_totals_close_spreads(cargo->totals);
            rs_totals_sort_by_arrival(cargo->totals);
        }
    }
}

void rs_exchange_free(struct rs_exchange *exchange)
{
    RS_EACH (exchange, struct rs_cargo, cargo) {
        if (cargo->list)
            rs_list_free(cargo->list);
        else
            rs_totals_free(cargo->totals);
    }
    free(exchange->items);
    rs_index_free(&exchange->asked);
}
