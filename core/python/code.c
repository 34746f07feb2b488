#include "core/python/code.h"

#include "core/map.h"

/* An array of characters or bytes. */
struct items {
    uintptr_t address;
    size_t count, width;
};

RS_INLINE struct items string_at(const struct rs_python_layout *layout,
                                 struct rs_python_memory *memory, uintptr_t code, size_t member)
{
    enum { WIDTH = 7, COMPACT = 8, ASCII = 16 };
    uintptr_t string = rs_python_word(memory, code, member);
    uint32_t state =
        (uint32_t)rs_python_int(memory, string, layout->string.state) >> layout->string.kind_bit;
    struct items items = {.count = rs_python_word(memory, string, layout->object_size),
                          .width = state & WIDTH};
    if (!(state & COMPACT)) /* of a subclass */
        items.address = rs_python_word(memory, string, layout->string.data);
    else
        items.address = string + (state & ASCII ? layout->string.ascii_data : layout->string.data);
    return items;
}

RS_INLINE struct items lines_of(const struct rs_python_layout *layout,
                                struct rs_python_memory *memory, uintptr_t code)
{
    uintptr_t bytes = rs_python_word(memory, code, layout->code.lines);
    return (struct items){bytes + layout->bytes_data,
                          rs_python_word(memory, bytes, layout->object_size), 1};
}

/* Writes a character so that it ends at `end`, and returns where it begins. */
static char *encode_before(char *end, uint32_t code)
{
    /* Python keeps the bytes of a path that are not UTF-8 as these surrogates. */
    if ((code && code < 0x80) || (code >= 0xdc80 && code <= 0xdcff)) {
        *--end = (char)code;
        return end;
    }
    if (!code || (code >= 0xd800 && code <= 0xdfff) || code > 0x10ffff)
        code = 0xfffd;
    uint32_t lead = 0x80;
    do {
        *--end = (char)(0x80 | (code & 0x3f));
        code >>= 6;
        lead = lead >> 1 | 0x80;
    } while (code > (~lead & 0xff) >> 1);
    *--end = (char)(lead | code);
    return end;
}

static bool copy_text(struct rs_python_memory *memory, struct items string, char *text, size_t size)
{
    enum { CHUNK = 64, LONGEST = 4 };
    if (string.width != 1 && string.width != 2 && string.width != 4)
        return false;
    char *start = text + size - 1;
    *start = 0;
    while (string.count && start - text >= LONGEST) {
        uint8_t chunk[CHUNK * LONGEST];
        size_t count = string.count < CHUNK ? string.count : CHUNK;
        string.count -= count;
        if (!rs_python_read(memory, chunk, string.address + string.count * string.width,
                            count * string.width))
            return false;
        while (count-- && start - text >= LONGEST) {
            uint32_t code = 0;
            for (size_t byte = 0; byte < string.width; byte++)
                code |= (uint32_t)chunk[count * string.width + byte] << 8 * byte;
            start = encode_before(start, code);
        }
    }
    memmove(text, start, (size_t)(text + size - start));
    return true;
}

/* Reads a table of lines from its start. */
struct table {
    struct rs_python_memory *memory;
    struct items items;
    size_t used;
    bool failed;
    uint8_t chunk[256];
};

/* -1 at the end. */
RS_INLINE int next_byte(struct table *table)
{
    size_t left = table->items.count - table->used, place = table->used % sizeof table->chunk;
    if (left && !place)
        table->failed =
            !rs_python_read(table->memory, table->chunk, table->items.address + table->used,
                            left < sizeof table->chunk ? left : sizeof table->chunk);
    if (!left || table->failed)
        return -1;
    table->used++;
    return table->chunk[place];
}

/* Each of the three formats gives the line at an offset, 0 for none, or -1 if it ends before. They
 * are described in CPython's Objects/lnotab_notes.txt and InternalDocs/code_objects.md. */

/* Pairs of steps, in bytes and in lines, to where the next line starts. */
static int64_t line_in_3_9(struct table *table, int64_t line, intptr_t offset)
{
    for (int step; (step = next_byte(table)) >= 0 && (offset -= step) >= 0;)
        line += (int8_t)next_byte(table);
    return line;
}

/* Pairs of a range's length and the step to its line. */
static int64_t line_in_3_10(struct table *table, int64_t line, intptr_t offset)
{
    for (int length; (length = next_byte(table)) >= 0;) {
        int8_t step = (int8_t)next_byte(table);
        line += step == INT8_MIN ? 0 : step;
        if ((offset -= length) < 0)
            return step == INT8_MIN ? 0 : line;
    }
    return -1;
}

