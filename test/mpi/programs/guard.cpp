// The scope guard ends its region however the scope is left.
#include <rankscope.h>

#include <stdexcept>
#include <string>

static void fail()
{
    const rankscope::scope timer((std::string("built ") + "at run time").c_str());
    throw std::runtime_error("expected");
}

int main()
{
    const rankscope::scope outer(rankscope_register("outer"));
    int caught = 0;
    for (int i = 0; i < 3; i++) {
        try {
            fail();
        } catch (const std::runtime_error &) {
            const rankscope::scope timer("handler");
            caught++;
        }
    }
    return caught != 3;
}
