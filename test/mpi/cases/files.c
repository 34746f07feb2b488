/* File calls count what was really transferred, and MPI's own calls within them do not show. */
#include "cases.h"

#define WRITES(bytes, call) MOVES(bytes, NONE, call)
#define READS(bytes, call) MOVES(NONE, bytes, call)
#define IGNORE MPI_STATUS_IGNORE

static MPI_File file;
static MPI_Request request;
static MPI_Offset mine; /* where this rank's part begins */

/* The file is `size` bytes long, and each rank's pointer is at its own part. */
static void open_file(MPI_Offset size)
{
    expect_nothing_else();
    mine = 1000 * rank;
    CALL(MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                       MPI_INFO_NULL, &file));
    CALL(MPI_File_set_size(file, size));
    CALL(MPI_File_seek(file, mine, MPI_SEEK_SET));
}

CASE(one_collective_write_is_one_call)
{
    open_file(0);
    WRITES(400, MPI_File_write_all(file, out, 100, MPI_INT, IGNORE));
    CALL(MPI_File_close(&file));
}

CASE(blocking)
{
    MPI_Status status;
    open_file(4000);
    WRITES(4, MPI_File_write(file, out, 1, MPI_INT, &status));
    WRITES(8, MPI_File_write_at(file, mine, out, 2, MPI_INT, IGNORE));
    WRITES(12, MPI_File_write_at_all(file, mine, out, 3, MPI_INT, IGNORE));
    READS(16, MPI_File_read(file, in, 4, MPI_INT, IGNORE));
    READS(20, MPI_File_read_all(file, in, 5, MPI_INT, IGNORE));
    READS(24, MPI_File_read_at(file, mine, in, 6, MPI_INT, &status));
    READS(28, MPI_File_read_at_all(file, mine, in, 7, MPI_INT, IGNORE));
    CALL(MPI_File_close(&file));
}

CASE(shared_pointer)
{
    open_file(4000);
    WRITES(4, MPI_File_write_ordered(file, out, 1, MPI_INT, IGNORE));
    READS(8, MPI_File_read_ordered(file, in, 2, MPI_INT, IGNORE));
    WRITES(12, MPI_File_write_shared(file, out, 3, MPI_INT, IGNORE));
    READS(16, MPI_File_read_shared(file, in, 4, MPI_INT, IGNORE));
    WRITES(20, MPI_File_iwrite_shared(file, out, 5, MPI_INT, &request));
    WAIT(&request);
    READS(24, MPI_File_iread_shared(file, in, 6, MPI_INT, &request));
    WAIT(&request);
    CALL(MPI_File_close(&file));
}

CASE(nonblocking)
{
    open_file(4000);
    WRITES(4, MPI_File_iwrite(file, out, 1, MPI_INT, &request));
    WAIT(&request);
    WRITES(8, MPI_File_iwrite_at(file, mine, out, 2, MPI_INT, &request));
    WAIT(&request);
    READS(12, MPI_File_iread(file, in, 3, MPI_INT, &request));
    WAIT(&request);
    READS(16, MPI_File_iread_at(file, mine, in, 4, MPI_INT, &request));
    WAIT(&request);
    CALL(MPI_File_close(&file));
}

CASE(nonblocking_collective)
{
    open_file(4000);
    WRITES(20, MPI_File_iwrite_all(file, out, 5, MPI_INT, &request));
    WAIT(&request);
    WRITES(24, MPI_File_iwrite_at_all(file, mine, out, 6, MPI_INT, &request));
    WAIT(&request);
    READS(28, MPI_File_iread_all(file, in, 7, MPI_INT, &request));
    WAIT(&request);
    READS(32, MPI_File_iread_at_all(file, mine, in, 8, MPI_INT, &request));
    WAIT(&request);
    CALL(MPI_File_close(&file));
}

CASE(split_transfers_are_credited_to_their_beginning)
{
    open_file(4000);
    WRITES(4, MPI_File_write_all_begin(file, out, 1, MPI_INT));
    CALL(MPI_File_write_all_end(file, out, IGNORE));
    WRITES(8, MPI_File_write_at_all_begin(file, mine, out, 2, MPI_INT));
    CALL(MPI_File_write_at_all_end(file, out, IGNORE));
    WRITES(12, MPI_File_write_ordered_begin(file, out, 3, MPI_INT));
    CALL(MPI_File_write_ordered_end(file, out, IGNORE));
    READS(16, MPI_File_read_all_begin(file, in, 4, MPI_INT));
    CALL(MPI_File_read_all_end(file, in, IGNORE));
    READS(20, MPI_File_read_at_all_begin(file, mine, in, 5, MPI_INT));
    CALL(MPI_File_read_at_all_end(file, in, IGNORE));
    READS(24, MPI_File_read_ordered_begin(file, in, 6, MPI_INT));
    CALL(MPI_File_read_ordered_end(file, in, IGNORE));
    CALL(MPI_File_close(&file));
}

CASE(short_reads)
{
    open_file(100);
    READS(30, MPI_File_read_at(file, 70, in, 5000, MPI_BYTE, IGNORE));
    READS(rank == 0 ? 100 : 0, MPI_File_read(file, in, 500, MPI_INT, IGNORE));
    CALL(MPI_File_close(&file));
}

CASE(failed_write)
{
    open_file(100);
    CHECK(MPI_File_write_at(file, 0, out, -1, MPI_INT, IGNORE) != MPI_SUCCESS);
    expect("MPI_File_write_at", 1, NONE, NONE);
    CALL(MPI_File_close(&file));
}
