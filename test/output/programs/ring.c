/* A little of everything. test/fixtures/format-*.h5 are its profiles. */
#include <mpi.h>
#include <rankscope.h>

enum { STEPS = 20, CELLS = 1000, SWEEPS = 200 };

static void compute(double cells[], const double halo[], int sweeps)
{
    rankscope_start("compute");
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (int cell = 1; cell < CELLS; cell++)
            cells[cell] = (cells[cell - 1] + halo[cell] + 1) / 2;
    rankscope_stop("compute");
}

int main(int argc, char **argv)
{
    static double cells[CELLS], halo[CELLS];
    int rank = 0, size = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < STEPS; step++) {
        rankscope_start("step");
        compute(cells, halo, SWEEPS * (1 + 2 * rank));
        MPI_Allreduce(MPI_IN_PLACE, cells, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        rankscope_start("exchange");
        MPI_Sendrecv(cells, CELLS, MPI_DOUBLE, (rank + 1) % size, 0, halo, CELLS, MPI_DOUBLE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        rankscope_stop("exchange");
        rankscope_stop("step");
    }
    MPI_Finalize();
    return 0;
}
