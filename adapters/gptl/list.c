#include "adapters/gptl/list.h"

#include <stdlib.h>

bool rs_list_set(struct rs_gptl_list *list, size_t index, void *item)
{
    if (index >= list->capacity) {
        size_t capacity = 2 * index + 4;
        void **items = reallocarray(list->items, capacity, sizeof *items);
        if (!items)
            return false;
        list->items = items;
        list->capacity = capacity;
    }
    while (list->count <= index)
        list->items[list->count++] = NULL;
    list->items[index] = item;
    return true;
}

void rs_list_clear(struct rs_gptl_list *list)
{
    free(list->items);
    *list = (struct rs_gptl_list){0};
}
