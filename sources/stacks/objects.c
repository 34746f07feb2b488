#include "sources/stacks/objects.h"

#include "core/clock.h"
#include "core/mapping.h"
#include "core/module.h"
#include "sources/stacks/cpu_clock.h"
#include "sources/stacks/peek.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

enum { MOST_OBJECTS = 2048, MOST_SEGMENTS = 64, PROOF_BYTES = 20 };

/* Reading the mappings may take 100 ms in all, and then a 500th of the time. */
static const int64_t MOST_CREDIT = 100000000, TIME_FOR_CREDIT = 500, SECOND = 1000000000;

struct entry {
    struct rs_object object;
    uintptr_t header; /* where its file's first byte is; 0 if it has no file */
    uint64_t inode;
    uintptr_t proof_address; /* of bytes that another file would not have; 0 until it is used */
    uint8_t proof[PROOF_BYTES];
    unsigned proved; /* in which round */
};

struct scan {
    struct entry *entries;
    size_t count;
    size_t old;                 /* the next of the old entries */
    struct rs_mapping previous; /* without its path */
    uintptr_t header;
};

unsigned rs_objects_era;

static struct entry tables[2][MOST_OBJECTS], *entries = tables[0];
static size_t count;
static unsigned this_round = 1;
static uint64_t scanned_at;
static _Atomic uint64_t unloading_at;
static bool has_scanned; /* in this batch */
static int64_t credit;
static char path[PATH_MAX];

/* An object stays as it is known if it is where it was. */
static void carry_over(struct scan *scan, struct entry *entry, uintptr_t start)
{
    for (; scan->old < count && entries[scan->old].object.code.start <= start; scan->old++) {
        const struct entry *old = &entries[scan->old];
        if (entry && old->object.code.start == start &&
            old->object.code.end == entry->object.code.end && old->inode == entry->inode &&
            old->header == entry->header)
            *entry = *old;
        else if (old->proof_address)
            rs_objects_era++;
    }
}

static bool add_mapping(const struct rs_mapping *mapping, void *context)
{
    struct scan *scan = context;
    /* Some linkers begin several segments in the file's first page. */
    if (mapping->inode != scan->previous.inode || (scan->previous.is_writable && !mapping->offset))
        scan->header = mapping->offset ? 0 : mapping->start;
    scan->previous = *mapping;
    bool has_file = mapping->inode || mapping->start == getauxval(AT_SYSINFO_EHDR);
    uintptr_t header = !has_file ? 0 : mapping->inode ? scan->header : mapping->start;
    /* A JIT's many mappings must leave room for the libraries. */
    if (!mapping->is_executable || scan->count >= (header ? MOST_OBJECTS : MOST_OBJECTS / 2))
        return false;
    struct entry *entry = &scan->entries[scan->count++];
    *entry = (struct entry){
        .object.code = {mapping->start, mapping->end}, .header = header, .inode = mapping->inode};
    carry_over(scan, entry, mapping->start);
    return false;
}

static bool scan_mappings(void)
{
    uint64_t start = rs_nanoseconds();
    credit = scanned_at ? credit + (int64_t)(start - scanned_at) / TIME_FOR_CREDIT : MOST_CREDIT;
    credit = credit < MOST_CREDIT ? credit : MOST_CREDIT;
    if (credit <= 0) {
        credit -= (int64_t)(start - scanned_at) / TIME_FOR_CREDIT;
        return false;
    }
    uint64_t used = rs_cpu_time(0, RS_CLOCK_EXACT);
    struct scan scan = {.entries = tables[entries == tables[0]]};
    rs_mappings_visit(add_mapping, &scan, path);
    carry_over(&scan, NULL, UINTPTR_MAX);
    entries = scan.entries;
    count = scan.count;
    scanned_at = start;
    credit -= (int64_t)(rs_cpu_time(0, RS_CLOCK_EXACT) - used);
    return true;
}

