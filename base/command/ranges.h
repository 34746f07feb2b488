/* A set of ranks, as text such as "0-3,8". A zeroed one is empty. */
#ifndef RS_BASE_COMMAND_RANGES_H
#define RS_BASE_COMMAND_RANGES_H

#include <stddef.h>
#include <stdint.h>

struct rs_ranges {
    struct rs_range {
        int32_t first, last;
    } * items;
    size_t count, capacity;
    size_t members;
};

/* Adds first to last, if there are any. Ranks must rise; those already passed are ignored. */
void rs_ranges_add(struct rs_ranges *ranges, int32_t first, int32_t last);

/* To be freed. After `limit` ranges (0 for no limit), ",..." stands for the rest. */
char *rs_ranges_text(const struct rs_ranges *ranges, size_t limit);

void rs_ranges_free(struct rs_ranges *ranges);

#endif
