/* What was sent and what really arrived, in every mode, credited to the call that started it. */
#include "cases.h"

#include <unistd.h>

static MPI_Request receive_from_previous(long long arriving)
{
    MPI_Request request;
    RECEIVES(arriving, MPI_Irecv(in, 100000, MPI_BYTE, previous, 0, WORLD, &request));
    return request;
}

static void attach_buffer(void)
{
    static char buffer[4096];
    MPI_Buffer_attach(buffer, sizeof buffer);
}

static void detach_buffer(void)
{
    void *buffer;
    count_type size;
    MPI_Buffer_detach(&buffer, &size);
}

CASE(short_message_with_the_status_ignored)
{
    if (rank == 0)
        SENDS(1, 100, MPI_Send(out, 100, MPI_BYTE, 1, 0, WORLD));
    if (rank == 1)
        RECEIVES(100, MPI_Recv(in, 100000, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE));
    MPI_Request request = receive_from_previous(100);
    SENDS(next, 100, MPI_Send(out, 25, MPI_INT, next, 0, WORLD));
    WAIT(&request);
}

CASE(wildcards_keep_the_status)
{
    MPI_Request request;
    MPI_Status status;
    count_type count;
    SENDS(next, 24, MPI_Isend(out, 3, MPI_DOUBLE, next, 7, WORLD, &request));
    RECEIVES(24, MPI_Recv(in, 50, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status));
    WAIT(&request);
    MPI_Get_count(&status, MPI_DOUBLE, &count);
    CHECK(status.MPI_SOURCE == previous && status.MPI_TAG == 7 && count == 3);
}

#define SEND_MODE(bytes, Send, Isend, Send_init) \
    MPI_Request send, receive = receive_from_previous(bytes); \
    MPI_Barrier(WORLD); /* a ready send needs its receive posted */ \
    SENDS(next, bytes, Send(out, bytes, MPI_BYTE, next, 0, WORLD)); \
    WAIT(&receive); \
    receive = receive_from_previous(2 * (bytes)); \
    MPI_Barrier(WORLD); \
    SENDS(next, 2 * (bytes), Isend(out, bytes, MPI_SHORT, next, 0, WORLD, &send)); \
    WAIT(&receive); \
    WAIT(&send); \
    receive = receive_from_previous(4 * (bytes)); \
    CALL(Send_init(out, bytes, MPI_INT, next, 0, WORLD, &send)); \
    MPI_Barrier(WORLD); \
    SENDS(next, 4 * (bytes), MPI_Start(&send)); \
    WAIT(&receive); \
    WAIT(&send); \
    CALL(MPI_Request_free(&send))

CASE(standard_mode)
{
    SEND_MODE(20000, MPI_Send, MPI_Isend, MPI_Send_init);
}

CASE(synchronous_mode)
{
    SEND_MODE(11, MPI_Ssend, MPI_Issend, MPI_Ssend_init);
}

CASE(ready_mode)
{
    SEND_MODE(13, MPI_Rsend, MPI_Irsend, MPI_Rsend_init);
}

CASE(buffered_mode)
{
    attach_buffer();
    SEND_MODE(17, MPI_Bsend, MPI_Ibsend, MPI_Bsend_init);
    detach_buffer();
}

CASE(sendrecv)
{
    EXCHANGES(next, 4 * (rank + 1), 4 * (previous + 1),
              MPI_Sendrecv(out, rank + 1, MPI_INT, next, 0, in, 1000, MPI_INT, previous, 0, WORLD,
                           MPI_STATUS_IGNORE));
    EXCHANGES(
        previous, 40, 40,
        MPI_Sendrecv_replace(in, 5, MPI_DOUBLE, previous, 0, next, 0, WORLD, MPI_STATUS_IGNORE));
}

CASE(empty_messages_and_messages_to_oneself)
{
    EXCHANGES(next, 0, 0,
              MPI_Sendrecv(NULL, 0, MPI_INT, next, 0, in, 9, MPI_INT, previous, 0, WORLD,
                           MPI_STATUS_IGNORE));
    EXCHANGES(rank, 8, 8,
              MPI_Sendrecv_replace(in, 2, MPI_INT, rank, 0, rank, 0, WORLD, MPI_STATUS_IGNORE));
    EXCHANGES(rank, 12, 12,
              MPI_Sendrecv_replace(in, 3, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE));
}

