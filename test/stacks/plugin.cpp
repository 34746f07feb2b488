// Built twice, with NAME first and second, so that each library takes the other's addresses.
#include "test/stacks/work.h"

#include <stdexcept>

#define JOIN(left, right) left##right
#define INSIDE(name) JOIN(in_, name)

static PLANTED void INSIDE(NAME)(long steps)
{
    work(steps);
}

static PLANTED void fail(int depth)
{
    if (!depth)
        throw std::runtime_error("planted");
    fail(depth - 1);
    STAY();
}

extern "C" void run(long steps)
{
    INSIDE(NAME)(steps);
    STAY();
}

extern "C" int throw_and_catch()
{
    try {
        fail(10);
    } catch (const std::runtime_error &) {
        return 1;
    }
    return 0;
}
