! Module, internal and external procedures.
module physics
  implicit none
contains
  subroutine advance(x)
    real, intent(inout) :: x
    call inner()
  contains
    subroutine inner()
      x = x + 1
    end subroutine
  end subroutine
end module

subroutine report(x)
  real, intent(in) :: x
  print *, x
end subroutine

program model
  use physics
  implicit none
  real :: x = 0
  integer :: i
  do i = 1, 4
    call advance(x)
  end do
  call report(x)
end program
