! Sets GPTL's options from the group &gptlnl of a file. What the group leaves out stays as it is.
subroutine gptlprocess_namelist(filename, unitno, outret)
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  include 'gptl.inc'
  character(len=*), intent(in) :: filename
  integer, intent(in) :: unitno
  integer, intent(out) :: outret

  integer, parameter :: switch_options(*) = [GPTLverbose, GPTLabort_on_error, GPTLsync_mpi, &
    GPTLwall, GPTLcpu, GPTLoverhead, GPTLpercent, GPTLpersec, GPTLmultiplex, GPTLdopr_preamble, &
    GPTLdopr_threadsort, GPTLdopr_multparent, GPTLdopr_collision, GPTLdopr_memusage, &
    GPTLonlyprint_rank0]
  integer, parameter :: absent = -huge(0)
  ! A word's position is its value.
  character(len=*), parameter :: methods(*) = [character(len=14) :: &
    'first_parent', 'last_parent', 'most_frequent', 'full_tree']
  character(len=*), parameter :: clocks(*) = [character(len=14) :: &
    'gettimeofday', 'nanotime', 'read_real_time', 'mpiwtime', 'clockgettime', 'papitime', 'placebo']

  logical :: verbose, abort_on_error, sync_mpi, wall, cpu, overhead, percent, persec, multiplex, &
    dopr_preamble, dopr_threadsort, dopr_multparent, dopr_collision, dopr_memusage, onlyprint_rank0
  integer :: depthlimit, maxthreads, tablesize, mem_growth
  character(len=64) :: print_method, utr
  character(len=128) :: eventlist(99)
  namelist /gptlnl/ verbose, abort_on_error, sync_mpi, wall, cpu, overhead, percent, persec, &
    multiplex, dopr_preamble, dopr_threadsort, dopr_multparent, dopr_collision, dopr_memusage, &
    onlyprint_rank0, depthlimit, maxthreads, tablesize, mem_growth, print_method, utr, eventlist

  character(len=4096), allocatable :: lines(:)
  logical, dimension(size(switch_options)) :: from_false, from_true
  integer :: i, code

  ! A switch was given if it comes out the same from either starting value.
  outret = 0
  call read_lines()
  if (outret == 0) call read_group(.false., from_false)
  if (outret == 0) call read_group(.true., from_true)
  if (outret /= 0) return

  do i = 1, size(switch_options)
    if (from_false(i) .eqv. from_true(i)) call set(switch_options(i), merge(1, 0, from_true(i)))
  end do
  call set(GPTLdepthlimit, depthlimit)
  if (maxthreads /= -1) call set(GPTLmaxthreads, maxthreads)
  call set(GPTLtablesize, tablesize)
  call set(GPTLmem_growth, mem_growth)
  call set(GPTLprint_method, position('print_method', print_method, methods))
  code = position('utr', utr, clocks)
  if (code /= absent) call note(gptlsetutr(code))

  ! An event that this machine lacks gets a warning, and is no fault of the file.
  do i = 1, size(eventlist)
    if (eventlist(i) == '') cycle
    if (gptlevent_name_to_code(adjustl(eventlist(i)), code) == 0) code = gptlsetoption(code, 1)
  end do

contains

  subroutine complain(problem)
    character(len=*), intent(in) :: problem
    write (error_unit, '(4a)') 'rankscope: GPTL: ', trim(filename), ': ', trim(problem)
    outret = -1
  end subroutine

  ! A group is read from these, since reading it from the file fails without a final line end.
  subroutine read_lines()
    integer, parameter :: most = 10000
    character(len=256) :: message
    integer :: status, count

    open (unitno, file=filename, status='old', action='read', iostat=status, iomsg=message)
    if (status /= 0) then
      call complain(message)
      return
    end if
    do count = 0, most
      read (unitno, '(a)', iostat=status) message
      if (status /= 0) exit
    end do
    if (count > most) then
      call complain('it has more than 10000 lines')
    else
      allocate (lines(count + 1))
      lines = ''
      rewind (unitno, iostat=status)
      read (unitno, '(a)', iostat=status) lines(:count)
    end if
    close (unitno)
  end subroutine

  subroutine read_group(start, switches)
    logical, intent(in) :: start
    logical, intent(out) :: switches(:)
    character(len=256) :: message
    integer :: status

    verbose = start; abort_on_error = start; sync_mpi = start; wall = start; cpu = start
    overhead = start; percent = start; persec = start; multiplex = start; dopr_preamble = start
    dopr_threadsort = start; dopr_multparent = start; dopr_collision = start
    dopr_memusage = start; onlyprint_rank0 = start
    depthlimit = absent; maxthreads = absent; tablesize = absent; mem_growth = absent
    print_method = ''; utr = ''; eventlist = ''

    ! Some compilers take a missing group for an empty one, but none an unfinished one.
    lines(size(lines)) = '&gptlnl'
    read (lines, gptlnl, iostat=status, iomsg=message)
    if (is_iostat_end(status)) message = 'it has no whole group &gptlnl ... /'
    if (status /= 0) call complain(message)
    switches = [verbose, abort_on_error, sync_mpi, wall, cpu, overhead, percent, persec, &
      multiplex, dopr_preamble, dopr_threadsort, dopr_multparent, dopr_collision, dopr_memusage, &
      onlyprint_rank0]
  end subroutine

  subroutine note(result)
    integer, intent(in) :: result
    if (result /= 0) outret = -1
  end subroutine

  subroutine set(option, value)
    integer, intent(in) :: option, value
    if (value /= absent) call note(gptlsetoption(option, value))
  end subroutine

  ! In any letter case, and with or without the prefix GPTL.
  integer function position(key, given, words)
    character(len=*), intent(in) :: key, given, words(:)
    character(len=len(given)) :: word
    character(len=256) :: choices
    integer :: at

    word = adjustl(given)
    do at = 1, len_trim(word)
      if (lge(word(at:at), 'A') .and. lle(word(at:at), 'Z')) &
        word(at:at) = achar(iachar(word(at:at)) + 32)
    end do
    if (word(1:4) == 'gptl') word = word(5:)
    do position = 1, size(words)
      if (word == words(position)) return
    end do
    position = absent
    write (choices, '(*(1x, a))') (trim(words(at)), at = 1, size(words))
    if (given /= '') call complain(key//' is "'//trim(given)//'", not one of'//trim(choices))
  end function
end subroutine
