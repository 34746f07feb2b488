/* GASP's five entry points, for Rankscope. Compile this into the program, as C, with the UPC
 * runtime's own gasp_upc.h: each runtime numbers its events differently, and may lack any of them.
 * As part of the program, these also replace the weak ones that a runtime may carry. */
#include <gasp.h>
#include <gasp_upc.h>
#include <rankscope_gasp.h>

#define TAG(name) name, #name

static const struct rankscope_gasp_tag tags[] = {
#ifdef GASP_C_FUNC
    {TAG(GASP_C_FUNC)},
#endif
#ifdef GASP_C_MALLOC
    {TAG(GASP_C_MALLOC)},
#endif
#ifdef GASP_C_REALLOC
    {TAG(GASP_C_REALLOC)},
#endif
#ifdef GASP_C_FREE
    {TAG(GASP_C_FREE)},
#endif
#ifdef GASP_UPC_COLLECTIVE_EXIT
    {TAG(GASP_UPC_COLLECTIVE_EXIT)},
#endif
#ifdef GASP_UPC_NONCOLLECTIVE_EXIT
    {TAG(GASP_UPC_NONCOLLECTIVE_EXIT)},
#endif
#ifdef GASP_UPC_NOTIFY
    {TAG(GASP_UPC_NOTIFY)},
#endif
#ifdef GASP_UPC_WAIT
    {TAG(GASP_UPC_WAIT)},
#endif
#ifdef GASP_UPC_BARRIER
    {TAG(GASP_UPC_BARRIER)},
#endif
#ifdef GASP_UPC_FENCE
    {TAG(GASP_UPC_FENCE)},
#endif
#ifdef GASP_UPC_FORALL
    {TAG(GASP_UPC_FORALL)},
#endif
#ifdef GASP_UPC_ALLOC
    {TAG(GASP_UPC_ALLOC)},
#endif
#ifdef GASP_UPC_GLOBAL_ALLOC
    {TAG(GASP_UPC_GLOBAL_ALLOC)},
#endif
#ifdef GASP_UPC_ALL_ALLOC
    {TAG(GASP_UPC_ALL_ALLOC)},
#endif
#ifdef GASP_UPC_FREE
    {TAG(GASP_UPC_FREE)},
#endif
#ifdef GASP_UPC_GLOBAL_LOCK_ALLOC
    {TAG(GASP_UPC_GLOBAL_LOCK_ALLOC)},
#endif
#ifdef GASP_UPC_ALL_LOCK_ALLOC
    {TAG(GASP_UPC_ALL_LOCK_ALLOC)},
#endif
#ifdef GASP_UPC_LOCK_FREE
    {TAG(GASP_UPC_LOCK_FREE)},
#endif
#ifdef GASP_UPC_LOCK
    {TAG(GASP_UPC_LOCK)},
#endif
#ifdef GASP_UPC_LOCK_ATTEMPT
    {TAG(GASP_UPC_LOCK_ATTEMPT)},
#endif
#ifdef GASP_UPC_UNLOCK
    {TAG(GASP_UPC_UNLOCK)},
#endif
#ifdef GASP_UPC_GET
    {TAG(GASP_UPC_GET)},
#endif
#ifdef GASP_UPC_PUT
    {TAG(GASP_UPC_PUT)},
#endif
#ifdef GASP_UPC_MEMGET
    {TAG(GASP_UPC_MEMGET)},
#endif
#ifdef GASP_UPC_MEMPUT
    {TAG(GASP_UPC_MEMPUT)},
#endif
#ifdef GASP_UPC_MEMCPY
    {TAG(GASP_UPC_MEMCPY)},
#endif
#ifdef GASP_UPC_MEMSET
    {TAG(GASP_UPC_MEMSET)},
#endif
#ifdef GASP_UPC_NB_GET_INIT
    {TAG(GASP_UPC_NB_GET_INIT)},
#endif
#ifdef GASP_UPC_NB_PUT_INIT
    {TAG(GASP_UPC_NB_PUT_INIT)},
#endif
#ifdef GASP_UPC_NB_GET_DATA
    {TAG(GASP_UPC_NB_GET_DATA)},
#endif
#ifdef GASP_UPC_NB_PUT_DATA
    {TAG(GASP_UPC_NB_PUT_DATA)},
#endif
#ifdef GASP_UPC_NB_SYNC
    {TAG(GASP_UPC_NB_SYNC)},
#endif
#ifdef GASP_UPC_CACHE_MISS
    {TAG(GASP_UPC_CACHE_MISS)},
#endif
#ifdef GASP_UPC_CACHE_HIT
    {TAG(GASP_UPC_CACHE_HIT)},
#endif
#ifdef GASP_UPC_CACHE_INVALIDATE
    {TAG(GASP_UPC_CACHE_INVALIDATE)},
#endif
#ifdef GASP_UPC_ALL_BROADCAST
    {TAG(GASP_UPC_ALL_BROADCAST)},
#endif
#ifdef GASP_UPC_ALL_SCATTER
    {TAG(GASP_UPC_ALL_SCATTER)},
#endif
#ifdef GASP_UPC_ALL_GATHER
    {TAG(GASP_UPC_ALL_GATHER)},
#endif
#ifdef GASP_UPC_ALL_GATHER_ALL
    {TAG(GASP_UPC_ALL_GATHER_ALL)},
#endif
#ifdef GASP_UPC_ALL_EXCHANGE
    {TAG(GASP_UPC_ALL_EXCHANGE)},
#endif
#ifdef GASP_UPC_ALL_PERMUTE
    {TAG(GASP_UPC_ALL_PERMUTE)},
#endif
#ifdef GASP_UPC_ALL_REDUCE
    {TAG(GASP_UPC_ALL_REDUCE)},
#endif
#ifdef GASP_UPC_ALL_PREFIX_REDUCE
    {TAG(GASP_UPC_ALL_PREFIX_REDUCE)},
#endif
#ifdef GASP_BUPC_NB_TRYSYNC
    {TAG(GASP_BUPC_NB_TRYSYNC)},
#endif
#ifdef GASP_BUPC_NB_MEMGET_INIT
    {TAG(GASP_BUPC_NB_MEMGET_INIT)},
#endif
#ifdef GASP_BUPC_NB_MEMPUT_INIT
    {TAG(GASP_BUPC_NB_MEMPUT_INIT)},
#endif
#ifdef GASP_BUPC_NB_MEMCPY_INIT
    {TAG(GASP_BUPC_NB_MEMCPY_INIT)},
#endif
#ifdef GASP_BUPC_STATIC_SHARED
    {TAG(GASP_BUPC_STATIC_SHARED)},
#endif
};

