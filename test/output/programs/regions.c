/* Times a region without MPI, so that it is written at exit. It ends in another directory than it
 * started in, with a status of its own. */
#include <rankscope.h>
#include <unistd.h>

int main(void)
{
    rankscope_start("work");
    rankscope_stop("work");
    return chdir("/") == 0 ? 3 : 1;
}
