! The rankscope module, around MPI calls.
program timers
  use mpi
  use rankscope
  implicit none
  character(len=20) :: padded = 'step'
  type(rankscope_handle) :: exchange
  integer :: i, status, e

  call MPI_Init(e)
  call rankscope_register('exchange', exchange)
  do i = 1, 3
    call rankscope_start(padded)
    call rankscope_start(exchange, status)
    if (status /= 0) error stop 'start failed'
    call MPI_Barrier(MPI_COMM_WORLD, e)
    call rankscope_stop('exchange')
    call rankscope_stop('step', status)
    if (status /= 0) error stop 'stop failed'
  end do
  call rankscope_stop(exchange, status)
  if (status == 0) error stop 'a second stop succeeded'
  call MPI_Finalize(e)
end program
