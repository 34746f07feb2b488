// Calls MPI from a method, through an inlined wrapper, and from a shared library.
#include <mpi.h>

extern "C" void library_barrier();

namespace solver
{
[[gnu::always_inline]] inline int world_size()
{
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

template <typename Number> struct Grid {
    [[gnu::noinline]] Number sum(Number value) const
    {
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        return value;
    }
};
} // namespace solver

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int size = solver::world_size(); // first use
    size += solver::world_size();    // second use
    const int twice = 2 * solver::Grid<int>().sum(1);
    library_barrier();
    MPI_Finalize();
    return size == twice ? 0 : 1;
}
