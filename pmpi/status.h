/* What a status says. Where the layout is part of the library's ABI, reading it saves two calls. */
#ifndef RS_PMPI_STATUS_H
#define RS_PMPI_STATUS_H

#include "pmpi/library.h"

#if defined(MPI_ABI_VERSION) && MPI_ABI_VERSION > 0
#elif defined(OPEN_MPI)
#define RS_OPEN_MPI_STATUS
#elif defined(MPICH_NUMVERSION)
#define RS_MPICH_STATUS
#endif

RS_INLINE uint64_t rs_status_bytes(const MPI_Status *status)
{
#if defined(RS_OPEN_MPI_STATUS)
    return status->_ucount;
#elif defined(RS_MPICH_STATUS)
    return (uint64_t)((unsigned)status->count_hi_and_cancelled >> 1) << 32 |
           (unsigned)status->count_lo;
#else
    MPI_Count bytes = 0;
    rs_mpi.Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
#endif
}

RS_INLINE bool rs_status_cancelled(const MPI_Status *status)
{
#if defined(RS_OPEN_MPI_STATUS)
    return status->_cancelled;
#elif defined(RS_MPICH_STATUS)
    return status->count_hi_and_cancelled & 1;
#else
    int cancelled = false;
    rs_mpi.Test_cancelled(status, &cancelled);
    return cancelled;
#endif
}

/* Puts `spare` in the place of an ignored status. */
RS_INLINE void rs_need_status(MPI_Status **status, MPI_Status *spare)
{
    if (*status == MPI_STATUS_IGNORE)
        *status = spare;
}

#endif
