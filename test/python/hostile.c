/* Times regions whose names are markup, formulas, escapes and other formats' syntax. */
#include <mpi.h>
#include <rankscope.h>
#include <stddef.h>

static const char *const names[] = {
    "</script><img src=x onerror=\"attacked=1\">",
    "<a href=\"#attacked\">link</a> %{x} {{ 7 * 7 }} $x^2$",
    "=1+1",
    " @SUM(1);-1",
    "two\nlines\r\x1b[31m\xc2\x9b",
    "not \xff UTF-8",
    "a => b [{c} {d}] C [@] 12",
    "in / out",
    "50%2F",
    "\xe6\x97\xa5\xe6\x9c\xac",
};

int main(int argc, char **argv)
{
    int rank, size;
    char sent[1000] = {0}, received[1000];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    rankscope_start("outer");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        rankscope_start(names[i]);
        MPI_Sendrecv(sent, sizeof sent, MPI_BYTE, (rank + 1) % size, 0, received, sizeof received,
                     MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        rankscope_stop(names[i]);
    }
    rankscope_stop("outer");
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
