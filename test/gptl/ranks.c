/* Three ranks with known traffic, different timers, and sync_mpi. */
#include "test/check.h"

#include <gptl.h>
#include <gptlmpi.h>

static char buffer[1000];

static void broadcast(int bytes)
{
    MPI_Bcast(buffer, bytes, MPI_CHAR, 0, MPI_COMM_WORLD);
}

static void exchange(int rank)
{
    CHECK_EQUAL(GPTLstart("exchange"), 0);
    for (int bytes = 100; bytes <= 300; bytes += 200) {
        if (rank == 0)
            MPI_Send(buffer, bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        if (rank == 1)
            MPI_Recv(buffer, sizeof buffer, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    broadcast(40);
    CHECK_EQUAL(GPTLstop("exchange"), 0);
}

/* A receive that any message would match is pending throughout. */
static void summarize(int rank)
{
    MPI_Request request;
    MPI_Status status;
    int cancelled;
    PMPI_Irecv(buffer, 1, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    CHECK(GPTLpr(rank) == 0 && GPTLpr_summary(MPI_COMM_WORLD) == 0);
    PMPI_Cancel(&request);
    PMPI_Wait(&request, &status);
    PMPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);
}

int main(int argc, char **argv)
{
    int rank, count;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    broadcast(1000);
    CHECK(GPTLsetoption(GPTLsync_mpi, 1) == 0 && GPTLinitialize() == 0);
    broadcast(1000);
    CHECK(GPTLget_count("MPI_Bcast", 0, &count) == 0 && count == 1 && GPTLreset() == 0);

    exchange(rank);
    GPTLdisable();
    broadcast(1000);
    GPTLenable();
    exchange(rank);
    CHECK_EQUAL(GPTLbarrier(MPI_COMM_WORLD, "meet"), 0);
    CHECK_EQUAL(GPTLstartstop_val("uneven", rank * rank + 1), 0);
    for (int i = 0; rank == 2 && i < 40; i++) {
        char name[16];
        snprintf(name, sizeof name, "last%d", i);
        CHECK_EQUAL(GPTLstartstop_val(name, i), 0);
    }
    if (rank == 1)
        CHECK_EQUAL(GPTLstart("open"), 0);
    summarize(rank);

    if (rank == 1)
        CHECK_EQUAL(GPTLfinalize(), 0);
    CHECK_EQUAL(GPTLpr_summary_file(MPI_COMM_WORLD, "without"), rank == 1 ? -1 : 0);
    CHECK_EQUAL(GPTLpr_summary(MPI_COMM_NULL), -1);
    return MPI_Finalize();
}
