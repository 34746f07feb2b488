! The same traffic through each Fortran binding, on 2 ranks that do the same.
! A comment "= calls sent received" gives a line's totals on each rank; the default is "= 1 0 0".
! The binding is mpif.h, unless USE_MPI or USE_MPI_F08 is defined.
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#define STATUS(name) type(MPI_Status) :: name
#define SOURCE(status) status%MPI_SOURCE
#else
#define HANDLE(kind) integer
#define STATUS(name) integer :: name(MPI_STATUS_SIZE)
#define SOURCE(status) status(MPI_SOURCE)
#endif

module traffic
#if defined USE_MPI_F08
  use mpi_f08
#elif defined USE_MPI
  use mpi
#endif
  implicit none
#if !defined USE_MPI_F08 && !defined USE_MPI
  include 'mpif.h'
#endif
  integer :: rank, other, e
  integer, asynchronous :: a(1000), b(1000)

contains

  subroutine point_to_point()
    HANDLE(MPI_Request) :: requests(2)
    HANDLE(MPI_Message) :: message
    STATUS(status)
    integer :: i, n

    a = rank
    call MPI_Irecv(b, 1000, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(1), e) ! = 1 0 100
    call MPI_Send(a, 25, MPI_INTEGER, other, 0, MPI_COMM_WORLD, e) ! = 1 100 0
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, e)
    if (b(25) /= other) error stop 'wrong data'

    call MPI_Isend(a, 3, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(1), e) ! = 1 12 0
    call MPI_Recv(b, 99, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, status, e) ! = 1 0 12
    call MPI_Get_count(status, MPI_INTEGER, n, e)
    if (n /= 3 .or. SOURCE(status) /= other) error stop 'wrong status'
    call MPI_Waitany(1, requests, n, MPI_STATUS_IGNORE, e)

    call MPI_Send(a, 25, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, e)

    call MPI_Send_init(a, 75, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(1), e)
    call MPI_Recv_init(b, 1000, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(2), e)
    do i = 1, 10
      call MPI_Startall(2, requests, e) ! = 10 3000 3000
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e) ! = 10 0 0
    end do
    call MPI_Request_free(requests(1), e)
    call MPI_Request_free(requests(2), e)

    call MPI_Isend(a, 5, MPI_INTEGER, other, 1, MPI_COMM_WORLD, requests(1), e) ! = 1 20 0
    call MPI_Mprobe(other, 1, MPI_COMM_WORLD, message, MPI_STATUS_IGNORE, e)
    call MPI_Mrecv(b, 99, MPI_INTEGER, message, MPI_STATUS_IGNORE, e) ! = 1 0 20
    call MPI_Wait(requests(1), status, e)

    do i = 1, 8
      call MPI_Irecv(b, 99, MPI_INTEGER, other, 2, MPI_COMM_WORLD, requests(1), e) ! = 8 0 144
      call MPI_Isend(a, i, MPI_INTEGER, other, 2, MPI_COMM_WORLD, requests(2), e) ! = 8 144 0
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e) ! = 8 0 0
      call MPI_Allreduce(a, b, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e) ! = 8 64 64
    end do
  end subroutine

  subroutine polls()
    HANDLE(MPI_Request) :: request
    logical :: found
    integer :: i

    call MPI_Irecv(b, 9, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request, e) ! = 1 0 8
    do i = 1, 3000
      call MPI_Iprobe(other, 9, MPI_COMM_WORLD, found, MPI_STATUS_IGNORE, e) ! = 3000 0 0
      call MPI_Test(request, found, MPI_STATUS_IGNORE, e) ! = 3000 0 0
    end do
    call MPI_Ssend(a, 2, MPI_INTEGER, 0, 0, MPI_COMM_SELF, e) ! = 1 8 0
    call MPI_Test(request, found, MPI_STATUS_IGNORE, e)
    if (.not. found) error stop 'not complete'
  end subroutine

  subroutine collectives()
    HANDLE(MPI_Request) :: request
    integer :: i, n(2), at(2)

    a = rank + 1
    n = 3
    at = [0, 3]
    call MPI_Allreduce(MPI_IN_PLACE, a, 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e) ! = 1 16 16
    if (a(4) /= 3) error stop 'wrong sum'
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, a, 5, MPI_INTEGER, MPI_COMM_WORLD, e) ! = 1 20 40
    do i = 1, 10
      call MPI_Alltoall(a, 2, MPI_INTEGER, b, 2, MPI_INTEGER, MPI_COMM_WORLD, e) ! = 10 160 160
    end do
    call MPI_Alltoallv(a, n, at, MPI_INTEGER, b, n, at, MPI_INTEGER, MPI_COMM_WORLD, e) ! = 1 24 24
    do i = 0, 1
      call MPI_Bcast(a, 7, MPI_INTEGER, i, MPI_COMM_WORLD, e) ! = 2 28 28
      call MPI_Gatherv(a, 3, MPI_INTEGER, b, n, at, MPI_INTEGER, i, MPI_COMM_WORLD, e) ! = 2 24 24
    end do
    call MPI_Iallreduce(a, b, 6, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, request, e) ! = 1 24 24
    call MPI_Wait(request, MPI_STATUS_IGNORE, e)
    call MPI_Barrier(MPI_COMM_WORLD, e)
    call PMPI_Barrier(MPI_COMM_WORLD, e)
    call PMPI_Allreduce(a, b, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e)
  end subroutine

  subroutine objects()
    HANDLE(MPI_Comm) :: reversed
    HANDLE(MPI_Datatype) :: block
    integer(MPI_ADDRESS_KIND) :: value
    logical :: found
    integer :: i

    call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, e)
    call MPI_Comm_set_name(reversed, 'reversed', e)
    do i = 1, 2
      call MPI_Type_contiguous(i, MPI_INTEGER, block, e) ! = 2 0 0
      call MPI_Type_commit(block, e) ! = 2 0 0
      call MPI_Sendrecv_replace(a, 1, block, rank, 0, rank, 0, reversed, MPI_STATUS_IGNORE, e) ! = 2 12 12
      call MPI_Type_free(block, e) ! = 2 0 0
    end do
    call MPI_Comm_free(reversed, e)
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, found, e)
    if (.not. found .or. value < 32767) error stop 'wrong attribute'
  end subroutine

  subroutine windows_and_files()
    HANDLE(MPI_Win) :: window
    HANDLE(MPI_File) :: file

    call MPI_Win_create(b, 4000_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, e)
    call MPI_Win_fence(0, window, e)
    call MPI_Put(a, 9, MPI_INTEGER, other, 0_MPI_ADDRESS_KIND, 9, MPI_INTEGER, window, e) ! = 1 36 0
    call MPI_Win_fence(0, window, e)
    call MPI_Win_free(window, e)

    call MPI_File_open(MPI_COMM_WORLD, 'data', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file, e)
    call MPI_File_write_all(file, a, 10, MPI_INTEGER, MPI_STATUS_IGNORE, e) ! = 1 40 0
    call MPI_File_read_at(file, 0_MPI_OFFSET_KIND, b, 99, MPI_INTEGER, MPI_STATUS_IGNORE, e) ! = 1 0 40
    call MPI_File_close(file, e)
  end subroutine

  subroutine solve() bind(c)
    interface
      subroutine sum_in_c() bind(c)
      end subroutine
    end interface

    call MPI_Init(e)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
    other = 1 - rank
    call point_to_point()
    call polls()
    call collectives()
    call objects()
    call sum_in_c()
    call windows_and_files()
    call MPI_Finalize(e)
  end subroutine
end module

#ifndef LIBRARY
program bindings
  use traffic, only: solve
  call solve()
end program
#endif
