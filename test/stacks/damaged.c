/* damaged [ROUNDS]: damaged unwind tables, registers and stacks give a cut stack, and no more. */
#include "sources/stacks/objects.h"
#include "sources/stacks/peek.h"
#include "sources/stacks/unwind.h"
#include "test/core/fixture.h"
#include "test/stacks/image.h"

#include <execinfo.h>

static uint64_t words[512];
static const struct rs_stack_copy copy = {0x7000000, (const uint8_t *)words, sizeof words};

static uint8_t random_byte(void)
{
    static const uint8_t telling[] = {0,    0xff, 0x80, 0x7f, 0x0a, 0x0b,
                                      0x0f, 0x10, 0x16, 0x12, 0x01};
    return random_below(2) ? (uint8_t)random_below(256) : telling[random_below(sizeof telling)];
}

static struct rs_registers random_registers(void)
{
    struct rs_registers registers;
    for (int number = 0; number < RS_REGISTERS; number++)
        registers.values[number] =
            random_below(4) ? copy.address + random_below(sizeof words) : random_below(UINT64_MAX);
    registers.values[RS_SP] = copy.address;
    return registers;
}

/* Damage goes where it is read: to the table's head, an entry's pair, the entry or its CIE. */
static void damage_tables(long rounds)
{
    struct image image = load_image(library_of("gnu_get_libc_version"));
    uint8_t *table = image.memory + image.table;
    int32_t *pairs = (int32_t *)table + 3;
    long found = 0, stepped = 0;
    for (long round = 0; round < rounds; round++) {
        int32_t *pair = pairs + 2 * random_below((uint64_t)pairs[-1]);
        uint8_t *entry = table + pair[1], *common = entry + 4 - ((uint32_t *)entry)[1];
        uintptr_t address = (uintptr_t)table + (uintptr_t)pair[0] + random_below(64);
        uint8_t *places[] = {table, (uint8_t *)pair, common, entry, entry + 17, entry + 17};
        uint8_t *place = places[random_below(RS_COUNT_OF(places))], before[24];
        memcpy(before, place, sizeof before);
        for (uint64_t count = 1 + random_below(6); count--;)
            place[random_below(sizeof before)] = random_byte();
        if (place > entry && random_below(2)) { /* an expression of random operations */
            memcpy(place, (uint8_t[]){0x0f, (uint8_t)random_below(7)}, 2);
            for (int index = 2; index < 8; index++)
                place[index] = (uint8_t)random_below(random_below(4) ? 0x34 : 0x94);
        }

        rs_peek_forget();
        struct rs_unwind_row row;
        bool is_found = rs_eh_frame_find((uintptr_t)table, address, &row);
        CHECK(rs_range_has(row.code, address));
        CHECK_EQUAL(is_found, rs_range_has(row.function, address));
        struct rs_cursor cursor = {random_registers(), &copy, .is_interrupted = round % 2}, caller;
        if (rs_cursor_step(&cursor, &row, &caller) == RS_STEP_MADE) {
            CHECK(caller.registers.values[RS_SP] >= copy.address || row.is_signal_frame);
            stepped++;
        }
        found += is_found;
        memcpy(place, before, sizeof before);
    }
    CHECK(stepped > rounds / 10 && found < rounds / 10 * 9);

    munmap(image.memory, 1 << 30);
    rs_peek_forget();
    CHECK(!rs_eh_frame_find((uintptr_t)table, (uintptr_t)table, &(struct rs_unwind_row){0}));
}

/* Stacks of real return addresses, pointers into the stack, other code and noise. */
static void damage_stacks(long rounds)
{
    static struct rs_unwound_stack stack;
    void *real[8];
    int real_count = backtrace(real, RS_COUNT_OF(real));
    const struct rs_address_range code =
        rs_object_at((uintptr_t)dlsym(RTLD_NEXT, "qsort"), true)->code;
    unsigned deepest = 0;
    for (long round = 0; round < rounds; round++) {
        for (size_t index = 0; index < RS_COUNT_OF(words); index++) {
            uint64_t kinds[] = {(uintptr_t)real[random_below((uint64_t)real_count)],
                                code.start + random_below(code.end - code.start),
                                copy.address + random_below(sizeof words),
                                random_below(UINT64_MAX)};
            words[index] = kinds[random_below(round % 4 + 1)];
        }
        struct rs_registers registers = random_registers();
        registers.values[RS_PC] = code.start + random_below(code.end - code.start);
        rs_objects_doubt(rs_nanoseconds());
        rs_unwind(&registers, &copy, &stack);
        CHECK(stack.depth >= 1 && stack.depth <= RS_MAX_STACK_DEPTH);
        CHECK_EQUAL(stack.frames[0].address, registers.values[RS_PC]);
        deepest = stack.depth > deepest ? stack.depth : deepest;
    }
    CHECK(deepest > 3);
}

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 20000;
    open_record("1");
    damage_tables(rounds);
    damage_stacks(rounds / 40);
}
