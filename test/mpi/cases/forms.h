/* Runs a collective in each of its forms: blocking, nonblocking and, where there is one,
 * persistent. */
#ifndef RS_TEST_FORMS_H
#define RS_TEST_FORMS_H

#include "cases.h"

/* MPICH 4.0 and MVAPICH 4.1 fail on the second start of a persistent scatter. */
#if defined MPICH_NUMVERSION && MPICH_NUMVERSION < 40200000
enum { STARTS = 1 };
#else
enum { STARTS = 2 };
#endif

/* Open MPI 4 has the persistent forms as an extension. */
#if !defined HAVE_MPI_4 && defined OPEN_MPI
#include <mpi-ext.h>
#define INIT_OF(Name) MPIX_##Name##_init
#else
#define INIT_OF(Name) MPI_##Name##_init
#endif

#if defined HAVE_MPI_4 || defined OMPI_HAVE_MPI_EXT_PCOLLREQ
#define PERSISTENT(sent, received, init, ...) \
    CALL(init(__VA_ARGS__, MPI_INFO_NULL, &request)); \
    for (int start = 0; start < STARTS; start++) { \
        MOVES(sent, received, MPI_Start(&request)); \
        WAIT(&request); \
    } \
    CALL(MPI_Request_free(&request))
#else
#define PERSISTENT(...)
#endif

#define COLLECTIVE(sent, received, Name, Iname, ...) \
    do { \
        MPI_Request request; \
        MOVES(sent, received, MPI_##Name(__VA_ARGS__)); \
        MOVES(sent, received, MPI_##Iname(__VA_ARGS__, &request)); \
        WAIT(&request); \
        PERSISTENT(sent, received, INIT_OF(Name), __VA_ARGS__); \
    } while (0)

/* For arguments that the standard calls ignored. */
#define NO_TYPE MPI_DATATYPE_NULL
#define ONLY_IF(significant, argument) ((significant) ? (argument) : unreadable)
#define TYPE_IF(significant, type) ((significant) ? (type) : NO_TYPE)

/* Blocks of 1, 2 and 3 elements, with gaps between them. */
static const count_type growing[RANKS] = {1, 2, 3};
static const offset_type spaced[RANKS] = {0, 64, 128};

#endif
