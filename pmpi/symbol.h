/* Which of the process's libraries is its MPI, and the definitions that ours hide. Thread-safe.
 * Call these within a slow path, where dlsym is the C library's own. */
#ifndef RS_PMPI_SYMBOL_H
#define RS_PMPI_SYMBOL_H

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>

/* Whether that MPI is initialized and measured. */
extern atomic_bool rs_mpi_live RS_LOCAL;

/* Whether code belongs to MPI itself or to its Fortran bindings. It needs no slow path. */
bool rs_mpi_owns(const void *code);

bool rs_is_our_code(const void *code);

/* Whether a handle of dlopen, or RTLD_NEXT, leads to the program's MPI. That is the first real one
 * that we come to know, for as long as it is loaded. A stub is none. */
bool rs_mpi_is_in(void *scope);

/* What a call that is meant for the program's MPI reaches after us: a later tool, or MPI. NULL if
 * that is MPI for certain, as it is when MPI came with a plugin. */
void *rs_mpi_later_definition(const char *name);

/* What our entry point of this name would call among the loaded libraries, or NULL. */
void *rs_mpi_find(const char *name);

/* The same in the MPI that we were built for, which it loads. A linker that saw us define every MPI
 * function may have dropped MPI itself. */
void *rs_mpi_find_in_built_against(const char *name);

/* The path of the program's MPI, which stays loaded from now on. NULL if it has none. */
const char *rs_mpi_hold(void);

#endif
