/* Particles that repel each other. Every rank knows all positions and works out the forces of its
 * share of the pairs. This is the slow program of docs/tutorial.md; particles.patch is its fix.
 *
 * Usage: mpirun -n 2 particles [STEPS] */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { PARTICLES = 3000 };

static double position[PARTICLES][2], force[PARTICLES][2];

/* Each pair is visited once, by the particle that comes first. */
static void repel_later_particles(int i)
{
    for (int j = i + 1; j < PARTICLES; j++) {
        double dx = position[i][0] - position[j][0], dy = position[i][1] - position[j][1];
        double squared = dx * dx + dy * dy + 0.01;
        double strength = 1 / (squared * sqrt(squared));
        force[i][0] += strength * dx;
        force[i][1] += strength * dy;
        force[j][0] -= strength * dx;
        force[j][1] -= strength * dy;
    }
}

static void compute_forces(int rank, int ranks)
{
    for (int i = rank * PARTICLES / ranks; i < (rank + 1) * PARTICLES / ranks; i++)
        repel_later_particles(i);
}

static void move(void)
{
    MPI_Allreduce(MPI_IN_PLACE, force, 2 * PARTICLES, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < PARTICLES; i++) {
        for (int axis = 0; axis < 2; axis++) {
            position[i][axis] += 0.001 * force[i][axis];
            force[i][axis] = 0;
        }
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    for (int i = 0; i < PARTICLES; i++) {
        position[i][0] = sqrt(i) * cos(2.4 * i);
        position[i][1] = sqrt(i) * sin(2.4 * i);
    }
    for (long step = 0; step < steps; step++) {
        compute_forces(rank, ranks);
        move();
    }
    if (rank == 0)
        printf("radius: %.4f\n", hypot(position[PARTICLES - 1][0], position[PARTICLES - 1][1]));

    MPI_Finalize();
    return 0;
}
