/* Items that are filed under ranks, and never combined. The root gets them all, sorted by rank; a
 * rank's own keep their order. So with one item for each rank, they line up with job->ranks.
 *
 * With RS_FOR_SHARED or RS_FOR_ANSWERED, other nodes get the items of the ranks that they asked for
 * with rs_job_ask, in place of their own. The root holds a whole list, so keep a rank's part of it
 * to some tens of bytes, or divide a budget by the world's size. */
#ifndef RS_OUTPUT_REDUCE_LIST_H
#define RS_OUTPUT_REDUCE_LIST_H

#include "output/reduce/field.h"

struct rs_list {
    void *items;    /* it moves when one is added */
    int32_t *ranks; /* of each item */
    size_t count;

    size_t size, capacity;
    const struct rs_field *fields; /* only texts need one */
    size_t field_count;
};

/* Returns the copy. `rank` is one of the world's. */
void *rs_list_add(struct rs_list *list, int32_t rank, const void *item);

/* A rank's items, or NULL. `count` may be NULL. The list must be sorted. */
void *rs_list_find(const struct rs_list *list, int32_t rank, size_t *count);

/* Also gives its memory back. */
void rs_list_clear(struct rs_list *list);

/* The rest is for the merge. The fields must outlive the list. */
struct rs_list *rs_list_new(size_t size, const struct rs_field *fields, size_t field_count);
void rs_list_sort(struct rs_list *list);
void rs_list_free(struct rs_list *list);

#endif
