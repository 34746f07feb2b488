/* A growing array of pointers. Zeroed, it is empty. */
#ifndef RS_GPTL_LIST_H
#define RS_GPTL_LIST_H

#include <stdbool.h>
#include <stddef.h>

struct rs_gptl_list {
    void **items;
    size_t count, capacity;
};

/* Lengthens the list with NULLs as needed. False, with nothing changed, if memory ran out. */
bool rs_list_set(struct rs_gptl_list *list, size_t index, void *item);

/* Empties the list. The items are the caller's. */
void rs_list_clear(struct rs_gptl_list *list);

static inline bool rs_list_append(struct rs_gptl_list *list, void *item)
{
    return rs_list_set(list, list->count, item);
}

/* NULL beyond the end. */
static inline void *rs_list_get(const struct rs_gptl_list *list, size_t index)
{
    return index < list->count ? list->items[index] : NULL;
}

#endif
