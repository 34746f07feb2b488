#include "pmpi/neighbours.h"

#include "core/arena.h"

/* With as much again for the weights, which MPI insists on returning. */
static size_t size_for(int sources, int destinations)
{
    return sizeof(struct rs_neighbours) + 2 * ((size_t)sources + destinations) * sizeof(int);
}

static struct rs_neighbours *allocate(int sources, int destinations)
{
    struct rs_neighbours *neighbours = rs_arena_allocate(size_for(sources, destinations));
    if (neighbours) {
        neighbours->in = sources;
        neighbours->out = destinations;
    }
    return neighbours;
}

static struct rs_neighbours *of_grid(MPI_Comm comm)
{
    int dimensions = 0;
    rs_mpi.Cartdim_get(comm, &dimensions);
    struct rs_neighbours *neighbours = allocate(2 * dimensions, 2 * dimensions);
    for (int dimension = 0; neighbours && dimension < dimensions; dimension++) {
        int *pair = neighbours->ranks + 2 * (size_t)dimension;
        rs_mpi.Cart_shift(comm, dimension, 1, &pair[0], &pair[1]);
        pair[neighbours->in] = pair[0];
        pair[neighbours->in + 1] = pair[1];
    }
    return neighbours;
}

static struct rs_neighbours *of_distributed_graph(MPI_Comm comm)
{
    int sources = 0;
    int destinations = 0;
    int weighted;
    rs_mpi.Dist_graph_neighbors_count(comm, &sources, &destinations, &weighted);
    struct rs_neighbours *neighbours = allocate(sources, destinations);
    if (neighbours) {
        int *weights = neighbours->ranks + sources + destinations;
        rs_mpi.Dist_graph_neighbors(comm, sources, neighbours->ranks, weights, destinations,
                                    neighbours->ranks + sources, weights + sources);
    }
    return neighbours;
}

struct rs_neighbours *rs_neighbours_ask(MPI_Comm comm, int own_rank)
{
    int topology = MPI_UNDEFINED;
    int count = 0;
    rs_mpi.Topo_test(comm, &topology);
    if (topology == MPI_CART)
        return of_grid(comm);
    if (topology == MPI_DIST_GRAPH)
        return of_distributed_graph(comm);
    if (topology != MPI_GRAPH)
        return NULL;
    rs_mpi.Graph_neighbors_count(comm, own_rank, &count);
    return allocate(count, count);
}

void rs_neighbours_release(struct rs_neighbours *neighbours)
{
    if (neighbours)
        rs_arena_release(neighbours, size_for(neighbours->in, neighbours->out));
}
