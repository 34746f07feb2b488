#include "output/reduce/link.h"

#include "base/command/memory.h"
#include "base/command/print.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Above the most that RANKSCOPE_MEMORY and RANKSCOPE_TRACE_EVENTS allow a record. */
static const uint64_t length_limit = UINT64_C(8) << 30;

static size_t padded(size_t size)
{
    return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
}

static void make_room(struct rs_parcel *parcel, size_t length)
{
    if (!parcel->data || length > parcel->capacity)
        parcel->data = rs_checked(realloc(parcel->data, parcel->capacity = 2 * length + 1));
    parcel->length = length;
}

void *rs_parcel_add(struct rs_parcel *parcel, size_t size)
{
    size_t start = parcel->length;
    make_room(parcel, start + padded(size));
    memset(parcel->data + start + size, 0, padded(size) - size);
    return parcel->data + start;
}

void *rs_parcel_take(struct rs_parcel *parcel, size_t size)
{
    size_t start = parcel->position;
    if (size > parcel->length || (parcel->position += padded(size)) > parcel->length) {
        rs_complain("another node's message makes no sense: do all nodes have the same Rankscope?");
        exit(EXIT_FAILURE);
    }
    return parcel->data + start;
}

static bool move(struct rs_link *link, int socket, void *data, size_t length, bool sends)
{
    for (size_t done = 0; done < length && !link->is_broken;) {
        ssize_t moved = sends ? write(socket, (char *)data + done, length - done)
                              : read(socket, (char *)data + done, length - done);
        done += moved > 0 ? (size_t)moved : 0;
        link->is_broken = moved == 0 || (moved < 0 && errno != EINTR);
    }
    return !link->is_broken;
}

bool rs_link_send(struct rs_link *link, int socket, enum rs_parcel_kind kind,
                  struct rs_parcel *parcel)
{
    struct rs_parcel_head head = {kind, parcel->length};
    parcel->length = parcel->position = 0;
    return move(link, socket, &head, sizeof head, true) &&
           move(link, socket, parcel->data, head.length, true);
}

bool rs_link_receive(struct rs_link *link, int socket, struct rs_parcel *parcel)
{
    struct rs_parcel_head head = {0};
    link->is_broken = !move(link, socket, &head, sizeof head, false) || head.length > length_limit;
    make_room(parcel, link->is_broken ? 0 : head.length);
    parcel->kind = (enum rs_parcel_kind)head.kind;
    parcel->position = 0;
    return move(link, socket, parcel->data, parcel->length, false);
}