CASE(proc_null)
{
    MPI_Request requests[4];
    MPI_Message message;
    MPI_Status status;
    CALL(MPI_Send(unreadable, 100, MPI_BYTE, MPI_PROC_NULL, 0, WORLD));
    CALL(MPI_Recv(unreadable, 100, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &status));
    CHECK_EQUAL(status.MPI_SOURCE, MPI_PROC_NULL);
    CALL(MPI_Isend(unreadable, 100, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[0]));
    CALL(MPI_Irecv(unreadable, 100, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[1]));
    CALL(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    CALL(MPI_Send_init(unreadable, 100, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[2]));
    CALL(MPI_Recv_init(unreadable, 100, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[3]));
    CALL(MPI_Startall(2, requests + 2));
    CALL(MPI_Waitall(4, requests, MPI_STATUSES_IGNORE));
    MPI_Request_free(&requests[2]);
    MPI_Request_free(&requests[3]);
    CALL(MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE));
    CALL(MPI_Mrecv(unreadable, 100, MPI_BYTE, &message, MPI_STATUS_IGNORE));
}

CASE(shift_with_open_ends)
{
    int up = rank < RANKS - 1 ? rank + 1 : MPI_PROC_NULL;
    int down = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    MOVES(
        up == MPI_PROC_NULL ? NONE : 60, down == MPI_PROC_NULL ? NONE : 60,
        MPI_Sendrecv(out, 15, MPI_INT, up, 0, in, 99, MPI_INT, down, 0, WORLD, MPI_STATUS_IGNORE));
    if (up != MPI_PROC_NULL)
        expect_pair("p2p", up, 60);
}

CASE(probes_move_nothing)
{
    MPI_Request sends[3], receive;
    MPI_Message message;
    for (int i = 0; i < 3; i++)
        SENDS(next, 70 + i, MPI_Isend(out, 70 + i, MPI_BYTE, next, i, WORLD, &sends[i]));

    CALL(MPI_Probe(previous, 0, WORLD, MPI_STATUS_IGNORE));
    int found = 0;
    CALL(MPI_Iprobe(previous, 0, WORLD, &found, MPI_STATUS_IGNORE));
    RECEIVES(70, MPI_Recv(in, 999, MPI_BYTE, previous, 0, WORLD, MPI_STATUS_IGNORE));

    CALL(MPI_Mprobe(MPI_ANY_SOURCE, 1, WORLD, &message, MPI_STATUS_IGNORE));
    RECEIVES(71, MPI_Mrecv(in, 999, MPI_BYTE, &message, MPI_STATUS_IGNORE));

    CALL(MPI_Probe(previous, 2, WORLD, MPI_STATUS_IGNORE));
    for (found = 0; !found;)
        CALL(MPI_Improbe(previous, 2, WORLD, &found, &message, MPI_STATUS_IGNORE));
    RECEIVES(72, MPI_Imrecv(in, 999, MPI_BYTE, &message, &receive));
    WAIT(&receive);
    CALL(MPI_Waitall(3, sends, MPI_STATUSES_IGNORE));
}

