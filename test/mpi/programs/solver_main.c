/* Names no MPI function. It is linked with a library that has solve, or loads the one it is given.
 */
#include "test/check.h"

#include <dlfcn.h>

#ifdef LINKED
void solve(void);

int main(void)
{
    solve(); /* site: main */
    return 0;
}
#else
int main(int argc, char **argv)
{
    void *library = dlopen(argv[argc - 1], RTLD_NOW | RTLD_LOCAL);
    CHECK(library);
    ((void (*)(void))dlsym(library, "solve"))();
    return 0;
}
#endif
