/* The events that an instrumented UPC program would raise. */
#include "program.h"
#include "test/check.h"

#include <errno.h>
#include <gasp_upc.h>
#include <upc.h>

#define RAISE(type, ...) raise_event(type, __LINE__, __VA_ARGS__)
#define PAIR(...) (RAISE(GASP_START, __VA_ARGS__), RAISE(GASP_END, __VA_ARGS__))
#define BYTES(count) ((size_t)(count))

static _Thread_local gasp_context_t context;
static char local[8];

static void raise_event(gasp_evttype_t type, int line, unsigned tag, ...)
{
    va_list arguments;
    va_start(arguments, tag);
    errno = EDOM;
    gasp_event_notifyVA(context, tag, type, "src/program.c", line, 0, arguments);
    CHECK_EQUAL(errno, EDOM);
    va_end(arguments);
}

static void transfer(void)
{
    void **here = SHARED_AT(MYTHREAD, 0), **next = SHARED_AT((MYTHREAD + 1) % THREADS, 0);
    void **previous = SHARED_AT((MYTHREAD + THREADS - 1) % THREADS, 0);
    for (int i = 0; i < 10; i++)
        PAIR(GASP_UPC_PUT, 1, next, local, BYTES(8));
    PAIR(GASP_UPC_GET, 0, local, previous, BYTES(4));
    PAIR(GASP_UPC_MEMPUT, next, local, BYTES(3) << 30);
    PAIR(GASP_UPC_MEMGET, local, here, BYTES(100));
    PAIR(GASP_UPC_MEMSET, next, 0, BYTES(50));
    PAIR(GASP_UPC_MEMCPY, next, here, BYTES(1));
    PAIR(GASP_UPC_MEMCPY, here, previous, BYTES(20));
    PAIR(GASP_UPC_MEMCPY, next, previous, BYTES(300));
}

static void allocate_and_lock(void)
{
    void **lock = SHARED_AT(0, 0);
    PAIR(GASP_UPC_ALLOC, BYTES(1000));
    PAIR(GASP_UPC_GLOBAL_ALLOC, BYTES(3), BYTES(10));
    PAIR(GASP_UPC_ALL_ALLOC, BYTES(THREADS + 1), BYTES(64));
    PAIR(GASP_UPC_GLOBAL_LOCK_ALLOC);
    PAIR(GASP_UPC_ALL_LOCK_ALLOC);
    PAIR(GASP_UPC_LOCK, lock);
    PAIR(GASP_UPC_LOCK_ATTEMPT, lock, 0);
    PAIR(GASP_UPC_UNLOCK, lock);
    PAIR(GASP_UPC_LOCK_FREE, lock);
    PAIR(GASP_UPC_NOTIFY, 0, 0);
    PAIR(GASP_UPC_WAIT, 0, 0);
}

#ifdef GASP_BUPC_STATIC_SHARED
static void raise_runtimes_own(void)
{
    enum { INT = 4, DOUBLE = 9 };
    void **root = SHARED_AT(1, 0), **here = SHARED_AT(MYTHREAD, 0);
    RAISE(GASP_ATOMIC, GASP_BUPC_STATIC_SHARED, BYTES(2 * THREADS), BYTES(80), root, local,
          BYTES(8), "grid", "double");
    RAISE(GASP_ATOMIC, GASP_BUPC_STATIC_SHARED, BYTES(THREADS), BYTES(9), root, local, BYTES(9),
          "rankscope_mailboxes", "struct");
    PAIR(GASP_C_MALLOC, BYTES(7));
    PAIR(GASP_C_REALLOC, local, BYTES(9));
    PAIR(GASP_C_FREE, local);
    PAIR(GASP_UPC_NB_GET_INIT, 1, local, here, BYTES(1));
    PAIR(GASP_UPC_NB_PUT_INIT, 1, here, local, BYTES(2));
    PAIR(GASP_BUPC_NB_MEMGET_INIT, local, here, BYTES(3));
    PAIR(GASP_BUPC_NB_MEMPUT_INIT, here, local, BYTES(4));
    PAIR(GASP_BUPC_NB_MEMCPY_INIT, here, here, BYTES(5));
    PAIR(GASP_UPC_NB_SYNC, NULL);
    PAIR(GASP_BUPC_NB_TRYSYNC, NULL);

    RAISE(GASP_START, GASP_UPC_ALL_BROADCAST, here, root, BYTES(10), 0);
    PAIR(GASP_UPC_MEMGET, local, root, BYTES(10)); /* how the runtime does it */
    RAISE(GASP_END, GASP_UPC_ALL_BROADCAST, here, root, BYTES(10), 0);
    PAIR(GASP_UPC_ALL_SCATTER, here, root, BYTES(10), 0);
    PAIR(GASP_UPC_ALL_GATHER, root, here, BYTES(10), 0);
    PAIR(GASP_UPC_ALL_GATHER_ALL, here, here, BYTES(10), 0);
    PAIR(GASP_UPC_ALL_EXCHANGE, here, here, BYTES(10), 0);
    PAIR(GASP_UPC_ALL_PERMUTE, here, here, here, BYTES(10), 0);
    PAIR(GASP_UPC_ALL_REDUCE, root, SHARED_AT(1, 2), 0, BYTES(15), BYTES(3), NULL, 0, DOUBLE);
    PAIR(GASP_UPC_ALL_PREFIX_REDUCE, root, root, 0, BYTES(5), BYTES(0), NULL, 0, INT);
}
#else
static void raise_runtimes_own(void)
{
    RAISE(GASP_START, GASP_UPC_FORALL);
    PAIR(GASP_UPC_BARRIER, 0, 0);
    RAISE(GASP_END, GASP_UPC_FORALL);
}
#endif

