/* The same call sites over and over, while now and then one thing changes. Routes remember
 * a call, and must notice each change. Every rank draws the same changes from the SEED variable.
 */
#include "cases.h"

#include <stddef.h>

enum { ROUNDS = 400, MOST = 40, ROOM = BUFFER_BYTES / 4 };

static struct {
    MPI_Comm comm, turned[RANKS]; /* the world, turned by `turn` and by each amount */
    MPI_Datatype type, derived;
    int turn, size, count, distance, root;
    bool open_ended, wildcard, paused;
} now;

static void change_communicator(bool ending_this_one)
{
    if (now.turn && ending_this_one)
        MPI_Comm_free(&now.turned[now.turn]); /* the next one is likely to get its handle */
    now.turn = below(RANKS);
    if (now.turned[now.turn] == MPI_COMM_NULL)
        MPI_Comm_split(WORLD, 0, (rank + now.turn) % RANKS, &now.turned[now.turn]);
    now.comm = now.turned[now.turn];
}

static void change_type(void)
{
    const MPI_Datatype predefined[] = {MPI_INT8_T, MPI_INT16_T, MPI_INT32_T};
    int choice = below(4);
    MPI_Type_free(&now.derived);
    now.size = choice < 3 ? 1 << choice : 1 + below(9);
    now.derived = block_of(now.size);
    now.type = choice < 3 ? predefined[choice] : now.derived;
}

static void change_something(void)
{
    switch (below(24)) {
    case 0:
        change_communicator(true);
        break;
    case 1:
        change_type();
        break;
    case 2:
        now.count = below(MOST);
        break;
    case 3:
        now.distance = below(RANKS);
        break;
    case 4:
        now.root = below(RANKS);
        break;
    case 5:
        now.open_ended = !now.open_ended;
        break;
    case 6:
        now.wildcard = !now.wildcard;
        break;
    case 7:
        now.paused = below(3) == 0;
        MPI_Pcontrol(!now.paused);
        break;
    case 8:
    case 9:
        change_communicator(false);
        break;
    default:
        break;
    }
}

/* Apart from the call, so that one site serves while paused as well. */
static void state_call(const char *function, long long sent, long long received, int destination)
{
    if (now.paused)
        return;
    expect(function, 1, sent, received);
    if (destination != NONE)
        expect_pair("p2p", destination, sent);
}

static void exchange(void)
{
    int own = (rank + now.turn) % RANKS, bytes = now.count * now.size;
    int to = (own + now.distance) % RANKS, from = (own + RANKS - now.distance) % RANKS;
    int destination = (rank + now.distance) % RANKS, sent = bytes, received = bytes;
    if (now.open_ended && to < own) {
        to = MPI_PROC_NULL;
        destination = sent = NONE;
    }
    if (now.open_ended && from > own) {
        from = MPI_PROC_NULL;
        received = NONE;
    } else if (now.wildcard) {
        from = MPI_ANY_SOURCE;
    }

    MPI_Request requests[2];
    MPI_Sendrecv(out, now.count, now.type, to, 1, in, MOST, now.type, from, 1, now.comm,
                 MPI_STATUS_IGNORE);
    state_call("MPI_Sendrecv", sent, received, destination);
    MPI_Irecv(in, MOST, now.type, from, 2, now.comm, &requests[0]);
    state_call("MPI_Irecv", NONE, received, NONE);
    MPI_Isend(out, now.count, now.type, to, 2, now.comm, &requests[1]);
    state_call("MPI_Isend", sent, NONE, destination);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    state_call("MPI_Waitall", NONE, NONE, NONE);

    MPI_Irecv(in, MOST, now.type, from, 3, now.comm, &requests[0]);
    state_call("MPI_Irecv", NONE, received, NONE);
    MPI_Send(out, now.count, now.type, to, 3, now.comm);
    state_call("MPI_Send", sent, NONE, destination);
    MPI_Isend(out, now.count, now.type, to, 4, now.comm, &requests[1]);
    state_call("MPI_Isend", sent, NONE, destination);
    MPI_Recv(in + ROOM, MOST, now.type, from, 4, now.comm, MPI_STATUS_IGNORE);
    state_call("MPI_Recv", NONE, received, NONE);
    for (int index = 0; index < 2; index++) {
        MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
        state_call("MPI_Wait", NONE, NONE, NONE);
    }
}

