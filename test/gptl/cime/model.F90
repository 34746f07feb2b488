! The calls that a climate model makes, through the preprocessed include file.
program model
  use mpi
  implicit none
#include "gptl.inc"
  integer :: rank, status, size, resident, shared, text, data
  integer(8) :: handle = 0, counter

  call mpi_init(status)
  call mpi_comm_rank(MPI_COMM_WORLD, rank, status)
  call check(gptlsetutr(GPTLmpiwtime))
  call check(gptlsetoption(GPTLdopr_quotes, 1))
  call check(gptlsetoption(GPTLmaxthreads, 1))
  call check(gptlinitialize())
  call check(gptlstart_handle('CPL:RUN_LOOP', handle))
  call check(gptlprefix_set('a:'))
  call check(gptlstartstop_vals('physics', 10d0*(rank + 1), 48))
  call check(gptlprefix_unset())
  call check(gptlstop_handle('CPL:RUN_LOOP', handle))
  call check(gptlquerycounters('a:physics', 0, counter))
  call check(gptlget_memusage(size, resident, shared, text, data))
  call check(gptlprint_mode_set(GPTLprint_append))
  if (gptlprint_mode_query() /= GPTLprint_append) error stop 'print mode'
  call check(gptlpr_summary_file(MPI_COMM_WORLD, 'model_timing_stats'))
  call check(gptlfinalize())
  call mpi_finalize(status)

contains

  subroutine check(result)
    integer, intent(in) :: result
    if (result /= 0) error stop
  end subroutine
end program
