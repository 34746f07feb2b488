/* Cases of MPI traffic that state, beside each call, what the profile must show for it.
 *
 * A file of cases is linked with cases.c and run on RANKS ranks. Each case runs in a region of its
 * name, and each rank writes its statements to expected.RANK. A call made without a statement must
 * show no bytes. Arguments choose cases by name. The programs also run without Rankscope.
 * The variable ROUNDS repeats each case. */
#ifndef RS_TEST_CASES_H
#define RS_TEST_CASES_H

#include "test/check.h"

#include <mpi.h>

/* Open MPI 5 has MPI 4's calls but for the large counts, and so declares version 3.1. */
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define HAVE_MPI_4 1
#endif

/* With LARGE_COUNTS, a forced header has renamed each function that has a _c form. */
#ifdef LARGE_COUNTS
typedef MPI_Count count_type;
typedef MPI_Aint offset_type;
#else
typedef int count_type;
typedef int offset_type;
#endif

#define WORLD MPI_COMM_WORLD
enum { RANKS = 3, BUFFER_BYTES = 1 << 20 };
enum { NONE = -1 }; /* no message, as opposed to an empty one */
enum { OTHER_WORLD = -1 };

extern int rank, next, previous; /* in a ring of the world */
extern char out[BUFFER_BYTES], in[BUFFER_BYTES];
extern void *unreadable; /* one page; BUFFER_BYTES that can be read and written follow it */

void add_case(const char *name, void (*run)(void));

#define CASE(name) \
    static void case_##name(void); \
    __attribute__((constructor(__COUNTER__ + 1000))) static void add_##name(void) \
    { \
        add_case(#name, case_##name); \
    } \
    static void case_##name(void)

/* `call` begins with the function's name. With 0 calls, it adds a message to an earlier one. */
void expect(const char *call, int calls, long long sent, long long received);
void expect_pair(const char *kind, int destination, long long bytes);
/* The case's calls without a statement must not be in the profile at all. */
void expect_nothing_else(void);
/* Tells why the case cannot run with this library. */
void skip(const char *reason);

/* Each makes a call that must succeed, and states what it moves. Peers are world ranks. */
#define MOVES(sent, received, call) (CHECK((call) == MPI_SUCCESS), expect(#call, 1, sent, received))
#define CALL(call) MOVES(NONE, NONE, call)
#define RECEIVES(bytes, call) MOVES(NONE, bytes, call)
#define EXCHANGES(destination, sent, received, call) \
    (MOVES(sent, received, call), expect_pair("p2p", destination, sent))
#define SENDS(destination, bytes, call) EXCHANGES(destination, bytes, NONE, call)

#define WAIT(request) CALL(MPI_Wait(request, MPI_STATUS_IGNORE))

/* A random number from 0. All ranks draw the same ones, from the SEED variable. */
int below(int limit);

/* A committed type of this many bytes. */
MPI_Datatype block_of(int bytes);

/* The world with its ranks in reverse order. */
MPI_Comm reversed_world(void);

/* Joins rank 0 alone to the group of ranks 1 and 2. */
MPI_Comm one_against_two(void);

#endif
