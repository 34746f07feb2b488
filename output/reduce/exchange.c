#include "output/reduce/exchange.h"

#include "base/command/memory.h"

#include <stdlib.h>

static const struct rs_layout asked_layout = {.label_size = sizeof(int32_t)};

void rs_exchange_add(struct rs_exchange *exchange, struct rs_cargo cargo)
{
    exchange->items =
        rs_reserve(exchange->items, &exchange->capacity, exchange->count + 1, sizeof cargo);
    exchange->items[exchange->count++] = cargo;
}

/* A list's rows are labelled with their ranks; totals' with their arrival, or with whether the row
 * is there at all when they come down. Then they need no key. */
static struct rs_layout layout_of(const struct rs_cargo *cargo, bool goes_down)
{
    const struct rs_list *list = cargo->list;
    const struct rs_totals *totals = cargo->totals;
    if (list)
        return (struct rs_layout){sizeof *list->ranks, list->size, list->fields, list->field_count};
    struct rs_layout layout = {goes_down ? sizeof(bool) : sizeof(struct rs_arrival), totals->size,
                               totals->fields, totals->field_count};
    for (; goes_down && layout.field_count && layout.fields->how == RS_KEY; layout.fields++)
        layout.field_count--;
    return layout;
}

static void add_items(struct rs_list *list, struct rs_section section)
{
    for (size_t i = 0; i < section.count; i++)
        rs_list_add(list, ((int32_t *)section.labels)[i], section.rows + i * list->size);
}

static void remember(struct rs_parcel *wanted, const char *rows, size_t count, size_t size,
                     size_t key_size)
{
    *(size_t *)rs_parcel_add(wanted, sizeof count) = count;
    char *keys = rs_parcel_add(wanted, count * key_size);
    for (size_t i = 0; i < count; i++)
        memcpy(keys + i * key_size, rows + i * size, key_size);
}

static const char *recall(struct rs_parcel *wanted, size_t *count, size_t key_size)
{
    *count = *(size_t *)rs_parcel_take(wanted, sizeof *count);
    return rs_parcel_take(wanted, *count * key_size);
}

static void read_up(struct rs_exchange *exchange, enum rs_needed needed, struct rs_parcel *wanted)
{
    rs_wire_open(&exchange->wire);
    struct rs_section asked = rs_wire_take(&exchange->wire, &asked_layout);
    remember(wanted, asked.labels, asked.count, sizeof(int32_t), sizeof(int32_t));
    for (size_t i = 0; i < asked.count && exchange->link->parent >= 0; i++)
        rs_index_add(&exchange->asked, (int32_t *)asked.labels + i, sizeof(int32_t));
    RS_EACH (exchange, struct rs_cargo, cargo) {
        if (cargo->needed != needed)
            continue;
        struct rs_layout layout = layout_of(cargo, false);
        struct rs_section section = rs_wire_take(&exchange->wire, &layout);
        if (cargo->list) {
            add_items(cargo->list, section);
            continue;
        }
        for (size_t i = 0; i < section.count; i++)
            rs_totals_merge(cargo->totals, ((struct rs_arrival *)section.labels)[i],
                            section.rows + i * layout.size);
        if (cargo->returns)
            remember(wanted, section.rows, section.count, layout.size, cargo->totals->key_size);
    }
}

static void write_up(struct rs_exchange *exchange, enum rs_needed needed)
{
    struct rs_wire *wire = &exchange->wire;
    rs_wire_begin(wire);
    struct rs_section asked = rs_wire_add(wire, &asked_layout, exchange->asked.count);
    for (uint32_t i = 0; i < asked.count; i++)
        ((int32_t *)asked.labels)[i] = *(const int32_t *)rs_index_key(&exchange->asked, i);
    RS_EACH (exchange, struct rs_cargo, cargo) {
        if (cargo->needed != needed)
            continue;
        const struct rs_list *list = cargo->list;
        const struct rs_totals *totals = cargo->totals;
        struct rs_layout layout = layout_of(cargo, false);
        struct rs_section section = rs_wire_add(wire, &layout, list ? list->count : totals->count);
        if (!section.count)
            continue;
        memcpy(section.labels, list ? list->ranks : totals->index.values,
               section.count * layout.label_size);
        memcpy(section.rows, list ? list->items : totals->items, section.count * layout.size);
        rs_wire_encode(wire, &layout, section);
    }
    rs_wire_end(wire);
}

bool rs_exchange_gather(struct rs_exchange *exchange, enum rs_needed needed)
{
    struct rs_link *link = exchange->link;
    for (size_t i = 0; i < link->child_count; i++)
        if (rs_link_receive(link, link->children[i], &exchange->wire.parcel))
            read_up(exchange, needed, &exchange->wanted[i]);
    RS_EACH (exchange, struct rs_cargo, cargo) {
        if (cargo->needed == needed && cargo->totals)
            rs_totals_close_spreads(cargo->totals);
        if (cargo->needed == needed && cargo->totals && link->parent < 0)
            rs_totals_sort_by_arrival(cargo->totals);
        if (cargo->needed == needed && cargo->list && link->parent < 0)
            rs_list_sort(cargo->list);
    }
    if (link->parent >= 0) {
        write_up(exchange, needed);
        rs_link_send(link, link->parent, RS_PARCEL_UP, &exchange->wire.parcel);
    }
    rs_wire_free(&exchange->wire);
    rs_index_free(&exchange->asked);
    return !link->is_broken;
}