static const struct rankscope_gasp_runtime runtime = {
    .version = GASP_UPC_VERSION,
    .first_user_tag = GASP_UPC_USEREVT_START,
    .last_user_tag = GASP_UPC_USEREVT_END,
    .tags = tags,
    .tag_count = sizeof tags / sizeof *tags,
    .identity = rankscope_upc_identity,
    .barrier = rankscope_upc_barrier,
    .environment = rankscope_upc_getenv,
    .locate = rankscope_upc_locate,
    .load = rankscope_upc_load,
    .store = rankscope_upc_store,
    .put = rankscope_upc_put,
    .get = rankscope_upc_get,
};

static __thread gasp_context_t upc_context;

gasp_context_t gasp_init(gasp_model_t model, int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    gasp_context_t context = rankscope_gasp_init(&runtime, model);
    if (context)
        upc_context = context;
    return context;
}

void gasp_event_notifyVA(gasp_context_t context, unsigned tag, gasp_evttype_t type,
                         const char *file, int line, int column, va_list arguments)
{
    (void)column;
    rankscope_gasp_notify(context, tag, type, file, line, arguments);
}

void gasp_event_notify(gasp_context_t context, unsigned tag, gasp_evttype_t type, const char *file,
                       int line, int column, ...)
{
    va_list arguments;
    va_start(arguments, column);
    rankscope_gasp_notify(context, tag, type, file, line, arguments);
    va_end(arguments);
}

int gasp_control(gasp_context_t context, int on)
{
    return rankscope_gasp_control(context, on);
}

unsigned gasp_create_event(gasp_context_t context, const char *name, const char *description)
{
    (void)description;
    return rankscope_gasp_create_event(context, name);
}

/* Clang UPC and GNU UPC turn exit() into __upc_exit, which raises no event. Its barrier would meet
 * one of ours on a thread that returns from main. So the linker sends such calls here, by the flag
 * that pkg-config gives. Other runtimes lack the function. */
void runtimes_exit(int status) __asm__("__real___upc_exit") __attribute__((weak));
void exit_with_event(int status) __asm__("__wrap___upc_exit");

void exit_with_event(int status)
{
#ifdef GASP_UPC_COLLECTIVE_EXIT
    gasp_event_notify(upc_context, GASP_UPC_COLLECTIVE_EXIT, GASP_START, NULL, 0, 0, status);
    gasp_event_notify(upc_context, GASP_UPC_COLLECTIVE_EXIT, GASP_END, NULL, 0, 0, status);
#endif
    runtimes_exit(status);
}
