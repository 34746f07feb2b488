/* Neighbourhood collectives on each kind of topology. A block is 40 bytes. */
#include "forms.h"

enum { N = 40, MOST = 4 };

/* Takes the numbers of real sources and destinations, and frees the communicator. */
static void exchange(MPI_Comm comm, int sources, int destinations)
{
    const count_type tens[MOST] = {10, 10, 10, 10};
    const offset_type offsets[MOST] = {0, 16, 32, 48};
    const MPI_Aint addresses[MOST] = {0, 64, 128, 192};
    const MPI_Datatype ints[MOST] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
    COLLECTIVE(N, sources * N, Neighbor_allgather, Ineighbor_allgather, out, 10, MPI_INT, in, 10,
               MPI_INT, comm);
    COLLECTIVE(N, sources * N, Neighbor_allgatherv, Ineighbor_allgatherv, out, 10, MPI_INT, in,
               tens, offsets, MPI_INT, comm);
    COLLECTIVE(destinations * N, sources * N, Neighbor_alltoall, Ineighbor_alltoall, out, 10,
               MPI_INT, in, 10, MPI_INT, comm);
    COLLECTIVE(destinations * N, sources * N, Neighbor_alltoallv, Ineighbor_alltoallv, out, tens,
               offsets, MPI_INT, in, tens, offsets, MPI_INT, comm);
    COLLECTIVE(destinations * N, sources * N, Neighbor_alltoallw, Ineighbor_alltoallw, out, tens,
               addresses, ints, in, tens, addresses, ints, comm);
    MPI_Comm_free(&comm);
}

CASE(periodic_line)
{
    MPI_Comm ring;
    MPI_Cart_create(WORLD, 1, (int[]){RANKS}, (int[]){1}, 0, &ring);
    exchange(ring, 2, 2);
}

CASE(open_grid_has_null_neighbours)
{
    MPI_Comm grid;
    MPI_Cart_create(WORLD, 2, (int[]){1, RANKS}, (int[]){0, 0}, 0, &grid);
    exchange(grid, rank == 1 ? 2 : 1, rank == 1 ? 2 : 1);
}

CASE(blocks_of_null_neighbours_are_skipped)
{
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, (int[]){RANKS}, (int[]){0}, 0, &line);
    const count_type down_up[] = {1, 10}, up_down[] = {10, 1};
    int sent[RANKS] = {40, 44, 4}, received[RANKS] = {4, 44, 40};
    COLLECTIVE(sent[rank], received[rank], Neighbor_alltoallv, Ineighbor_alltoallv, out, down_up,
               spaced, MPI_INT, in, up_down, spaced, MPI_INT, line);
    MPI_Comm_free(&line);
}

CASE(star_graph)
{
    MPI_Comm star;
    MPI_Graph_create(WORLD, RANKS, (int[]){2, 3, 4}, (int[]){1, 2, 0, 0}, 0, &star);
    exchange(star, rank == 0 ? 2 : 1, rank == 0 ? 2 : 1);
}

/* A ring, and one more edge from rank 0 to rank 2. */
CASE(directed_graph)
{
    MPI_Comm graph;
    int sources = rank == 2 ? 2 : 1, destinations = rank == 0 ? 2 : 1, weights[] = {1, 1};
    MPI_Dist_graph_create_adjacent(WORLD, sources, (int[]){previous, 0}, weights, destinations,
                                   (int[]){next, 2}, weights, MPI_INFO_NULL, 0, &graph);
    exchange(graph, sources, destinations);
}
