/* The small parts that the stages are made of. */
#include "base/command/index.h"
#include "base/command/memory.h"
#include "base/command/print.h"
#include "base/command/ranges.h"
#include "output/hdf5/group.h"
#include "output/read/strings.h"
#include "output/reduce/piece.h"
#include "output/reduce/spill.h"
#include "output/reduce/wire.h"
#include "test/check.h"

#include <errno.h>
#include <math.h>
#include <zlib.h>

static uint64_t draw(void)
{
    static uint64_t state = 7;
    state = state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return state >> 24;
}

static void index_agrees_with_an_array(void)
{
    enum { KEYS = 5000 };
    static uint32_t expected[KEYS];
    struct rs_index index = {.value_size = sizeof(uint32_t)};
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < (round == 1 ? 10 : 4 * KEYS); i++) {
            char key[64];
            int number = (int)(draw() % KEYS);
            size_t length = (size_t)snprintf(key, sizeof key, "%*d", number % 40, number);
            CHECK_EQUAL(rs_index_find(&index, key, length) != NULL, expected[number] != 0);
            CHECK_EQUAL(++*(uint32_t *)rs_index_at(&index, key, length), ++expected[number]);
            CHECK_TEXT(rs_index_key(&index, rs_index_add(&index, key, length)), key);
        }
        rs_index_clear(&index);
        memset(expected, 0, sizeof expected);
    }
    rs_index_free(&index);
}

static void pieces_join_into_shuffled_chunks(void)
{
    enum { ROW_SIZE = 11, PIECES = 5 };
    static char rows[RS_CHUNK_ROWS * ROW_SIZE], planes[RS_CHUNK_ROWS * 8];
    struct rs_packer *packer = rs_packer_new();
    struct rs_parcel parcels[PIECES] = {0}, chunk = {0};
    for (int round = 0; round < 30; round++) {
        size_t width = (size_t)1 << draw() % 4, offset = draw() % (ROW_SIZE - width + 1);
        size_t count = round % 2 ? RS_CHUNK_ROWS : 1 + draw() % RS_CHUNK_ROWS, made = 0;
        uint64_t noisy_planes = draw();
        for (size_t i = 0; i < count * ROW_SIZE; i++)
            rows[i] = (char)(noisy_planes >> i % ROW_SIZE & 1 ? draw() : i / 100);
        struct rs_piece *pieces[PIECES];
        for (size_t first = 0; first < count; first += pieces[made++]->count) {
            size_t held = made + 1 < PIECES ? 1 + draw() % (count - first) : count - first;
            parcels[made].length = 0;
            rs_piece_pack(packer, &(struct rs_piece){.count = (uint32_t)held, .row_size = ROW_SIZE},
                          rows + first * ROW_SIZE, &parcels[made]);
            pieces[made] = (void *)parcels[made].data;
        }
        rs_pieces_join(pieces, made, offset, width, &chunk);
        uLongf length = sizeof planes;
        CHECK(uncompress((Bytef *)planes, &length, (Bytef *)chunk.data, chunk.length) == Z_OK);
        CHECK_EQUAL(length, count * width);
        for (size_t i = 0; i < length; i++)
            CHECK(planes[i] == rows[i % count * ROW_SIZE + offset + i / count]);
    }
    for (size_t i = 0; i < PIECES; i++)
        free(parcels[i].data);
    free(chunk.data);
    rs_packer_free(packer);
}

/* Parcels of 300,000 new texts each, as from nodes whose names all differ. */
static void texts_beyond_the_budget_become_other(void)
{
    enum { TEXTS = 300000, PARCELS = 3 };
    struct rs_wire wire = {0};
    for (int parcel = 0; parcel < PARCELS; parcel++) {
        wire.parcel.length = wire.parcel.position = 0;
        *(struct rs_wire_head *)rs_parcel_add(&wire.parcel, sizeof(struct rs_wire_head)) =
            (struct rs_wire_head){sizeof(struct rs_wire_head), false};
        for (int i = 0; i < TEXTS; i++)
            snprintf(rs_parcel_add(&wire.parcel, 8), 8, "%d", parcel * TEXTS + i);
        rs_wire_open(&wire);
        CHECK_EQUAL(wire.is_crowded, parcel > 0);
        CHECK_EQUAL(strtol(rs_string(wire.map[1]), NULL, 10), parcel * TEXTS);
        CHECK_EQUAL(wire.map[TEXTS] == rs_intern("(other)"), parcel > 0);
    }
    CHECK(rs_text_usage().count < 2 * TEXTS);
    rs_wire_free(&wire);
    rs_text_forget_all();
}