/* The address of the build id among some notes, or 0. */
static uintptr_t find_build_id(uintptr_t notes, const Elf64_Phdr *segment, uint32_t *length)
{
    uint64_t alignment = segment->p_align == 8 ? 8 : 4;
    struct {
        Elf64_Nhdr head;
        char name[sizeof "GNU"];
    } note;
    for (uint64_t at = 0; at < segment->p_memsz && at < 4096;) {
        if (!rs_peek(&note, notes + at, sizeof note))
            break;
        at = (at + sizeof note.head + note.head.n_namesz + alignment - 1) & -alignment;
        if (note.head.n_type == NT_GNU_BUILD_ID && memcmp(note.name, "GNU", sizeof "GNU") == 0) {
            *length = note.head.n_descsz;
            return notes + at;
        }
        at = (at + note.head.n_descsz + alignment - 1) & -alignment;
    }
    return 0;
}

static void note_module(struct entry *entry, uintptr_t build_id, uint32_t length)
{
    struct rs_module_block head = {.build_id_length = length};
    if (length > sizeof head.build_id || !rs_peek(head.build_id, build_id, length))
        head.build_id_length = 0;
    if (!entry->inode)
        entry->object.module = rs_module_note(&head, "linux-vdso.so.1");
    else if (rs_mapping_path(entry->object.code.start, path))
        entry->object.module = rs_module_note(&head, path);
}

static void identify(struct entry *entry)
{
    struct rs_object *object = &entry->object;
    Elf64_Ehdr file;
    if (!rs_peek(&file, entry->header, sizeof file) || memcmp(file.e_ident, ELFMAG, SELFMAG) != 0) {
        entry->header = 0;
        return;
    }
    uintptr_t bias = 0, build_id = 0;
    uint32_t length = 0;
    bool has_bias = false;
    /* Loadable segments may come after the others. */
    for (unsigned index = 0; index < 2 * MOST_SEGMENTS; index++) {
        Elf64_Phdr segment;
        unsigned number = index % MOST_SEGMENTS;
        if (number >= file.e_phnum ||
            !rs_peek(&segment, entry->header + file.e_phoff + number * sizeof segment,
                     sizeof segment))
            continue;
        if (!has_bias && segment.p_type == PT_LOAD) {
            bias = entry->header - (segment.p_vaddr - segment.p_offset);
            has_bias = true;
        } else if (has_bias && segment.p_type == PT_GNU_EH_FRAME) {
            object->table = bias + segment.p_vaddr;
        } else if (has_bias && segment.p_type == PT_NOTE && !build_id) {
            build_id = find_build_id(bias + segment.p_vaddr, &segment, &length);
        }
    }
    note_module(entry, build_id, length);
    object->bias = object->module ? bias : 0;
    entry->proof_address = build_id ? build_id : object->table ? object->table : entry->header;
    rs_peek(entry->proof, entry->proof_address, PROOF_BYTES);
    entry->proved = this_round;
}

static bool is_still_there(struct entry *entry)
{
    uint8_t now[PROOF_BYTES];
    if (!entry->proof_address || entry->proved == this_round)
        return true;
    if (rs_peek_some(now, entry->proof_address, sizeof now) != sizeof now ||
        memcmp(now, entry->proof, sizeof now) != 0) {
        entry->inode = UINT64_MAX; /* so that it is not carried over */
        return false;
    }
    entry->proved = this_round;
    return true;
}

static struct entry *find(uintptr_t address)
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        struct entry *entry = &entries[middle];
        if (address < entry->object.code.start)
            high = middle;
        else if (address >= entry->object.code.end)
            low = middle + 1;
        else
            return is_still_there(entry) ? entry : NULL;
    }
    return NULL;
}

void rs_objects_doubt(uint64_t now)
{
    static uint64_t round_began;
    if ((int64_t)(now - round_began) > SECOND || (int64_t)(now - unloading_at) < SECOND) {
        round_began = now;
        this_round++;
    }
    has_scanned = false;
    rs_peek_forget();
}

void rs_objects_expect_unloading(void)
{
    unloading_at = rs_nanoseconds();
}

const struct rs_object *rs_object_at(uintptr_t address, bool should_be_code)
{
    struct entry *entry = find(address);
    /* One that is not in use yet, or has no file, has no proof: only a new scan tells. */
    bool is_doubtful =
        !entry || (!entry->proof_address &&
                   (entry->header || (int64_t)(rs_nanoseconds() - scanned_at) > SECOND));
    if (is_doubtful && (should_be_code || (entry && entry->header)) && !has_scanned) {
        has_scanned = true;
        if (scan_mappings())
            entry = find(address);
    }
    if (entry && entry->header && !entry->proof_address)
        identify(entry);
    return entry ? &entry->object : NULL;
}
