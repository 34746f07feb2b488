! Rankscope's timers, for Fortran: call rankscope_start("solve"), call rankscope_stop("solve").
!
! The module holds interfaces alone, so a program links nothing but librankscope, and another
! compiler needs only to compile this file. Trailing blanks are no part of a name. The optional
! status is 0, or -1 where rankscope.h says so.
module rankscope
  use, intrinsic :: iso_c_binding, only: c_int, c_null_ptr, c_ptr
  implicit none
  private
  public :: rankscope_handle, rankscope_register, rankscope_start, rankscope_stop

  type, bind(c) :: rankscope_handle
    type(c_ptr) :: name = c_null_ptr
  end type

  interface rankscope_register
    subroutine rankscope_fortran_register(name, handle)
      import :: rankscope_handle
      character(len=*), intent(in) :: name
      type(rankscope_handle), intent(out) :: handle
    end subroutine
  end interface

  interface rankscope_start
    subroutine rankscope_fortran_start(name, status)
      import :: c_int
      character(len=*), intent(in) :: name
      integer(c_int), intent(out), optional :: status
    end subroutine
    subroutine rankscope_fortran_start_handle(handle, status)
      import :: c_int, rankscope_handle
      type(rankscope_handle), intent(in) :: handle
      integer(c_int), intent(out), optional :: status
    end subroutine
  end interface

  interface rankscope_stop
    subroutine rankscope_fortran_stop(name, status)
      import :: c_int
      character(len=*), intent(in) :: name
      integer(c_int), intent(out), optional :: status
    end subroutine
    subroutine rankscope_fortran_stop_handle(handle, status)
      import :: c_int, rankscope_handle
      type(rankscope_handle), intent(in) :: handle
      integer(c_int), intent(out), optional :: status
    end subroutine
  end interface
end module
