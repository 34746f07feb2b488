/* rs_deliver between real processes and real writers, which are killed at random moments. The
 * transport is as strict as MPI_Ssend, so any disorder in the protocol is a deadlock. */
#include "core/descriptors.h"
#include "core/helper.h"
#include "core/map.h"
#include "core/node.h"
#include "core/warn.h"
#include "runtime/runtime.h"
#include "test/check.h"
#include "test/output/inspect.h"
#include "test/output/synthetic.h"

#include <dirent.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

enum { RANK_LIMIT = 48 };

struct world {
    int size, hosts; /* ranks are dealt out to the hosts in turn; every seventh has no record */
    int failing[2];  /* hosts, plus one */
    int calls;       /* of rs_helper_send and rs_helper_receive, before their writers are killed */
    int loses_message; /* the rank whose record is lost on its way; 0 for none */
    const char *output;
    bool may_overlap;
    bool holds_leader;    /* MPI keeps rank 0 until rank 1 has left */
    bool all_clear_first; /* no rank may return before every one has been told */
    int stranger;         /* a rank that has a spool of its own; 0 for none */
};

static struct world world;
static int self;
static const char path[] = "profile.h5";

static struct {
    sem_t sent[RANK_LIMIT][RANK_LIMIT], taken[RANK_LIMIT];
    size_t lengths[RANK_LIMIT];
    char messages[RANK_LIMIT][RS_BATCH_BYTES];
    struct {
        bool written[RANK_LIMIT], host_failed[RANK_LIMIT];
        _Atomic int has_left, writers, messages, complaints, losses;
    } seen;
} * shared;

static bool has_record(int rank)
{
    return rank % 7 != 6;
}

bool rs_helper_start(struct rs_helper *helper, const char *const arguments[], unsigned patience)
{
    *helper = (struct rs_helper){.patience = patience};
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    if ((helper->pid = fork()) == 0) {
        dup2(ends[1], STDIN_FILENO);
        execv(WRITER, (char *const *)arguments);
        _exit(1);
    }
    close(ends[1]);
    helper->socket = ends[0];
    shared->seen.writers++;
    return true;
}

static bool transfer(struct rs_helper *helper, void *data, size_t length, bool sends)
{
    int host = self % world.hosts;
    bool is_chosen = host + 1 == world.failing[0] || host + 1 == world.failing[1];
    if (is_chosen && world.calls-- == 0) {
        kill(helper->pid, SIGKILL);
        shutdown(helper->socket, SHUT_RDWR);
        helper->trouble = "ended early";
        shared->seen.host_failed[host] = true;
    }
    if (!helper->trouble && length)
        CHECK((sends ? send(helper->socket, data, length, MSG_NOSIGNAL)
                     : recv(helper->socket, data, length, MSG_WAITALL)) == (ssize_t)length);
    return !helper->trouble;
}

bool rs_helper_send(struct rs_helper *helper, const void *data, size_t length)
{
    return transfer(helper, (void *)data, length, true);
}

bool rs_helper_receive(struct rs_helper *helper, void *data, size_t length)
{
    return transfer(helper, data, length, false);
}

void rs_helper_end(struct rs_helper *helper)
{
    close(helper->socket);
    waitpid(helper->pid, NULL, 0);
}

void rs_runtime_say_records_stay(const char *why)
{
    CHECK(strstr(why, "no profile"));
    shared->seen.complaints++;
}

void rs_say(const char *format, ...)
{
    CHECK(strstr(format, "lacks the ranks"));
    shared->seen.losses++;
}

uint64_t rs_hash_text(uint64_t hash, const char *text, size_t length)
{
    return crc32_z(hash, (const Bytef *)text, length) << 1;
}

int rs_node_open(const char *topic, int flags)
{
    return open(self && self == world.stranger ? "elsewhere" : topic, flags, 0600);
}

bool rs_write_without_signals(int file, const void *data, size_t length)
{
    return write(file, data, length) == (ssize_t)length;
}

