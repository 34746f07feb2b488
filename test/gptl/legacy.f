! The include files, in fixed form.
      subroutine legacy
      implicit none
      include 'mpif.h'
      include 'gptl.inc'
      include 'gptlmpi.inc'
      if (gptlbarrier(MPI_COMM_WORLD, 'legacy') .ne. 0) error stop
      if (GPTLfull_tree .ne. 4) error stop
      end
