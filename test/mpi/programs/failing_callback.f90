! A callback of MPI_COMM_SELF fails on rank 0 alone.
subroutine fail(comm, key, rank, state, error)
  use mpi
  implicit none
  integer :: comm, key, error
  integer(MPI_ADDRESS_KIND) :: rank, state
  error = merge(MPI_ERR_OTHER, MPI_SUCCESS, rank == 0)
end subroutine

program failing_callback
  use mpi
  implicit none
  external :: fail
  integer :: key, rank, error
  call MPI_Init(error)
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, fail, key, 0_MPI_ADDRESS_KIND, error)
  call MPI_Comm_set_attr(MPI_COMM_SELF, key, int(rank, MPI_ADDRESS_KIND), error)
  call MPI_Finalize(error)
end program
