#include "runtime/courier.h"

#include <string.h>

/* A message's first byte. The rest is a part of a parcel. A stream ends with any of the last three.
 */
enum mark { MORE = 'M', FOR_ROOT = 'R', LAST = 'L', BROKEN = 'B', STOP = 'S' };

enum { PATIENCE_SECONDS = 300, RANKS_A_SECOND = 1000 };

static bool send_batch(const struct rs_tree *tree, int to, enum mark mark, size_t length)
{
    tree->batch[0] = (char)mark;
    return tree->transport->send(tree->transport->context, to, tree->batch, length);
}

/* Takes the parcel's bytes from `data` or, if that is NULL, from the writer. */
static bool send_parcel(const struct rs_tree *tree, int to, struct rs_parcel_head head,
                        const char *data, struct rs_helper *writer)
{
    memcpy(tree->batch + 1, &head, sizeof head);
    size_t filled = 1 + sizeof head, done = 0;
    do {
        size_t room = RS_BATCH_BYTES - filled;
        size_t piece = head.length - done < room ? head.length - done : room;
        if (data)
            memcpy(tree->batch + filled, data + done, piece);
        else if (!rs_helper_receive(writer, tree->batch + filled, piece))
            return false;
        done += piece;
        enum mark mark = done < head.length ? MORE : LAST;
        if (!send_batch(tree, to, head.kind == RS_PARCEL_PIECE ? FOR_ROOT : mark, filled + piece))
            return false;
        filled = 1;
    } while (done < head.length);
    return true;
}

void rs_courier_hand_in(const struct rs_tree *tree, int leader, const void *packed, size_t length)
{
    if (!send_parcel(tree, leader, (struct rs_parcel_head){RS_PARCEL_RECORD, length}, packed, NULL))
        send_batch(tree, leader, BROKEN, 1);
}

static void feed(struct rs_courier *courier, const void *data, size_t length)
{
    courier->spoiled = courier->spoiled || !rs_helper_send(&courier->writer, data, length);
}

static void feed_parcel(struct rs_courier *courier, enum rs_parcel_kind kind, const void *data,
                        size_t length)
{
    feed(courier, &(struct rs_parcel_head){kind, length}, sizeof(struct rs_parcel_head));
    feed(courier, data, length);
}

/* Gives the writer what a rank sends, but passes pieces straight on. Returns the stream's end. */
static enum mark take_stream(struct rs_courier *courier, int from)
{
    const struct rs_tree *tree = courier->leaders;
    for (;;) {
        size_t length = 0;
        bool received =
            tree->transport->receive(tree->transport->context, from, tree->batch, &length);
        enum mark mark = received && length ? (enum mark)tree->batch[0] : BROKEN;
        if (mark == BROKEN)
            courier->spoiled = true;
        else if (mark == FOR_ROOT && tree->parent >= 0)
            courier->spoiled = courier->spoiled || !send_batch(tree, tree->parent, mark, length);
        else if (mark != STOP)
            feed(courier, tree->batch + 1, length - 1);
        if (mark != MORE && mark != FOR_ROOT)
            return mark;
    }
}

/* Zeroed if the attempt is spoiled. */
static struct rs_parcel_head next_head(struct rs_courier *courier)
{
    struct rs_parcel_head head;
    courier->spoiled = courier->spoiled || !rs_helper_receive(&courier->writer, &head, sizeof head);
    return courier->spoiled ? (struct rs_parcel_head){0} : head;
}

/* Sends the writer's next parcel, and if that is a piece, those after it up to one that is not. */
static void give_stream(struct rs_courier *courier, int to, struct rs_parcel_head head)
{
    for (; !courier->spoiled; head = next_head(courier)) {
        courier->spoiled = !send_parcel(courier->leaders, to, head, NULL, &courier->writer);
        if (!courier->spoiled && head.kind != RS_PARCEL_PIECE)
            return;
    }
    send_batch(courier->leaders, to, BROKEN, 1);
}

void rs_courier_start(struct rs_courier *courier, const void *packed, size_t length)
{
    const struct rs_tree *tree = courier->leaders;
    struct rs_parcel_place place = {tree->parent < 0, (uint32_t)tree->child_count};
    courier->spoiled =
        !rs_helper_start(&courier->writer, (const char *const[]){"rankscope-writer", NULL},
                         PATIENCE_SECONDS + (unsigned)tree->transport->size / RANKS_A_SECOND);
    feed_parcel(courier, RS_PARCEL_PLACE, &place, sizeof place);
    feed_parcel(courier, RS_PARCEL_RECORD, packed, length);
}

void rs_courier_fetch(struct rs_courier *courier, int rank)
{
    take_stream(courier, rank);
}

void rs_courier_end_records(struct rs_courier *courier)
{
    feed_parcel(courier, RS_PARCEL_END, NULL, 0);
}

enum rs_parcel_kind rs_courier_run(struct rs_courier *courier)
{
    const struct rs_tree *tree = courier->leaders;
    bool is_root = tree->parent < 0;
    struct rs_parcel_head head = {0};
    for (bool goes_on = true; goes_on;) {
        for (int i = 0; i < tree->child_count; i++)
            take_stream(courier, tree->children[i]);
        if (is_root) {
            head = next_head(courier);
            goes_on = head.kind == RS_PARCEL_DOWN && tree->child_count;
        } else {
            give_stream(courier, tree->parent, next_head(courier));
            goes_on = take_stream(courier, tree->parent) != STOP;
        }
        for (int i = 0; i < tree->child_count; i++) {
            if (goes_on)
                give_stream(courier, tree->children[i],
                            is_root && i == 0 ? head : next_head(courier));
            else
                send_batch(tree, tree->children[i], STOP, 1);
        }
    }
    rs_helper_end(&courier->writer);
    return (enum rs_parcel_kind)head.kind;
}
