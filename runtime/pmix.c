/* The roll call over PMIx. We stand in front of its fence, and so use the very library that MPI has
 * loaded. The types and numbers are those of PMIx's ABI, which has kept them since version 2. */
#include "core/slow.h"
#include "core/symbol.h"
#include "runtime/roll_call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNDEFINED_TYPE = 0, BOOL_TYPE = 1, UINT64_TYPE = 15, GLOBAL_SCOPE = 3, NOT_SUPPORTED = -47 };
static const uint32_t EVERY_RANK = UINT32_MAX - 1;

struct process {
    char space[256];
    uint32_t rank;
};

struct value {
    uint16_t type;
    union {
        bool flag;
        uint64_t number;
        char widest[24];
    } data;
};

struct info {
    char key[512];
    uint32_t flags;
    struct value value;
};

#define KEY "rankscope"

static RS_THREAD_LOCAL uint64_t mark_to_put;
static const char *prefix_in_use; /* NULL unless the mark went out */
static struct process own_world;

static void *find(const char *prefix, const char *function)
{
    char name[64];
    snprintf(name, sizeof name, "%sPMIx_%s", prefix, function);
    return rs_next_symbol(name);
}

/* Otherwise a missing mark might only be one that has not been fetched. */
static bool gives_all_to_all(const struct process *processes, size_t count, const struct info *info,
                             size_t info_count)
{
    bool collects = false;
    for (size_t index = 0; info && index < info_count; index++)
        if (strcmp(info[index].key, "pmix.collect") == 0)
            collects = info[index].value.type == UNDEFINED_TYPE || info[index].value.data.flag;
    return collects && (!processes || !count || (count == 1 && processes->rank == EVERY_RANK));
}

static void put_mark(const char *prefix)
{
    RS_SLOW_PATH(NULL);
    struct value mark = {.type = UINT64_TYPE, .data.number = mark_to_put};
    mark_to_put = 0;
    int (*put)(uint8_t, const char *, struct value *) = find(prefix, "Put");
    int (*commit)(void) = find(prefix, "Commit");
    const char *space = getenv("PMIX_NAMESPACE");
    if (space && put && commit && put(GLOBAL_SCOPE, KEY, &mark) == 0 && commit() == 0) {
        snprintf(own_world.space, sizeof own_world.space, "%s", space);
        prefix_in_use = prefix;
    }
}

/* The blocking fence has no callback, and ignores the last two. */
typedef int fence_function(const struct process *processes, size_t count, const struct info *info,
                           size_t info_count, void *callback, void *context);

#define FENCE(prefix, name) \
    RS_EXPORT fence_function prefix##PMIx_##name; \
    int prefix##PMIx_##name(const struct process *processes, size_t count, \
                            const struct info *info, size_t info_count, void *callback, \
                            void *context) \
    { \
        if (mark_to_put && gives_all_to_all(processes, count, info, info_count)) \
            put_mark(#prefix); \
        fence_function *next = find(#prefix, #name); \
        return next ? next(processes, count, info, info_count, callback, context) : NOT_SUPPORTED; \
    }

FENCE(, Fence)
FENCE(, Fence_nb)
/* The copy of PMIx that comes with Open MPI 4. */
FENCE(OPAL_MCA_PMIX3X_, Fence)
FENCE(OPAL_MCA_PMIX3X_, Fence_nb)

static void begin(uint64_t mark)
{
    mark_to_put = mark;
}

static bool end(void)
{
    mark_to_put = 0;
    return prefix_in_use;
}

static bool look_up(int rank, uint64_t *mark)
{
    static int (*get)(const struct process *, const char *, const struct info *, size_t,
                      struct value **);
    /* The node's own server has all the marks; it is not to wait for others. */
    static const struct info at_once = {"pmix.immediate", 0, {BOOL_TYPE, {.flag = true}}};
    if (!get && !(get = find(prefix_in_use, "Get")))
        return false;
    struct value *value = NULL;
    own_world.rank = (uint32_t)rank;
    *mark = get(&own_world, KEY, &at_once, 1, &value) == 0 && value ? value->data.number : 0;
    free(value);
    return true;
}

const struct rs_mark_exchange rs_pmix_exchange = {begin, end, look_up};
