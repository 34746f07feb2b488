// Is only read, never run. Each call of `marker` is looked up.
#include <algorithm>

extern "C" int marker(int);

namespace solver
{
namespace
{
inline __attribute__((always_inline)) int inner(int x)
{
    return marker(x) + 1; // in inner
}
} // namespace

extern "C" int uses_inner(int x)
{
    return inner(x) * 3;
}

extern "C" void uses_lambda(int *first, int *last)
{
    std::for_each(first, last, [](int &x) { x = marker(x); }); // in lambda
}
} // namespace solver

static __attribute__((noinline)) int unexported(int x)
{
    return marker(x) + 2;
}

extern "C" int last_exported(int x)
{
    return unexported(x) + 3;
}
