// Leaves MPI's calls by longjmp and by exceptions, and goes on deeper in the stack.
// NOLINTBEGIN(cert-dcl50-cpp,cert-err52-cpp,readability-named-parameter)
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

#include <csetjmp>

static std::jmp_buf escape;
static bool throwing;

static void leave(MPI_Comm *, int *, ...)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size); // within a call, so not counted
    if (throwing)
        throw 1;
    std::longjmp(escape, 1);
}

// Its array is never written, so what the abandoned call left on the stack stays there.
__attribute__((noinline)) static void solve()
{
    char room[1 << 14];
    asm volatile("" : : "r"(room) : "memory");
    double one = 1, sum;
    for (int step = 0; step < 100; step++)
        MPI_Allreduce(&one, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

__attribute__((noinline)) static void fail(bool in_plain_call)
{
    int number = 0;
    if (in_plain_call)
        MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_OTHER);
    else
        MPI_Send(&number, 1, MPI_INT, 999, 0, MPI_COMM_WORLD);
    asm volatile("");
}

int main()
{
    MPI_Errhandler handler;
    MPI_Init(nullptr, nullptr);
    MPI_Comm_create_errhandler(leave, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    for (static int round = 0; round < 12; round++) {
        throwing = round % 2;
        try {
            if (!setjmp(escape))
                fail(round >= 8);
        } catch (int) {
        }
        solve();
    }
    return MPI_Finalize();
}
// NOLINTEND(cert-dcl50-cpp,cert-err52-cpp,readability-named-parameter)
