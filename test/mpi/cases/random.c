/* Random traffic. Every rank draws the same plan from the SEED variable and plays its own part. */
#include "cases.h"

enum { ROUNDS = 60, MESSAGES = 24, SLOT = BUFFER_BYTES / MESSAGES, LARGEST_TYPE = 24 };

/* Each power of two is as likely as the next. */
static int any_count(void)
{
    return below(1 << below(11));
}

/* A communicator that lives for one round, so that its handle is soon another's. */
struct order {
    MPI_Comm comm;
    int local[RANKS];
};

static struct order draw_order(void)
{
    struct order order;
    int shift = below(RANKS), step = below(2) ? 1 : RANKS - 1;
    for (int i = 0; i < RANKS; i++)
        order.local[i] = (i * step + shift) % RANKS;
    MPI_Comm_split(WORLD, 0, order.local[rank], &order.comm);
    return order;
}

struct message {
    int from, to, tag, count, room, bytes, send_style, receive_style;
    MPI_Datatype type;
};

static struct message draw_message(int tag)
{
    struct message message = {.tag = tag};
    int size = 1 + below(LARGEST_TYPE);
    message.from = below(RANKS);
    message.to = below(RANKS);
    message.count = any_count();
    message.room = message.count + below(100);
    message.bytes = message.count * size;
    message.send_style = below(3);
    message.receive_style = below(3);
    message.type = block_of(size);
    return message;
}

static void start_send(const struct message *m, const struct order *order, MPI_Request *request)
{
    int to = order->local[m->to];
    MPI_Comm comm = order->comm;
    if (m->send_style == 0) {
        SENDS(m->to, m->bytes, MPI_Isend(out, m->count, m->type, to, m->tag, comm, request));
    } else if (m->send_style == 1) {
        SENDS(m->to, m->bytes, MPI_Issend(out, m->count, m->type, to, m->tag, comm, request));
    } else {
        CALL(MPI_Send_init(out, m->count, m->type, to, m->tag, comm, request));
        SENDS(m->to, m->bytes, MPI_Start(request));
    }
}

static void start_receive(const struct message *m, const struct order *order, MPI_Request *request)
{
    int from = m->tag % 2 ? MPI_ANY_SOURCE : order->local[m->from];
    char *slot = in + m->tag * SLOT;
    if (m->receive_style == 0) {
        RECEIVES(m->bytes, MPI_Irecv(slot, m->room, m->type, from, m->tag, order->comm, request));
    } else if (m->receive_style == 1) {
        CALL(MPI_Recv_init(slot, m->room, m->type, from, m->tag, order->comm, request));
        RECEIVES(m->bytes, MPI_Start(request));
    } else {
        MPI_Message matched;
        CALL(MPI_Mprobe(from, m->tag, order->comm, &matched, MPI_STATUS_IGNORE));
        RECEIVES(m->bytes, MPI_Imrecv(slot, m->room, m->type, &matched, request));
    }
}

static void complete(int count, MPI_Request *requests)
{
    MPI_Status room[2 * MESSAGES];
    int style = below(6), indices[2 * MESSAGES], found = 0, flag = 0;
    MPI_Status *statuses = below(2) ? room : MPI_STATUSES_IGNORE;
    MPI_Status *status = statuses == room ? room : MPI_STATUS_IGNORE;
    if (style == 0)
        MPI_Waitall(count, requests, statuses);
    while (style == 1 && !flag)
        MPI_Testall(count, requests, &flag, statuses);
    while (style == 2 && found != MPI_UNDEFINED)
        MPI_Waitany(count, requests, &found, status);
    while (style == 3 && !(flag && found == MPI_UNDEFINED))
        MPI_Testany(count, requests, &found, &flag, status);
    while (style == 4 && found != MPI_UNDEFINED)
        MPI_Waitsome(count, requests, &found, indices, statuses);
    while (style == 5 && found != MPI_UNDEFINED)
        MPI_Testsome(count, requests, &found, indices, statuses);
    for (int i = 0; i < count; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            MPI_Request_free(&requests[i]);
}

static void exchange_messages(const struct order *order)
{
    struct message messages[MESSAGES];
    MPI_Request requests[2 * MESSAGES];
    int count = 0;
    for (int i = 0; i < MESSAGES; i++) {
        messages[i] = draw_message(i);
        if (messages[i].from == rank)
            start_send(&messages[i], order, &requests[count++]);
    }
    for (int i = 0; i < MESSAGES; i++) {
        if (messages[i].to == rank)
            start_receive(&messages[i], order, &requests[count++]);
        MPI_Type_free(&messages[i].type);
    }
    complete(count, requests);
}

static void exchange_blocks(const struct order *order)
{
    count_type sending[RANKS], receiving[RANKS];
    const offset_type offsets[RANKS] = {0, 1024, 2048};
    int me = order->local[rank], sent = 0, received = 0;
    for (int from = 0; from < RANKS; from++) {
        for (int to = 0; to < RANKS; to++) {
            int count = any_count();
            if (from == me)
                sent += 4 * (int)(sending[to] = count);
            if (to == me)
                received += 4 * (int)(receiving[from] = count);
        }
    }
    MOVES(sent, received,
          MPI_Alltoallv(out, sending, offsets, MPI_INT, in, receiving, offsets, MPI_INT,
                        order->comm));
    int root = below(RANKS), count = any_count();
    MOVES(8 * count, me == root ? 8 * count * RANKS : NONE,
          MPI_Gather(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, root, order->comm));
}

CASE(random_traffic)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct order order = draw_order();
        exchange_messages(&order);
        if (below(3) == 0)
            exchange_blocks(&order);
        MPI_Comm_free(&order.comm);
    }
}
