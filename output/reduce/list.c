#include "output/reduce/list.h"

#include "base/command/memory.h"

#include <stdlib.h>
#include <string.h>

static char *item_at(const struct rs_list *list, size_t position)
{
    return (char *)list->items + position * list->size;
}

/* Not rs_reserve: room that is never written takes no memory. */
static void resize(struct rs_list *list, size_t capacity)
{
    list->capacity = capacity;
    list->items = rs_checked(reallocarray(list->items, capacity, list->size));
    list->ranks = rs_checked(reallocarray(list->ranks, capacity, sizeof *list->ranks));
}

struct rs_list *rs_list_new(size_t size, const struct rs_field *fields, size_t field_count)
{
    struct rs_list *list = rs_allocate(1, sizeof *list);
    *list = (struct rs_list){.size = size, .fields = fields, .field_count = field_count};
    rs_list_clear(list);
    return list;
}

void *rs_list_add(struct rs_list *list, int32_t rank, const void *item)
{
    if (list->count == list->capacity)
        resize(list, 2 * list->capacity);
    list->ranks[list->count] = rank;
    return memcpy(item_at(list, list->count++), item, list->size);
}

void *rs_list_find(const struct rs_list *list, int32_t rank, size_t *count)
{
    size_t first = 0, end = list->count;
    while (first < end) {
        size_t middle = (first + end) / 2;
        if (list->ranks[middle] < rank)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < list->count && list->ranks[end] == rank)
        end++;
    if (count)
        *count = end - first;
    return end > first ? item_at(list, first) : NULL;
}

/* A counting sort, which is stable. */
void rs_list_sort(struct rs_list *list)
{
    bool sorted = true;
    int32_t highest = 0;
    for (size_t i = 0; i < list->count; i++) {
        sorted &= list->ranks[i] >= highest;
        highest = list->ranks[i] > highest ? list->ranks[i] : highest;
    }
    if (sorted)
        return;
    size_t *starts = rs_allocate((size_t)highest + 2, sizeof *starts);
    for (size_t i = 0; i < list->count; i++)
        starts[list->ranks[i] + 1]++;
    for (int32_t rank = 0; rank < highest; rank++)
        starts[rank + 1] += starts[rank];
    struct rs_list old = *list;
    list->items = list->ranks = NULL;
    resize(list, old.count);
    for (size_t i = 0; i < old.count; i++) {
        size_t place = starts[old.ranks[i]]++;
        list->ranks[place] = old.ranks[i];
        memcpy(item_at(list, place), item_at(&old, i), list->size);
    }
    free(old.items);
    free(old.ranks);
    free(starts);
}

void rs_list_clear(struct rs_list *list)
{
    list->count = 0;
    resize(list, 1);
}

void rs_list_free(struct rs_list *list)
{
    free(list->items);
    free(list->ranks);
    free(list);
}
