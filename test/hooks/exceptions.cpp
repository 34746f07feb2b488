// Throws through instrumented functions, for which Clang then calls no exit hook.
#include <rankscope.h>

#define APART __attribute__((noinline))

namespace solver
{
volatile int sink;

class Grid
{
    int limit;

  public:
    APART void fail() const
    {
        if (sink >= limit)
            throw 1;
    }
    APART void step() const
    {
        fail();
        sink = 2;
    }
};

template <typename Number> APART Number recover(Number value)
{
    volatile char room[2000];
    room[0] = 1;
    return value + room[0];
}

APART void guarded(const Grid &grid)
{
    const rankscope::scope timer("scoped");
    grid.step();
}
} // namespace solver

int main()
{
    const solver::Grid grid{};
    for (int i = 0; i < 3; i++) {
        try {
            grid.step();
        } catch (int) {
            solver::sink = solver::recover(1);
        }
        try {
            solver::guarded(grid);
        } catch (int) {
            rankscope_start("handler");
            rankscope_stop("handler");
        }
    }
    return 0;
}
