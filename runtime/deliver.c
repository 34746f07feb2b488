/* rs_deliver: records climb a tree to rank 0, which feeds the writer (see transport.h).
 *
 * Whatever fails, every rank still takes all that its children send and passes the verdict down,
 * so that nobody is left waiting. */
#include "core/helper.h"
#include "runtime/runtime.h"
#include "runtime/transport.h"

#include <stdio.h>
#include <string.h>

/* A message's first byte; the rest is a piece of the subtree's stream. */
enum mark { MORE = 'M', LAST = 'L', BROKEN = 'B' };

enum { PATIENCE_SECONDS = 300, RANKS_A_SECOND = 1000 };

/* Not allocated, since a rank without it could not take part. Pages count once they are used. */
static char batch[RS_BATCH_BYTES];

struct delivery {
    const struct rs_transport *transport;
    int parent;              /* -1 on rank 0 */
    int end;                 /* of this rank's subtree */
    struct rs_helper writer; /* rank 0's */
    const char *trouble;     /* the first thing that went wrong */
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

static void feed_writer(struct delivery *delivery, const char *data, size_t length)
{
    if (!delivery->trouble)
        rs_helper_send(&delivery->writer, data, length);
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
    if (!delivery->trouble)
        rs_helper_receive(&delivery->writer, &answer, 1);
    rs_helper_end(&delivery->writer);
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
static void report_failure(const struct delivery *delivery)
{
    char why[128] = "no profile was written";
    if (delivery->writer.trouble)
        snprintf(why, sizeof why, "no profile was written: lib/rankscope/rankscope-writer %s",
                 delivery->writer.trouble);
    else if (delivery->trouble)
        snprintf(why, sizeof why, "no profile was written: %s", delivery->trouble);
    rs_runtime_say_records_stay(why);
}

bool rs_deliver(const struct rs_transport *transport, const void *packed, size_t length)
{
    struct delivery delivery = {.transport = transport};
    find_place(&delivery);
    if (delivery.parent < 0)
        rs_helper_start(&delivery.writer, (const char *const[]){"rankscope-writer", NULL},
                        PATIENCE_SECONDS + (unsigned)transport->size / RANKS_A_SECOND);

    int first = transport->rank + 1, span = child_span(transport->rank, delivery.end);
    pass_own(&delivery, packed, length, first == delivery.end);
    for (int child = first; child < delivery.end; child += span)
        pass_child(&delivery, child, child + span >= delivery.end);

    bool written = delivery.parent < 0 ? ask_writer(&delivery) : ask_parent(&delivery);
    if (!written && delivery.parent < 0)
        report_failure(&delivery);
    const char verdict = written ? RS_WRITER_DONE : RS_WRITER_FAILED;
    for (int child = first; child < delivery.end; child += span)
        transport->send(transport->context, child, &verdict, 1);
    return written;
}
