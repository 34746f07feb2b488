/* The program's MPI library, found at run time. Include this in place of mpi.h.
 *
 * We link with no MPI. Otherwise a preload would pull ours into every shell and launcher, and into
 * programs that have another. */
#ifndef RS_PMPI_LIBRARY_H
#define RS_PMPI_LIBRARY_H

#include "pmpi/symbol.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* Every argument and result of MPI fits a machine word, and is forwarded as one. That stays right
 * when the program's MPI has wider handles than ours. */
typedef uintptr_t rs_word;
typedef void (*rs_any_function)(void);
_Static_assert(sizeof(rs_word) == sizeof(MPI_Count), "Rankscope needs a 64-bit machine");

#ifdef OPEN_MPI
/* Its predefined handles are addresses in the library. */
/* clang-format off */
#define RS_OPEN_MPI_HANDLES(X) \
    X(ompi_mpi_comm_world) X(ompi_mpi_comm_self) X(ompi_mpi_comm_null) X(ompi_mpi_byte) \
    X(ompi_mpi_int64_t) X(ompi_mpi_datatype_null) X(ompi_mpi_op_max) X(ompi_mpi_op_no_op) \
    X(ompi_request_null) X(ompi_message_no_proc) X(ompi_mpi_errors_return) X(ompi_mpi_info_null)
/* clang-format on */
#define RS_DECLARE_HANDLE(name) extern void *rs_##name;
RS_OPEN_MPI_HANDLES(RS_DECLARE_HANDLE)
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)rs_##global)
#endif

/* The functions that we call ourselves. */
/* clang-format off */
#define RS_MPI_3_FUNCTIONS(X) \
    X(Cart_shift) X(Cartdim_get) X(Comm_create) X(Comm_create_group) X(Comm_create_keyval) \
    X(Comm_free) X(Comm_free_keyval) X(Comm_get_errhandler) X(Comm_get_name) X(Comm_get_parent) \
    X(Comm_group) X(Comm_rank) X(Comm_remote_group) X(Comm_remote_size) X(Comm_set_attr) \
    X(Comm_set_errhandler) X(Comm_size) X(Comm_test_inter) X(Dist_graph_neighbors) \
    X(Dist_graph_neighbors_count) X(Errhandler_free) X(Error_class) X(Get_count) X(Get_elements_x) \
    X(Get_library_version) X(Graph_neighbors_count) X(Group_free) X(Group_incl) X(Group_rank) \
    X(Group_size) X(Group_translate_ranks) X(Iallreduce) X(Initialized) X(Iprobe) X(Query_thread) \
    X(Recv) X(Request_get_status) X(Ssend) X(Test) X(Test_cancelled) X(Topo_test) \
    X(Type_get_envelope) X(Type_size_x)
/* clang-format on */
#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
#define RS_HAS_SESSIONS 1
#define RS_SESSION_FUNCTIONS(X) \
    X(Comm_create_from_group) X(Group_from_session_pset) X(Session_finalize) X(Session_init)
#else
#define RS_SESSION_FUNCTIONS(X)
#endif
#if MPI_VERSION >= 4
#define RS_LARGE_COUNT_FUNCTIONS(X) X(Type_get_envelope_c)
#else
#define RS_LARGE_COUNT_FUNCTIONS(X)
#endif
#define RS_MPI_4_FUNCTIONS(X) RS_SESSION_FUNCTIONS(X) RS_LARGE_COUNT_FUNCTIONS(X)

/* Valid once rs_mpi_bind has succeeded. These bypass our own entry points. */
extern struct rs_mpi_functions {
#define RS_DECLARE_FUNCTION(name) __typeof__(PMPI_##name) *(name);
    RS_MPI_3_FUNCTIONS(RS_DECLARE_FUNCTION)
    RS_MPI_4_FUNCTIONS(RS_DECLARE_FUNCTION)
} rs_mpi;

/* What a call of `name` would reach without us. Never NULL: where there is nothing, it is a
 * function that fails with a message. Thread-safe; keeps errno. */
rs_any_function rs_mpi_next(const char *name);

/* Fills rs_mpi and the predefined handles, if the program's MPI is of the kind that we were built
 * for. Another kind gets one message for the job, and a stub none. */
enum rs_mpi_fit { RS_MPI_FITS, RS_MPI_FOREIGN, RS_MPI_STUB };
enum rs_mpi_fit rs_mpi_bind(void);

/* A line that names the program's MPI. */
const char *rs_mpi_name(void);

#endif
