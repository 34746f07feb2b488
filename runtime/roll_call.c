#include "runtime/roll_call.h"

#include "core/clock.h"
#include "core/descriptors.h"
#include "core/map.h"
#include "core/node.h"
#include "core/record.h"
#include "core/slow.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

/* The last that works is used. */
static const struct rs_mark_exchange *const exchanges[] = {&rs_node_exchange, &rs_pmi_exchange,
                                                           &rs_pmix_exchange};
static const struct rs_mark_exchange *used;
static RS_THREAD_LOCAL bool has_begun;
static atomic_bool stays_open;

void rs_roll_call_begin(void)
{
    static atomic_bool taken;
    if (atomic_exchange(&taken, true))
        return;
    RS_SLOW_PATH(NULL);
    has_begun = true;
    uint64_t mark = rs_hash(rs_nanoseconds(), (uint64_t)getpid()) | 1;
    for (size_t index = 0; index < RS_COUNT_OF(exchanges); index++)
        exchanges[index]->begin(mark);
}

void rs_roll_call_end(void)
{
    RS_SLOW_PATH(NULL);
    has_begun |= atomic_exchange(&stays_open, false);
    for (size_t index = 0; has_begun && index < RS_COUNT_OF(exchanges); index++)
        if (exchanges[index]->end())
            used = exchanges[index];
    has_begun = false;
}

void rs_roll_call_end_if_done(void)
{
    if (!has_begun)
        return;
    if (rs_pmi_awaits_fence() && !rs_node_exchange.end()) {
        has_begun = false;
        stays_open = true;
    } else {
        rs_roll_call_end();
    }
}

static int ask_launcher(int first, int size, int *members)
{
    int count = 0;
    for (int rank = first; rank < size; rank++) {
        uint64_t mark;
        if (!used->look_up(rank, &mark))
            return 0;
        if (mark)
            members[count++] = rank;
    }
    return count;
}

/* The count is written last, so a file that has one is whole. */
static int ask_once_for_node(int file, int first, int size, int *members)
{
    int count = 0;
    TEMP_FAILURE_RETRY(flock(file, LOCK_EX));
    if (read(file, &count, sizeof count) == sizeof count && count > 0 && count <= size &&
        read(file, members, (size_t)count * sizeof count) == count * (ssize_t)sizeof count)
        return count;
    count = ask_launcher(first, size, members);
    if (lseek(file, sizeof count, SEEK_SET) > 0 &&
        rs_write_without_signals(file, members, (size_t)count * sizeof count) &&
        lseek(file, 0, SEEK_SET) == 0)
        rs_write_without_signals(file, &count, sizeof count);
    return count;
}

int rs_roll_call_read(int size, int *members)
{
    uint64_t mark = 0;
    int first = 0;
    while (used && first < size && used->look_up(first, &mark) && !mark)
        first++;
    if (!mark)
        return 0;

    /* A node's launcher would answer each of its ranks about every rank of the job, so they share
     * one list. The first mark tells it from that of any other run. */
    char topic[32];
    snprintf(topic, sizeof topic, "ranks-%" PRIx64, mark);
    int file = rs_record ? rs_node_open(topic, O_RDWR | O_CREAT) : -1;
    if (file < 0)
        return ask_launcher(first, size, members);
    int count = ask_once_for_node(file, first, size, members);
    close(file);
    return count;
}
