/* rs_deliver: records climb a tree to rank 0, which feeds the writer (see transport.h).
 *
 * Whatever fails, every rank still takes all that its children send and passes the verdict down,
 * so that nobody is left waiting. */
#include "core/clock.h"
#include "core/helper.h"
#include "runtime/runtime.h"
#include "runtime/transport.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A message's first byte; the rest is a piece of the subtree's stream. */
enum mark { MORE = 'M', LAST = 'L', BROKEN = 'B' };

/* How long the writer may take no data, or give no answer: its file system may have hung. */
enum { PATIENCE_MS = 300000, PATIENCE_MS_PER_RANK = 1, NS_PER_MS = 1000000 };

/* Not allocated, since a rank without it could not take part. Pages count once they are used. */
static char batch[RS_BATCH_BYTES];

struct delivery {
    const struct rs_transport *transport;
    int parent;          /* -1 on rank 0 */
    int end;             /* of this rank's subtree */
    int writer;          /* rank 0's socket */
    const char *trouble; /* the first thing that went wrong */
};

/* The ranks after a subtree's root are split into up to RS_TREE_FANOUT subtrees of this size. */
static int child_span(int root, int end)
{
    return (end - root - 2) / RS_TREE_FANOUT + 1;
}

static void find_place(struct delivery *delivery)
{
    int rank = delivery->transport->rank;
    delivery->parent = -1;
    delivery->end = delivery->transport->size;
    for (int root = 0; root != rank;) {
        int span = child_span(root, delivery->end);
        delivery->parent = root;
        root += 1 + (rank - root - 1) / span * span;
        if (root + span < delivery->end)
            delivery->end = root + span;
    }
}

static void fail(struct delivery *delivery, const char *trouble)
{
    if (!delivery->trouble)
        delivery->trouble = trouble;
}

/* The program's signals may interrupt the wait any number of times. */
static bool await_writer(struct delivery *delivery, short events)
{
    int64_t patience = PATIENCE_MS + (int64_t)delivery->transport->size * PATIENCE_MS_PER_RANK;
    uint64_t start = rs_nanoseconds();
    for (int64_t waited = 0; waited < patience;
         waited = (int64_t)((rs_nanoseconds() - start) / NS_PER_MS)) {
        struct pollfd writer = {.fd = delivery->writer, .events = events};
        int ready = poll(&writer, 1, (int)(patience - waited));
        if (ready > 0)
            return true;
        if (ready < 0 && errno != EINTR)
            break;
    }
    fail(delivery, "rankscope-writer stopped answering");
    return false;
}

static void feed_writer(struct delivery *delivery, const char *data, size_t length)
{
    while (length && !delivery->trouble) {
        ssize_t sent = send(delivery->writer, data, length, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent >= 0) {
            data += sent;
            length -= (size_t)sent;
        } else if (errno == EAGAIN || errno == EINTR) {
            await_writer(delivery, POLLOUT);
        } else {
            fail(delivery, "rankscope-writer ended early");
        }
    }
}

/* Passes on the batch, whose `length` includes the mark. */
static void pass_up(struct delivery *delivery, size_t length, bool last)
{
    const struct rs_transport *transport = delivery->transport;
    if (delivery->parent < 0) {
        feed_writer(delivery, batch + 1, length - 1);
        return;
    }
    if (delivery->trouble && !last)
        return;
    batch[0] = delivery->trouble ? BROKEN : last ? LAST : MORE;
    if (!transport->send(transport->context, delivery->parent, batch, length))
        fail(delivery, "a message between ranks failed");
}

static void pass_own(struct delivery *delivery, const char *packed, size_t length, bool last)
{
    size_t filled = 1;
    uint64_t prefix = packed ? length : 0;
    if (prefix) {
        memcpy(batch + filled, &prefix, sizeof prefix);
        filled += sizeof prefix;
    }
    size_t left = prefix;
    do {
        size_t piece = left < sizeof batch - filled ? left : sizeof batch - filled;
        if (piece)
            memcpy(batch + filled, packed + (length - left), piece);
        left -= piece;
        pass_up(delivery, filled + piece, last && !left);
        filled = 1;
    } while (left);
}

static void pass_child(struct delivery *delivery, int child, bool last)
{
    const struct rs_transport *transport = delivery->transport;
    for (bool more = true; more;) {
        size_t length = 0;
        bool received = transport->receive(transport->context, child, batch, &length) && length;
        if (!received || batch[0] == BROKEN)
            fail(delivery, "a message between ranks failed");
        more = received && batch[0] == MORE;
        pass_up(delivery, received ? length : 1, last && !more);
    }
}

static bool ask_writer(struct delivery *delivery)
{
    const uint64_t closing_mark = 0;
    char answer = 0;
    feed_writer(delivery, (const char *)&closing_mark, sizeof closing_mark);
    if (!delivery->trouble && await_writer(delivery, POLLIN) &&
        recv(delivery->writer, &answer, 1, MSG_DONTWAIT) != 1)
        fail(delivery, "rankscope-writer ended early");
    if (delivery->writer >= 0)
        close(delivery->writer);
    return answer == RS_WRITER_DONE;
}

static bool ask_parent(const struct delivery *delivery)
{
    const struct rs_transport *transport = delivery->transport;
    size_t length = 0;
    return transport->receive(transport->context, delivery->parent, batch, &length) &&
           length == 1 && batch[0] == RS_WRITER_DONE;
}

/* Without a trouble of ours, the writer has said what its own was. */
static void report_failure(const char *trouble)
{
    char why[128];
    snprintf(why, sizeof why, "no profile was written%s%s", trouble ? ": " : "",
             trouble ? trouble : "");
    rs_runtime_say_records_stay(why);
}

bool rs_deliver(const struct rs_transport *transport, const void *packed, size_t length)
{
    struct delivery delivery = {.transport = transport, .writer = -1};
    find_place(&delivery);
    if (delivery.parent < 0) {
        delivery.writer = rs_helper_start((const char *const[]){"rankscope-writer", NULL});
        if (delivery.writer < 0)
            fail(&delivery, "lib/rankscope/rankscope-writer cannot be started");
    }

    int first = transport->rank + 1, span = child_span(transport->rank, delivery.end);
    pass_own(&delivery, packed, length, first == delivery.end);
    for (int child = first; child < delivery.end; child += span)
        pass_child(&delivery, child, child + span >= delivery.end);

    bool written = delivery.parent < 0 ? ask_writer(&delivery) : ask_parent(&delivery);
    if (!written && delivery.parent < 0)
        report_failure(delivery.trouble);
    const char verdict = written ? RS_WRITER_DONE : RS_WRITER_FAILED;
    for (int child = first; child < delivery.end; child += span)
        transport->send(transport->context, child, &verdict, 1);
    return written;
}
