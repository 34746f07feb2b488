! The loops of overhead.c through "use mpi", or through "use mpi_f08" if F08 is defined.
module overhead_loops
  use, intrinsic :: iso_c_binding, only: c_int
#ifdef F08
  use mpi_f08
#define REQUEST type(MPI_Request)
#else
  use mpi
#define REQUEST integer
#endif
  implicit none
  double precision, asynchronous :: out = 1, in
  integer :: turn, error
  logical :: flag

contains

  subroutine fortran_allreduce(times) bind(c)
    integer(c_int), value :: times
    do turn = 1, times
      call MPI_Allreduce(out, in, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_SELF, error)
    end do
  end subroutine

  subroutine fortran_sendrecv(times, rank) bind(c)
    integer(c_int), value :: times, rank
    do turn = 1, times
      call MPI_Sendrecv(out, 1, MPI_DOUBLE_PRECISION, rank, 1, in, 1, MPI_DOUBLE_PRECISION, &
                        rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end do
  end subroutine

  subroutine fortran_nonblocking(times, rank) bind(c)
    integer(c_int), value :: times, rank
    REQUEST :: both(2)
    do turn = 1, times
      call MPI_Irecv(in, 1, MPI_DOUBLE_PRECISION, rank, 2, MPI_COMM_WORLD, both(1), error)
      call MPI_Isend(out, 1, MPI_DOUBLE_PRECISION, rank, 2, MPI_COMM_WORLD, both(2), error)
      call MPI_Waitall(2, both, MPI_STATUSES_IGNORE, error)
    end do
  end subroutine

  subroutine fortran_pingpong(times, rank) bind(c)
    integer(c_int), value :: times, rank
    do turn = 1, times
      if (rank == 0) call MPI_Send(out, 1, MPI_DOUBLE_PRECISION, 1, 4, MPI_COMM_WORLD, error)
      call MPI_Recv(in, 1, MPI_DOUBLE_PRECISION, 1 - rank, 4, MPI_COMM_WORLD, MPI_STATUS_IGNORE, &
                    error)
      if (rank == 1) call MPI_Send(out, 1, MPI_DOUBLE_PRECISION, 0, 4, MPI_COMM_WORLD, error)
    end do
  end subroutine

  subroutine fortran_poll(times) bind(c)
    integer(c_int), value :: times
    do turn = 1, times
      call MPI_Iprobe(MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, flag, MPI_STATUS_IGNORE, error)
    end do
  end subroutine

  subroutine fortran_test(times, rank, handle) bind(c)
    integer(c_int), value :: times, rank, handle
    REQUEST :: pending
    pending = transfer(handle, pending)
    do turn = 1, times
      call MPI_Test(pending, flag, MPI_STATUS_IGNORE, error)
    end do
  end subroutine
end module
