/* Which MPI library a command line will use. */
#ifndef RS_BATCH_PROGRAM_H
#define RS_BATCH_PROGRAM_H

#include <limits.h>
#include <stdbool.h>

enum rs_mpi_family { RS_FAMILY_UNKNOWN, RS_FAMILY_OPEN_MPI, RS_FAMILY_MPICH };

struct rs_mpi {
    char soname[NAME_MAX + 1]; /* empty if unknown, as is the next */
    char path[PATH_MAX];
    enum rs_mpi_family family;
};

/* The file need not exist; it is read only if the name does not tell. */
enum rs_mpi_family rs_family_of_library(const char *soname, const char *path);

/* The family of the launcher that a command's word names, if it names one. */
enum rs_mpi_family rs_family_of_launcher(const char *word);

/* Looks at the programs among the command's words: their libraries, direct or not, a Python's
 * mpi4py, and the programs that a script names. Failing those, the launcher tells the family. */
void rs_mpi_of_command(const char *const command[], struct rs_mpi *mpi);

#endif
