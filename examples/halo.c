/* Heat spreading over a plate, with a flame in one corner. Each rank owns a tile of the plate and
 * exchanges its edges with up to four neighbours. Burning cells take far more work than the others,
 * so the rank that owns the corner holds the rest up.
 *
 * Usage: mpirun -n 4 halo [STEPS] */
#include <math.h>
#include <mpi.h>
#include <rankscope.h>
#include <stdio.h>
#include <stdlib.h>

enum { TILE = 512, STRIDE = TILE + 2, FLAME = 96, REACTION_STEPS = 24, REPORT_EVERY = 10 };

struct plate {
    MPI_Comm comm;
    MPI_Datatype column;
    int north, south, west, east;
    double *heat, *next; /* each with a border of one cell: the halo */
};

static double *cell(double *tile, int row, int column)
{
    return &tile[(size_t)row * STRIDE + column];
}

static struct plate create_plate(void)
{
    struct plate plate;
    int ranks, shape[2] = {0, 0}, periodic[2] = {0, 0};
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, shape);
    MPI_Cart_create(MPI_COMM_WORLD, 2, shape, periodic, 0, &plate.comm);
    MPI_Comm_set_name(plate.comm, "plate");
    MPI_Cart_shift(plate.comm, 0, 1, &plate.north, &plate.south);
    MPI_Cart_shift(plate.comm, 1, 1, &plate.west, &plate.east);
    MPI_Type_vector(TILE, 1, STRIDE, MPI_DOUBLE, &plate.column);
    MPI_Type_commit(&plate.column);

    plate.heat = calloc((size_t)STRIDE * STRIDE, sizeof(double));
    plate.next = calloc((size_t)STRIDE * STRIDE, sizeof(double));
    if (!plate.heat || !plate.next) {
        perror("halo");
        exit(EXIT_FAILURE);
    }
    for (int i = 0; i < STRIDE * STRIDE; i++)
        plate.heat[i] = plate.next[i] = 0.1;
    return plate;
}

static void destroy_plate(struct plate *plate)
{
    free(plate->heat);
    free(plate->next);
    MPI_Type_free(&plate->column);
    MPI_Comm_free(&plate->comm);
}

static void exchange_halo(struct plate *plate)
{
    rankscope_start("halo");
    double *heat = plate->heat;
    MPI_Comm comm = plate->comm;
    MPI_Request requests[8];
    MPI_Status statuses[8];
    MPI_Irecv(cell(heat, 0, 1), TILE, MPI_DOUBLE, plate->north, 0, comm, &requests[0]);
    MPI_Irecv(cell(heat, TILE + 1, 1), TILE, MPI_DOUBLE, plate->south, 0, comm, &requests[1]);
    MPI_Irecv(cell(heat, 1, 0), 1, plate->column, plate->west, 0, comm, &requests[2]);
    MPI_Irecv(cell(heat, 1, TILE + 1), 1, plate->column, plate->east, 0, comm, &requests[3]);
    MPI_Isend(cell(heat, 1, 1), TILE, MPI_DOUBLE, plate->north, 0, comm, &requests[4]);
    MPI_Isend(cell(heat, TILE, 1), TILE, MPI_DOUBLE, plate->south, 0, comm, &requests[5]);
    MPI_Isend(cell(heat, 1, 1), 1, plate->column, plate->west, 0, comm, &requests[6]);
    MPI_Isend(cell(heat, 1, TILE), 1, plate->column, plate->east, 0, comm, &requests[7]);
    MPI_Waitall(8, requests, statuses);
    rankscope_stop("halo");
}

static void diffuse(struct plate *plate)
{
    rankscope_start("diffuse");
    for (int row = 1; row <= TILE; row++) {
        for (int column = 1; column <= TILE; column++) {
            const double *here = cell(plate->heat, row, column);
            double around = here[-1] + here[1] + here[-STRIDE] + here[STRIDE];
            *cell(plate->next, row, column) = 0.2 * (*here + around);
        }
    }
    double *old = plate->heat;
    plate->heat = plate->next;
    plate->next = old;
    rankscope_stop("diffuse");
}

static void burn(struct plate *plate)
{
    rankscope_start("burn");
    int in_corner = plate->south == MPI_PROC_NULL && plate->east == MPI_PROC_NULL;
    int size = in_corner ? FLAME : FLAME / 4; /* elsewhere, only embers */
    for (int row = TILE - size + 1; row <= TILE; row++) {
        for (int column = TILE - size + 1; column <= TILE; column++) {
            double *heat = cell(plate->heat, row, column);
            for (int i = 0; i < REACTION_STEPS; i++)
                *heat += 0.01 * (2 - *heat) * exp(-0.3 / *heat);
        }
    }
    rankscope_stop("burn");
}

static double total_heat(struct plate *plate)
{
    rankscope_start("total");
    double mine = 0, total;
    for (int row = 1; row <= TILE; row++) {
        for (int column = 1; column <= TILE; column++)
            mine += *cell(plate->heat, row, column);
    }
    MPI_Allreduce(&mine, &total, 1, MPI_DOUBLE, MPI_SUM, plate->comm);
    rankscope_stop("total");
    return total;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 400;
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    rankscope_start("setup");
    struct plate plate = create_plate();
    rankscope_stop("setup");

    double total = total_heat(&plate);
    for (long step = 1; step <= steps; step++) {
        rankscope_start("step");
        exchange_halo(&plate);
        diffuse(&plate);
        burn(&plate);
        if (step % REPORT_EVERY == 0 || step == steps)
            total = total_heat(&plate);
        rankscope_stop("step");
    }
    if (rank == 0)
        printf("heat after %ld steps: %.6f\n", steps, total);

    destroy_plate(&plate);
    MPI_Finalize();
    return 0;
}
