/* The cost added to common calls and to a region (see overhead.h).
 *
 *   mpirun -n 2 --bind-to core -x LD_PRELOAD=/path/to/profiler.so ./overhead [multiple]
 *
 * With FORTRAN defined, the profiled loops are those of overhead.F90, so the figures include the
 * bindings' own cost, which a run without a profiler gives. */
#include "overhead.h"

#include "rankscope.h"

static MPI_Request pending;

#define SENDRECV(P) \
    P##Sendrecv(&out, 1, MPI_DOUBLE, rank, 1, &in, 1, MPI_DOUBLE, rank, 1, MPI_COMM_WORLD, \
                MPI_STATUS_IGNORE);
#define DERIVED(P) \
    P##Sendrecv(&out, 1, derived, rank, 1, &in, 1, derived, rank, 1, MPI_COMM_WORLD, \
                MPI_STATUS_IGNORE);
#define BARRIER(P) P##Barrier(MPI_COMM_WORLD);
#define COMM_RANK(P) P##Comm_rank(MPI_COMM_WORLD, &rank);
#define NONBLOCKING(P) \
    MPI_Request requests[2]; \
    P##Irecv(&in, 1, MPI_DOUBLE, rank, 2, MPI_COMM_WORLD, &requests[0]); \
    P##Isend(&out, 1, MPI_DOUBLE, rank, 2, MPI_COMM_WORLD, &requests[1]); \
    P##Waitall(2, requests, MPI_STATUSES_IGNORE);
#define POLL(P) \
    int flag; \
    P##Iprobe(MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
#define TEST(P) \
    int flag; \
    P##Test(&pending, &flag, MPI_STATUS_IGNORE);
#define PINGPONG(P) \
    if (rank == 0) \
        P##Send(&out, 1, MPI_DOUBLE, 1, 4, MPI_COMM_WORLD); \
    P##Recv(&in, 1, MPI_DOUBLE, 1 - rank, 4, MPI_COMM_WORLD, MPI_STATUS_IGNORE); \
    if (rank == 1) \
        P##Send(&out, 1, MPI_DOUBLE, 0, 4, MPI_COMM_WORLD);

/* Unlike the cases above, no call here names the peer that its site named last. */
static volatile int neighbours = 2;
#define HALO(P) \
    MPI_Request requests[4]; \
    double edges[2]; \
    for (int peer = 0; peer < neighbours; peer++) \
        P##Irecv(&edges[peer], 1, MPI_DOUBLE, peer, 6, MPI_COMM_WORLD, &requests[peer]); \
    for (int peer = 0; peer < neighbours; peer++) \
        P##Isend(&out, 1, MPI_DOUBLE, peer, 6, MPI_COMM_WORLD, &requests[2 + peer]); \
    P##Waitall(4, requests, MPI_STATUSES_IGNORE);

#ifdef FORTRAN
#define PROFILED(name, body) \
    void fortran_##name(int times, int own_rank, MPI_Fint request); \
    static void name##_MPI_(void) \
    { \
        fortran_##name(ITERATIONS, rank, MPI_Request_c2f(pending)); \
    }
#else
#define PROFILED(name, body) LOOP(name, MPI_, ITERATIONS, body)
#endif
#define BOTH(name, body) PROFILED(name, body) LOOP(name, bare_, ITERATIONS, body)

BOTH(allreduce, ALLREDUCE)
BOTH(sendrecv, SENDRECV)
BOTH(nonblocking, NONBLOCKING)
BOTH(poll, POLL)
BOTH(test, TEST)
BOTH(pingpong, PINGPONG)
CASE(halo, ITERATIONS, HALO)
CASE(derived, ITERATIONS, DERIVED)
CASE(barrier, ITERATIONS, BARRIER)
CASE(comm_rank, ITERATIONS, COMM_RANK)

#pragma weak rankscope_start
#pragma weak rankscope_stop
#pragma weak rankscope_register
#pragma weak rankscope_start_handle
#pragma weak rankscope_stop_handle

static void regions_by_name(void)
{
    for (int turn = 0; turn < ITERATIONS; turn++) {
        rankscope_start("update_boundary");
        rankscope_stop("update_boundary");
    }
}

static void regions_by_handle(void)
{
    rankscope_handle handle = rankscope_register("update_interior");
    for (int turn = 0; turn < ITERATIONS; turn++) {
        rankscope_start_handle(handle);
        rankscope_stop_handle(handle);
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    begin(argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
    pending = MPI_REQUEST_NULL;
    measure("allreduce", ITERATIONS, allreduce_MPI_, allreduce_bare_);
    measure("sendrecv", ITERATIONS, sendrecv_MPI_, sendrecv_bare_);
    measure("nonblocking", 3 * ITERATIONS, nonblocking_MPI_, nonblocking_bare_);
    measure("derived", ITERATIONS, derived_MPI_, derived_bare_);
    measure("comm_rank", ITERATIONS, comm_rank_MPI_, comm_rank_bare_);
    measure("barrier", ITERATIONS, barrier_MPI_, barrier_bare_);
    measure("pingpong", 2 * ITERATIONS, pingpong_MPI_, pingpong_bare_);
    measure("halo", 5 * ITERATIONS, halo_MPI_, halo_bare_);
    measure("poll", ITERATIONS, poll_MPI_, poll_bare_);
    MPI_Irecv(&in, 1, MPI_DOUBLE, rank, 5, MPI_COMM_WORLD, &pending);
    measure("test", ITERATIONS, test_MPI_, test_bare_);
    MPI_Send(&out, 1, MPI_DOUBLE, rank, 5, MPI_COMM_WORLD);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    if (rankscope_start) {
        measure("region_by_handle", ITERATIONS, regions_by_handle, empty_loop);
        measure("region_by_name", ITERATIONS, regions_by_name, empty_loop);
    }
    MPI_Finalize();
    return 0;
}
