#include "output/symbols/branches.h"

#include <gelf.h>
#include <stdbool.h>
#include <string.h>

enum {
    X86_CALL = 0xe8,
    X86_JUMP = 0xe9,
    X86_SHORT_JUMP = 0xeb,
    X86_ESCAPE = 0x0f, /* then 0x80 to 0x8f: a conditional jump */
    X86_INDIRECT = 0xff,
    X86_CALL_SLOT = 0x15,
    X86_JUMP_SLOT = 0x25,
    X86_BND = 0xf2,
    LONGEST_STUB = 12, /* of the part that is looked at */
};

static const uint32_t x86_endbr = 0xfa1e0ff3, arm_bti = 0xd503245f;
static const uint32_t arm_opcode = 0xfc000000, arm_call = 0x94000000, arm_jump = 0x14000000;

static unsigned machine_of(Elf *elf)
{
    GElf_Ehdr header;
    return gelf_getehdr(elf, &header) ? header.e_machine : EM_NONE;
}

/* NULL unless the file has that much code there. */
static const uint8_t *code_at(Elf *elf, uint64_t address, uint64_t length)
{
    size_t size = 0;
    const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &size);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t offset = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && segment.p_offset <= size &&
            segment.p_filesz <= size - segment.p_offset && offset < segment.p_filesz &&
            length <= segment.p_filesz - offset)
            return file + segment.p_offset + offset;
    }
    return NULL;
}

static uint32_t word_at(const uint8_t *code)
{
    uint32_t word;
    memcpy(&word, code, sizeof word);
    return word;
}

static uint64_t with_sign(uint64_t value, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* Of an instruction that ends in a distance from its end. */
static uint64_t x86_target(const uint8_t *code, uint64_t address, size_t length)
{
    return address + length + with_sign(word_at(code + length - 4), 32);
}

static struct rs_branch arm_branch(const uint8_t *code, uint64_t address, uint32_t opcode)
{
    uint32_t word = word_at(code);
    bool matches = address % 4 == 0 && (word & arm_opcode) == opcode;
    return (struct rs_branch){.target = matches ? address + 4 * with_sign(word, 26) : 0};
}

struct rs_branch rs_call_before(Elf *elf, uint64_t return_address)
{
    const uint8_t *code = code_at(elf, return_address - 6, 6);
    unsigned machine = code ? machine_of(elf) : EM_NONE;
    if (machine == EM_AARCH64)
        return arm_branch(code + 2, return_address - 4, arm_call);
    if (machine == EM_X86_64 && code[0] == X86_INDIRECT && code[1] == X86_CALL_SLOT)
        return (struct rs_branch){.slot = x86_target(code, return_address - 6, 6)};
    if (machine == EM_X86_64 && code[1] == X86_CALL)
        return (struct rs_branch){.target = x86_target(code, return_address - 6, 6)};
    return (struct rs_branch){0};
}

static struct rs_branch x86_jump(const uint8_t *code, uint64_t address, uint64_t room)
{
    if (room >= 2 && code[0] == X86_SHORT_JUMP)
        return (struct rs_branch){.target = address + 2 + with_sign(code[1], 8)};
    if (room >= 5 && code[0] == X86_JUMP)
        return (struct rs_branch){.target = x86_target(code, address, 5)};
    if (room >= 6 && code[0] == X86_ESCAPE && code[1] >> 4 == 8)
        return (struct rs_branch){.target = x86_target(code, address, 6)};
    if (room >= 6 && code[0] == X86_INDIRECT && code[1] == X86_JUMP_SLOT)
        return (struct rs_branch){.slot = x86_target(code, address, 6)};
    return (struct rs_branch){0};
}

void rs_each_jump(Elf *elf, uint64_t start, uint64_t end,
                  void (*visit)(void *context, uint64_t address, struct rs_branch jump),
                  void *context)
{
    const uint8_t *code = code_at(elf, start, end - start);
    unsigned machine = machine_of(elf);
    for (uint64_t address = start; code && address < end; address++, code++) {
        struct rs_branch jump = {0};
        if (machine == EM_X86_64)
            jump = x86_jump(code, address, end - address);
        else if (machine == EM_AARCH64 && end - address >= 4)
            jump = arm_branch(code, address, arm_jump);
        if (jump.target || jump.slot)
            visit(context, address, jump);
    }
}

/* adrp x16, PAGE; ldr x17, [x16, OFFSET] */
static uint64_t arm_stub_slot(const uint8_t *code, uint64_t address)
{
    uint32_t page = word_at(code), load = word_at(code + 4);
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t pages = with_sign((page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3), 21);
    return ((address >> 12) + pages) * 4096 + (uint64_t)(load >> 10 & 0xfff) * 8;
}

uint64_t rs_stub_slot(Elf *elf, uint64_t address)
{
    const uint8_t *code = code_at(elf, address, LONGEST_STUB);
    unsigned machine = code ? machine_of(elf) : EM_NONE;
    if (machine != EM_X86_64 && machine != EM_AARCH64)
        return 0;
    size_t skipped = word_at(code) == (machine == EM_X86_64 ? x86_endbr : arm_bti) ? 4 : 0;
    if (machine == EM_AARCH64)
        return arm_stub_slot(code + skipped, address + skipped);
    skipped += code[skipped] == X86_BND;
    return x86_jump(code + skipped, address + skipped, LONGEST_STUB - skipped).slot;
}

static const char *name_symbol(Elf *elf, size_t table, uint64_t number, uint64_t *definition)
{
    Elf_Scn *section = elf_getscn(elf, table);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!number || !gelf_getshdr(section, &header) ||
        !gelf_getsym(elf_getdata(section, NULL), (int)number, &symbol))
        return NULL;
    *definition = symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value;
    return elf_strptr(elf, header.sh_link, symbol.st_name);
}

const char *rs_slot_symbol(Elf *elf, uint64_t slot, uint64_t *definition)
{
    size_t count = 0;
    if (!slot || gelf_getclass(elf) != ELFCLASS64 || elf_getshdrnum(elf, &count) != 0)
        return NULL;
    /* From the last, since the stubs' few relocations follow all others. */
    while (count--) {
        Elf_Scn *section = elf_getscn(elf, count);
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !(header.sh_flags & SHF_ALLOC))
            continue;
        const Elf_Data *data = elf_getdata(section, NULL);
        const Elf64_Rela *relocations = data && data->d_type == ELF_T_RELA ? data->d_buf : NULL;
        for (size_t i = 0; relocations && i < data->d_size / sizeof *relocations; i++)
            if (relocations[i].r_offset == slot)
                return name_symbol(elf, header.sh_link, ELF64_R_SYM(relocations[i].r_info),
                                   definition);
    }
    return NULL;
}
