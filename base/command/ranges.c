#include "base/command/ranges.h"

#include "base/command/memory.h"

#include <stdio.h>
#include <stdlib.h>

void rs_ranges_add(struct rs_ranges *ranges, int32_t first, int32_t last)
{
    struct rs_range *latest = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
    if (first > last || (latest && last <= latest->last))
        return;
    if (latest && first <= latest->last + 1) {
        ranges->members += (size_t)(last - latest->last);
        latest->last = last;
        return;
    }
    ranges->items =
        rs_reserve(ranges->items, &ranges->capacity, ranges->count + 1, sizeof *ranges->items);
    ranges->items[ranges->count++] = (struct rs_range){first, last};
    ranges->members += (size_t)(last - first) + 1;
}

char *rs_ranges_text(const struct rs_ranges *ranges, size_t limit)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = rs_checked(open_memstream(&text, &length));
    size_t shown = limit && limit < ranges->count ? limit : ranges->count;
    for (size_t i = 0; i < shown; i++) {
        fprintf(out, "%s%d", i ? "," : "", ranges->items[i].first);
        if (ranges->items[i].last > ranges->items[i].first)
            fprintf(out, "-%d", ranges->items[i].last);
    }
    if (shown < ranges->count)
        fputs(",...", out);
    fclose(out);
    return rs_checked(text);
}

void rs_ranges_free(struct rs_ranges *ranges)
{
    free(ranges->items);
    *ranges = (struct rs_ranges){0};
}
