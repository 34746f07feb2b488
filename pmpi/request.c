#include "pmpi/request.h"

#include "core/arena.h"
#include "core/record.h"

enum { FIRST_CAPACITY = 16 };

struct rs_handle_table rs_requests = {&rs_no_handles, sizeof(struct rs_posted), 0};
struct rs_posted rs_no_request = {.handle = UINTPTR_MAX};
bool rs_threads_overlap;

struct rs_posted *rs_request_slot(rs_word handle)
{
    static struct rs_posted lost;
    struct rs_posted *slot = rs_handle_find(&rs_requests, handle);
    if (slot || (slot = rs_handle_add(&rs_requests, handle)))
        return slot;
    rs_record_flag(RS_RECORD_DROPPED);
    return &lost;
}

struct rs_posted *rs_request_copy(rs_word handle, const struct rs_posted *request)
{
    struct rs_posted *slot = rs_request_slot(handle), copy = *request;
    copy.handle = slot->handle;
    *slot = copy;
    return slot;
}

void rs_request_forget(rs_word handle)
{
    struct rs_posted *slot = rs_handle_find(&rs_requests, handle);
    if (slot)
        slot->started = slot->origin.kind = RS_REQUEST_OTHER;
}

static size_t room_for(size_t count)
{
    return count * (sizeof(struct rs_copy) + sizeof(struct rs_posted *) + sizeof(MPI_Status));
}

bool rs_watch_reserve(struct rs_watch *watch, unsigned count)
{
    unsigned capacity = FIRST_CAPACITY;
    while (capacity < count)
        capacity *= 2;
    struct rs_copy *room = rs_arena_allocate(room_for(capacity));
    if (!room) {
        rs_record_flag(RS_RECORD_DROPPED);
        return false;
    }
    rs_arena_release(watch->copies, room_for(watch->capacity));
    *watch = (struct rs_watch){.capacity = capacity, .copies = room};
    watch->requests = (struct rs_posted **)(room + capacity);
    watch->statuses = (MPI_Status *)(watch->requests + capacity);
    for (unsigned index = 0; index < capacity; index++)
        watch->requests[index] = room[index].slot = &rs_no_request;
    return true;
}

void rs_watch_write_back(const struct rs_watch *watch)
{
    for (struct rs_copy *copy = watch->copies, *end = copy + watch->count; copy < end; copy++)
        if (copy->started != copy->request.started)
            __atomic_compare_exchange_n(&copy->slot->started, &copy->started, 0, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}
