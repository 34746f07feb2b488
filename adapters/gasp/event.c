#include "adapters/gasp/event.h"

#include <string.h>

/* clang-format off */
#define EVENT(tag, text, kind, rule, arguments) CALL(0, tag, text, kind, rule, arguments)
#define CALL(flags, tag, text, kind, rule, arguments) \
    {"GASP_" #tag, \
     {.name = (text), .activity = RS_ACTIVITY_UPC, .category = RS_CATEGORY_##kind, .traits = (flags)}, \
     RS_GASP_##rule, arguments}
/* clang-format on */

enum {
    BLOCKS = RS_TRAIT_BLOCKING,
    POLLS = RS_TRAIT_POLL,
    JOINS = RS_TRAIT_COLLECTIVE,
    MEETS = JOINS | BLOCKS,
};

static struct rs_gasp_event events[] = {
    EVENT(C_FUNC, "", OTHER, FUNCTION, ""),
    EVENT(UPC_FORALL, "upc_forall", OTHER, LOOP, ""),
    EVENT(UPC_COLLECTIVE_EXIT, "", OTHER, EXIT, ""),
    EVENT(UPC_NONCOLLECTIVE_EXIT, "", OTHER, ABORT, ""),
    CALL(JOINS, UPC_NOTIFY, "upc_notify", COLLECTIVE_START, PLAIN, ""),
    CALL(MEETS, UPC_WAIT, "upc_wait", COLLECTIVE, PLAIN, ""),
    CALL(MEETS, UPC_BARRIER, "upc_barrier", COLLECTIVE, PLAIN, ""),
    CALL(BLOCKS, UPC_FENCE, "upc_fence", ONE_SIDED, PLAIN, ""),
    EVENT(C_MALLOC, "malloc", ALLOCATION, ALLOCATE, "n"),
    EVENT(C_REALLOC, "realloc", ALLOCATION, ALLOCATE, "pn"),
    EVENT(C_FREE, "free", OTHER, PLAIN, ""),
    EVENT(UPC_ALLOC, "upc_alloc", ALLOCATION, ALLOCATE, "n"),
    EVENT(UPC_GLOBAL_ALLOC, "upc_global_alloc", ALLOCATION, ALLOCATE, "bn"),
    CALL(MEETS, UPC_ALL_ALLOC, "upc_all_alloc", ALLOCATION, ALLOCATE_TOGETHER, "bn"),
    EVENT(BUPC_STATIC_SHARED, "upc_static_shared", ALLOCATION, STATIC, "bn"),
    EVENT(UPC_FREE, "upc_free", OTHER, PLAIN, ""),
    EVENT(UPC_GLOBAL_LOCK_ALLOC, "upc_global_lock_alloc", OTHER, PLAIN, ""),
    CALL(MEETS, UPC_ALL_LOCK_ALLOC, "upc_all_lock_alloc", OTHER, PLAIN, ""),
    EVENT(UPC_LOCK_FREE, "upc_lock_free", OTHER, PLAIN, ""),
    CALL(BLOCKS, UPC_LOCK, "upc_lock", ONE_SIDED, PLAIN, "D"),
    CALL(POLLS, UPC_LOCK_ATTEMPT, "upc_lock_attempt", ONE_SIDED, PLAIN, "D"),
    EVENT(UPC_UNLOCK, "upc_unlock", ONE_SIDED, PLAIN, "D"),
    CALL(BLOCKS, UPC_GET, "upc_get", ONE_SIDED, GET, "ipSn"),
    CALL(BLOCKS, UPC_PUT, "upc_put", ONE_SIDED, PUT, "iDpn"),
    CALL(BLOCKS, UPC_MEMGET, "upc_memget", ONE_SIDED, GET, "pSn"),
    CALL(BLOCKS, UPC_MEMPUT, "upc_memput", ONE_SIDED, PUT, "Dpn"),
    CALL(BLOCKS, UPC_MEMCPY, "upc_memcpy", ONE_SIDED, COPY, "DSn"),
    CALL(BLOCKS, UPC_MEMSET, "upc_memset", ONE_SIDED, PUT, "Din"),
    EVENT(UPC_NB_GET_INIT, "upc_get_nb", ONE_SIDED, GET, "ipSn"),
    EVENT(UPC_NB_PUT_INIT, "upc_put_nb", ONE_SIDED, PUT, "iDpn"),
    EVENT(BUPC_NB_MEMGET_INIT, "upc_memget_nb", ONE_SIDED, GET, "pSn"),
    EVENT(BUPC_NB_MEMPUT_INIT, "upc_memput_nb", ONE_SIDED, PUT, "Dpn"),
    EVENT(BUPC_NB_MEMCPY_INIT, "upc_memcpy_nb", ONE_SIDED, COPY, "DSn"),
    CALL(BLOCKS, UPC_NB_SYNC, "upc_sync", ONE_SIDED, PLAIN, ""),
    CALL(POLLS, BUPC_NB_TRYSYNC, "upc_sync_attempt", ONE_SIDED, PLAIN, ""),
    EVENT(UPC_NB_GET_DATA, "upc_get_nb_data", OTHER, TALLY, ""),
    EVENT(UPC_NB_PUT_DATA, "upc_put_nb_data", OTHER, TALLY, ""),
    EVENT(UPC_CACHE_MISS, "upc_cache_miss", OTHER, TALLY, ""),
    EVENT(UPC_CACHE_HIT, "upc_cache_hit", OTHER, TALLY, ""),
    EVENT(UPC_CACHE_INVALIDATE, "upc_cache_invalidate", OTHER, TALLY, ""),
    CALL(MEETS, UPC_ALL_BROADCAST, "upc_all_broadcast", COLLECTIVE, BROADCAST, "pSn"),
    CALL(MEETS, UPC_ALL_SCATTER, "upc_all_scatter", COLLECTIVE, SCATTER, "pSn"),
    CALL(MEETS, UPC_ALL_GATHER, "upc_all_gather", COLLECTIVE, GATHER, "Dpn"),
    CALL(MEETS, UPC_ALL_GATHER_ALL, "upc_all_gather_all", COLLECTIVE, GATHER_ALL, "ppn"),
    CALL(MEETS, UPC_ALL_EXCHANGE, "upc_all_exchange", COLLECTIVE, EXCHANGE, "ppn"),
    CALL(MEETS, UPC_ALL_PERMUTE, "upc_all_permute", COLLECTIVE, PERMUTE, "pppn"),
    CALL(MEETS, UPC_ALL_REDUCE, "upc_all_reduce", COLLECTIVE, REDUCE, "DSinbpit"),
    CALL(MEETS, UPC_ALL_PREFIX_REDUCE, "upc_all_prefix_reduce", COLLECTIVE, PREFIX_REDUCE,
         "pSinbpit"),
};

struct rs_gasp_event *rs_gasp_event_named(const char *tag)
{
    for (size_t i = 0; i < RS_COUNT_OF(events); i++)
        if (strcmp(events[i].tag, tag) == 0)
            return &events[i];
    return NULL;
}
