/* More regions than a profile keeps apart. Usage: regions steps|revisit|tree|own COUNT */
#include <mpi.h>
#include <rankscope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reduce(void)
{
    int one = 1, sum;
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
}

static void steps(int owner, long count, void (*body)(void))
{
    for (long step = 0; step < count; step++) {
        char name[64];
        snprintf(name, sizeof name, "%d step %ld", owner, step);
        rankscope_start(name);
        if (body)
            body();
        rankscope_stop(name);
    }
}

/* An uneven divide and conquer: `count` entries, each with one call. */
static void split(long count)
{
    static const char *const halves[] = {
        "mesh::Octree<double, 3>::refine_the_left_half_of_a_cell",
        "mesh::Octree<double, 3>::refine_the_right_half_of_a_cell"};
    static unsigned long draw = 1;
    if (!count)
        return;
    draw = draw * 6364136223846793005UL + 1442695040888963407UL;
    long left = (long)(draw >> 33) % (count / 8 + 1);
    rankscope_start("split");
    reduce();
    for (int half = 0; half < 2; half++) {
        rankscope_start(halves[half]);
        split(half ? count - 1 - left : left);
        rankscope_stop(halves[half]);
    }
    rankscope_stop("split");
}

int main(int argc, char **argv)
{
    int rank;
    long count = strtol(argv[2], NULL, 10);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    rankscope_start("loop");
    if (strcmp(argv[1], "tree") == 0) {
        split(count);
    } else if (strcmp(argv[1], "own") == 0) {
        steps(rank, count, NULL);
    } else {
        if (strcmp(argv[1], "revisit") == 0)
            steps(0, count, NULL);
        steps(0, rank ? 1 : count, reduce);
    }
    if (rank) {
        rankscope_start("last");
        rankscope_stop("last");
    }
    rankscope_stop("loop");
    return MPI_Finalize();
}
