/* The one symbol that Coz's coz.h needs. The program looks it up with dlsym, keeps the counter that
 * it returns and adds to it without calling us again. */
#include "adapters/coz/sampler.h"
#include "core/clock.h"
#include "core/name.h"
#include "core/record.h"
#include "core/slow.h"
#include "core/warn.h"
#include "runtime/runtime.h"

#include <string.h>

enum { COZ_THROUGHPUT = 1, COZ_BEGIN = 2, COZ_END = 3 };

RS_EXPORT struct rs_progress_counter *_coz_get_counter(int type, const char *name);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_map points; /* by the name's hash and the kind */

static struct rs_progress_block *find_or_add(enum rs_progress_kind kind, const char *name)
{
    uint64_t hash = rs_hash_text(0, name, strlen(name));
    struct rs_progress_block *point;
    while ((point = rs_map_get(&points, hash, kind)) && strcmp(point->name, name) != 0)
        hash++;
    if (point)
        return point;

    struct rs_progress_block head = {
        .block.kind = RS_BLOCK_PROGRESS, .kind = kind, .first_tick = rs_ticks()};
    point = rs_record_append_text(&head, sizeof head, name, NULL, RS_ROOM_ORDINARY);
    if (!point || !rs_map_put(&points, hash, kind, point)) {
        rs_warn("coz-room", "no room for the Coz progress point \"%.80s\"; raise RANKSCOPE_MEMORY",
                name);
        return NULL;
    }
    if (kind == RS_PROGRESS_LATENCY)
        rs_progress_sample(point);
    return point;
}

struct rs_progress_counter *_coz_get_counter(int type, const char *name)
{
    if (rs_slow_depth || !rs_runtime_thread())
        return NULL;
    if (type < COZ_THROUGHPUT || type > COZ_END) {
        rs_warn("coz-type", "Coz progress points of the unknown type %d are not counted", type);
        return NULL;
    }
    if (!name || strnlen(name, RS_NAME_LIMIT + 1) > RS_NAME_LIMIT) {
        rs_warn("coz-name",
                "a Coz progress point is not counted: its name is NULL or longer than "
                "%d bytes",
                RS_NAME_LIMIT);
        return NULL;
    }
    RS_SLOW_PATH(&lock);
    if (!points.entries)
        rs_map_init(&points);
    struct rs_progress_block *point =
        find_or_add(type == COZ_THROUGHPUT ? RS_PROGRESS_THROUGHPUT : RS_PROGRESS_LATENCY, name);
    if (!point)
        return NULL;
    return type == COZ_BEGIN ? &point->begun : &point->finished;
}