/* Six bits a byte, from the lowest, which is the sign. */
static int64_t next_number(struct table *table)
{
    int64_t number = 0;
    for (int shift = 0, byte = 0x40; byte & 0x40 && shift < 36; shift += 6) {
        byte = next_byte(table);
        number |= (int64_t)(byte & 0x3f) << shift;
    }
    return number & 1 ? -(number >> 1) : number >> 1;
}

/* Only an entry's first byte has the high bit. It holds the form and the range's length. */
static int64_t line_since_3_11(struct table *table, int64_t line, intptr_t offset)
{
    enum { SAME_LINE = 10, NO_COLUMNS = 13, LONG = 14, NO_LINE = 15 };
    for (int first; (first = next_byte(table)) >= 0;) {
        if (!(first & 0x80))
            continue;
        int form = first >> 3 & 15;
        if (form == NO_COLUMNS || form == LONG)
            line += next_number(table);
        else if (form > SAME_LINE && form != NO_LINE)
            line += form - SAME_LINE;
        if ((offset -= (intptr_t)((first & 7) + 1) * 2) < 0)
            return form == NO_LINE ? 0 : line;
    }
    return -1;
}

bool rs_python_describe(const struct rs_python_layout *layout, struct rs_python_memory *memory,
                        const struct rs_python_frame *frame, struct rs_python_place *place)
{
    enum { LONGEST_TABLE = 64 << 20 };
    struct table table = {.memory = memory, .items = lines_of(layout, memory, frame->code)};
    int64_t line = rs_python_int(memory, frame->code, layout->code.first_line);
    place->is_internal = !line;
    if (table.items.count > LONGEST_TABLE || frame->offset < -2 || frame->offset > INT32_MAX)
        return false;
    if (frame->offset >= 0 && !place->is_internal)
        line = layout->minor == 9    ? line_in_3_9(&table, line, frame->offset)
               : layout->minor == 10 ? line_in_3_10(&table, line, frame->offset)
                                     : line_since_3_11(&table, line, frame->offset);
    /* A tool may have stripped the table. */
    if (table.failed || (line < 0 && table.items.count))
        return false;
    place->line = line < 0 ? 0 : (uint32_t)line;
    place->lines_used = (uint32_t)table.used;
    return copy_text(memory, string_at(layout, memory, frame->code, layout->code.name), place->name,
                     sizeof place->name) &&
           copy_text(memory, string_at(layout, memory, frame->code, layout->code.file), place->file,
                     sizeof place->file);
}

RS_INLINE uint64_t scramble(const uint64_t words[2], uint64_t salt)
{
    __extension__ unsigned __int128 product =
        (unsigned __int128)(words[0] ^ salt) * (words[1] ^ (salt + RS_GOLDEN));
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* This runs in each call, over kilobytes in a long script, so no step waits for the one before. */
RS_INLINE uint64_t hash_items(uint64_t salt, struct items items)
{
    const char *bytes = (const char *)items.address;
    size_t size = items.count * items.width;
    uint64_t words[2] = {0}, sum = 0;
    salt = rs_mix(salt + size * 8 + items.width);
    if (size < sizeof words) {
        for (size_t byte = 0; byte < size; byte++)
            sum = (sum ^ (uint8_t)bytes[byte]) * RS_GOLDEN + salt;
        return sum + salt;
    }
    for (size_t at = 0; at < size - sizeof words; at += sizeof words, salt += RS_GOLDEN) {
        memcpy(words, bytes + at, sizeof words);
        sum += scramble(words, salt);
    }
    memcpy(words, bytes + size - sizeof words, sizeof words);
    return sum + scramble(words, salt);
}

uint64_t rs_python_fingerprint(const struct rs_python_layout *layout,
                               const struct rs_python_frame *frame, size_t lines_used)
{
    struct items lines = lines_of(layout, NULL, frame->code);
    uint64_t first_line = (uint32_t)rs_python_int(NULL, frame->code, layout->code.first_line);
    uint64_t salt = rs_mix(first_line << 32 | (uint32_t)frame->offset) + lines.count;
    if (lines.count > lines_used)
        lines.count = lines_used;
    return hash_items(salt, lines) +
           hash_items(1, string_at(layout, NULL, frame->code, layout->code.name)) +
           hash_items(2, string_at(layout, NULL, frame->code, layout->code.file));
}
