/* Reading DWARF's numbers from memory that may be damaged or gone. A reader that has failed stays
 * so, and gives zeros. */
#ifndef RS_SOURCES_STACKS_DWARF_H
#define RS_SOURCES_STACKS_DWARF_H

#include "sources/stacks/peek.h"

struct rs_reader {
    uintptr_t at, end;
    bool failed;
};

static inline bool rs_reader_has_more(const struct rs_reader *reader)
{
    return !reader->failed && reader->at < reader->end;
}

/* Of 1 to 8 bytes, little-endian. */
static inline uint64_t rs_read_unsigned(struct rs_reader *reader, size_t size)
{
    uint64_t value = 0;
    reader->failed = !rs_reader_has_more(reader) || reader->end - reader->at < size ||
                     !rs_peek(&value, reader->at, size);
    reader->at += size;
    return reader->failed ? 0 : value;
}

/* Signed numbers come in two's complement, so that sums and products of any input are defined. */
static inline uint64_t rs_extend_sign(uint64_t value, size_t bits)
{
    return bits < 64 && value >> (bits - 1) & 1 ? value | UINT64_MAX << bits : value;
}

static inline uint64_t rs_read_signed(struct rs_reader *reader, size_t size)
{
    return rs_extend_sign(rs_read_unsigned(reader, size), size * 8);
}

static inline uint64_t rs_read_leb128(struct rs_reader *reader, bool is_signed)
{
    uint64_t value = 0;
    for (size_t bits = 0; bits < 64; bits += 7) {
        uint64_t byte = rs_read_unsigned(reader, 1);
        value |= (byte & 0x7f) << bits;
        if (!(byte & 0x80))
            return is_signed ? rs_extend_sign(value, bits + 7) : value;
    }
    reader->failed = true;
    return 0;
}

/* A reader of the next `size` bytes, which this one skips. */
static inline struct rs_reader rs_read_part(struct rs_reader *reader, uint64_t size)
{
    reader->failed |= reader->at > reader->end || reader->end - reader->at < size;
    reader->at += size;
    return (struct rs_reader){reader->at - size, reader->at, reader->failed};
}

#endif