static bool send_message(void *context, int to, const void *data, size_t length)
{
    (void)context;
    CHECK(length <= RS_BATCH_BYTES);
    memcpy(shared->messages[self], data, shared->lengths[self] = length);
    shared->seen.messages++;
    return sem_post(&shared->sent[self][to]) == 0 && sem_wait(&shared->taken[self]) == 0;
}

static bool receive_message(void *context, int from, void *data, size_t *length)
{
    (void)context;
    CHECK(sem_wait(&shared->sent[from][self]) == 0);
    memcpy(data, shared->messages[from], *length = shared->lengths[from]);
    bool is_lost = from && from == world.loses_message && *length > sizeof(struct rs_record_header);
    return sem_post(&shared->taken[from]) == 0 && !is_lost;
}

/* Some records, and so some pieces, take several messages. */
static struct rs_record_header *record_of(int rank)
{
    struct rs_record_header *record = synthetic_record(rank, world.size, SYNTHETIC_SECOND);
    snprintf(record->host, sizeof record->host, "node%d", rank % world.hosts);
    synthetic_fact(record, "RANKSCOPE_OUTPUT", world.output ? world.output : path);
    synthetic_fact(record, "RANKSCOPE_SUMMARY", "off");
    uint32_t function = synthetic_function(record, "MPI_Send", RS_CATEGORY_SEND);
    unsigned short dice[3] = {(unsigned short)rank};
    for (uint32_t line = 1; line <= (rank % 20 == 19 ? 12000 : 1); line++) {
        struct rs_call_row *call =
            synthetic_call(record, 0, function, synthetic_site(record, "a.c", line), 0, line == 1,
                           (uint64_t)nrand48(dice));
        call->bytes_sent = 1 + (uint64_t)nrand48(dice);
        call->ticks_before = (uint64_t)nrand48(dice);
    }
    return record;
}

static void note_written(void)
{
    usleep(world.all_clear_first && self == 2 ? 100000 : 0);
    shared->seen.written[self] = true;
}

static void run_rank(void)
{
    alarm(60);
    struct rs_record_header *record = has_record(self) ? record_of(self) : NULL;
    struct rs_transport transport = {self, world.size, NULL, send_message, receive_message};
    rs_deliver(&transport, record, record ? record->used : 0, world.may_overlap, note_written);
    while (world.holds_leader && self == 0 && !shared->seen.has_left)
        usleep(1000);
    rs_deliver_await();
    shared->seen.has_left = true;
    for (int rank = 0; world.all_clear_first && rank < world.size; rank++)
        CHECK(shared->seen.written[rank]);
    _exit(0);
}

static void run_ranks(void)
{
    memset(&shared->seen, 0, sizeof shared->seen);
    for (self = 0; self < world.size; self++)
        if (fork() == 0)
            run_rank();
    int status = 0;
    for (int rank = 0; rank < world.size; rank++)
        CHECK(wait(&status) > 0 && status == 0);
}

/* Returns how many ranks were told that they are in the profile, which must have just those. */
static int run_world(struct world wanted)
{
    world = wanted;
    run_ranks();
    int written = 0;
    for (int rank = 0; rank < world.size; rank++)
        written += shared->seen.written[rank];
    CHECK_EQUAL(shared->seen.complaints, !written);
    if (!written) {
        CHECK(access(path, F_OK) != 0);
        return 0;
    }

    struct profile *profile = profile_open(path);
    size_t row = 0;
    bool any_failed = false;
    for (int rank = 0; rank < world.size; rank++) {
        bool failed = shared->seen.host_failed[rank % world.hosts];
        any_failed |= failed;
        CHECK_EQUAL(shared->seen.written[rank], has_record(rank) && !failed);
        if (shared->seen.written[rank])
            CHECK_EQUAL(profile_number(profile, "ranks", "rank", row++), rank);
    }
    CHECK_EQUAL(profile_rows(profile, "ranks"), written);
    CHECK_EQUAL(profile_number(profile, "function_totals", "count", 0), written);
    CHECK_EQUAL(shared->seen.losses, any_failed);
    profile_close(profile);
    return written;
}

