/* scale_model RANKS: the critical path of finalize for at least so many ranks of large_job.h, as
 * JSON.
 *
 * One real rankscope-writer runs for each level of the tree, on 128 ranks of its own. This program
 * is their leaders. It gives a writer its real child's parcels once for each child that it would
 * have, moved to other ranks and hosts, so the root does all of a real root's work. The other
 * nodes' pieces are a real node's, cut to their places; they would not inflate, so the file that
 * is written in the current directory is only good for its size.
 *
 * Each level has a clock. It advances by the CPU time of the writer, by ours in moving its bytes,
 * by the modelled network, and by the root's waits for its disk. */
#include "base/command/memory.h"
#include "base/proc.h"
#include "output/hdf5/group.h"
#include "output/reduce/piece.h"
#include "output/reduce/wire.h"
#include "output/stages/stage.h"
#include "runtime/transport.h"
#include "test/check.h"
#include "test/output/large_job.h"

#include <linux/sockios.h>
#include <math.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LEVEL_LIMIT = 8, TABLE_LIMIT = 64, EXCHANGES = 3 };

static const double bandwidth = 5e9,
                    latency = 10e-6; /* of the network; the latter for each batch */

static struct level {
    pid_t pid;
    int socket;
    int children, nodes; /* the second of its subtree */
    double clock, cpu;
    double up, down, pieces; /* bytes on the link to its parent */
} levels[LEVEL_LIMIT];

static int depth, world_size;
static struct rs_link carrier;
static double disk_stalls; /* while the rows came */

/* By table: the last level's rows, and its largest piece. */
static int64_t node_rows[TABLE_LIMIT];
static struct rs_piece *samples[TABLE_LIMIT];

