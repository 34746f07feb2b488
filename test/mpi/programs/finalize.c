/* Does what programs and libraries do around finalize. With an argument, a callback fails on
 * rank 0. */
#include "test/check.h"

#include <mpi.h>

static int copies;

static int count_copy(MPI_Comm comm, int key, void *state, void *value, void *copy, int *keep)
{
    (void)comm, (void)key, (void)state, (void)value, (void)copy;
    copies++;
    *keep = 0;
    return MPI_SUCCESS;
}

static int last_words(MPI_Comm comm, int key, void *result, void *state)
{
    (void)comm, (void)key, (void)state;
    int numbers[5] = {0};
    MPI_Allreduce(MPI_IN_PLACE, numbers, 5, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return *(int *)result;
}

int main(int argc, char **argv)
{
    int flag, key, rank;
    MPI_Initialized(&flag);
    CHECK(!flag);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int result = argc > 1 && rank == 0 ? MPI_ERR_OTHER : MPI_SUCCESS;
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);

    MPI_Comm_create_keyval(count_copy, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, argv);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, last_words, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, &result);

    int finalized = MPI_Finalize() == MPI_SUCCESS;
    printf("finalized: %d\n", finalized);
    CHECK(finalized || argc > 1);
    CHECK_EQUAL(copies, 0);
    MPI_Finalized(&flag);
    CHECK(flag || argc > 1);
    return 0;
}
