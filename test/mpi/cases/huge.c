/* Sizes beyond 32 bits. */
#include "cases.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MIB = 1 << 20, PIECE = 16 * MIB };
static const long long three_gib = 3LL << 30;

/* The same few pages over and over, so that the test needs little memory. */
static char *huge_buffer(void)
{
    int pages = memfd_create("pages", 0);
    CHECK(ftruncate(pages, PIECE) == 0);
    char *buffer = mmap(NULL, three_gib, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (long long at = 0; at < three_gib; at += PIECE)
        CHECK(mmap(buffer + at, PIECE, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_FIXED | MAP_POPULATE, pages, 0) != MAP_FAILED);
    return buffer;
}

CASE(one_message_of_3_gib)
{
    MPI_Datatype mebibyte = block_of(MIB), whole;
    MPI_Type_contiguous(3072, mebibyte, &whole);
    MPI_Type_commit(&whole);
#ifdef LARGE_COUNTS
    count_type count = three_gib;
    MPI_Datatype type = MPI_BYTE;
#else
    count_type count = 3072;
    MPI_Datatype type = mebibyte;
#endif
    if (rank == 0)
        SENDS(1, three_gib, MPI_Send(huge_buffer(), count, type, 1, 0, WORLD));
    if (rank == 1)
        RECEIVES(three_gib, MPI_Recv(huge_buffer(), 1, whole, 0, 0, WORLD, MPI_STATUS_IGNORE));
    /* Alone, a root has nobody to copy to. */
    MOVES(2 * three_gib, NONE, MPI_Bcast(in, 2, whole, 0, MPI_COMM_SELF));
}
