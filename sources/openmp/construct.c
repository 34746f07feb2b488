#include "sources/openmp/construct.h"

#include "core/module.h"
#include "core/record.h"
#include "core/slow.h"

#include <stdatomic.h>

static atomic_uint unloads;

void rs_constructs_forget_addresses(void)
{
    unloads++;
}

static uint32_t add_site(const void *return_address)
{
    union {
        char room[sizeof(struct rs_site_block) + sizeof(struct rs_code)];
        struct rs_site_block head;
    } site = {{0}};
    site.head.block.kind = RS_BLOCK_SITE;
    site.head.frame_count = 1;
    site.head.frames[0] = rs_module_locate(return_address);
    const struct rs_block *block =
        rs_record_append(&site, sizeof site, sizeof site, rs_openmp_source.room);
    return block ? block->id : 0;
}

static struct rs_construct_row *add_row(struct rs_omp_thread *self, const void *caller,
                                        const char *body)
{
    struct rs_construct_row row = {
        .block = {.kind = RS_BLOCK_CONSTRUCT, .thread = self->thread->number},
        .site = caller ? add_site(caller) : 0,
        .body = body ? add_site(body + 1) : 0};
    struct rs_construct_row *added =
        row.site ? rs_record_append(&row, sizeof row, sizeof row, rs_openmp_source.room) : NULL;
    row.site = row.body = 0;
    if (!added && !self->other)
        self->other = rs_record_append(&row, sizeof row, sizeof row, RS_ROOM_SPARE);
    return added ? added : self->other;
}

static RS_NOINLINE struct rs_construct_row *meet(struct rs_omp_thread *self, const void *key,
                                                 const void *caller, const void *body)
{
    if (rs_slow_depth)
        return NULL;
    RS_SLOW_PATH(NULL);
    if (self->unloads != unloads) {
        self->unloads = unloads;
        rs_map_clear(&self->by_address);
    }
    struct rs_code place = rs_module_locate(key);
    struct rs_construct_row *row = rs_map_get(&self->by_place, place.address, place.module);
    row = row ? row : add_row(self, caller, body);
    if (row) {
        rs_map_put(&self->by_place, place.address, place.module, row);
        rs_map_put(&self->by_address, (uintptr_t)key, 0, row);
    }
    return row;
}

struct rs_construct_row *rs_construct_find(struct rs_omp_thread *self, const void *caller,
                                           const void *body)
{
    /* The body tells a construct even where the runtime is entered by a tail call. */
    const void *key = body ? body : caller;
    struct rs_construct_row *row = rs_map_get(&self->by_address, (uintptr_t)key, 0);
    return RS_LIKELY(row && self->unloads == unloads) ? row : meet(self, key, caller, body);
}

void rs_constructs_restart(void)
{
    const struct rs_block *block;
    for (uint32_t id = 1; (block = rs_record_block(id)); id++)
        if (block->kind == RS_BLOCK_CONSTRUCT)
            ((struct rs_construct_row *)block)->sums = (struct rs_construct_sums){0};
}
