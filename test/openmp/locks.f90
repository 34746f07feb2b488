! Fortran's entry points of the runtime: two threads add to a sum under a lock.
program locks
  use mpi
  use omp_lib
  implicit none
  integer(omp_lock_kind) :: lock
  integer :: i, total, error

  call MPI_Init(error)
  call omp_init_lock(lock)
  total = 0
  !$omp parallel do num_threads(2) schedule(dynamic)
  do i = 1, 1000
    call omp_set_lock(lock)
    total = total + i
    call omp_unset_lock(lock)
  end do
  print '(i0)', total
  call MPI_Finalize(error)
end program
