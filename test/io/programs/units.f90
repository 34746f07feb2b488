program units
    use mpi
    implicit none
    integer :: error, line, number
    double precision :: field(20000) = 1

    call MPI_Init(error)
    open (10, file='data/text')
    write (10, '(i8)') (line, line=1, 5000)
    rewind (10)
    read (10, *) (number, line=1, 5000)
    close (10)
    open (11, file='data/records', form='unformatted', access='direct', recl=160000)
    write (11, rec=3) field
    write (11, rec=1) field
    read (11, rec=3) field
    close (11)
    call MPI_Finalize(error)
end program
