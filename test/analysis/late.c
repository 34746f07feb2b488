/* One rank is late, in each of the ways that another can wait for it. Every way has a region of its
 * own, in which rank 0 waits for about STEPS * DELAY. The last rank is late, and any between are
 * prompt. Lateness is sleep, so that a busy machine changes little. */
#include <mpi.h>
#include <pthread.h>
#include <rankscope.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { STEPS = 4, DELAY_US = 50000, LARGE = 1 << 18 };

static int rank, late;
static char out[LARGE], in[LARGE];
static MPI_Win window;
static MPI_File file;
static MPI_Group other;

static void dawdle(void)
{
    if (rank == late)
        usleep(DELAY_US);
}

static void spin(MPI_Request *request)
{
    for (int done = 0; !done;)
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
}

static void wait_for_send(void)
{
    MPI_Request request;
    dawdle();
    if (rank == late) {
        MPI_Recv(in, LARGE, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        return;
    }
    MPI_Issend(out, LARGE, MPI_BYTE, late, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void test_loop(void)
{
    MPI_Request request;
    dawdle();
    if (rank == late) {
        MPI_Send(out, 8, MPI_BYTE, 0, 0, WORLD);
        return;
    }
    MPI_Irecv(in, 8, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, &request);
    spin(&request);
}

static void probe_loop(int pause_us)
{
    dawdle();
    if (rank == late) {
        MPI_Send(out, 8, MPI_BYTE, 0, 0, WORLD);
        return;
    }
    for (int found = 0; !found; pause_us && usleep(pause_us))
        MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Recv(in, 8, MPI_BYTE, late, 0, WORLD, MPI_STATUS_IGNORE);
}

static void tight_probe_loop(void)
{
    probe_loop(0);
}

static void sleeping_loop(void)
{
    probe_loop(1000);
}

static void polled_barrier(void)
{
    MPI_Request request;
    dawdle();
    MPI_Ibarrier(WORLD, &request);
    spin(&request);
}

static void awaited_reduction(void)
{
    MPI_Request request;
    dawdle();
    MPI_Iallreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void fence(void)
{
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    dawdle();
    MPI_Put(out, 8, MPI_BYTE, late - rank, 0, 8, MPI_BYTE, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
}

static void epoch(int origin)
{
    dawdle();
    if (rank == origin) {
        MPI_Win_start(other, 0, window);
        MPI_Put(out, 8, MPI_BYTE, late - rank, 0, 8, MPI_BYTE, window);
        MPI_Win_complete(window);
    } else {
        MPI_Win_post(other, 0, window);
        MPI_Win_wait(window);
    }
}

static void late_post(void)
{
    epoch(0);
}

static void late_complete(void)
{
    epoch(late);
}

static void held_lock(void)
{
    if (rank == 0)
        MPI_Recv(NULL, 0, MPI_BYTE, late, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, late, 0, window);
    MPI_Put(out, 8, MPI_BYTE, late, 0, 8, MPI_BYTE, window);
    MPI_Win_flush(late, window);
    if (rank == late)
        MPI_Send(NULL, 0, MPI_BYTE, 0, 0, WORLD);
    dawdle();
    MPI_Win_unlock(late, window);
    MPI_Barrier(WORLD);
}

static void open_and_close(void)
{
    dawdle();
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_close(&file);
}

static void collective_write(void)
{
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    dawdle();
    MPI_File_write_ordered(file, out, 8, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

/* The prompt ranks send most, and have most to do afterwards. */
static void wait_for_several(void)
{
    MPI_Request requests[2];
    if (rank == 0) {
        MPI_Irecv(in, 8, MPI_BYTE, late, 0, WORLD, &requests[0]);
        MPI_Irecv(in + 8, 200, MPI_BYTE, 1, 0, WORLD, &requests[1]);
        MPI_Status statuses[2];
        MPI_Waitall(2, requests, statuses);
    } else {
        usleep(rank == late ? 2 * DELAY_US : 0);
        MPI_Send(out, rank == late ? 8 : 200, MPI_BYTE, 0, 0, WORLD);
        usleep(rank == late ? 0 : 3 * DELAY_US);
    }
    MPI_Barrier(WORLD);
}

static void *listen_once(void *unused)
{
    MPI_Recv(in, 1, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    return unused;
}

static void work_beside_a_listener(void)
{
    pthread_t listener;
    if (rank == late)
        pthread_create(&listener, NULL, listen_once, NULL);
    for (int step = 0; step < 10; step++) {
        usleep(DELAY_US);
        MPI_Barrier(WORLD);
    }
    if (rank == late)
        pthread_join(listener, NULL);
    else
        MPI_Send(out, 1, MPI_BYTE, late, 0, WORLD);
}

static void repeat(const char *name, void (*step)(void))
{
    MPI_Barrier(WORLD);
    rankscope_start(name);
    for (int count = 0; count < STEPS; count++)
        step();
    rankscope_stop(name);
}
#define REPEAT(step) repeat(#step, step)

static void wait_in_every_way(void)
{
    MPI_Group all;
    char *memory;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_excl(all, 1, &rank, &other);
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, &memory, &window);
    REPEAT(wait_for_send);
    REPEAT(test_loop);
    REPEAT(tight_probe_loop);
    REPEAT(sleeping_loop);
    REPEAT(polled_barrier);
    REPEAT(awaited_reduction);
    REPEAT(fence);
    REPEAT(late_post);
    REPEAT(late_complete);
    REPEAT(held_lock);
    REPEAT(open_and_close);
    REPEAT(collective_write);
    MPI_Win_free(&window);
    MPI_Group_free(&other);
    MPI_Group_free(&all);
}

int main(int argc, char **argv)
{
    int listens = strcmp(argv[1], "listener") == 0, level;
    MPI_Init_thread(&argc, &argv, listens ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &late);
    late--;
    if (listens)
        work_beside_a_listener();
    else if (strcmp(argv[1], "several") == 0)
        REPEAT(wait_for_several);
    else
        wait_in_every_way();
    return MPI_Finalize();
}