static void collectives(void)
{
    bool is_root = (rank + now.turn) % RANKS == now.root;
    int bytes = now.count * now.size;
    MPI_Bcast(in, now.count, now.type, now.root, now.comm);
    state_call("MPI_Bcast", is_root ? bytes : NONE, is_root ? NONE : bytes, NONE);
    if (now.type != now.derived) {
        MPI_Reduce(out, in, now.count, now.type, MPI_BOR, now.root, now.comm);
        state_call("MPI_Reduce", bytes, is_root ? bytes : NONE, NONE);
        MPI_Allreduce(out, in, now.count, now.type, MPI_BOR, now.comm);
        state_call("MPI_Allreduce", bytes, bytes, NONE);
    }
    MPI_Barrier(now.comm);
    state_call("MPI_Barrier", NONE, NONE, NONE);
}

CASE(repeated_calls)
{
    now.comm = now.turned[0] = WORLD;
    for (int turn = 1; turn < RANKS; turn++)
        now.turned[turn] = MPI_COMM_NULL;
    now.derived = block_of(1);
    change_type();
    for (int round = 0; round < ROUNDS; round++) {
        change_something();
        exchange();
        collectives();
    }
    MPI_Pcontrol(1);
}

/* Each site has a new peer in every call, and is followed by itself as often as by the next. */
CASE(loops_over_neighbours)
{
    MPI_Comm comms[] = {WORLD, reversed_world()};
    for (int round = 0; round < 24; round++) {
        int reversed = round / 4 % 2;
        MPI_Comm comm = comms[reversed];
        MPI_Request requests[2 * RANKS];
        for (int peer = 0; peer < RANKS; peer++)
            RECEIVES(1 + rank + 10 * peer,
                     MPI_Irecv(in + (ptrdiff_t)MOST * peer, MOST, MPI_BYTE,
                               reversed ? RANKS - 1 - peer : peer, 0, comm, &requests[peer]));
        for (int peer = 0; peer < RANKS; peer++)
            SENDS(peer, 1 + peer + 10 * rank,
                  MPI_Isend(out, 1 + peer + 10 * rank, MPI_BYTE, reversed ? RANKS - 1 - peer : peer,
                            0, comm, &requests[RANKS + peer]));
        CALL(MPI_Waitall(2 * RANKS, requests, MPI_STATUSES_IGNORE));
    }
}

/* More sorts of call than a site keeps routes for. */
CASE(one_site_with_many_types)
{
    enum { TYPES = 1100 };
    static MPI_Datatype types[TYPES];
    for (int size = 0; size < TYPES; size++)
        types[size] = block_of(size);
    for (int call = 0; call < 6 * TYPES; call++) {
        int size = call % TYPES;
        EXCHANGES(rank, size, size,
                  MPI_Sendrecv(out, 1, types[size], rank, 0, in, TYPES, MPI_BYTE, rank, 0, WORLD,
                               MPI_STATUS_IGNORE));
    }
}

/* A pointer can lead to several functions from one place. */
CASE(one_place_calls_several_functions)
{
    __typeof__(&MPI_Send) volatile const sends[] = {MPI_Send, PMPI_Send, MPI_Ssend};
    const char *names[] = {"MPI_Send", NULL, "MPI_Ssend"};
    for (int round = 0; round < 18; round++) {
        int choice = round / 3 % 3;
        MPI_Request request;
        RECEIVES(5, MPI_Irecv(in, 9, MPI_BYTE, previous, 0, WORLD, &request));
        sends[choice](out, 5, MPI_BYTE, next, 0, WORLD);
        if (names[choice]) {
            expect(names[choice], 1, 5, NONE);
            expect_pair("p2p", next, 5);
        }
        WAIT(&request);
    }
}
