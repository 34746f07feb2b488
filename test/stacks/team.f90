! A team that is older than MPI works. Then its worker waits, while the master is in MPI.
subroutine work(value)
  real(8) :: value
  do i = 1, 50000000
    value = value * 0.999999d0 + 1d-6
  end do
end subroutine

subroutine reduce()
  use mpi
  real(8), save :: in(20000) = 1, out(20000) = 0
  do i = 1, 20000
    call mpi_reduce_local(in, out, 20000, MPI_DOUBLE_PRECISION, MPI_PROD, ierror)
  end do
end subroutine

program team
  use mpi
  real(8) :: value
  !$omp parallel num_threads(2)
  !$omp barrier
  !$omp end parallel
  call mpi_init_thread(MPI_THREAD_FUNNELED, level, ierror)
  !$omp parallel num_threads(2) private(value)
  value = 2
  call work(value)
  if (value < 0) print *, value
  !$omp master
  call reduce()
  !$omp end master
  !$omp barrier
  !$omp end parallel
  call mpi_finalize(ierror)
end program
