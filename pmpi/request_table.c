#include "core/arena.h"
#include "core/record.h"
#include "core/slow.h"
#include "pmpi/request.h"

enum { FIRST_CAPACITY = 256, SPARSENESS = 3 };

struct rs_request_table *_Atomic rs_request_table;
bool rs_threads_overlap;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t count;

static void insert(struct rs_request_table *table, rs_word handle, struct rs_request *request)
{
    uint64_t index = rs_request_hash(handle);
    while (table->entries[index & table->mask].request)
        index += RS_REQUEST_STEP;
    table->entries[index & table->mask].handle = handle;
    table->entries[index & table->mask].request = request;
}

/* The old table stays, for threads that are still reading it. */
static bool grow(void)
{
    const struct rs_request_table *old = rs_request_table;
    uint64_t capacity = old ? 2 * (old->mask + 1) : FIRST_CAPACITY;
    struct rs_request_table *table =
        rs_arena_allocate(sizeof *table + capacity * sizeof *table->entries);
    if (!table)
        return false;
    table->mask = capacity - 1;
    for (uint64_t index = 0; old && index <= old->mask; index++)
        if (old->entries[index].request)
            insert(table, old->entries[index].handle, old->entries[index].request);
    rs_request_table = table;
    return true;
}

bool rs_requests_begin(void)
{
    return grow();
}

struct rs_request *rs_request_add(rs_word handle)
{
    static struct rs_request lost;
    RS_SLOW_PATH(&lock);
    struct rs_request *request = rs_request_find(handle);
    if (request)
        return request;
    if (count * SPARSENESS < rs_request_table->mask || grow())
        request = rs_arena_allocate(sizeof *request);
    if (!request) {
        rs_record_flag(RS_RECORD_DROPPED);
        return &lost;
    }
    request->handle = handle;
    insert(rs_request_table, handle, request);
    count++;
    return request;
}
