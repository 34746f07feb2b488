/* GPTL's view of the run: one timer for each name and thread, beside Rankscope's tree of regions.
 *
 * A thread starts and stops the timers that it knows without a lock. Adding to the view, and
 * reading it, take the lock. As in GPTL, no thread may be timing during GPTLreset or GPTLfinalize.
 */
#ifndef RS_GPTL_STATE_H
#define RS_GPTL_STATE_H

#include "adapters/gptl/dialect.h"
#include "adapters/gptl/figures.h"
#include "adapters/gptl/list.h"
#include "adapters/gptl/name.h"
#include "core/region.h"

/* One way of reaching a timer: under a running timer, and within a node of Rankscope's tree. */
struct rs_gptl_route {
    const struct rs_gptl_timer *under;
    const struct rs_region *within; /* NULL if Rankscope is off, as is the next */
    struct rs_region *region;
    uint64_t count;
    int depth;                         /* of timers, this one included; 0 for the root's */
    bool moved;                        /* see rs_gptl_route_follow */
    const struct rs_gptl_name *parent; /* NULL at the top */
};

enum rs_gptl_state {
    RS_GPTL_OFF,
    RS_GPTL_ON,
    RS_GPTL_OVERTAKEN, /* still on, but off the stack: a timer around it was stopped first */
    RS_GPTL_FORGOTTEN, /* off through a reset, while its region is still open */
};

struct rs_gptl_timer {
    struct rs_gptl_text text;    /* the name's */
    const char *checked;         /* the program's string that last came with the right handle */
    struct rs_gptl_route *route; /* the latest; never NULL */
    struct rs_gptl_timer *under; /* next on the stack */
    enum rs_gptl_state state;
    uint32_t recursion;
    uintptr_t handle; /* the name's id */
    uint64_t started;
    struct rs_gptl_ticks ticks;

    uint64_t overtaken_at;
    struct rs_gptl_name *name;
    size_t index; /* among the thread's timers */
    bool own;     /* the program uses it through GPTL; otherwise it is derived */
    struct rs_gptl_list routes;
    struct rs_gptl_ticks settled; /* the part of ticks that is in figures */
    struct rs_gptl_figures figures;
};

/* A string of the program's that cannot change, and the timer that it names. */
struct rs_gptl_constant {
    const char *chars;
    int length; /* as the program gave it */
    struct rs_gptl_timer *timer;
};

enum { RS_GPTL_CONSTANT_BITS = 9 };

/* Never freed. When its thread ends, another may take it over. */
struct rs_gptl_thread {
    /* The thread's alone. */
    struct rs_gptl_timer *top; /* of the stack; &root if none runs */
    uint32_t hidden;           /* starts beyond the depth limit that await their stops */
    struct rs_gptl_list by_handle;
    struct rs_map by_hash;
    struct rs_map routes;
    struct rs_gptl_constant constants[1 << RS_GPTL_CONSTANT_BITS]; /* a cache, by address */
    struct rs_gptl_timer root;
    char prefix[RS_GPTL_LONGEST_NAME + 1];

    /* Under the lock. */
    int number;
    bool taken;
    struct rs_gptl_list timers; /* in the order of their first use */
    struct rs_map by_name;
};

extern struct rs_gptl_process {
    bool plain; /* initialized and enabled, with nothing that quick.h leaves out */
    int depth_limit;
    bool initialized, disabled, prefixed;
    char prefix[RS_GPTL_LONGEST_NAME + 1];
    struct rs_gptl_list threads; /* by number, with gaps */
} rs_gptl __attribute__((visibility("hidden")));

/* NULL until the thread first needs it. */
extern RS_THREAD_LOCAL struct rs_gptl_thread *rs_gptl_self __attribute__((visibility("hidden")));

/* What lies between them is a slow path (core/slow.h). */
void rs_gptl_lock(void);
void rs_gptl_unlock(void);

/* Call it after a change to anything that rs_gptl.plain depends on. */
void rs_gptl_choose_path(void);

#endif
