/* GPTL's collective calls. Where MPI is not running, the process counts as the only rank. */
#ifndef GPTLMPI_H
#define GPTLMPI_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rank 0 writes each timer's spread over the ranks, to timing.summary or to a path. */
int GPTLpr_summary(MPI_Comm comm);
int GPTLpr_summary_file(MPI_Comm comm, const char *path);

/* MPI_Barrier, timed under the name. */
int GPTLbarrier(MPI_Comm comm, const char *name);

#ifdef __cplusplus
}
#endif

#endif