static void read_down(struct rs_exchange *exchange, enum rs_needed needed)
{
    rs_wire_open(&exchange->wire);
    RS_EACH (exchange, struct rs_cargo, cargo) {
        if (cargo->needed != needed || !cargo->returns)
            continue;
        struct rs_layout layout = layout_of(cargo, true);
        struct rs_section section = rs_wire_take(&exchange->wire, &layout);
        struct rs_totals *totals = cargo->totals;
        if (cargo->list) {
            rs_list_clear(cargo->list);
            add_items(cargo->list, section);
            continue;
        }
        for (size_t i = 0; i < section.count && i < totals->count; i++) {
            size_t start = i * layout.size + totals->key_size;
            if (((bool *)section.labels)[i])
                memcpy((char *)totals->items + start, section.rows + start,
                       layout.size - totals->key_size);
        }
    }
}

/* The ranks are sorted, so the items are too. */
static struct rs_section pick_items(struct rs_wire *wire, const struct rs_layout *layout,
                                    const struct rs_list *list, const int32_t *ranks,
                                    size_t rank_count)
{
    size_t first = list->count, count = 0;
    for (size_t i = 0; i < rank_count && first == list->count; i++) {
        const char *found = rs_list_find(list, ranks[i], NULL);
        first = found ? (size_t)(found - (char *)list->items) / list->size : first;
    }
    size_t *picked = rs_checked(reallocarray(NULL, list->count + 1, sizeof *picked));
    for (size_t item = first, i = 0; item < list->count && i < rank_count;) {
        if (list->ranks[item] > ranks[i])
            i++;
        else if (list->ranks[item++] == ranks[i])
            picked[count++] = item - 1;
    }
    struct rs_section section = rs_wire_add(wire, layout, count);
    for (size_t i = 0; i < count; i++) {
        ((int32_t *)section.labels)[i] = list->ranks[picked[i]];
        memcpy(section.rows + i * list->size, (char *)list->items + picked[i] * list->size,
               list->size);
    }
    free(picked);
    return section;
}

static struct rs_section pick_rows(struct rs_wire *wire, const struct rs_layout *layout,
                                   const struct rs_totals *totals, struct rs_parcel *wanted)
{
    size_t count;
    const char *keys = recall(wanted, &count, totals->key_size);
    struct rs_section section = rs_wire_add(wire, layout, count);
    memset(section.rows, 0, count * totals->size);
    for (size_t i = 0; i < count; i++) {
        const void *row = rs_totals_find(totals, keys + i * totals->key_size);
        ((bool *)section.labels)[i] = row != NULL;
        if (row)
            memcpy(section.rows + i * totals->size, row, totals->size);
    }
    return section;
}

static int by_value(const void *left, const void *right)
{
    return *(const int32_t *)left - *(const int32_t *)right;
}

static void write_down(struct rs_exchange *exchange, enum rs_needed needed,
                       struct rs_parcel *wanted)
{
    struct rs_wire *wire = &exchange->wire;
    size_t rank_count;
    int32_t *ranks = (int32_t *)recall(wanted, &rank_count, sizeof *ranks);
    qsort(ranks, rank_count, sizeof *ranks, by_value);
    rs_wire_begin(wire);
    RS_EACH (exchange, struct rs_cargo, cargo) {
        if (cargo->needed != needed || !cargo->returns)
            continue;
        struct rs_layout layout = layout_of(cargo, true);
        rs_wire_encode(wire, &layout,
                       cargo->list ? pick_items(wire, &layout, cargo->list, ranks, rank_count)
                                   : pick_rows(wire, &layout, cargo->totals, wanted));
    }
    rs_wire_end(wire);
    wanted->length = wanted->position = 0;
}

bool rs_exchange_return(struct rs_exchange *exchange, enum rs_needed needed)
{
    struct rs_link *link = exchange->link;
    if (link->parent >= 0 && rs_link_receive(link, link->parent, &exchange->wire.parcel))
        read_down(exchange, needed);
    for (size_t i = 0; i < link->child_count && !link->is_broken; i++) {
        write_down(exchange, needed, &exchange->wanted[i]);
        rs_link_send(link, link->children[i], RS_PARCEL_DOWN, &exchange->wire.parcel);
    }
    rs_wire_free(&exchange->wire);
    return !link->is_broken;
}

void rs_exchange_free(struct rs_exchange *exchange)
{
    RS_EACH (exchange, struct rs_cargo, cargo) {
        if (cargo->list)
            rs_list_free(cargo->list);
        else
            rs_totals_free(cargo->totals);
    }
    for (size_t i = 0; i < RS_TREE_FANOUT; i++)
        free(exchange->wanted[i].data);
    free(exchange->items);
    rs_index_free(&exchange->asked);
}
