#include "output/stages/losses/allocation.h"

#include "base/command/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NODES = 1 << 17, MOST_CPUS = 1 << 16, LONGEST_NAME = 255, MOST_DIGITS = 9 };

/* Moves past the digits. Returns -1 if there are none, or too many. */
static long take_number(const char **text)
{
    size_t digits = strspn(*text, "0123456789");
    long number = digits && digits <= MOST_DIGITS ? strtol(*text, NULL, 10) : -1;
    *text += digits;
    return number;
}

static bool take(const char **text, const char *word)
{
    bool is_there = strncmp(*text, word, strlen(word)) == 0;
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

/* As in 72(x2),36. */
static bool read_cpus(struct rs_allocation *allocation, const char *list)
{
    size_t capacity = 0;
    do {
        long cpus = take_number(&list), nodes = 1;
        if (take(&list, "(x") && ((nodes = take_number(&list)) < 1 || !take(&list, ")")))
            return false;
        if (cpus < 1 || cpus > MOST_CPUS || allocation->count + (size_t)nodes > MOST_NODES)
            return false;
        allocation->items =
            rs_reserve(allocation->items, &capacity, allocation->count + (size_t)nodes,
                       sizeof *allocation->items);
        while (nodes--)
            allocation->items[allocation->count++].cpus = (int32_t)cpus;
    } while (take(&list, ","));
    return !*list;
}

/* Names the next nodes by one entry of a host list, such as r[1-2]n[08-10,12], of which `head` is
 * expanded already. Returns where the entry ends, or NULL if it is wrong or has too many. */
/* NOLINTNEXTLINE(misc-no-recursion): each level makes the name longer, and that is limited */
static const char *expand(struct rs_allocation *allocation, size_t *named, const char *head,
                          const char *rest)
{
    int plain = (int)strcspn(rest, "[,");
    if (strlen(head) + (size_t)plain > LONGEST_NAME || *named == allocation->count)
        return NULL;
    const char *ranges = rest + plain, *end = NULL;
    if (!take(&ranges, "[")) {
        allocation->items[(*named)++].name = rs_intern_format("%s%.*s", head, plain, rest);
        return ranges;
    }
    const char *closing = strchr(ranges, ']');
    do {
        int width = (int)strspn(ranges, "0123456789");
        long first = take_number(&ranges), last = take(&ranges, "-") ? take_number(&ranges) : first;
        if (!closing || first < 0 || last < first)
            return NULL;
        for (long number = first; number <= last; number++) {
            char *longer = rs_format("%s%.*s%0*ld", head, plain, rest, width, number);
            end = expand(allocation, named, longer, closing + 1);
            free(longer);
            if (!end)
                return NULL;
        }
    } while (take(&ranges, ","));
    return ranges == closing ? end : NULL;
}

static bool read_names(struct rs_allocation *allocation, const char *list)
{
    size_t named = 0;
    do
        list = expand(allocation, &named, "", list);
    while (list && take(&list, ","));
    return list && !*list && named == allocation->count;
}

/* Slurm gives mebibytes, and 0 for all that the node has. */
static int64_t bytes_of(const struct rs_view *first, const char *key)
{
    const char *text = rs_view_fact(first, key);
    long mebibytes = text ? take_number(&text) : -1;
    return mebibytes > 0 && mebibytes < 1 << 26 && !*text ? (int64_t)mebibytes << 20 : -1;
}

struct rs_allocation rs_allocation_of(const struct rs_view *first)
{
    struct rs_allocation allocation = {0};
    const char *cpus = rs_view_fact(first, "slurm_cpus_per_node");
    const char *names = rs_view_fact(first, "slurm_nodes");
    if (!rs_view_fact(first, "slurm_job") || !cpus || !read_cpus(&allocation, cpus))
        allocation.count = 0;
    bool is_named = names && read_names(&allocation, names);
    int64_t of_node = bytes_of(first, "slurm_memory_per_node");
    int64_t of_cpu = bytes_of(first, "slurm_memory_per_cpu");
    for (size_t i = 0; i < allocation.count; i++) {
        struct rs_allocated_node *node = &allocation.items[i];
        node->name = is_named ? node->name : 0;
        node->memory = of_node < 0 && of_cpu > 0 ? of_cpu * node->cpus : of_node;
    }
    return allocation;
}
