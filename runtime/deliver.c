/* rs_deliver: the first rank of each host is its leader. It starts a rankscope-writer, gives it the
 * host's records, and carries its messages (courier.h). If a writer fails, the other leaders start
 * again without it, so that no total counts ranks whose rows are missing. */
#include "base/formats/record.h"
#include "core/descriptors.h"
#include "core/map.h"
#include "core/node.h"
#include "core/warn.h"
#include "runtime/courier.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* One failure may hide another that is nearer to the root. */
enum { ATTEMPTS = 6 };
enum { MOST_ON_A_HOST = 4096 };

/* How an attempt went for a leader, and what it tells its ranks. */
enum outcome { UNHARMED, FAILED, REFUSED, WRITTEN, AGAIN };

/* After MPI has finalized, a host's ranks have only a file in the spool, with bytes to lock. */
enum lock {
    FINALIZING, /* the leader's, until MPI has returned to it */
    VERDICT,    /* the leader's, until it has written the outcome there */
    /* Each rank shares it until it has deleted its record. None leaves before: if it exits with an
     * error, the launcher kills the others. */
    CLEARING,
};

/* Not allocated, since a rank without it could not take part. Pages count once they are used. */
static char batch[RS_BATCH_BYTES];

struct delivery {
    struct rs_transport transport;
    struct rs_tree world, leaders;
    struct rs_courier courier;
    const void *packed;
    size_t length;
    uint32_t host;   /* a hash of its name; 0 without a record */
    uint32_t *hosts; /* each rank's; NULL if they are all the same */
    /* For leaders. The second has twice the world's size. */
    uint32_t *leader_ranks, *scratch;
    const char *trouble; /* of this node's writer */
    int lost_nodes, lost_rank;
    uint32_t *room;
    void (*when_safe)(void);
    bool overlaps;
    int verdict_file; /* see enum lock */
};

static struct delivery latest;

static uint32_t host_of(const struct rs_record_header *record)
{
    uint64_t hash = rs_hash_text(0, record->host, strnlen(record->host, sizeof record->host));
    return (uint32_t)(hash ^ hash >> 32) | 1;
}

static bool is_neighbour(const struct delivery *delivery, int rank)
{
    return !delivery->hosts || delivery->hosts[rank] == delivery->host;
}

static void list_leaders(struct delivery *delivery)
{
    uint32_t *seen = delivery->scratch, size = (uint32_t)delivery->world.size;
    for (uint32_t rank = 0; rank < size; rank++) {
        uint32_t host = delivery->hosts[rank], slot = host % (2 * size);
        while (seen[slot] && seen[slot] != host)
            slot = (slot + 1) % (2 * size);
        if (!host || seen[slot])
            continue;
        seen[slot] = host;
        if (host == delivery->host)
            delivery->leaders.self = delivery->leaders.size;
        delivery->leader_ranks[delivery->leaders.size++] = rank;
    }
}

static void begin_attempt(struct delivery *delivery)
{
    delivery->courier = (struct rs_courier){.leaders = &delivery->leaders};
    rs_tree_place(&delivery->leaders, delivery->leader_ranks);
    rs_courier_start(&delivery->courier, delivery->packed, delivery->length);
    for (int rank = delivery->world.self + 1; rank < delivery->world.size; rank++)
        if (is_neighbour(delivery, rank))
            rs_courier_fetch(&delivery->courier, rank);
    rs_courier_end_records(&delivery->courier);
}

static enum outcome end_attempt(struct delivery *delivery)
{
    enum rs_parcel_kind verdict = rs_courier_run(&delivery->courier);
    if (verdict == RS_PARCEL_WRITTEN || verdict == RS_PARCEL_REFUSED)
        return verdict == RS_PARCEL_WRITTEN ? WRITTEN : REFUSED;
    delivery->trouble = delivery->courier.writer.trouble;
    return delivery->trouble ? FAILED : UNHARMED;
}

/* Returns whether there is reason to try again. */
static bool drop_failed_leaders(struct delivery *delivery, const uint32_t *outcomes)
{
    struct rs_tree *leaders = &delivery->leaders;
    int before = leaders->size, self = leaders->self;
    leaders->size = 0;
    for (int place = 0; place < before; place++) {
        if (place == self)
            leaders->self = leaders->size;
        if (outcomes[place] != FAILED)
            delivery->leader_ranks[leaders->size++] = delivery->leader_ranks[place];
        else if (!delivery->lost_nodes++)
            delivery->lost_rank = (int)delivery->leader_ranks[place];
    }
    return leaders->size && leaders->size < before;
}