static void test_one_host_has_one_writer_and_few_messages(void)
{
    CHECK_EQUAL(run_world((struct world){.size = 1, .hosts = 1}), 1);
    CHECK_EQUAL(run_world((struct world){.size = 6, .hosts = 1}), 6);
    CHECK_EQUAL(shared->seen.writers, 1);
    CHECK_EQUAL(shared->seen.messages, 5 * 4);
}

static void test_ranks_that_share_a_spool_learn_the_outcome_through_it(void)
{
    CHECK_EQUAL(run_world((struct world){
                    .size = 6, .hosts = 1, .may_overlap = true, .all_clear_first = true}),
                6);
    CHECK_EQUAL(shared->seen.messages, 5 * 3);
    CHECK_EQUAL(run_world((struct world){
                    .size = 6, .hosts = 1, .may_overlap = true, .failing = {1}, .calls = 11}),
                0);
    CHECK_EQUAL(
        run_world((struct world){.size = 6, .hosts = 1, .may_overlap = true, .stranger = 4}), 6);
    CHECK_EQUAL(shared->seen.messages, 5 * 4);
    CHECK_EQUAL(run_world((struct world){.size = 6, .hosts = 2, .may_overlap = true}), 6);
}

static void test_a_killed_writer_costs_only_its_own_host(void)
{
    CHECK_EQUAL(run_world((struct world){.size = RANK_LIMIT, .hosts = 20}), 42);
    CHECK_EQUAL(shared->seen.writers, 20);
    /* Of 20 hosts, the first is the root, the second has a child, and the last is a leaf. */
    unsigned short dice[3] = {14};
    for (int round = 0; round < 9; round++) {
        int host = (int[]){1, 2, 20}[round % 3], other = round % 4 ? 0 : 3;
        int calls = (int)(nrand48(dice) % (host == 1 ? 170 : 34));
        CHECK(run_world((struct world){
                  .size = 24, .hosts = 20, .failing = {host, other}, .calls = calls}) > 0);
    }
}

/* The leader is held until the other rank, whose record stays, has given up on it. */
static void test_no_rank_waits_long_for_one_that_mpi_holds(void)
{
    world = (struct world){.size = 2, .hosts = 1, .may_overlap = true, .holds_leader = true};
    run_ranks();
    CHECK(shared->seen.written[0] && !shared->seen.written[1] && unlink(path) == 0);
}

static void test_failures_that_leave_no_profile(void)
{
    CHECK_EQUAL(run_world((struct world){.size = 4, .hosts = 2, .failing = {1, 2}}), 0);
    CHECK_EQUAL(run_world((struct world){.size = 4, .hosts = 2, .loses_message = 3}), 0);
    CHECK_EQUAL(run_world((struct world){.size = 4, .hosts = 2, .output = "/proc/none/profile.h5"}),
                0);
    CHECK_EQUAL(shared->seen.writers, 2);
}

int main(void)
{
    char directory[] = "deliver-XXXXXX";
    CHECK(mkdtemp(directory) && chdir(directory) == 0);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(shared != MAP_FAILED);
    for (int from = 0; from < RANK_LIMIT; from++) {
        sem_init(&shared->taken[from], true, 0);
        for (int to = 0; to < RANK_LIMIT; to++)
            sem_init(&shared->sent[from][to], true, 0);
    }
    test_one_host_has_one_writer_and_few_messages();
    test_ranks_that_share_a_spool_learn_the_outcome_through_it();
    test_a_killed_writer_costs_only_its_own_host();
    test_no_rank_waits_long_for_one_that_mpi_holds();
    test_failures_that_leave_no_profile();

    DIR *listing = opendir("."); /* a root that was killed leaves its temporary file */
    CHECK(listing);
    for (struct dirent *entry; (entry = readdir(listing));)
        unlink(entry->d_name);
    closedir(listing);
    CHECK(chdir("..") == 0 && rmdir(directory) == 0);
    return 0;
}
