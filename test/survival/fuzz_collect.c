/* A libFuzzer target over all that rankscope-collect does with a file: the reader, telling runs
 * apart, packing, the view of where ranks are, and the whole merge. It works in the current
 * directory. An input is one record, or a bundle of several. */
#include "output/commands/collect/bundle.h"
#include "output/commands/collect/profile.h"
#include "output/read/rank.h"
#include "test/check.h"

#include <unistd.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Bytes that shift are refused at the first block, so most changes leave the rest in place. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    static const uint64_t edges[] = {0, 1, 2, 7, 40, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    unsigned short state[] = {1, (unsigned short)seed, (unsigned short)(seed >> 16)};
    if (size < 64 || nrand48(state) % 16 == 0)
        return LLVMFuzzerMutate(data, size, most);
    for (long changes = 1 + nrand48(state) % 4; changes > 0; changes--) {
        size_t width = nrand48(state) % 2 ? 4 : 8;
        uint8_t *field = data + (size_t)nrand48(state) % (size / width) * width;
        if (nrand48(state) % 2)
            memcpy(field, &edges[(size_t)nrand48(state) % RS_COUNT_OF(edges)], width);
        else
            LLVMFuzzerMutate(field, width, width);
    }
    return size;
}

static void check_packing(const struct rs_found *record, bool brief)
{
    struct rs_loaded loaded;
    CHECK(rs_found_load(record, &loaded));
    size_t length;
    void *packed = rs_pack(&loaded.view, brief, &length);
    struct rs_view view;
    CHECK(rs_view_open(&view, packed, length));
    CHECK_EQUAL(view.block_count, loaded.view.block_count);
    rs_view_close(&view);
    free(packed);
    rs_loaded_free(&loaded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t magic = strlen(RS_RECORD_MAGIC);
    bool is_record = size >= magic && memcmp(data, RS_RECORD_MAGIC, magic) == 0;
    const char *path = is_record ? "input" RS_RECORD_SUFFIX : "input" RS_BUNDLE_SUFFIX;
    FILE *file = fopen(path, "w");
    CHECK(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);

    struct rs_inventory inventory = {.quiet = true};
    CHECK(rs_inventory_scan(&inventory, path));
    struct rs_runs runs = rs_runs_group(&inventory);
    rs_runs_list(&runs, stdout);
    for (struct rs_run *run = runs.items; run < runs.items + runs.count; run++) {
        check_packing(run->records, false);
        check_packing(run->records, true);
        rs_run_print_positions(run, stdout);
        rs_run_write(run, (struct rs_merge_options){.output = "fuzzed.h5", .summary = "stdout"});
    }
    free(runs.items);
    rs_inventory_clear(&inventory);
    rs_rank_forget_all();
    unlink(path);
    return 0;
}
