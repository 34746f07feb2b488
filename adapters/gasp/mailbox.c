#include "adapters/gasp/mailbox.h"

#include <time.h>

_Static_assert(RS_GASP_WORDS <= RANKSCOPE_UPC_WORDS, "the words fit in a mailbox");

/* It slows down, since most ranks wait long and each look may cross the network. */
static void await(const struct rankscope_gasp_runtime *upc, int thread, int addressee)
{
    enum { LONGEST_PAUSE_NS = 1000000 };
    struct timespec pause = {0};
    while (upc->load(thread, RS_GASP_ADDRESSEE) != addressee) {
        nanosleep(&pause, NULL);
        if (pause.tv_nsec < LONGEST_PAUSE_NS)
            pause.tv_nsec += 10000;
    }
}

static size_t piece_of(size_t remaining)
{
    return remaining < RANKSCOPE_UPC_BYTES ? remaining : RANKSCOPE_UPC_BYTES;
}

static bool send(void *opaque, int to, const void *data, size_t length)
{
    gasp_context_t context = opaque;
    const struct rankscope_gasp_runtime *upc = context->runtime;
    int addressee = upc->load(to, RS_GASP_LEADER_OF_PLACE);
    size_t sent = 0;
    do {
        size_t piece = piece_of(length - sent);
        if (piece)
            upc->put((const char *)data + sent, piece);
        upc->store(context->thread, RS_GASP_REMAINING, (int)(length - sent));
        upc->store(context->thread, RS_GASP_ADDRESSEE, addressee + 1);
        await(upc, context->thread, 0);
        sent += piece;
    } while (sent < length);
    return true;
}

static bool receive(void *opaque, int from, void *data, size_t *length)
{
    gasp_context_t context = opaque;
    const struct rankscope_gasp_runtime *upc = context->runtime;
    int sender = upc->load(from, RS_GASP_LEADER_OF_PLACE);
    size_t remaining;
    *length = 0;
    do {
        await(upc, sender, context->thread + 1);
        remaining = upc->load(sender, RS_GASP_REMAINING);
        if (remaining)
            upc->get(sender, (char *)data + *length, piece_of(remaining));
        upc->store(sender, RS_GASP_ADDRESSEE, 0);
        *length += piece_of(remaining);
    } while (remaining > RANKSCOPE_UPC_BYTES);
    return true;
}

struct rs_transport rs_gasp_transport(gasp_context_t context)
{
    return (struct rs_transport){
        .rank = context->runtime->load(context->thread, RS_GASP_PLACE),
        .size = context->runtime->load(0, RS_GASP_PLACES),
        .context = context,
        .send = send,
        .receive = receive,
    };
}
