/* against_libdw [FILE...]: our unwind rows against libdw's, in the C library, the loader and libdw,
 * or in files of this machine's kind. Every row is compared, at both of its ends. */
#include "sources/stacks/eh_frame.h"
#include "sources/stacks/peek.h"
#include "test/stacks/image.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* libdw's description of a place or value as one of our rules. */
static struct rs_rule rule_of(const Dwarf_Op *operations, size_t count, bool is_stored)
{
    struct rs_rule rule = {.base = RS_BASE_EXPRESSION, .is_stored = is_stored};
    const Dwarf_Op *end = operations + count, *at = operations;
    if (end[-1].atom == DW_OP_stack_value) {
        rule.is_stored = false;
        end--;
    }
    /* libdw puts the CFA in front of an expression, for which it is on the stack. */
    at += at->atom == DW_OP_call_frame_cfa && end - at > 1 && at[1].atom != DW_OP_plus_uconst;
    struct rs_rule general = rule;
    if (at->atom == DW_OP_regx)
        return (struct rs_rule){.base = (uint8_t)at->number};
    if (at->atom == DW_OP_call_frame_cfa) {
        rule.base = RS_BASE_CFA;
        rule.offset = end - at > 1 ? (int32_t)(++at)->number : 0;
    } else if (at->atom == DW_OP_bregx || (at->atom >= DW_OP_breg0 && at->atom <= DW_OP_breg31)) {
        rule.base =
            (uint8_t)(at->atom == DW_OP_bregx ? at->number : at->atom - (Dwarf_Word)DW_OP_breg0);
        rule.offset = (int32_t)(at->atom == DW_OP_bregx ? at->number2 : at->number);
    }
    if (++at < end && at->atom == DW_OP_deref && !rule.is_stored) {
        rule.is_stored = true;
        at++;
    }
    return at == end ? rule : general;
}

static void check_rule(struct rs_rule ours, struct rs_rule theirs)
{
    CHECK_EQUAL(ours.base, theirs.base);
    CHECK_EQUAL(ours.is_stored, theirs.is_stored);
    if (ours.base != RS_BASE_EXPRESSION)
        CHECK_EQUAL(ours.offset, theirs.offset);
}

static void check_row(Dwarf_CFI *tables, uint64_t address, const struct rs_unwind_row *row)
{
    Dwarf_Frame *frame;
    bool is_known = dwarf_cfi_addrframe(tables, address, &frame) == 0;
    CHECK_EQUAL(row->function.end != 0, is_known);
    if (!is_known)
        return;
    bool is_signal_frame;
    CHECK_EQUAL(row->link, dwarf_frame_info(frame, NULL, NULL, &is_signal_frame));
    CHECK_EQUAL(row->is_signal_frame, is_signal_frame);
    Dwarf_Op memory[3], *operations;
    size_t count;
    CHECK(dwarf_frame_cfa(frame, &operations, &count) == 0);
    check_rule(row->cfa, rule_of(operations, count, false));
    for (int number = 0; number < RS_REGISTERS; number++) {
        struct rs_rule ours = row->rules[number];
        CHECK(dwarf_frame_register(frame, number, memory, &operations, &count) == 0);
        /* Where the tables say nothing, libdw has the ABI's rule, and we keep the value. */
        if (count)
            check_rule(ours, rule_of(operations, count, true));
        else if (number == row->link && RS_LINK == RS_PC)
            CHECK_EQUAL(ours.base, RS_BASE_UNDEFINED);
        else
            CHECK(ours.base == number || ours.base == RS_BASE_UNDEFINED || number == RS_SP);
    }
    free(frame);
}

static void compare(const char *path)
{
    struct image image = load_image(path);
    int file = open(path, O_RDONLY);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    Dwarf_CFI *tables = dwarf_getcfi_elf(elf);
    uintptr_t bias = (uintptr_t)image.memory;
    size_t rows = 0;
    rs_peek_forget();
    for (uint64_t address = image.code; address < image.end; rows++) {
        struct rs_unwind_row row;
        rs_eh_frame_find(bias + image.table, bias + address, &row);
        CHECK(rs_range_has(row.code, bias + address));
        check_row(tables, address, &row);
        address = row.code.end - bias < image.end ? row.code.end - bias : image.end;
        check_row(tables, address - 1, &row);
    }
    printf("%zu rows agree in %s\n", rows, path);
    CHECK(rows > 100);
    dwarf_cfi_end(tables);
    elf_end(elf);
    close(file);
    munmap(image.memory, 1 << 30);
}

int main(int argc, char **argv)
{
    elf_version(EV_CURRENT);
    for (int index = 1; index < argc; index++)
        compare(argv[index]);
    if (argc == 1) {
        compare(library_of("gnu_get_libc_version"));
        compare(library_of("_dl_mcount"));
        compare(library_of("dwarf_cfi_end"));
    }
}
