/* On 2 ranks: a thread frees the handles that another thread's blocking call is using, and makes
 * new ones that may take their place. Then threads make communicators over one group at once. */
#include "test/check.h"

#include <mpi.h>
#include <pthread.h>

#define WORLD MPI_COMM_WORLD
enum { DATA, GO, ROUNDS = 40 };

static int rank, out[1000], in[1000];
static MPI_Datatype type;
static MPI_Comm comm, parents[2];

static MPI_Datatype strided(int count)
{
    MPI_Datatype made;
    MPI_Type_vector(count, 1, 2, MPI_INT, &made);
    MPI_Type_commit(&made);
    return made;
}

static void *send(void *unused)
{
    MPI_Ssend(out, 1, type, 1, DATA, WORLD);
    return unused;
}

/* Its send is over long before it returns. */
static void *exchange(void *unused)
{
    MPI_Sendrecv(out, 1, type, 0, DATA, in, 7, MPI_INT, MPI_ANY_SOURCE, DATA, comm,
                 MPI_STATUS_IGNORE);
    return unused;
}

/* Rank 1 says when it has seen the message, so the call is under way. */
static void free_during(void *(*call)(void *), bool frees_comm)
{
    MPI_Comm_split(WORLD, 0, -rank, &comm);
    MPI_Comm on = frees_comm ? comm : WORLD;
    if (rank == 1) {
        MPI_Probe(MPI_ANY_SOURCE, DATA, on, MPI_STATUS_IGNORE);
        MPI_Send(NULL, 0, MPI_INT, 0, GO, WORLD);
        MPI_Recv(NULL, 0, MPI_INT, 0, GO, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(in, 100, MPI_INT, MPI_ANY_SOURCE, DATA, on, MPI_STATUS_IGNORE);
        if (frees_comm)
            MPI_Send(out, 7, MPI_INT, 1, DATA, comm);
        MPI_Comm_free(&comm);
        return;
    }
    pthread_t thread;
    type = strided(100);
    CHECK(pthread_create(&thread, NULL, call, NULL) == 0);
    MPI_Recv(NULL, 0, MPI_INT, 1, GO, WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&(MPI_Datatype){type});
    MPI_Datatype other_type = strided(3);
    MPI_Comm_free(&(MPI_Comm){comm});
    MPI_Comm other_comm;
    MPI_Comm_dup(MPI_COMM_SELF, &other_comm);
    MPI_Send(NULL, 0, MPI_INT, 1, GO, WORLD);
    pthread_join(thread, NULL);
    MPI_Type_free(&other_type);
    MPI_Comm_free(&other_comm);
}

static void *make(void *parent)
{
    int tag = (int)((MPI_Comm *)parent - parents);
    MPI_Group group;
    MPI_Comm made;
    MPI_Comm_group(parents[tag], &group);
    MPI_Comm_create_group(parents[tag], group, tag, &made);
    MPI_Comm_set_name(made, tag ? "B" : "A");
    MPI_Barrier(made);
    MPI_Comm_free(&made);
    MPI_Group_free(&group);
    return NULL;
}

int main(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    free_during(send, false);
    free_during(exchange, true);

    MPI_Comm_dup(WORLD, &parents[0]);
    MPI_Comm_dup(WORLD, &parents[1]);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, make, &parents[rank]) == 0);
        make(&parents[1 - rank]);
        pthread_join(thread, NULL);
    }
    return MPI_Finalize();
}