static void report(const struct delivery *delivery, enum outcome outcome)
{
    char why[128] = "no profile was written";
    if (outcome == WRITTEN && delivery->lost_nodes)
        rs_say("lib/rankscope/rankscope-writer failed on %d node%s, among them that of rank %d, so "
               "the profile lacks the ranks there. Their records stay, for rankscope-collect",
               delivery->lost_nodes, delivery->lost_nodes > 1 ? "s" : "", delivery->lost_rank);
    if (outcome == WRITTEN)
        return;
    if (delivery->trouble || delivery->lost_nodes)
        snprintf(why, sizeof why, "no profile was written: lib/rankscope/rankscope-writer %s",
                 delivery->trouble ? delivery->trouble : "failed on other nodes");
    else if (outcome != REFUSED) /* if it was, the writer has said why */
        snprintf(why, sizeof why, "no profile was written: a message between ranks failed");
    rs_runtime_say_records_stay(why);
}

static enum outcome confer(struct delivery *delivery, enum outcome own, bool is_last)
{
    uint32_t *outcomes = delivery->scratch;
    bool is_root = delivery->leaders.self == 0;
    outcomes[delivery->leaders.self] = own;
    rs_tree_share(&delivery->leaders, outcomes);
    enum outcome outcome = (enum outcome)outcomes[0];
    if (outcome <= FAILED && drop_failed_leaders(delivery, outcomes) && !is_last)
        return own == FAILED ? FAILED : AGAIN;
    if (is_root)
        report(delivery, outcome);
    return outcome;
}

static enum outcome lead(struct delivery *delivery)
{
    const struct rs_transport *transport = delivery->world.transport;
    delivery->leaders =
        (struct rs_tree){.transport = transport, .batch = batch, .size = !delivery->hosts};
    if (delivery->hosts)
        list_leaders(delivery);
    char outcome = AGAIN;
    for (int count = 1; outcome == AGAIN; count++) {
        begin_attempt(delivery);
        if (delivery->overlaps)
            break;
        outcome = (char)confer(delivery, end_attempt(delivery), count == ATTEMPTS);
        for (int rank = transport->rank + 1; rank < transport->size; rank++)
            if (is_neighbour(delivery, rank))
                transport->send(transport->context, rank, &outcome, 1);
    }
    return (enum outcome)outcome;
}

static enum outcome follow(const struct delivery *delivery, int leader)
{
    const struct rs_transport *transport = delivery->world.transport;
    size_t length = 0;
    do {
        rs_courier_hand_in(&delivery->world, leader, delivery->packed, delivery->length);
        if (delivery->overlaps || !transport->receive(transport->context, leader, batch, &length) ||
            length != 1)
            return FAILED;
    } while (batch[0] == AGAIN);
    return (enum outcome)batch[0];
}

static bool lock(int file, int command, short type, enum lock byte)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return TEMP_FAILURE_RETRY(fcntl(file, command, &range)) == 0;
}

/* For a lock whose holder may be in MPI still: if finalize fails on one rank, MPI can hold the
 * others until that one has exited. Naps are counted, so that a suspended job is not given up. */
static bool lock_within_seconds(int file, short type, enum lock byte)
{
    enum { NAP_MICROSECONDS = 250, NAPS = 20000 };
    for (int naps = 0; !lock(file, F_OFD_SETLK, type, byte); naps++) {
        if (naps == NAPS)
            return false;
        usleep(NAP_MICROSECONDS);
    }
    return true;
}

/* Returns a number that is the same on the ranks that have opened the same file; 0 without one. */
static uint32_t open_verdict_file(struct delivery *delivery)
{
    if (delivery->world.size == 1)
        return 1;
    int file = delivery->verdict_file = rs_node_open("verdict", O_RDWR | O_CREAT);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0 || !lock(file, F_OFD_SETLK, F_RDLCK, CLEARING) ||
        (delivery->world.self == 0 &&
         (!lock(file, F_OFD_SETLK, F_WRLCK, FINALIZING) ||
          !lock(file, F_OFD_SETLK, F_WRLCK, VERDICT) || ftruncate(file, 0) != 0)))
        return 0;
    const uint64_t identity[] = {status.st_dev, status.st_ino};
    return (uint32_t)rs_hash_text(0, (const char *)identity, sizeof identity) | 1;
}

