/* Which calls are counted, and at which site.
 *
 * A call is counted if the program made it through MPI_* or a Fortran binding. Its own PMPI_* calls
 * and those made while paused are only followed, at a muted site, so that requests and
 * communicators stay known. Calls within another call are forwarded, unless a trait says so. */
#ifndef RS_PMPI_GATE_H
#define RS_PMPI_GATE_H

#include "core/call.h"
#include "pmpi/library.h"

enum rs_mpi_trait {
    RS_COMPLETES = 1, /* it watches requests; also the low bit of rs_gate.inside */
    RS_FOLLOWED = 2,  /* it changes what a handle means, so it is followed within other calls too */
};

struct rs_mpi_function {
    struct rs_function core;
    const char *symbol;         /* PMPI's */
    rs_any_function next, bare; /* what our MPI_* and PMPI_* hide, once it has a site */
    uint16_t family;            /* from 1; a large-count form shares the plain one's */
    uint16_t traits;
};

/* Where an entry point was called from. */
struct rs_caller {
    const void *address;
    uintptr_t stack;
};
#define RS_CALLER \
    ((struct rs_caller){__builtin_extract_return_addr(__builtin_return_address(0)), \
                        (uintptr_t)__builtin_dwarf_cfa()})

extern RS_THREAD_LOCAL struct rs_gate {
    uintptr_t inside;  /* the stack pointer of the innermost wrapper at work, or 0 */
    uintptr_t by_pmpi; /* set by PMPI_* for the wrapper that it goes on to */
    /* A Fortran entry's family and call site, until the binding makes the matching C call. */
    uint32_t noted;
    const void *noted_address;
    struct rs_caller caller; /* from one wrapper of a function to the next */
} rs_gate;

/* Reasons why every call must go through rs_mpi_route. */
enum rs_detour { RS_NOT_LIVE = 1, RS_PAUSED = 2, RS_WANTS_CALLERS = 4, RS_SLOW_CLOCK = 8 };
extern uintptr_t rs_detours __attribute__((visibility("hidden")));

RS_INLINE uintptr_t rs_mpi_detours(void)
{
    return __atomic_load_n(&rs_detours, __ATOMIC_RELAXED);
}

/* Returns whether that changed anything. */
bool rs_mpi_set_detour(enum rs_detour detour, bool set);

RS_INLINE bool rs_mpi_is_live(void)
{
    return !(rs_mpi_detours() & RS_NOT_LIVE);
}

RS_INLINE uintptr_t rs_stack_pointer(void)
{
    uintptr_t pointer;
#if defined(__x86_64__)
    __asm__ volatile("mov %%rsp, %0" : "=r"(pointer));
#elif defined(__aarch64__)
    __asm__ volatile("mov %0, sp" : "=r"(pointer));
#else
    pointer = (uintptr_t)__builtin_frame_address(0);
#endif
    return pointer;
}

/* Marks each function that sets rs_gate.inside and calls MPI, so that a stack shows it. They stay
 * in .text, where profilers look for code, and each file lists where its own begin and end. */
#define RS_WRAPPER __attribute__((section(".text.rankscope_wrappers")))
__asm__(".pushsection .text.rankscope_wrappers, \"ax\", %progbits\n"
        "1: .subsection 1\n"
        "2: .long 3f - .\n" /* keeps the list from the linker's garbage collection */
        ".popsection\n"
        ".pushsection rankscope_wrappers, \"a\", %progbits\n"
        ".balign 4\n"
        "3: .long 1b - 3b, 2b - 3b\n"
        ".popsection");

bool rs_gate_check_inside(struct rs_caller caller);

/* Whether a wrapper is at work beneath this caller. The program may have left one by an exception
 * or longjmp, from an error handler or another callback. That call is then ended here. */
RS_INLINE bool rs_is_nested(struct rs_caller caller)
{
    return RS_UNLIKELY(rs_gate.inside) && rs_gate_check_inside(caller);
}

struct rs_route {
    struct rs_site *site; /* of rs_self; NULL if the call is only to be forwarded */
    rs_any_function real;
};

/* Keeps errno. */
struct rs_route rs_mpi_route(struct rs_mpi_function *function, struct rs_caller caller);

