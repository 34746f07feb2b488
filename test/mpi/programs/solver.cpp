// A shared library that hides MPI behind its own functions.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

namespace solver
{
struct Grid {
    __attribute__((noinline)) static void synchronize(int times);
};

void Grid::synchronize(int times)
{
    for (int i = 0; i < times; i++)
        MPI_Barrier(MPI_COMM_WORLD); // site: barrier
}
} // namespace solver

extern "C" void solve()
{
    MPI_Init(nullptr, nullptr);
    solver::Grid::synchronize(2); // site: first caller
    solver::Grid::synchronize(3); // site: second caller
    MPI_Finalize();
}
