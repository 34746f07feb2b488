/* rs_deliver between real processes, with stand-ins for the transport and the writer. */
#include "core/helper.h"
#include "runtime/runtime.h"
#include "test/check.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RANK_LIMIT = 300, LARGEST_RECORD = 2 * RS_BATCH_BYTES + 100 };
enum fault { NONE, WRITER_MISSING, WRITER_DIES, WRITER_FAILS, MESSAGE_LOST };

static enum fault fault;
static int world_size;
static int links[RANK_LIMIT][2]; /* between each rank ([1]) and whoever is its parent ([0]) */
static struct {
    int written[RANK_LIMIT], heard_by_root[RANK_LIMIT], complaints;
} * outcome;

/* Lengths around the size of a batch; every seventh rank has no record. */
static size_t length_of(int rank)
{
    static const size_t special[] = {24, RS_BATCH_BYTES - 9, RS_BATCH_BYTES - 8, LARGEST_RECORD};
    return rank % 7 == 6 ? 0 : rank % 50 < 4 ? special[rank % 50] : 100 + (size_t)rank;
}

static void fill(unsigned char *record, int rank)
{
    for (size_t i = 0; i < length_of(rank); i++)
        record[i] = (unsigned char)(i / 3 + (size_t)rank);
}

static bool take(int socket, void *data, size_t length)
{
    return !length || recv(socket, data, length, MSG_WAITALL) == (ssize_t)length;
}

static bool stream_is_whole(int socket)
{
    static unsigned char got[LARGEST_RECORD], expected[LARGEST_RECORD];
    uint64_t length = 0;
    for (int rank = 0; rank < world_size; rank++) {
        fill(expected, rank);
        if (length_of(rank) &&
            !(take(socket, &length, sizeof length) && length == length_of(rank) &&
              take(socket, got, length) && memcmp(got, expected, length) == 0))
            return false;
    }
    return take(socket, &length, sizeof length) && length == 0;
}

bool rs_helper_start(struct rs_helper *helper, const char *const arguments[], unsigned patience)
{
    *helper = (struct rs_helper){.socket = -1, .patience = patience};
    int ends[2];
    CHECK_TEXT(arguments[0], "rankscope-writer");
    if (fault == WRITER_MISSING)
        return false;
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    if (fork() == 0) {
        close(ends[0]);
        if (fault != WRITER_DIES && stream_is_whole(ends[1]))
            send(ends[1], &(char){fault == WRITER_FAILS ? RS_WRITER_FAILED : RS_WRITER_DONE}, 1, 0);
        _exit(0);
    }
    close(ends[1]);
    helper->socket = ends[0];
    return true;
}

bool rs_helper_send(struct rs_helper *helper, const void *data, size_t length)
{
    return send(helper->socket, data, length, MSG_NOSIGNAL) == (ssize_t)length;
}

bool rs_helper_receive(struct rs_helper *helper, void *data, size_t length)
{
    return take(helper->socket, data, length);
}

void rs_helper_end(struct rs_helper *helper)
{
    close(helper->socket);
}

void rs_runtime_say_records_stay(const char *why)
{
    CHECK(strstr(why, "no profile"));
    outcome->complaints++;
}

static int link_to(int self, int other)
{
    return other < self ? links[self][1] : links[other][0];
}

static bool send_message(void *context, int to, const void *data, size_t length)
{
    int socket = link_to(*(int *)context, to);
    CHECK(length <= RS_BATCH_BYTES);
    return send(socket, &length, sizeof length, 0) == sizeof length &&
           send(socket, data, length, 0) == (ssize_t)length;
}

static bool receive_message(void *context, int from, void *data, size_t *length)
{
    int self = *(int *)context, socket = link_to(self, from);
    outcome->heard_by_root[from] |= self == 0;
    bool lost = fault == MESSAGE_LOST && from == world_size - 1;
    return take(socket, length, sizeof *length) && take(socket, data, *length) && !lost;
}

static void run_rank(int rank)
{
    static unsigned char record[LARGEST_RECORD];
    alarm(60);
    fill(record, rank);
    struct rs_transport transport = {rank, world_size, &rank, send_message, receive_message};
    outcome->written[rank] =
        rs_deliver(&transport, length_of(rank) ? record : NULL, length_of(rank));
    _exit(0);
}

static void run_world(int size, enum fault planted)
{
    world_size = size;
    fault = planted;
    memset(outcome, 0, sizeof *outcome);
    for (int rank = 0; rank < size; rank++)
        CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, links[rank]) == 0);
    for (int rank = 0; rank < size; rank++)
        if (fork() == 0)
            run_rank(rank);

    int neighbours = 0, status = 0;
    for (int rank = 0; rank < size; rank++)
        CHECK(wait(&status) > 0 && status == 0);
    for (int rank = 0; rank < size; rank++) {
        CHECK_EQUAL(outcome->written[rank], fault == NONE);
        neighbours += outcome->heard_by_root[rank];
        close(links[rank][0]);
        close(links[rank][1]);
    }
    CHECK(neighbours <= RS_TREE_FANOUT);
    CHECK_EQUAL(outcome->complaints, fault != NONE);
}

int main(void)
{
    outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(outcome != MAP_FAILED);
    static const int sizes[] = {1, 2, 7, 17, 18, 34, RANK_LIMIT};
    for (size_t i = 0; i < RS_COUNT_OF(sizes); i++)
        run_world(sizes[i], NONE);
    for (enum fault planted = WRITER_MISSING; planted <= MESSAGE_LOST; planted++)
        run_world(40, planted);
    return 0;
}