/* The same whether or not MPI is live, for the calls that start and end it. */
struct rs_route rs_mpi_route_anyway(struct rs_mpi_function *function, struct rs_caller caller);

/* The site of a call that is not nested, for a thread that may not be attached yet; or NULL. */
struct rs_site *rs_mpi_site(struct rs_mpi_function *function, const void *address);

/* The route of a counted call from a known site, where nothing unusual is afoot. Otherwise its site
 * is NULL, nothing has changed, and rs_mpi_route decides. */
RS_INLINE struct rs_route rs_mpi_route_quickly(struct rs_mpi_function *function,
                                               struct rs_caller caller)
{
    struct rs_thread *thread = rs_self;
    struct rs_route route = {NULL, function->next};
    bool direct = !(rs_gate.inside | rs_gate.by_pmpi | rs_mpi_detours());
    if (RS_UNLIKELY(!direct)) {
        if (rs_gate.noted != function->family || rs_mpi_detours() || caller.stack > rs_gate.inside)
            return route;
        caller.address = rs_gate.noted_address;
        route.real = rs_gate.by_pmpi ? function->bare : route.real;
    }
    if (RS_UNLIKELY(!thread))
        return route;
    route.site = rs_site_expected(thread, &function->core, (uintptr_t)caller.address);
    if (RS_UNLIKELY(!route.site))
        route.site = rs_site_unexpected(thread, &function->core, (uintptr_t)caller.address);
    if (RS_UNLIKELY(!direct) && route.site) {
        rs_gate.noted = 0;
        rs_gate.by_pmpi = false;
    }
    return route;
}

/* A guessed site, if it is the one at `address` and its stamp holds; else NULL. */
RS_INLINE struct rs_site *rs_mpi_guess_stamped(const struct rs_mpi_function *function,
                                               const void *address)
{
    struct rs_thread *thread = rs_self;
    if (RS_UNLIKELY(!thread))
        return NULL;
    struct rs_site *site = rs_site_guess(thread);
    if (!rs_site_is_here(thread, site, (uintptr_t)address)) {
        site = rs_site_guess_again(thread, (uintptr_t)address);
        if (!site)
            return NULL;
    }
    return RS_LIKELY(site->stamp == rs_site_stamp(&function->core)) ? site : NULL;
}

/* That site for a call that the program made through MPI_*. Only the guesses change. */
RS_INLINE struct rs_site *rs_mpi_stamped_site(const struct rs_mpi_function *function,
                                              struct rs_caller caller)
{
    return RS_UNLIKELY(rs_gate.inside) ? NULL : rs_mpi_guess_stamped(function, caller.address);
}

/* The same for the call that a Fortran binding makes for the noted one. */
RS_INLINE struct rs_site *rs_mpi_stamped_site_of_note(const struct rs_mpi_function *function)
{
    if (RS_UNLIKELY(rs_gate.noted != function->family || rs_gate.caller.stack > rs_gate.inside))
        return NULL;
    return rs_mpi_guess_stamped(function, rs_gate.noted_address);
}

/* Each takes the site that one of those two gave. */
RS_INLINE struct rs_route rs_mpi_route_to(const struct rs_mpi_function *function,
                                          struct rs_site *site)
{
    rs_self->last_site = site;
    return (struct rs_route){site, function->next};
}

RS_INLINE struct rs_route rs_mpi_route_note_to(const struct rs_mpi_function *function,
                                               struct rs_site *site)
{
    rs_any_function real = rs_gate.by_pmpi ? function->bare : function->next;
    rs_self->last_site = site;
    rs_gate.noted = 0;
    rs_gate.by_pmpi = false;
    return (struct rs_route){site, real};
}

/* Finds what a symbol hides, once. */
RS_INLINE rs_any_function rs_mpi_resolve(rs_any_function *known, const char *name)
{
    rs_any_function function = __atomic_load_n(known, __ATOMIC_RELAXED);
    if (RS_UNLIKELY(!function)) {
        function = rs_mpi_next(name);
        __atomic_store_n(known, function, __ATOMIC_RELAXED);
    }
    return function;
}

#endif
