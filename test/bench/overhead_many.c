/* The cost added to a call with many live requests, communicators or call sites, and with ten. */
#include "overhead.h"

enum { FEW = 10, MANY = 10000, MANY_COMMS = 1000 };

static MPI_Request live[MANY];
static double inbox[MANY];
static MPI_Comm comms[MANY_COMMS];
static int how_many;

/* Messages arrive in the order posted, so that MPI's own matching stays short. */
#define REQUESTS(P) \
    for (int index = 0; index < how_many; index++) \
        P##Irecv(&inbox[index], 1, MPI_DOUBLE, rank, 1, MPI_COMM_WORLD, &live[index]); \
    for (int index = 0; index < how_many; index++) { \
        P##Send(&out, 1, MPI_DOUBLE, rank, 1, MPI_COMM_WORLD); \
        P##Waitall(1, &live[index], MPI_STATUSES_IGNORE); \
    }
#define COMMUNICATORS(P) \
    for (int index = 0; index < how_many; index++) \
        P##Sendrecv(&out, 1, MPI_DOUBLE, rank, 1, &in, 1, MPI_DOUBLE, rank, 1, comms[index], \
                    MPI_STATUS_IGNORE);
#define TEN(calls) calls calls calls calls calls calls calls calls calls calls
#define FEW_SITES(P) TEN(ALLREDUCE(P))
#define MANY_SITES(P) TEN(TEN(TEN(FEW_SITES(P))))

CASE(requests, MANY / how_many, REQUESTS)
CASE(communicators, MANY / how_many, COMMUNICATORS)
CASE(few_sites, MANY / FEW, FEW_SITES)
CASE(many_sites, 1, MANY_SITES) // NOLINT(readability-function-size): its size is the point

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    for (int index = 0; index < MANY_COMMS; index++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[index]);
    how_many = FEW;
    measure("few_requests", 3 * MANY, requests_MPI_, requests_bare_);
    measure("few_communicators", MANY, communicators_MPI_, communicators_bare_);
    measure("few_sites", MANY, few_sites_MPI_, few_sites_bare_);
    how_many = MANY;
    measure("many_requests", 3 * MANY, requests_MPI_, requests_bare_);
    how_many = MANY_COMMS;
    measure("many_communicators", MANY, communicators_MPI_, communicators_bare_);
    measure("many_sites", MANY, many_sites_MPI_, many_sites_bare_);
    MPI_Finalize();
    return 0;
}