static void raise_users_own(void)
{
    unsigned phase = gasp_create_event(context, "phase", "%d");
    unsigned mark = gasp_create_event(context, "mark", NULL);
    CHECK(phase == GASP_UPC_USEREVT_START && gasp_create_event(context, "phase", "") == phase);
    RAISE(GASP_START, phase, 1);
    RAISE(GASP_ATOMIC, mark);
    CHECK_EQUAL(gasp_control(context, 0), 1);
    PAIR(GASP_UPC_ALLOC, BYTES(1)); /* unmeasured */
    RAISE(GASP_END, phase, 1);
    RAISE(GASP_START, phase, 2);
    CHECK_EQUAL(gasp_control(context, 5), 0);
    RAISE(GASP_END, phase, 2);
    CHECK_EQUAL(gasp_control(context, 1), 5);
}

static void raise_bad_events(void)
{
    unsigned a = gasp_create_event(context, "a", NULL), b = gasp_create_event(context, "b", NULL);
    unsigned unnamed = gasp_create_event(context, NULL, NULL);
    for (int i = 0; i < 3; i++) {
        PAIR(77777);
        PAIR(b + 100);
        RAISE(GASP_END, a);
        RAISE(GASP_END, GASP_UPC_NOTIFY, 0, 0);
        RAISE(GASP_START, a);
        RAISE(GASP_START, b);
        RAISE(GASP_END, a);
        RAISE(GASP_END, b);
        PAIR(unnamed);
        PAIR(GASP_C_FUNC, NULL);
        PAIR(GASP_UPC_PUT, 0, NULL, local, BYTES(8));
        gasp_event_notify(NULL, a, GASP_START, NULL, 0, 0);
    }
    CHECK(!gasp_init(GASP_MODEL_TITANIUM, NULL, NULL));
}

/* More names than there are tags, which also makes the record span many messages. */
static void raise_many_events(void)
{
    for (int i = 0; i < 3000; i++) {
        char name[32];
        snprintf(name, sizeof name, "event %d", i);
        unsigned tag = gasp_create_event(context, name, NULL);
        CHECK(tag >= GASP_UPC_USEREVT_START && tag <= GASP_UPC_USEREVT_END);
        RAISE(GASP_ATOMIC, tag);
        raise_event(GASP_ATOMIC, i + 1, GASP_UPC_FREE, NULL);
    }
}

void run_program(gasp_context_t given, const char *scenario)
{
    context = given;
    RAISE(GASP_START, GASP_C_FUNC, "main");
    if (strcmp(scenario, "bad") == 0) {
        raise_bad_events();
    } else if (strcmp(scenario, "many") == 0) {
        raise_many_events();
    } else if (strcmp(scenario, "abort") == 0) {
        RAISE(GASP_ATOMIC, GASP_UPC_NONCOLLECTIVE_EXIT, 0);
        exit(0);
    } else {
        RAISE(GASP_START, GASP_C_FUNC, "transfer");
        transfer();
        RAISE(GASP_END, GASP_C_FUNC, "transfer");
        allocate_and_lock();
        raise_runtimes_own();
        raise_users_own();
    }
    RAISE(GASP_END, GASP_C_FUNC, "main");
    if (strcmp(scenario, "exit") == 0 && MYTHREAD % 2)
        runtimes_exit(0);
}
