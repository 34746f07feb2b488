! Every function of the module gptl. The argument "namelist FILE" reads that file and reports.
program test_module
  use gptl
  use mpi
  implicit none
  character(len=80) :: name
  character(len=2) :: short
  integer :: status, handle, count, on, code
  integer(8) :: counter
  real(8) :: wall, user, system, imbalance
  real :: size, resident

  if (command_argument_count() == 2) then
    call get_command_argument(2, name)
    call gptlprocess_namelist(name, 17, status)
    print '(i0)', status
    if (gptlinitialize() /= 0) error stop
    if (gptlstart('a') /= 0) error stop
    if (gptlstart('b') /= 0) error stop
    if (gptlpr_file('t') /= 0) error stop
    stop
  end if

  call mpi_init(status)
  call check(gptlsetoption(GPTLcpu, 1), 'setoption')
  call check(gptlsetutr(GPTLnanotime), 'setutr')
  status = gptl_papilibraryinit()
  call check(gptlevent_name_to_code('GPTL_IPC  ', code), 'name_to_code')
  call check(gptlevent_code_to_name(code, name), 'code_to_name')
  if (code /= GPTL_IPC .or. name /= 'GPTL_IPC') error stop 'event'
  call check(gptlevent_code_to_name(code, short) + 1, 'a short string')
  call check(gptlinitialize(), 'initialize')
  call check(gptlstartstop_val('gone', 1d0), 'startstop_val')
  call check(gptlreset(), 'reset')

  name = 'padded'
  call check(gptlstart(name), 'start')
  call check(gptlinit_handle('handled', handle), 'init_handle')
  do count = 1, 3
    call check(gptlstart_handle('handled', handle), 'start_handle')
    call check(gptlstop_handle('handled', handle), 'stop_handle')
  end do
  call check(gptlbarrier(MPI_COMM_WORLD, 'meet'), 'barrier')
  call check(gptlstop('padded'//char(0)), 'stop')
  call check(gptldisable(), 'disable')
  call check(gptlstart('unseen'), 'disabled start')
  call check(gptlenable(), 'enable')
  call legacy()

  call check(gptlstart_threadohd_outer('loop'), 'start outer')
  !$omp parallel num_threads(2)
  call check(gptlstart_threadohd_inner('loop'), 'start inner')
  call check(gptlstop_threadohd_inner('loop'), 'stop inner')
  !$omp end parallel
  call check(gptlstop_threadohd_outer('loop'), 'stop outer')

  call check(gptlstartstop_val('given', 2d0), 'startstop_val')
  call check(gptlreset_timer('given'), 'reset_timer')
  call check(gptlstartstop_val('given', 4d0), 'startstop_val')
  call check(gptlquery('given', 0, count, on, wall, user, system, counter, 1), 'query')
  if (count /= 1 .or. on /= 0 .or. wall /= 4) error stop 'query'
  call check(gptlget_count('handled', -1, count), 'get_count')
  call check(gptlget_wallclock('given', 0, wall), 'get_wallclock')
  call check(gptlget_wallclock_latest('given', 0, user), 'get_wallclock_latest')
  call check(gptlget_threadwork('given', system, imbalance), 'get_threadwork')
  if (count /= 3 .or. any([wall, user, system, 2*imbalance] /= 4)) error stop 'get'
  call check(gptlget_eventvalue('given', 'GPTL_IPC', 0, wall) + 1, 'an event that is off')
  call check(gptlget_nregions(1, count), 'get_nregions')
  call check(gptlget_regionname(0, 0, name), 'get_regionname')
  if (count /= 2 .or. name /= 'gone') error stop 'regions'
  call check(gptlstamp(wall, user, system), 'stamp')
  call check(gptlget_memusage(size), 'get_memusage')
  call check(gptlget_procsiz(size, resident), 'get_procsiz')
  if (resident <= 0 .or. size < resident) error stop 'memory'
  call check(gptlprint_memusage('label'), 'print_memusage')
  if (gptlnum_errors() < 2) error stop 'num_errors'
  call check(gptlnum_warn(), 'num_warn')

  call check(gptlpr(0), 'pr')
  call check(gptlpr_summary(MPI_COMM_WORLD), 'pr_summary')
  name = 'named'
  call check(gptlpr_summary_file(MPI_COMM_WORLD, name), 'pr_summary_file')
  call check(gptlfinalize(), 'finalize')
  call mpi_finalize(status)

contains

  subroutine check(result, what)
    integer, intent(in) :: result
    character(len=*), intent(in) :: what
    if (result /= 0) error stop what
  end subroutine
end program
