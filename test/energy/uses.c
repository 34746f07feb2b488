/* Plays the kernel: after each pause, it gives the files of FILE=VALUE arguments those values.
 * A "-" is a pause that is long enough for a reading, and "die" ends the process. */
#include "test/check.h"

#include <mpi.h>
#include <signal.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(100000);
    for (char **word = argv + 1; *word; word++) {
        char *value = strchr(*word, '=');
        if (strcmp(*word, "die") == 0)
            raise(SIGKILL);
        if (!value)
            usleep(2000000);
        if (!value || rank != 0)
            continue;
        *value++ = '\0';
        FILE *file = fopen(*word, "w");
        CHECK(file && fprintf(file, "%s\n", value) > 0 && fclose(file) == 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