/* Collective. False if the ranks cannot learn their hosts. One host, the usual case, takes least.
 */
static bool find_hosts(struct delivery *delivery, uint32_t file)
{
    enum { HOST, HOST_NEGATED, FILE_ID, FILE_ID_NEGATED, SHORT_OF_MEMORY, VALUES };
    uint32_t largest[VALUES] = {delivery->host, ~delivery->host, file, ~file, !delivery->room};
    rs_tree_largest(&delivery->world, largest, VALUES);
    if (!delivery->room || largest[SHORT_OF_MEMORY] || !largest[HOST])
        return false;
    delivery->leader_ranks = delivery->room + delivery->world.size;
    delivery->scratch = delivery->leader_ranks + delivery->world.size;
    if (largest[HOST] == ~largest[HOST_NEGATED]) {
        delivery->overlaps = largest[FILE_ID] && largest[FILE_ID] == ~largest[FILE_ID_NEGATED];
        return true;
    }
    delivery->hosts = delivery->room;
    delivery->hosts[delivery->world.self] = delivery->host;
    rs_tree_share(&delivery->world, delivery->hosts);
    return true;
}

static void conclude(struct delivery *delivery, enum outcome outcome)
{
    int file = delivery->verdict_file;
    if (outcome == WRITTEN)
        delivery->when_safe();
    if (file >= 0) {
        /* Closing would not unlock it, if a child that was forked meanwhile has it open too. */
        lock(file, F_OFD_SETLK, F_UNLCK, FINALIZING);
        lock(file, F_OFD_SETLK, F_UNLCK, VERDICT);
        lock(file, F_OFD_SETLK, F_UNLCK, CLEARING);
        if (delivery->overlaps && outcome == WRITTEN &&
            lock_within_seconds(file, F_WRLCK, CLEARING))
            lock(file, F_OFD_SETLK, F_UNLCK, CLEARING);
        close(file);
    }
    free(delivery->room);
    delivery->overlaps = false;
}

void rs_deliver(const struct rs_transport *transport, const void *packed, size_t length,
                bool may_overlap, void (*when_safe)(void))
{
    struct delivery *delivery = &latest;
    *delivery = (struct delivery){
        .transport = *transport,
        .world = {.transport = &delivery->transport,
                  .batch = batch,
                  .self = transport->rank,
                  .size = transport->size},
        .packed = packed,
        .length = length,
        .host = packed ? host_of(packed) : 0,
        .when_safe = when_safe,
        .verdict_file = -1,
        .room = calloc((size_t)transport->size, 4 * sizeof *delivery->room),
    };
    rs_tree_place(&delivery->world, NULL);
    /* A rank without the library would not wait for us before it exits, perhaps with an error. */
    may_overlap &= packed &&
                   ((const struct rs_record_header *)packed)->world_size == transport->size &&
                   transport->size <= MOST_ON_A_HOST;
    enum outcome outcome = FAILED;
    if (!find_hosts(delivery, may_overlap ? open_verdict_file(delivery) : 0)) {
        if (transport->rank == 0)
            rs_runtime_say_records_stay(
                "no profile was written: memory ran out, or a message between ranks failed");
    } else if (packed) {
        int leader = 0;
        while (leader < transport->rank && !is_neighbour(delivery, leader))
            leader++;
        outcome = leader == transport->rank ? lead(delivery) : follow(delivery, leader);
    }
    if (!delivery->overlaps)
        conclude(delivery, outcome);
}

/* The leader's wait for its writer is bounded, and a rank's locks end with it. */
void rs_deliver_await(void)
{
    struct delivery *delivery = &latest;
    int file = delivery->verdict_file;
    char outcome = FAILED;
    if (!delivery->overlaps)
        return;
    if (delivery->world.self == 0) {
        lock(file, F_OFD_SETLK, F_UNLCK, FINALIZING);
        outcome = (char)confer(delivery, end_attempt(delivery), true);
        if (file >= 0)
            rs_write_without_signals(file, &outcome, 1);
    } else if (!lock_within_seconds(file, F_RDLCK, FINALIZING) ||
               !lock(file, F_OFD_SETLKW, F_RDLCK, VERDICT) || pread(file, &outcome, 1, 0) != 1) {
        outcome = FAILED;
    }
    conclude(delivery, (enum outcome)outcome);
}