static double seconds(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* A process's clock for being on a CPU, or in line for one. */
static double busy_seconds(pid_t pid)
{
    char path[40], line[80] = "", *rest;
    snprintf(path, sizeof path, "/proc/%d/schedstat", (int)pid);
    rs_proc_read(path, line, sizeof line);
    double running = strtod(line, &rest);
    return (running + strtod(rest, NULL)) / 1e9;
}

/* While only we and the root have work, this clock runs when the root waits for its disk. */
static double idle_seconds(void)
{
    return seconds(CLOCK_MONOTONIC) - busy_seconds(levels->pid) - busy_seconds(getpid());
}

static bool is_asleep(pid_t pid)
{
    char path[32], state = 'Z';
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    FILE *file = fopen(path, "re");
    CHECK(file && fscanf(file, "%*s %*s %c", &state) == 1);
    fclose(file);
    return state == 'S' || state == 'Z';
}

/* Waits until the writer waits for us, and puts its work on its clock. */
static void settle(struct level *level)
{
    for (int unread = 1;; usleep(100)) {
        CHECK(ioctl(level->socket, SIOCOUTQ, &unread) == 0);
        bool has_output = poll(&(struct pollfd){level->socket, POLLIN, 0}, 1, 0) > 0;
        if ((!unread || has_output) && is_asleep(level->pid))
            break;
    }
    clockid_t clock;
    CHECK(clock_getcpuclockid(level->pid, &clock) == 0);
    double cpu = fmax(level->cpu, seconds(clock));
    level->clock += cpu - level->cpu;
    level->cpu = cpu;
}

static double network(size_t bytes)
{
    return latency * ceil((double)(bytes + 1) / RS_BATCH_BYTES) + (double)bytes / bandwidth;
}

static void give(struct level *level, struct rs_parcel parcel)
{
    double start = seconds(CLOCK_THREAD_CPUTIME_ID);
    level->clock += network(parcel.length);
    CHECK(rs_link_send(&carrier, level->socket, parcel.kind, &parcel));
    level->clock += seconds(CLOCK_THREAD_CPUTIME_ID) - start;
}

static void take(struct level *level, struct rs_parcel *parcel)
{
    double start = seconds(CLOCK_THREAD_CPUTIME_ID);
    CHECK(rs_link_receive(&carrier, level->socket, parcel));
    level->clock += seconds(CLOCK_THREAD_CPUTIME_ID) - start;
}

/* The receiver goes on once both sides are ready. */
static void meet(struct level *receiver, struct level *sender)
{
    settle(receiver);
    settle(sender);
    receiver->clock = fmax(receiver->clock, sender->clock);
}

static void move_rank(int32_t *rank, int by)
{
    *rank = (*rank + by) % world_size;
}

/* Lists are filed under ranks. An item that starts with its own is a rank's brief, or a flow. */
static void move_parcel(struct rs_parcel parcel, int by)
{
    size_t texts =
        ((struct rs_wire_head *)rs_parcel_take(&parcel, sizeof(struct rs_wire_head)))->texts_start;
    while (parcel.position < texts) {
        struct rs_section_head *head = rs_parcel_take(&parcel, sizeof *head);
        int32_t *ranks = rs_parcel_take(&parcel, head->count * head->label_size);
        int32_t *item = rs_parcel_take(&parcel, head->count * head->size);
        for (size_t i = 0; head->label_size == sizeof *ranks && i < head->count;
             i++, item += head->size / sizeof *item) {
            bool is_flow = head->size == 3 * sizeof *item,
                 is_brief = head->size == sizeof(struct rs_rank_brief);
            if (is_flow || is_brief)
                move_rank(item, by);
            if (is_flow)
                move_rank(item + 1, by);
            move_rank(&ranks[i], by);
        }
    }
    while (parcel.position < parcel.length) {
        char *text = rs_parcel_take(&parcel, strlen(parcel.data + parcel.position) + 1);
        if (strlen(text) == strlen("node00000") && strncmp(text, "node", 4) == 0)
            snprintf(text + 4, sizeof "00000", "%05u",
                     (unsigned)(strtol(text + 4, NULL, 10) + by / JOB_RANKS_PER_HOST) % 100000);
    }
}

static void give_piece(int table, int64_t first, int64_t count, struct rs_parcel *parcel)
{
    const struct rs_piece *sample = samples[table];
    size_t head_size = sizeof *sample + sample->row_size * sizeof *sample->planes;
    size_t held = sample->planes[sample->row_size - 1].end;
    size_t size = held * (size_t)count / sample->count;
    parcel->length = 0;
    struct rs_piece *piece = memcpy(rs_parcel_add(parcel, head_size + size), sample, head_size);
    piece->first = first;
    piece->count = (uint32_t)count;
    for (size_t i = 0; i < piece->row_size; i++)
        piece->planes[i].end = (uint32_t)(sample->planes[i].end * (size_t)count / sample->count);
    for (size_t done = 0; done < size; done += held)
        memcpy((char *)piece + head_size + done, (char *)sample + head_size,
               size - done < held ? size - done : held);
    parcel->kind = RS_PARCEL_PIECE;
    give(levels, *parcel);
}

static void give_other_nodes_pieces(void)
{
    struct rs_parcel parcel = {0};
    double bytes = 0, start = idle_seconds();
    for (int node = depth; node < levels->nodes; node++)
        for (int table = 0; table < TABLE_LIMIT; table++)
            for (int64_t row = node * node_rows[table], end = row + node_rows[table]; row < end;) {
                int64_t count = RS_CHUNK_ROWS - row % RS_CHUNK_ROWS;
                count = count < end - row ? count : end - row;
                give_piece(table, row, count, &parcel);
                bytes += (double)parcel.length;
                row += count;
            }
    disk_stalls = fmax(0, idle_seconds() - start);
    for (int i = 1; i < depth; i++)
        levels[i].pieces = bytes * levels[i].nodes / fmax(1, levels->nodes - depth);
    free(parcel.data);
}

static void note_piece(const struct rs_parcel *parcel)
{
    const struct rs_piece *piece = (const void *)parcel->data;
    CHECK(piece->table < TABLE_LIMIT);
    node_rows[piece->table] += piece->count;
    if (!samples[piece->table] || piece->count > samples[piece->table]->count)
        samples[piece->table] = memcpy(rs_checked(realloc(samples[piece->table], parcel->length)),
                                       piece, parcel->length);
}

static void climb(int round)
{
    struct rs_parcel parcel = {0};
    for (struct level *level = levels + depth - 1; level > levels; level--) {
        for (take(level, &parcel); parcel.kind == RS_PARCEL_PIECE; take(level, &parcel)) {
            if (level == levels + depth - 1)
                note_piece(&parcel);
            give(levels, parcel);
        }
        CHECK(parcel.kind == RS_PARCEL_UP && (round < EXCHANGES || !parcel.length));
        level->up += (double)parcel.length;
        meet(level - 1, level);
        if (round == EXCHANGES && level == levels + 1)
            give_other_nodes_pieces();
        for (int child = 0; child < level[-1].children; child++) {
            give(level - 1, parcel);
            if (round < EXCHANGES)
                move_parcel(parcel, level->nodes * JOB_RANKS_PER_HOST);
        }
    }
    free(parcel.data);
}

/* The real child stands for the last one to be served. False if the root has given its verdict. */
static bool descend(void)
{
    struct rs_parcel first = {0}, other = {0};
    for (struct level *level = levels; level < levels + depth - 1; level++) {
        settle(level);
        take(level, &first);
        if (first.kind != RS_PARCEL_DOWN)
            break;
        for (int child = 1; child < level->children; child++) {
            take(level, &other);
            level->clock += network(other.length);
        }
        meet(level + 1, level);
        give(level + 1, first);
        level[1].down += (double)first.length;
    }
    CHECK(first.kind == RS_PARCEL_DOWN || first.kind == RS_PARCEL_WRITTEN);
    free(first.data);
    free(other.data);
    return first.kind == RS_PARCEL_DOWN;
}

/* As runtime/tree.c, but with every subtree as large as the first. */
static void shape_tree(int ranks)
{
    for (int nodes = (ranks - 1) / JOB_RANKS_PER_HOST + 1; nodes > 1; depth++) {
        int span = (nodes - 2) / RS_TREE_FANOUT + 1;
        levels[depth].children = (nodes - 2) / span + 1;
        nodes = span;
    }
    CHECK(depth > 0);
    levels[depth++].nodes = 1;
    for (int i = depth - 2; i >= 0; i--)
        levels[i].nodes = 1 + levels[i].children * levels[i + 1].nodes;
    world_size = levels->nodes * JOB_RANKS_PER_HOST;
}

static void start_writer(struct level *level)
{
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    if ((level->pid = fork()) == 0) {
        dup2(ends[1], STDIN_FILENO);
        execl(WRITER, WRITER, NULL);
        _exit(1);
    }
    close(ends[1]);
    level->socket = ends[0];
    /* First the ranks learn each other's hosts, through a tree of all of them. */
    level->clock = ceil(log(world_size) / log(RS_TREE_FANOUT)) * (RS_TREE_FANOUT + 1) *
                   (network((size_t)world_size * sizeof(uint32_t)) + 2 * latency);
}

static void give_records(struct level *level)
{
    struct rs_parcel_place place = {level == levels, (uint32_t)level->children};
    give(level, (struct rs_parcel){RS_PARCEL_PLACE, (char *)&place, .length = sizeof place});
    for (int i = 0; i < JOB_RANKS_PER_HOST; i++) {
        const struct rs_record_header *record =
            large_job_record((int)(level - levels) * JOB_RANKS_PER_HOST + i, world_size);
        give(level, (struct rs_parcel){RS_PARCEL_RECORD, (char *)record, .length = record->used});
    }
    give(level, (struct rs_parcel){.kind = RS_PARCEL_END});
    settle(level);
}

static void print_levels(void)
{
    for (struct level *level = levels; level < levels + depth; level++) {
        struct rusage usage;
        close(level->socket);
        CHECK(wait4(level->pid, NULL, 0, &usage) > 0);
        printf("%s{\"nodes\": %d, \"cpu\": %.4f, \"memory\": %ld, \"up\": %.0f, \"down\": %.0f, "
               "\"pieces\": %.0f}",
               level == levels ? "" : ", ", level->nodes, level->cpu, usage.ru_maxrss * 1024,
               level->up, level->down, level->pieces);
    }
}

/* Returns how long the root, which has all that it needs from us, then waits for its disk. */
static double await_root(void)
{
    double start = idle_seconds();
    CHECK(poll(&(struct pollfd){levels->socket, POLLIN, 0}, 1, -1) == 1);
    double idle = idle_seconds() - start;
    settle(levels);
    return fmax(0, idle);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    shape_tree((int)strtol(argv[1], NULL, 10));
    for (int i = 0; i < depth; i++)
        start_writer(&levels[i]);
    double node = 0, totals = 0, disk = 0;
    for (int i = 0; i < depth; i++) {
        give_records(&levels[i]);
        node = fmax(node, levels[i].clock);
    }
    int round = 0;
    do {
        climb(round);
        disk = await_root();
        totals = round < EXCHANGES ? levels->clock : totals;
        round++;
    } while (descend());

    printf("{\"ranks\": %d, \"bandwidth\": %.0f, \"latency\": %g, \"node\": %.4f, \"totals\": "
           "%.4f, \"rows\": %.4f, \"disk\": %.4f, \"levels\": [",
           world_size, bandwidth, latency, node, totals - node, levels->clock - totals,
           disk + disk_stalls);
    print_levels();
    puts("]}");
    return 0;
}