CASE(types_count_their_data_not_their_extent)
{
    MPI_Datatype column;
    MPI_Type_vector(10, 1, 50, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    EXCHANGES(next, 160, 160,
              MPI_Sendrecv(out, 2, column, next, 0, in, 9, column, previous, 0, WORLD,
                           MPI_STATUS_IGNORE));
    /* Part of one element arrives. */
    EXCHANGES(next, 24, 24,
              MPI_Sendrecv(out, 3, MPI_DOUBLE, next, 0, in, 1, column, previous, 0, WORLD,
                           MPI_STATUS_IGNORE));
    EXCHANGES(next, 36, 36,
              MPI_Sendrecv(out, 3, MPI_DOUBLE_INT, next, 0, in, 9, MPI_DOUBLE_INT, previous, 0,
                           WORLD, MPI_STATUS_IGNORE));
    MPI_Type_free(&column);
}

CASE(datatype_handles_are_reused)
{
    for (int bytes = 0; bytes < 50; bytes += 10) {
        MPI_Datatype type = block_of(bytes);
        MPI_Request requests[2];
        RECEIVES(bytes, MPI_Irecv(in, 5, type, previous, 0, WORLD, &requests[0]));
        SENDS(next, bytes, MPI_Isend(out, 1, type, next, 0, WORLD, &requests[1]));
        MPI_Type_free(&type); /* before its transfers end, as the standard allows */
        CALL(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    }
}

CASE(handles_freed_through_pmpi_are_reused)
{
    for (int round = 1; round <= 4; round++) {
        MPI_Datatype type = block_of(round);
        MPI_Comm comm;
        PMPI_Comm_split(WORLD, 0, round % 2 ? rank : -rank, &comm);
        int self = round % 2 ? rank : RANKS - 1 - rank;
        EXCHANGES(rank, round, round,
                  MPI_Sendrecv_replace(in, 1, type, self, 0, self, 0, comm, MPI_STATUS_IGNORE));
        PMPI_Type_free(&type);
        PMPI_Comm_free(&comm);
    }
}

CASE(ring_on_a_reversed_communicator)
{
    MPI_Comm reversed = reversed_world();
    int local = RANKS - 1 - rank;
    EXCHANGES(previous, 1000 + rank, 1000 + next,
              MPI_Sendrecv(out, 1000 + rank, MPI_BYTE, (local + 1) % RANKS, 0, in, 2000, MPI_BYTE,
                           MPI_ANY_SOURCE, 0, reversed, MPI_STATUS_IGNORE));
    MPI_Comm_free(&reversed);
}

CASE(communicator_handles_are_reused)
{
    for (int shift = 0; shift < RANKS; shift++) {
        MPI_Comm rotated;
        MPI_Request requests[2];
        int root = (RANKS - shift) % RANKS;
        MPI_Comm_split(WORLD, 0, (rank + shift) % RANKS, &rotated);
        SENDS(root, 300 + shift, MPI_Isend(out, 300 + shift, MPI_BYTE, 0, 0, rotated, requests));
        for (int i = 0; rank == root && i < RANKS; i++) {
            RECEIVES(300 + shift, MPI_Irecv(in, 999, MPI_BYTE, i, 0, rotated, requests + 1));
            if (i < RANKS - 1)
                WAIT(requests + 1);
        }
        MPI_Comm_free(&rotated);
        CALL(MPI_Waitall(rank == root ? 2 : 1, requests, MPI_STATUSES_IGNORE));
    }
}

CASE(intercommunicator_peers_are_the_remote_group)
{
    MPI_Comm inter = one_against_two();
    if (rank == 0)
        EXCHANGES(2, 500, 500,
                  MPI_Sendrecv_replace(in, 500, MPI_BYTE, 1, 0, 1, 0, inter, MPI_STATUS_IGNORE));
    if (rank == 2)
        EXCHANGES(0, 500, 500,
                  MPI_Sendrecv_replace(in, 500, MPI_BYTE, 0, 0, 0, 0, inter, MPI_STATUS_IGNORE));
    MPI_Comm_free(&inter);
}

/* The buffer's address is unreadable, as that of a GPU's memory is, and the type leads past it. */
CASE(buffers_are_never_read)
{
    MPI_Datatype beyond;
    offset_type page = getpagesize();
    MPI_Type_create_indexed_block(1, 64, &page, MPI_BYTE, &beyond);
    MPI_Type_commit(&beyond);
    MPI_Request request;
    RECEIVES(64, MPI_Irecv(in, 64, MPI_BYTE, previous, 0, WORLD, &request));
    SENDS(next, 64, MPI_Send(unreadable, 1, beyond, next, 0, WORLD));
    WAIT(&request);
    EXCHANGES(next, 64, 64,
              MPI_Sendrecv(out, 64, MPI_BYTE, next, 0, unreadable, 1, beyond, previous, 0, WORLD,
                           MPI_STATUS_IGNORE));
    MPI_Type_free(&beyond);
}

#ifdef HAVE_MPI_4
CASE(isendrecv)
{
    MPI_Request request;
    EXCHANGES(
        next, 80, 80,
        MPI_Isendrecv(out, 20, MPI_INT, next, 0, in, 20, MPI_INT, previous, 0, WORLD, &request));
    WAIT(&request);
    EXCHANGES(next, 28, 28,
              MPI_Isendrecv_replace(in, 7, MPI_INT, next, 0, previous, 0, WORLD, &request));
    WAIT(&request);
}

/* MPICH gives no status for it, so the size may be wrong if the row says so. */
CASE(short_isendrecv)
{
    MPI_Request request;
    EXCHANGES(
        next, 80, 80,
        MPI_Isendrecv(out, 20, MPI_INT, next, 0, in, 500, MPI_INT, previous, 0, WORLD, &request));
    WAIT(&request);
}

CASE(partitioned)
{
    MPI_Request send, receive;
    CALL(MPI_Psend_init(out, 4, 25, MPI_INT, next, 0, WORLD, MPI_INFO_NULL, &send));
    CALL(MPI_Precv_init(in, 4, 25, MPI_INT, previous, 0, WORLD, MPI_INFO_NULL, &receive));
    for (int round = 0; round < 2; round++) {
        RECEIVES(400, MPI_Start(&receive));
        SENDS(next, 400, MPI_Start(&send));
        CALL(MPI_Pready(0, send));
        CALL(MPI_Pready_range(1, 3, send));
        WAIT(&send);
        WAIT(&receive);
    }
    MPI_Request_free(&send);
    MPI_Request_free(&receive);
}
#endif
