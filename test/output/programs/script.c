/* Without MPI: runs the shell command of each argument "run:COMMAND", and times a region for each
 * "region:NAME". With ENTER_FIRST, it changes directory before anything is measured. */
#include <rankscope.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
#ifdef ENTER_FIRST
    if (chdir("scratch") != 0)
        return 1;
#endif
    rankscope_start("work");
    for (int i = 1; i < argc; i++) {
        const char *value = argv[i] + strcspn(argv[i], ":") + 1;
        // NOLINTNEXTLINE(cert-env33-c)
        if (strncmp(argv[i], "run:", strlen("run:")) == 0 && system(value) != 0)
            return 1;
        if (strncmp(argv[i], "region:", strlen("region:")) == 0) {
            rankscope_start(value);
            rankscope_stop(value);
        }
    }
    rankscope_stop("work");
    return 0;
}
