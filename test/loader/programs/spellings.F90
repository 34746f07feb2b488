! Three reductions, under whichever names the compiler's options give to MPI's functions.
program spellings
  implicit none
  include 'mpif.h'
#ifdef UPPER_CASE
  interface
    subroutine reduce(from, to, count, type, op, comm, error) bind(c, name='MPI_ALLREDUCE')
      integer :: from, to, count, type, op, comm, error
    end subroutine
  end interface
#else
#define reduce MPI_Allreduce
#endif
  integer :: error, step, total

  call MPI_Init(error)
  do step = 1, 3
    call reduce(step, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  call MPI_Finalize(error)
end program
