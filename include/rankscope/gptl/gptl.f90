! The Fortran interface of GPTL 8.1.1, served by Rankscope. gptl.h describes the functions.
! A compiler that cannot read the installed gptl.mod can compile this file with the program.
module gptl
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  implicit none
  private :: int64, real32, real64

  include 'gptl_constants.inc'

  interface
    ! Sets options from the group &gptlnl of a file. outret is 0, or -1 after a message.
    subroutine gptlprocess_namelist(filename, unitno, outret)
      character(len=*), intent(in) :: filename
      integer, intent(in) :: unitno
      integer, intent(out) :: outret
    end subroutine

    integer function gptlsetoption(option, val)
      integer, intent(in) :: option, val
    end function

    integer function gptlsetutr(option)
      integer, intent(in) :: option
    end function

    integer function gptlinitialize()
    end function

    integer function gptlreset()
    end function

    integer function gptlfinalize()
    end function

    integer function gptlenable()
    end function

    integer function gptldisable()
    end function

    integer function gptlstart(name)
      character(len=*), intent(in) :: name
    end function

    integer function gptlstop(name)
      character(len=*), intent(in) :: name
    end function

    integer function gptlinit_handle(name, handle)
      character(len=*), intent(in) :: name
      integer :: handle
    end function

    integer function gptlstart_handle(name, handle)
      character(len=*), intent(in) :: name
      integer :: handle
    end function

    integer function gptlstop_handle(name, handle)
      character(len=*), intent(in) :: name
      integer :: handle
    end function

    integer function gptlstartstop_val(name, value)
      import
      character(len=*), intent(in) :: name
      real(real64), intent(in) :: value
    end function

    integer function gptlreset_timer(name)
      character(len=*), intent(in) :: name
    end function

    integer function gptlstamp(wall, usr, sys)
      import
      real(real64) :: wall, usr, sys
    end function

    integer function gptlpr(procid)
      integer, intent(in) :: procid
    end function

    integer function gptlpr_file(file)
      character(len=*), intent(in) :: file
    end function

    integer function gptlpr_summary(fcomm)
      integer, intent(in) :: fcomm
    end function

    integer function gptlpr_summary_file(fcomm, name)
      integer, intent(in) :: fcomm
      character(len=*), intent(in) :: name
    end function

    integer function gptlbarrier(fcomm, name)
      integer, intent(in) :: fcomm
      character(len=*), intent(in) :: name
    end function

    integer function gptlquery(name, t, count, onflg, wallclock, usr, sys, &
                               papicounters_out, maxcounters)
      import
      character(len=*), intent(in) :: name
      integer, intent(in) :: t
      integer :: count, onflg
      real(real64) :: wallclock, usr, sys
      integer(int64) :: papicounters_out
      integer, intent(in) :: maxcounters
    end function

    integer function gptlget_count(name, t, count)
      character(len=*), intent(in) :: name
      integer, intent(in) :: t
      integer :: count
    end function

    integer function gptlget_wallclock(name, t, value)
      import
      character(len=*), intent(in) :: name
      integer, intent(in) :: t
      real(real64) :: value
    end function

    integer function gptlget_wallclock_latest(name, t, value)
      import
      character(len=*), intent(in) :: name
      integer, intent(in) :: t
      real(real64) :: value
    end function

    integer function gptlget_threadwork(name, maxwork, imbal)
      import
      character(len=*), intent(in) :: name
      real(real64) :: maxwork, imbal
    end function

    integer function gptlget_eventvalue(timername, eventname, t, value)
      import
      character(len=*), intent(in) :: timername, eventname
      integer, intent(in) :: t
      real(real64) :: value
    end function

    integer function gptlget_nregions(t, nregions)
      integer, intent(in) :: t
      integer :: nregions
    end function

    integer function gptlget_regionname(t, region, name)
      integer, intent(in) :: t, region
      character(len=*) :: name
    end function

    integer function gptlget_memusage(rss)
      import
      real(real32) :: rss
    end function

    integer function gptlget_procsiz(procsiz, rss)
      import
      real(real32) :: procsiz, rss
    end function

    integer function gptlprint_memusage(str)
      character(len=*), intent(in) :: str
    end function

    integer function gptlnum_errors()
    end function

    integer function gptlnum_warn()
    end function

    integer function gptl_papilibraryinit()
    end function

    integer function gptlevent_name_to_code(str, code)
      character(len=*), intent(in) :: str
      integer :: code
    end function

    integer function gptlevent_code_to_name(code, str)
      integer, intent(in) :: code
      character(len=*) :: str
    end function
  end interface

contains

  ! These four measure a threaded loop: the outer pair goes around it, the inner pair within it.
  ! NAME_imbal gets the slowest thread's excess over the mean, and NAME_thdovr the time that the
  ! loop took beyond its slowest thread.

  integer function gptlstart_threadohd_outer(name) result(status)
    character(len=*), intent(in) :: name
    status = gptlstart(trim(name)//'_OUT')
    if (status == 0) status = gptlreset_timer(trim(name)//'_FNL')
  end function

  integer function gptlstart_threadohd_inner(name) result(status)
    character(len=*), intent(in) :: name
    status = gptlstart(trim(name)//'_INN')
    if (status == 0) status = gptlstart(trim(name)//'_FNL')
  end function

  integer function gptlstop_threadohd_inner(name) result(status)
    character(len=*), intent(in) :: name
    status = gptlstop(trim(name)//'_FNL')
    if (status == 0) status = gptlstop(trim(name)//'_INN')
  end function

  integer function gptlstop_threadohd_outer(name) result(status)
    character(len=*), intent(in) :: name
    real(real64) :: slowest, imbalance, whole
    slowest = -1
    status = gptlstop(trim(name)//'_OUT')
    if (status == 0) status = gptlget_threadwork(trim(name)//'_FNL', slowest, imbalance)
    if (slowest < 0) return ! it failed, or timing is disabled
    status = gptlget_wallclock_latest(trim(name)//'_OUT', -1, whole)
    if (status == 0) status = gptlstartstop_val(trim(name)//'_imbal', imbalance)
    if (status == 0) status = gptlstartstop_val(trim(name)//'_thdovr', dim(whole, slowest))
  end function
end module
