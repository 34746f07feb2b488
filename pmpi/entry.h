/* Which calls are counted, and at which site.
 *
 * A call is counted if the program made it through MPI_* or a Fortran binding. Its own PMPI_* calls
 * and those made while paused are only followed, at a muted site, so that requests and
 * communicators stay known. Calls within another call are forwarded, unless a flag says so. */
#ifndef RS_PMPI_ENTRY_H
#define RS_PMPI_ENTRY_H

#include "core/call.h"
#include "pmpi/comm.h"

/* What a function's rule (rules.txt) has. */
enum rs_rule_flag {
    RS_WATCHES = 1 << 0,  /* it is given requests, and is followed within other calls too */
    RS_FOLLOWED = 1 << 1, /* so is one that changes what a handle means */
    RS_POSTS = 1 << 2,    /* it makes a request */
    RS_POLLS = 1 << 3,
    RS_HAS_STATUSES = 1 << 4,
    RS_SENDS = 1 << 5, /* to its `dest`, which is its `rank` without RS_HAS_DEST */
    /* Which of struct rs_mpi_arguments tell its calls apart. */
    RS_HAS_HANDLE = 1 << 6,
    RS_HAS_RANK = 1 << 7,
    RS_HAS_DEST = 1 << 8,
    RS_HAS_TYPE = 1 << 9,
    RS_WAITS = 1 << 10, /* for the requests that it watches */
};

struct rs_mpi_function {
    struct rs_function core;
    const char *symbol;         /* PMPI's */
    rs_any_function next, bare; /* what our MPI_* and PMPI_* hide, once it has been called */
    uint16_t family;            /* from 1; a large-count form shares the plain one's */
    uint16_t flags;             /* enum rs_rule_flag */
    uint16_t frequent;          /* from 1, if it has a short wrapper */
    enum rs_handle_kind kind;
};

/* Where an entry point was called from. */
struct rs_caller {
    const void *address;
    uintptr_t stack;
};
#define RS_CALLER \
    ((struct rs_caller){__builtin_extract_return_addr(__builtin_return_address(0)), \
                        (uintptr_t)__builtin_dwarf_cfa()})

enum { RS_MOST_FREQUENT = 22 };

/* Set in rs_entry.inside by PMPI_*, for the wrapper that it goes on to. */
#define RS_BY_PMPI (UINT64_C(1) << 63)

extern RS_THREAD_LOCAL struct rs_entry {
    uintptr_t inside; /* the stack pointer of the innermost wrapper at work, or 0 */
    /* The stack pointer of a Fortran entry that leaves the counting to the C call that its binding
     * makes, or 0. Until that call comes, `inside` is rs_binding_mark, and after it 0. */
    uintptr_t binding;
    const void *binding_address; /* the program's call site */
    unsigned binding_family;
    struct rs_caller caller;                       /* from a short wrapper to the general one */
    struct rs_route *latest[RS_MOST_FREQUENT + 1]; /* for route.h, by function */
} rs_entry;

/* By MPI_Pcontrol. Follow a change of this, or the end of rs_mpi_live, with rs_mpi_changed. */
extern atomic_bool rs_mpi_paused RS_LOCAL;
extern int rs_mpi_callers RS_LOCAL; /* the setting */

RS_INLINE void rs_store_stack_pointer(uintptr_t *where)
{
#if defined(__x86_64__)
    __asm__ volatile("mov %%rsp, %0" : "=m"(*where));
#elif defined(__aarch64__)
    __asm__ volatile("mov %0, sp" : "=r"(*where));
#else
    *where = (uintptr_t)__builtin_frame_address(0);
#endif
}

/* Marks each function that sets rs_entry.inside and calls MPI, so that a stack shows it. They stay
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

/* Whether a wrapper is at work beneath this caller. The program may have left one by an exception
 * or longjmp, from an error handler or another callback. That call is then ended here. */
bool rs_is_nested(struct rs_caller caller);

/* Far from any other site's, and so fit to be part of rs_route_context. */
RS_INLINE uintptr_t rs_binding_mark(const void *address)
{
    return (uintptr_t)address * INT32_MAX >> 1;
}

/* For a nested call: whether it is the one that a Fortran entry waits for. */
bool rs_binding_awaits(const struct rs_mpi_function *function);

struct rs_admission {
    rs_any_function real;
    struct rs_thread *thread; /* NULL if the call is only to be forwarded */
    const void *address;      /* of its site; NULL if it is only to be followed */
    uintptr_t inside;         /* rs_entry.inside as a counted call found it */
};

/* Decides what becomes of a call. Without `measuring`, it is forwarded. Keeps errno. */
struct rs_admission rs_mpi_admit(struct rs_mpi_function *function, struct rs_caller caller,
                                 bool measuring);

/* The site of an admitted call that has a thread. Never NULL. */
struct rs_site *rs_mpi_site(struct rs_mpi_function *function, struct rs_admission admission);

/* Each frames the real call of a Fortran function that has a rule, if the call is not nested. */
RS_INLINE void rs_binding_begin(unsigned family, const void *address)
{
    rs_store_stack_pointer(&rs_entry.binding);
    rs_entry.binding_family = family;
    rs_entry.binding_address = address;
    rs_entry.inside = rs_binding_mark(address);
}

/* Counts a call that its binding answered alone, as some do for an empty list of requests. */
void rs_binding_count(struct rs_mpi_function *function);

RS_INLINE void rs_binding_end(struct rs_mpi_function *function)
{
    rs_entry.binding = 0;
    if (RS_UNLIKELY(rs_entry.inside))
        rs_binding_count(function);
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
