/* Many threads, all alive at once, that each call 20 functions once. Usage: threads COUNT */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>

enum { MOST_THREADS = 1000, STACK_BYTES = 256 << 10 };

static pthread_barrier_t all_done;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void *work(void *unused)
{
    int out = 1, in;
    MPI_Group group;
    MPI_Request request;
    MPI_Status status;
    MPI_Comm self = MPI_COMM_SELF;
    pthread_mutex_lock(&turn);
    MPI_Comm_rank(self, &in);
    MPI_Comm_size(self, &in);
    MPI_Comm_test_inter(self, &in);
    MPI_Topo_test(self, &in);
    MPI_Comm_group(self, &group);
    MPI_Group_size(group, &in);
    MPI_Group_rank(group, &in);
    MPI_Group_free(&group);
    MPI_Type_size(MPI_INT, &in);
    MPI_Pack_size(1, MPI_INT, self, &in);
    MPI_Query_thread(&in);
    MPI_Is_thread_main(&in);
    MPI_Iprobe(0, 0, self, &in, &status);
    MPI_Irecv(&in, 1, MPI_INT, 0, 0, self, &request);
    MPI_Send(&out, 1, MPI_INT, 0, 0, self);
    MPI_Wait(&request, &status);
    MPI_Get_count(&status, MPI_INT, &in);
    MPI_Sendrecv(&out, 1, MPI_INT, 0, 0, &in, 1, MPI_INT, 0, 0, self, &status);
    MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, self);
    MPI_Scan(&out, &in, 1, MPI_INT, MPI_SUM, self);
    pthread_mutex_unlock(&turn);
    pthread_barrier_wait(&all_done);
    return unused;
}

int main(int argc, char **argv)
{
    int provided;
    unsigned count = (unsigned)strtoul(argv[1], NULL, 10);
    pthread_t threads[MOST_THREADS];
    pthread_attr_t small;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    pthread_barrier_init(&all_done, NULL, count);
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_BYTES);
    for (unsigned i = 0; i < count; i++)
        if (pthread_create(&threads[i], &small, work, NULL) != 0)
            abort();
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return MPI_Finalize();
}