static void spills_give_back_what_they_took(void)
{
    enum { ITEMS = 100000, ITEM_BYTES = 3 * sizeof(uint64_t), ROOM = 1 << 20 };
    struct rs_spills spills = {.directory = "missing", .in_memory = (64 << 20) - ROOM};
    struct rs_spill *spill = rs_spill_new(&spills);
    uint64_t items[6], count = 0;
    for (uint64_t i = 0; i < ITEMS; i++) {
        CHECK_EQUAL(rs_spill_write(spill, (uint64_t[]){i, 2 * i, 3 * i}, ITEM_BYTES),
                    i * ITEM_BYTES);
        uint64_t earlier = draw() % (i + 1);
        rs_spill_seek(spill, earlier * ITEM_BYTES);
        CHECK(i % 1000 || (rs_spill_read(spill, items, ITEM_BYTES) && items[1] == 2 * earlier));
    }
    for (rs_spill_seek(spill, 0); rs_spill_read(spill, items, sizeof items); count += 2)
        CHECK(items[0] == count && items[5] == 3 * (count + 1));
    CHECK_EQUAL(count, ITEMS);
    CHECK_EQUAL(spills.error, 0);

    setenv("TMPDIR", "missing", true);
    rs_spill_write(rs_spill_new(&spills), items, sizeof items);
    CHECK_EQUAL(spills.error, ENOENT);
    rs_spills_free(&spills);
}

static void ranges_join_neighbours(void)
{
    struct rs_ranges ranges = {0};
    const int32_t additions[][2] = {{0, 0}, {1, 3}, {2, 2}, {6, 5}, {8, 8}, {10, 11}};
    for (size_t i = 0; i < RS_COUNT_OF(additions); i++)
        rs_ranges_add(&ranges, additions[i][0], additions[i][1]);
    char *whole = rs_ranges_text(&ranges, 0), *cut = rs_ranges_text(&ranges, 2);
    CHECK_TEXT(whole, "0-3,8,10-11");
    CHECK_TEXT(cut, "0-3,8,...");
    CHECK_EQUAL(ranges.members, 7);
    free(whole);
    free(cut);
    rs_ranges_free(&ranges);
}

static void text_becomes_utf8(void)
{
    CHECK_TEXT(rs_string(rs_intern("gr\xc3\xb6\xc3\x9f \xf0\x9f\x98\x80")), "größ 😀");
    CHECK_TEXT(rs_string(rs_intern("\xc0\xaf \xed\xa0\x80 \xe2\x82")),
               "\\xc0\\xaf \\xed\\xa0\\x80 \\xe2\\x82");
    CHECK_EQUAL(rs_intern("\xff"), rs_intern("\\xff"));
    CHECK_EQUAL(rs_intern(NULL), 0);
}

static void figures_round_into_the_next_unit(void)
{
    CHECK_TEXT(rs_show_seconds(0.00099951).text, "1.00 ms");
    CHECK_TEXT(rs_show_seconds(9.996).text, "10.0 s");
    CHECK_TEXT(rs_show_seconds(604800).text, "604800 s");
    CHECK_TEXT(rs_show_seconds(NAN).text, "n/a");
    CHECK_TEXT(rs_show_bytes(999).text, "999 B");
    CHECK_TEXT(rs_show_bytes(3221225472).text, "3.22 GB");
    CHECK_TEXT(rs_show_count(1005).text, "1,005");
    CHECK_TEXT(rs_show_count(265000).text, "265 k");
    CHECK_TEXT(rs_show_percent(0.1234).text, "12.3%");
}

static void grids_align_and_shorten(void)
{
    char *text = NULL, long_name[200] = "";
    size_t length = 0;
    FILE *out = rs_checked(open_memstream(&text, &length));
    struct rs_grid *grid = rs_grid_begin("lr", (const char *[]){"Names", "n"});
    rs_grid_row(grid, (const char *[]){"計算", "10"});
    rs_grid_print(grid, out);
    fflush(out);
    CHECK_TEXT(text, "\nNames                      n\n"
                     "  計算                    10\n");

    size_t start = length;
    memset(long_name, 'x', sizeof long_name - 1);
    grid = rs_grid_begin("plr", (const char *[]){"Paths", "name", "n"});
    rs_grid_row(grid, (const char *[]){long_name, long_name, "10"});
    rs_grid_print(grid, out);
    fclose(out);
    CHECK_EQUAL(length - start, 1 + 2 * (RS_SUMMARY_WIDTH + 1));
    CHECK(strstr(text, "\n  ...xx") && strstr(text, "xx...  10\n"));
    free(text);
}

int main(void)
{
    index_agrees_with_an_array();
    pieces_join_into_shuffled_chunks();
    texts_beyond_the_budget_become_other();
    spills_give_back_what_they_took();
    ranges_join_neighbours();
    text_becomes_utf8();
    figures_round_into_the_next_unit();
    grids_align_and_shorten();
    return 0;
}
