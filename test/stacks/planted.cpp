// As planted.c, through a virtual function, a template and a caught exception's landing pads.
#include "test/stacks/work.h"

#include <cstdlib>
#include <functional>
#include <memory>
#include <mpi.h>

struct Step {
    virtual ~Step() = default;
    virtual void run() = 0;
};

static PLANTED void half()
{
    work(500000);
}

static PLANTED void third()
{
    work(300000);
}

static PLANTED void fifth()
{
    work(200000);
}

struct Half : Step {
    PLANTED void run() override
    {
        half();
        STAY();
    }
};

static PLANTED void middle(const std::function<void()> &callee)
{
    try {
        callee();
    } catch (...) {
        std::abort();
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const std::unique_ptr<Step> step = std::make_unique<Half>();
    FOR_SECONDS(std::strtod(argv[1], nullptr))
    {
        step->run();
        middle(third);
        fifth();
    }
    MPI_Finalize();
}
