! As planted.c. The frames of middle and fifth are far larger than any copy of the stack.
subroutine half(value)
  real(8) :: value
  do i = 1, 500000
    value = value * 0.999999d0 + 1d-6
  end do
end subroutine

subroutine third(value)
  real(8) :: value
  do i = 1, 300000
    value = value * 0.999999d0 + 1d-6
  end do
end subroutine

recursive subroutine middle(value)
  real(8) :: value
  real(8), volatile :: large(20000)
  large(1) = value
  call third(value)
  large(20000) = value
end subroutine

recursive subroutine fifth(value)
  real(8) :: value
  real(8), volatile :: large(20000)
  do i = 1, 200000
    value = value * 0.999999d0 + 1d-6
  end do
  large(1) = value
end subroutine

program planted
  use mpi
  character(16) :: text
  real(8) :: value = 2
  call mpi_init(ierror)
  call get_command_argument(1, text)
  read (text, *) seconds
  call cpu_time(start)
  now = 0
  do while (now == 0)
    call half(value)
    call middle(value)
    call fifth(value)
    call cpu_time(time)
    if (time - start > seconds) now = 1
  end do
  call mpi_finalize(ierror)
  if (value < 0) print *, value
end program
