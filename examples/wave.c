/* Strings that vibrate, one on each rank. After every step, each rank writes the shape of its
 * string as text, which takes far longer than the step did. That shows even on one core.
 *
 * Usage: mpirun -n 1 wave [STEPS] */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 10000, SUBSTEPS = 50 };

static double height[POINTS], speed[POINTS];

static void advance(void)
{
    for (int substep = 0; substep < SUBSTEPS; substep++) {
        for (int i = 1; i < POINTS - 1; i++)
            speed[i] += 0.5 * (height[i - 1] - 2 * height[i] + height[i + 1]);
        for (int i = 1; i < POINTS - 1; i++)
            height[i] += speed[i];
    }
}

static void write_shape(FILE *out)
{
    for (int i = 0; i < POINTS; i++)
        fprintf(out, "%.17g%c", height[i], i < POINTS - 1 ? ' ' : '\n');
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 400;
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    char name[32];
    snprintf(name, sizeof name, "wave-%d.txt", rank);
    FILE *out = fopen(name, "w");
    if (!out) {
        perror(name);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        return EXIT_FAILURE;
    }
    for (int i = 0; i < POINTS; i++)
        height[i] = sin((rank + 1) * acos(-1) * i / (POINTS - 1));
    for (long step = 0; step < steps; step++) {
        advance();
        write_shape(out);
    }
    int status = fclose(out) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;

    MPI_Finalize();
    return status;
}
